// Where a page finds the Hedgerow that is at work in it.

import type { Handle } from "./types.ts";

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
