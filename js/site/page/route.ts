// Tells when the page's address changes, without patching `history`.

import type { Run } from "./handle.ts";

/** The query is only matched against the owner's patterns, and never sent. */
export const address = (): string => location.pathname + location.search;

/** An element whose id is "navigation" shows up under the same name. */
export function navigationApi(): EventTarget | undefined {
  const { navigation } = window as { navigation?: EventTarget & { currentEntry?: unknown } };
  return navigation?.currentEntry ? navigation : undefined;
}

/** Gives the command "navigated" after each client-side navigation. Returns the look for one. */
export function followRoute({ push, signal }: Run): () => void {
  let last = address();
  // The event fires inside the app's `pushState`, before it has rendered.
  const look = (): unknown =>
    setTimeout(() => {
      if (last === address()) return;
      last = address();
      push("navigated");
    });
  addEventListener("popstate", look, { signal });
  navigationApi()?.addEventListener("currententrychange", look, { signal });
  return look;
}
