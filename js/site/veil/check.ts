// Says so when the owner's settings would veil nothing, or less than they may think.

import type { Config } from "../config.ts";
import { isExcluded } from "../page/exclusion.ts";
import { warn } from "../page/handle.ts";
import { RUNNING_SCRIPT } from "../shared.ts";

/** How long the page's scripts get to render what the selector is for, in milliseconds. */
const RENDERING = 3000;

export function checkVeil(config: Config, script?: Element): void {
  const { selector, contacts, mode } = config.veil ?? {};
  const spelling = (attribute: string, key: string): string =>
    script?.hasAttribute(attribute)
      ? `${attribute}="${script.getAttribute(attribute)}"`
      : `config.veil.${key}`;
  if (mode && !selector && contacts === undefined)
    warn(`${spelling("data-veil-mode", "mode")} veils nothing without contacts or a selector`);
  if (contacts && script && !document.querySelector("[data-unveil]"))
    console.info("Hedgerow: to hide contacts in the raw HTML too, use hedgerow build or proxy");
  // A build names a selector that no page matches, and most sites' match only some.
  if (!selector || script?.hasAttribute("data-hedgerow")) return;
  const isIdle = (): boolean => !isExcluded(config) && !document.querySelector(selector);
  const mayRender = [...document.querySelectorAll(RUNNING_SCRIPT)].some(
    (other) => other !== script,
  );
  const say = () => isIdle() && warn(`${spelling("data-veil", "selector")} matches nothing here`);
  if (isIdle()) setTimeout(say, mayRender ? RENDERING : 0);
}
