// Keeps the page's CSS from showing the veil. A wrapper changes what `:first-child` and `a + b`
// match, and a veiled link changes `[href*=…]` and `attr(href)`. Other origins' stylesheets cannot
// be read, so the effect is measured, and undone by a rule of ours.

import { own } from "../view/structure.ts";

/** On an element that one of our rules is for. */
export const PINNED = "hedgerow-look";
/** A parent with more children than this is not measured. */
const MAX_CHILDREN = 64;
const PSEUDOS = ["", ":before", ":after"];
// biome-ignore format: it is one list
const PROPERTIES = [
  "content", "display", "color", "background", "border", "opacity", "float", "text-decoration",
  "font-weight", "font-style", "font-size", "font-family",
  "margin-top", "margin-right", "margin-bottom", "margin-left",
  "padding-top", "padding-right", "padding-bottom", "padding-left",
];

/** For each pseudo-element, the value of each property. */
type Look = string[][];

const ids = new Map<string, string>();
let sheet: CSSStyleSheet | undefined;

function lookOf(element: Element): Look {
  return PSEUDOS.map((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    if (pseudo && style.content === "none") return ["none"];
    // Only Chromium gives the attribute's value.
    const href = () => JSON.stringify(element.getAttribute("href"));
    return PROPERTIES.map((name) => style.getPropertyValue(name).replace("attr(href)", href));
  });
}

function pin(element: Element, before: Look, after: Look): void {
  const blocks = before.map((values, pseudo) =>
    values.flatMap((value, index) => {
      const now = after[pseudo]?.[index] as string;
      // A margin that is `auto` follows the text's width, which may move by part of a pixel.
      const isSame = index > 11 ? Math.abs(parseFloat(value) - parseFloat(now)) < 2 : value === now;
      return isSame ? [] : `${PROPERTIES[index]}:${value}!important`;
    }),
  );
  const key = blocks.join("/");
  if (!blocks.flat().length) return;
  if (!ids.has(key)) {
    ids.set(key, `${ids.size}`);
    if (!sheet) {
      sheet = new CSSStyleSheet();
      document.adoptedStyleSheets.push(sheet);
    }
    for (const [index, block] of blocks.entries())
      sheet.insertRule(`[${PINNED}="${ids.get(key)}"]${PSEUDOS[index]}{${block.join(";")}}`);
  }
  element.setAttribute(PINNED, ids.get(key) as string);
}

/** The elements whose look may change when a link or a text is veiled. */
function affectedBy(node: Node): Element[] {
  if (node instanceof Element) return [node];
  const parent = node.parentElement;
  const isSmall = parent && parent.childElementCount <= MAX_CHILDREN;
  const children = isSmall ? [...parent.children].filter((child) => !own.has(child)) : [];
  return children.length ? [parent as Element, ...children] : [];
}

/** Runs `change`, which veils or lifts `nodes`. */
export function keepingLooks(nodes: Node[], change: () => void): void {
  const elements = [...new Set(nodes.flatMap(affectedBy))].filter((it) => it.isConnected);
  const before = elements.map(lookOf);
  change();
  for (const element of elements) element.removeAttribute(PINNED);
  elements.map(lookOf).forEach((after, index) => {
    pin(elements[index] as Element, before[index] as Look, after);
  });
}
