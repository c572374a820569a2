// The element that shows veiled text. It is the veil's own: a shadow root on one of the page's
// could never be taken off again, and a browser cannot edit an element that has one.

import { WITHHELD } from "../shared.ts";
import { findContacts } from "./contacts.ts";
import { carry } from "./saved.ts";
import { marksFor, remember } from "./standins.ts";

/** How one load veils. */
export interface Manner {
  /** For `spans`: the pieces of a text, each followed by its filler. See src/spans.rs. */
  cut: ((key: number, text: string) => string[]) | undefined;
  /** The tag of every wrapper. */
  wrapper: string;
  /** The tags of the pieces of `spans`, the shown and the hidden alike. */
  pieces: string[];
}

const INLINE = "all:unset!important";
const BOXLESS = `${INLINE};display:contents!important`;
export const HIDDEN = "display:none!important";
/** Screen readers speak the text of these as one name. */
const NAMED = "a,button,summary,h1,h2,h3,h4,h5,h6,td,th,[role]";

/** The root of each sealed wrapper. */
export const roots = new WeakMap<Node, ShadowRoot>();
let sheet: CSSStyleSheet | undefined;

/**
 * A flex or grid parent makes one item of adjoining text nodes, and would make one of each inline
 * box. But Chromium puts spaces into a name around an element with no box.
 */
export const textNeedsNoBox = (parent: Element): boolean =>
  !parent.closest(NAMED) || /flex|grid|contents/.test(getComputedStyle(parent).display);

function styled(name: string, style: string, content: string): HTMLElement {
  const element = document.createElement(name);
  // A strict CSP allows this where it forbids the `style` attribute.
  element.style.cssText = style;
  element.textContent = content;
  return element;
}

/**
 * browser-use reads closed roots over the DevTools protocol, but passes over any element named
 * `meta`. Outside HTML's namespace that name means nothing to a browser.
 */
function seal(wrapper: Element, shown: Text, boxless: boolean): void {
  const root = wrapper.attachShadow({ mode: "closed" });
  if (boxless) {
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.insertRule(":host,*{display:contents!important}");
    }
    root.adoptedStyleSheets = [sheet];
  }
  root.appendChild(document.createElementNS("urn:x", "meta")).append(shown);
  roots.set(wrapper, root);
}

export function wrap(
  shown: Text,
  boxless: boolean,
  { cut, pieces, wrapper: tag }: Manner,
): Element {
  const [text, style] = [shown.data, boxless ? BOXLESS : INLINE];
  const wrapper = styled(tag, cut ? style : INLINE, "");
  const [opening, closing] = marksFor(text);
  // `dir="auto"` passes over a `<bdi>`.
  const words = document.createElement("bdi");
  if (!cut || findContacts(text).length) words.append(WITHHELD);
  if (cut) {
    [opening, ...cut(Math.random() * 2 ** 31, text), closing].forEach((piece, index, all) => {
      const name = pieces[(Math.random() * pieces.length) | 0] as string;
      wrapper.append(styled(name, index % 2 && all[index + 1] ? style : HIDDEN, piece));
    });
    wrapper.firstElementChild?.append(words);
  } else {
    wrapper.append(opening, words, closing);
    seal(wrapper, shown, boxless);
  }
  remember(wrapper.textContent, text);
  carry(wrapper, [text]);
  return wrapper;
}
