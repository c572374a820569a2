// `mailto:`, `tel:` and `sms:` links hold a stand-in, except while a person is using them.

import { WITHHELD_IN_URL } from "../shared.ts";
import { real } from "../view/content.ts";
import { maskUpwards } from "../view/mask.ts";
import { PINNED } from "./looks.ts";
import { CARRIER, CARRIERS, carried, carry } from "./saved.ts";

export const CONTACT_LINK = "a[href^='mailto:' i],a[href^='tel:' i],a[href^='sms:' i]";

/** The stand-in that was left in each link. Anything else found there was written by the page. */
const left = new WeakMap<Node, string>();
/** Links that have their real `href` for the moment. */
export const held = new Set<Element>();

export function liftLink(link: Element): void {
  const href = real.get(link);
  if (!href) return;
  if (link.getAttribute("href") === left.get(link)) link.setAttribute("href", href);
  real.delete(link);
  link.removeAttribute(PINNED);
  carry(link, []);
}

export function veilLink(link: Element, wanted: boolean): void {
  if (wanted && link.matches(":hover,:focus")) held.add(link);
  const isVeiled = wanted && !held.has(link) && link.matches(CONTACT_LINK);
  if (!isVeiled || link.getAttribute("href") !== left.get(link)) liftLink(link);
  if (!isVeiled) return;
  if (!real.has(link)) {
    const href = link.getAttribute("href") as string;
    const veiled = href.replace(/:.*/s, `:?${WITHHELD_IN_URL}`);
    real.set(link, href);
    left.set(link, veiled);
    link.setAttribute("href", veiled);
  }
  carry(link, [real.get(link) as string]);
  maskUpwards(link);
}

/** The page's selector, made to match veiled links as it would match the real ones. */
export const asIfUnveiled = (selector: unknown): string =>
  `${selector}`.replace(/\[href\W?=[^\]]*\]/g, (test) => {
    const probe = document.createElement("a");
    let matches = `:is(${test}:not(${CARRIERS})`;
    for (const link of document.querySelectorAll(`a${CARRIERS}`)) {
      probe.setAttribute("href", real.get(link) ?? "");
      if (probe.matches(test)) matches += `,[${CARRIER}="${carried.get(link)}"]`;
    }
    return `${matches})`;
  });

/** The browser reads `href` after these: for its status bar, a menu, a copy, a PDF or to follow it. */
export const LINK_EVENTS =
  "pointerover pointerdown focusin contextmenu click copy beforeprint pointerout focusout afterprint";

/** Gives the links that an event is about their real targets. */
export function hold({ type, target, isTrusted }: Event): void {
  // A card's own script may pass a click on to the link inside it.
  if (!isTrusted && type !== "click") return;
  const links = /copy|before/.test(type)
    ? document.querySelectorAll(CONTACT_LINK)
    : [(target as Element).closest?.(CONTACT_LINK)];
  for (const link of links) {
    if (!link) continue;
    held.add(link);
    liftLink(link);
  }
}
