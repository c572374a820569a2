// Starts Hedgerow's parts once the document is parsed, passes the handle's commands on to them, and
// keeps their failures from the page.

import type { Handle } from "../types.ts";

/** `window.hedgerow`. Until the bundle loads it may be a plain array of commands, so both have `push`. */
export interface Running extends Handle {
  push(...commands: string[]): void;
}

declare global {
  interface Window {
    hedgerow?: Running | string[];
  }
}

/** The notice, the veil or the reporter. It takes the handle's commands, and "navigated". */
export type Part = (command: string) => void;

/** Wraps a callback, so that a failure stops Hedgerow and nothing is thrown at the page. */
export type Guard = <T>(work: (argument: T) => void) => (argument: T) => void;

/** One run of Hedgerow in a page. */
export interface Run {
  parts: Part[];
  push(command: string): void;
  guard: Guard;
  /** Aborted once the run has stopped. */
  signal: AbortSignal;
}

export const warn = (problem: string): void => console.warn(`Hedgerow: ${problem}`);

/** The handle of the Hedgerow that is at work in this page, if any. */
export const running = (): Running | undefined =>
  // An element whose id is "hedgerow" also shows up as `window.hedgerow`.
  (window.hedgerow as Running | undefined)?.stop ? (window.hedgerow as Running) : undefined;

/** `addParts` is called once the document is parsed. */
export function launch(addParts: (run: Run) => void): Handle {
  const early = Array.isArray(window.hedgerow) ? [...window.hedgerow] : [];
  const [life, parts] = [new AbortController(), [] as Part[]];
  const { signal } = life;
  let hasStarted = false;

  const guard: Guard = (work) => (argument) => {
    try {
      work(argument);
    } catch (error) {
      if (!signal.aborted) warn(`stopped by ${error}`);
      push("stop");
    }
  };

  function push(...commands: string[]): void {
    for (const command of commands) {
      if (!hasStarted) early.push(command);
      else if (!signal.aborted) {
        if (command === "stop") life.abort();
        for (const part of parts) guard(part)(command);
      }
    }
  }

  const start = guard((): void => {
    if (early.includes("stop")) return;
    hasStarted = true;
    addParts({ parts, push, guard, signal });
    push(...early);
  });

  const handle: Running = {
    push,
    stop: () => push("stop"),
    hydrated: () => push("hydrated"),
    consent: (yes = true) => push(yes ? "consent" : "revoke"),
  };
  // An editor saves a whole document, and nothing but this tells that it has begun.
  Object.defineProperty(document, "designMode", {
    configurable: true,
    get: () => Reflect.get(Document.prototype, "designMode", document),
    set(mode) {
      if (/on/i.test(mode)) push("stop");
      Reflect.set(Document.prototype, "designMode", mode, document);
    },
  });
  // The owner's "stop" is left in place, so that it holds for every later start too.
  if (!early.includes("stop")) window.hedgerow = handle;
  // Only a parsed document shows its config and all its scripts. This fires before deferred scripts
  // run.
  if (document.readyState === "loading")
    document.addEventListener("readystatechange", start, { once: true });
  else start(undefined);
  return handle;
}
