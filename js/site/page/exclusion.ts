// Whether the owner has excluded a page, by its address or its `<body>`. So is one that is being
// edited as a whole.

import type { Config } from "../config.ts";
import { IGNORED } from "../shared.ts";
import type { Run } from "./handle.ts";
import { address, navigationApi } from "./route.ts";

function decodeRun(escapes: string): string {
  try {
    return decodeURIComponent(escapes);
  } catch {
    return escapes;
  }
}

/** Owners write `/café` as often as `/caf%C3%A9`. A stray `%` elsewhere changes nothing. */
const decoded = (text: string): string => text.replace(/(%[\da-f]{2})+/gi, decodeRun);

/** The rule of `PathPattern` in crates/site/settings, which tests/site/rules.test.mjs holds it to. */
export function covers(pattern: string, path: string): boolean {
  const start = decoded(pattern)
    .replace(/\/+$/, "")
    .replace(/[^\w*&]/g, "\\$&")
    .replace(/&/g, "[&?]")
    .replace(/\*+/g, ".*");
  const source = start ? `${start}($|[/?]|\\.html($|\\?))` : "/(index\\.html)?($|\\?)";
  // Only in a query does `&` end anything.
  const parted = path.replace(/\?.*/, (query) => query.replaceAll("&", "?"));
  return RegExp(`^${source}`).test(decoded(parted));
}

/** Selects all that the owner keeps Hedgerow out of. */
export const excluded = ({ exclude }: Config): string => `${IGNORED},${exclude ?? IGNORED}`;

export const isExcluded = (config: Config): boolean =>
  !!config.excludePaths?.some((pattern) => covers(pattern, address())) ||
  !!document.body?.closest(excluded(config)) ||
  !!document.body?.isContentEditable;

/**
 * A browser that lacks the Navigation API reports only back and forward. There the notice follows
 * the DOM's changes, and only a site that excludes paths pays for a `look` after every one.
 */
export function followChanges({ excludePaths }: Config, { signal }: Run, look: () => void): void {
  if (!excludePaths || navigationApi()) return;
  const observer = new MutationObserver(look);
  observer.observe(document, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
