// Starts the WebAssembly module once the document is parsed, and keeps its failures from the page.

import instantiate from "hedgerow:wasm";
import { placeFallback } from "./fallback.ts";
import type { Running } from "./handle.ts";
import { comesLate, tryInsert } from "./layout.ts";
import { dropIfNoticed, receive, rest } from "./rest.ts";
import type { Config, Handle } from "./types.ts";
import type { Settings } from "./veil/coverage.ts";
import type { startVeil } from "./veil/index.ts";
import "./view/content.ts";
import { hideNotice, setAside } from "./view/structure.ts";

/** `veil` is left out where the module is built without one. */
export function launch(
  given: Config | undefined,
  script?: HTMLScriptElement,
  veil?: typeof startVeil,
): Handle {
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

  const mayStay = (words = ""): boolean => !!script && rest(script, words, () => push("wake"));

  function run(stays: (words: string) => boolean): void {
    let module: ReturnType<typeof instantiate>;
    try {
      module = instantiate();
    } catch (error) {
      dropIfNoticed();
      command = placeFallback(given, script, error);
      return;
    }
    const startVeil = (settings: Settings) => veil?.(settings, module, guard);
    const loader = { guard, hideNotice, setAside, tryInsert, comesLate, startVeil, stays };
    command = module.start(window, given, script, loader) ?? (() => {});
  }

  const start = guard((): void => {
    if (early.includes("stop")) return;
    receive();
    if (given?.veil || given?.endpoint || given?.excludePaths) run(mayStay);
    else if (!mayStay()) run(() => false);
    else {
      // The module has nothing to do yet, so it is not even unpacked.
      command = (name) => {
        command = () => {};
        run(() => false);
        command(name);
      };
    }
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
  // Only a parsed document shows its config and all its scripts. This fires before deferred scripts
  // run.
  if (document.readyState === "loading")
    document.addEventListener("readystatechange", start, { once: true });
  else start(undefined);
  return handle;
}
