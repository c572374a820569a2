// Turns the veil of a build or a server back into text, just before the page veils that anew. The
// markup is described in crates/site/html/src/veil.rs. This needs no WebAssembly, so people get the
// text under any CSP that lets the script run.
//
// Cached pages of any age load this file, so it must read the markup of every release since its own.

import { afterParsing } from "../page/parsers.ts";
import { unscramble } from "../scramble.ts";
import { RENDERED } from "../shared.ts";

const MARKED = "[data-pagefind-ignore]";
const HELD = "hedgerow-held";

type Swap = [standIn: string, source: string, text: string | null];

/** A server knows every region's numbers, and the page's veil only some. */
const numbers = new Set<string>();

/** Whether the parser has gone past its end. */
const isWhole = (node: Node | null): boolean =>
  document.readyState !== "loading" ||
  (!!node &&
    node !== document &&
    (!!node.nextSibling || !node.parentNode || isWhole(node.parentNode)));

/** Leaves one text node where the source had one, as a framework that hydrates it expects. */
function replace(element: Element, text: string): void {
  const { previousSibling: before, nextSibling: after } = element;
  const node = before instanceof Text ? before : new Text();
  if (node === before) element.remove();
  else element.replaceWith(node);
  node.appendData(after instanceof Text ? text + after.data : text);
  if (after instanceof Text) after.remove();
  if (!node.data) node.remove();
  if (/^[\d\s-]+$/.test(text)) numbers.add(text.replace(/\s+/g, " "));
}

function unveil(element: HTMLElement): void {
  const { t: text, h: href } = element.dataset;
  if (!element.parentNode) return;
  if (href) {
    const target = unscramble(href);
    // A sanitizer may let this element through in a visitor's comment.
    if (/^\s*(mailto|tel|sms):/i.test(target)) element.parentElement?.setAttribute("href", target);
    replace(element, "");
  } else if (text) replace(element, unscramble(text));
  else if (isWhole(element)) {
    const fillers = element.querySelectorAll("[popover]");
    for (const filler of fillers) filler.remove();
    if (fillers.length) replace(element, element.textContent);
  }
}

/** Chromium measures a select anew when it gains an option, but not when one's text changes. */
function remeasure(select: HTMLSelectElement | null): void {
  if (!select) return;
  const chosen = select.selectedIndex;
  select.appendChild(new Option()).remove();
  if (chosen < 0) select.selectedIndex = chosen;
}

/** Gives an element's attributes and its own text their contacts back. */
function release(element: Element): void {
  const [, places]: [version: 1, [string, Swap[]][]] = JSON.parse(
    unscramble(element.getAttribute(HELD) as string),
  );
  if (places.some(([name]) => !name) && !isWhole(element)) return;
  element.removeAttribute(HELD);
  for (const [name, swaps] of places) {
    for (const node of name ? [element.getAttributeNode(name)] : element.childNodes) {
      let [done, rest] = ["", node?.nodeValue ?? ""];
      while (swaps[0]) {
        const [standIn, , text] = swaps[0];
        const at = rest.indexOf(standIn);
        // Only a contact may come of it, whoever wrote the attribute.
        if (at < 0 || !text || /[:<>"]|^[a-z\s]*$/i.test(text)) break;
        done += rest.slice(0, at) + text;
        rest = rest.slice(at + standIn.length);
        swaps.shift();
      }
      if (node && done) node.nodeValue = done + rest;
    }
  }
  remeasure(element.closest("select"));
}

/** Another build gives its elements another name, of the same shape. */
function unveilIn(root: Node): void {
  const found = (root as Element).querySelectorAll?.(`${MARKED},[${HELD}],template`) ?? [];
  for (const element of [root, ...found]) {
    if (!(element instanceof Element)) continue;
    try {
      if (element.hasAttribute(HELD)) release(element);
      if (element instanceof HTMLTemplateElement) unveilIn(element.content);
      if (/^[a-z]{3}-[a-z]{4}$/.test(element.localName) && element.matches(MARKED))
        unveil(element as HTMLElement);
    } catch {
      // Somebody else's markup must not keep the rest veiled.
    }
  }
}

const name = document.currentScript?.dataset.unveil;
if (name && !customElements.get(name)) {
  Object.assign(window, { hedgerowNumbers: numbers });
  // This is in time even for a script that inserts a fetched page and reads it at once.
  customElements.define(
    name,
    class extends HTMLElement {
      connectedCallback(): void {
        unveil(this);
      }
    },
  );
  // The parser connects an element before its content. It lets observers run before each script.
  const everywhere = (): void => unveilIn(document);
  new MutationObserver((records) => {
    if (document.readyState === "loading") everywhere();
    else for (const { addedNodes } of records) addedNodes.forEach(unveilIn);
  }).observe(document, { childList: true, subtree: true });
  document.addEventListener("readystatechange", everywhere, { capture: true });
  afterParsing((parsed) => {
    unveilIn(parsed);
    for (const notice of parsed.querySelectorAll(`${RENDERED}[class]`)) notice.remove();
  });
  everywhere();
}
