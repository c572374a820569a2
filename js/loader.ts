// Starts the WebAssembly module once the document is parsed, and keeps its failures from the page.

import instantiate from "hedgerow:wasm";
import { placeFallback } from "./fallback.ts";
import type { Config, Handle } from "./types.ts";

/** `window.hedgerow`. Until the bundle loads it may be a plain array of commands, so both have `push`. */
export interface Running extends Handle {
  push(...commands: string[]): void;
}

declare global {
  interface Window {
    hedgerow?: Running | string[];
  }
}

/** The handle of the Hedgerow that is at work in this page, if any. */
export const running = (): Running | undefined =>
  // An element whose id is "hedgerow" also shows up as `window.hedgerow`.
  (window.hedgerow as Running | undefined)?.stop ? (window.hedgerow as Running) : undefined;

export function launch(given: Config | undefined, script?: HTMLScriptElement): Handle {
  const early = Array.isArray(window.hedgerow) ? [...window.hedgerow] : [];
  let command = (name: string): unknown => early.push(name);
  let failed = false;

  const guard =
    <T>(work: (argument: T) => void) =>
    (argument: T): void => {
      try {
        work(argument);
      } catch (error) {
        if (failed) return;
        failed = true;
        console.warn(`Hedgerow: stopped by ${error}`);
        push("fail");
      }
    };
  const push = (...names: string[]): void => names.forEach(guard((name) => command(name)));

  const start = guard((): void => {
    if (early.includes("stop")) return;
    let module: ReturnType<typeof instantiate> | undefined;
    try {
      module = instantiate();
    } catch (error) {
      command = placeFallback(given, script, error);
    }
    if (module) command = module.start(window, given, script, guard) ?? (() => {});
    push(...early.splice(0));
  });

  const handle: Running = {
    push,
    stop: () => push("stop"),
    hydrated: () => push("hydrated"),
    consent: (yes = true) => push(yes ? "consent" : "revoke"),
  };
  // The owner's "stop" is left in place, so that it holds for every later start too.
  if (!early.includes("stop")) window.hedgerow = handle;
  // Only a parsed document shows its config and all its scripts. This fires before deferred scripts run.
  if (document.readyState === "loading") document.addEventListener("readystatechange", start, { once: true });
  else start(undefined);
  return handle;
}
