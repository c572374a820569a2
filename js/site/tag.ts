// Starts Hedgerow from a script tag.

import { running } from "./handle.ts";
import { launch } from "./loader.ts";
import type { Config } from "./types.ts";
import type { startVeil } from "./veil/index.ts";

/** A collector wraps the bundle in a function that has this parameter. */
declare const hedgerowServed: Config | undefined;

export function launchTag(veil?: typeof startVeil): void {
  // A second tag, or one that a router runs again, leaves the first at work.
  if (running()) return;
  launch(
    typeof hedgerowServed === "undefined" ? undefined : hedgerowServed,
    // A tag with type="module" is never `currentScript`.
    (document.currentScript ??
      document.querySelector("script[src*=hedgerow]") ??
      document.createElement("script")) as HTMLScriptElement,
    veil,
  );
}
