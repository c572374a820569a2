// Tells the page's owner of refusals. A person's visit sends nothing, so reports wait for a sign of
// an agent.

import type { Refusal, ToolOptions } from "./types.ts";

const MAX_REPORTS = 30;

export interface Reporter {
  refuse(refusal: Refusal): void;
  agentSeen(): void;
}

export function reporter({ endpoint, onRefusal }: ToolOptions): Reporter {
  const [told, held] = [new Set<string>(), [] as string[]];
  let hasAgent = navigator.webdriver;
  const flush = (): void => {
    if (!endpoint || !hasAgent) return;
    for (const body of held.splice(0)) {
      const request = {
        method: "POST",
        body,
        keepalive: true,
        credentials: "omit",
        referrerPolicy: "origin",
      } as const;
      // The browser logs a failure itself.
      fetch(`${endpoint.replace(/\/$/, "")}/v1/refusal`, request).catch(() => {});
    }
  };
  return {
    agentSeen() {
      hasAgent = true;
      flush();
    },
    refuse(refusal) {
      // What the owner's function throws must not turn a refusal into anything else.
      queueMicrotask(() => onRefusal?.(refusal));
      const tool = refusal.tool.replace(/[^\w.-]/g, "_").slice(0, 128) || "_";
      const body = JSON.stringify({ version: 1, tool, rule: refusal.rule });
      if (told.has(body) || told.size >= MAX_REPORTS) return;
      console.warn(`Hedgerow: ${tool}: ${refusal.reason}`);
      told.add(body);
      held.push(body);
      flush();
    },
  };
}
