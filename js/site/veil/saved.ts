// Lets veiled HTML outlive the load that made it.
//
// A router that saves the page cannot be told from a scraper, so it saves stand-ins. Each veiled
// element therefore carries its real values, scrambled, in an attribute: a link its `href`, and
// a wrapper its text. A page of an earlier release may have it on any element. The attribute is
// no `data-*`, which sanitizers let through.

import { scramble, unscramble } from "../scramble.ts";
import { real } from "../view/content.ts";
import { nodesIn, own } from "../view/structure.ts";
import { CLOSE, isMarked, meaningOfPart, OPEN, readThrough } from "./standins.ts";

export const CARRIER = "hedgerow-veil";
export const CARRIERS = `[${CARRIER}]`;
/** The first item of the attribute's JSON list. */
const VERSION = 1;
let key: number | undefined;

/** What the veil last wrote into each element's attribute. */
export const carried = new WeakMap<Element, string>();

export function carry(element: Element, values: string[]): void {
  key ??= (Math.random() * 256) | 0;
  const value = values.length ? scramble(JSON.stringify([VERSION, ...values]), key) : "";
  carried.set(element, value);
  if (!value) element.removeAttribute(CARRIER);
  else if (element.getAttribute(CARRIER) !== value) element.setAttribute(CARRIER, value);
}

function valuesOf(element: Element | null | undefined): string[] {
  try {
    const [version, ...values] = JSON.parse(unscramble(element?.getAttribute(CARRIER) ?? ""));
    return version === VERSION ? values.map(String) : [];
  } catch {
    return [];
  }
}

/** Replaces the stand-ins in `element`, in order, even where one has been changed or cut apart. */
function putBack(element: Element, texts: string[]): void {
  let isInside = false;
  const read = (part: string, index: number, parts: string[]): string => {
    const next = parts[index + 1];
    if (part === OPEN || part === CLOSE) isInside = part === OPEN;
    if (part === OPEN) return texts.shift() ?? meaningOfPart(OPEN + next);
    if (isInside || part === CLOSE) return "";
    return next === CLOSE ? meaningOfPart(part + CLOSE) : part;
  };
  const carrier = element.closest(CARRIERS);
  for (const node of nodesIn(element)) {
    if (node.parentElement?.closest(CARRIERS) !== carrier) continue;
    const text = node.data
      .split(/(\u2064\u2063|\u205f\u2063)/)
      .map(read)
      .join("");
    if (text !== node.data && !real.has(node) && !own.has(node)) node.data = text;
  }
}

/** Makes an element plain again, if it is a copy of a veiled one. Returns what now stands for it. */
export function revive(element: Element): Node {
  const written = carried.get(element);
  if (!element.hasAttribute(CARRIER) || element.getAttribute(CARRIER) === written) return element;
  const values = valuesOf(element);
  const [value = ""] = values;
  if (element.localName.includes("-")) {
    const text = new Text(value);
    element.replaceWith(text);
    return text;
  }
  if (element.localName !== "a") putBack(element, values);
  else if (/^\s*(mailto|tel|sms):/i.test(value)) element.setAttribute("href", value);
  element.removeAttribute(CARRIER);
  return element;
}

/** Takes the stand-ins out of a text node that the page made. Says whether all were whole. */
export function mend(node: Text): boolean {
  node.data = readThrough(node.data);
  const parent = node.parentElement;
  if (!parent || !isMarked(node.data)) return true;
  const carrier = parent.closest(CARRIERS);
  putBack(carrier ?? parent, valuesOf(carrier));
  return false;
}
