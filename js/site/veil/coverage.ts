// Says what the owner's settings want veiled.

import type { Config } from "../config.ts";
import { CODE } from "../shared.ts";
import { textOf } from "../view/content.ts";
import { findContacts } from "./contacts.ts";
import { partIn } from "./divided.ts";
import type { Span } from "./text.ts";

export const isVeiled = ({ veil }: Config): boolean => !!(veil?.contacts || veil?.selector);

/** Each string is a selector. */
export interface Settings {
  regions: string;
  /** Where nothing is veiled. */
  skipped: string;
  contacts: boolean;
}

/** Elements whose own text the veil has given up on. */
export const exempt = new WeakSet<Node>();

export const inRegion = (element: Element | null, { regions }: Settings): boolean =>
  !!element?.closest(regions);

const isOpen = (element: Element, { skipped }: Settings): boolean =>
  element.isConnected && !element.closest(skipped);

export const coversLink = (link: Element, settings: Settings): boolean =>
  isOpen(link, settings) && (settings.contacts || inRegion(link, settings));

export function secretsIn(node: Text, settings: Settings): Span[] {
  const [text, parent] = [textOf(node), node.parentElement];
  // A component may read the text that it is given, and show that.
  if (!parent || parent.shadowRoot || exempt.has(parent) || !isOpen(parent, settings)) return [];
  if (inRegion(parent, settings) && !parent.closest(CODE))
    return /[\p{L}\p{N}]/u.test(text) ? [[0, text.length]] : [];
  if (!settings.contacts) return [];
  const whole = findContacts(text);
  return whole.length ? whole : partIn(node, text);
}

/** The regions in and below `root`, less those inside another. */
export const regionsIn = (root: Element, settings: Settings): Element[] =>
  inRegion(root, settings)
    ? [root]
    : [...root.querySelectorAll(settings.regions)].filter(
        (region) => !inRegion(region.parentElement, settings),
      );
