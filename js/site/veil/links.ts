// `mailto:`, `tel:` and `sms:` links hold a decoy, except while a person is using them.

import { real } from "../view/content.ts";
import { maskUpwards } from "../view/mask.ts";
import { draw } from "./decoys.ts";
import { carry } from "./saved.ts";
import type { Manner } from "./text.ts";

export const CONTACT_LINK = "a[href^='mailto:' i],a[href^='tel:' i],a[href^='sms:' i]";

/** The decoy that was left in each link. Anything else found there was written by the page. */
const left = new WeakMap<Node, string>();
/** Links that have their real `href` for the moment. */
export const held = new Set<Element>();

export function liftLink(link: Element): void {
  const href = real.get(link);
  if (!href) return;
  if (link.getAttribute("href") === left.get(link)) link.setAttribute("href", href);
  real.delete(link);
  carry(link, []);
}

export function veilLink(link: Element, wanted: boolean, { artist, key }: Manner): void {
  if (wanted && link.matches(":hover,:focus")) held.add(link);
  const isVeiled = wanted && !held.has(link) && link.matches(CONTACT_LINK);
  if (!isVeiled || link.getAttribute("href") !== left.get(link)) liftLink(link);
  if (!isVeiled) return;
  if (!real.has(link)) {
    const href = link.getAttribute("href") as string;
    const decoy = draw(artist.decoy_link, key, href);
    real.set(link, href);
    left.set(link, decoy);
    link.setAttribute("href", decoy);
  }
  carry(link, [real.get(link) as string]);
  maskUpwards(link);
}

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
