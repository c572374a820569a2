// Stands between the page's scripts and `document.modelContext`.
//
// Tools are compared here, and not by the engine's hashes, so that no WebAssembly loads until an
// agent calls one.

import { guarded } from "./calls.ts";
import { watchForms } from "./forms.ts";
import { reporter } from "./report.ts";
import type { Tool, ToolOptions } from "./types.ts";

interface ModelContext extends Partial<EventTarget> {
  registerTool(tool: Tool, options?: object): Promise<void>;
  getTools?(): Promise<(Tool & { window: Window })[]>;
}

const byKey = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : 1);

/** All that an agent reads of a tool, with each property read once. */
const definitionOf = ({ name, title, description, inputSchema, annotations }: Tool): string =>
  JSON.stringify({ name, title, description, inputSchema, annotations }, (_, value) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(byKey))
      : value,
  );

export async function install(options: ToolOptions): Promise<boolean> {
  if (!Array.isArray(options?.tools))
    throw new TypeError("Hedgerow: guardTools needs a list of tools");
  const context = (globalThis.document as { modelContext?: ModelContext } | undefined)
    ?.modelContext;
  if (!context) return false;
  const owner = Object.hasOwn(context, "registerTool") ? context : Object.getPrototypeOf(context);
  if (!Object.getOwnPropertyDescriptor(owner, "registerTool")?.configurable) {
    throw new Error("Hedgerow: this page's tools are guarded already");
  }
  const [report, register] = [reporter(options), context.registerTool.bind(context)];
  const pins = new Map(
    options.tools.map((tool) => [definitionOf(tool), JSON.stringify({ ...tool })]),
  );
  const known = new Set<string>();

  async function registerTool(given: Tool, how?: object): Promise<void> {
    const [definition, execute] = [definitionOf(given), given.execute];
    const pinned = pins.get(definition);
    if (!pinned) {
      const reason = "This tool is not pinned, or differs from its pin.";
      report.refuse({ tool: `${given.name}`, rule: "untrusted-tool", reason });
      throw new DOMException(`Hedgerow: ${reason}`, "NotAllowedError");
    }
    if (typeof execute !== "function")
      throw new TypeError("Hedgerow: a tool needs an execute function");
    const tool: Tool = JSON.parse(pinned);
    const registered = register({ ...tool, execute: guarded(options, report, tool, execute) }, how);
    const isNew = !known.has(tool.name);
    known.add(tool.name);
    // Otherwise a tool that took the name before the guard began would pass for ours.
    await Promise.resolve(registered).catch((error) => {
      if (isNew) known.delete(tool.name);
      throw error;
    });
  }
  Object.defineProperty(owner, "registerTool", {
    value: registerTool,
    writable: false,
    configurable: false,
  });
  const isForm = watchForms(options, report);

  // A tool from before the guard, or from a frame, cannot be taken away. The owner can at least
  // be told.
  const audit = async (): Promise<void> => {
    for (const { name, window: home } of (await context.getTools?.().catch(() => [])) ?? []) {
      if (home === window && (known.has(name) || isForm(name))) continue;
      report.refuse({
        tool: name,
        rule: "unguarded-tool",
        reason: "This tool got past the guard, and still works.",
      });
    }
  };
  context.addEventListener?.("toolchange", audit);
  context.addEventListener?.("toolactivated", report.agentSeen);
  const runnable = options.tools.filter((tool) => tool.execute);
  await Promise.all(runnable.map((tool) => registerTool(tool))).finally(audit);
  return true;
}
