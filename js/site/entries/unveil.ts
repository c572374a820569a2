// Turns the veil of a build or a server back into text, just before the page module veils that anew.
// The markup is described in crates/site/html/src/veil.rs. This needs no WebAssembly, so people get
// the text under any CSP that lets the script run.
//
// Cached pages of any age load this file, so it must read the markup of every release since its own.

import { unscramble } from "../scramble.ts";

const MARKED = "[data-pagefind-ignore]";

/** Whether the parser has gone past its end. */
const isWhole = (node: Node | null): boolean =>
  document.readyState !== "loading" || (!!node && (!!node.nextSibling || isWhole(node.parentNode)));

/** Leaves one text node where the source had one, as a framework that hydrates it expects. */
function replace(element: Element, text: string): void {
  const { previousSibling: before, nextSibling: after } = element;
  const node = before instanceof Text ? before : new Text();
  if (node === before) element.remove();
  else element.replaceWith(node);
  node.appendData(after instanceof Text ? text + after.data : text);
  if (after instanceof Text) after.remove();
}

function unveil(element: HTMLElement): void {
  const { t: text, h: href } = element.dataset;
  const fillers = element.querySelectorAll("[popover]");
  if (!element.parentNode || !isWhole(element) || !(text || href || fillers.length)) return;
  for (const filler of fillers) filler.remove();
  if (href) {
    const target = unscramble(href);
    // A sanitizer may let this element through in a visitor's comment.
    if (/^\s*(mailto|tel|sms):/i.test(target)) element.parentElement?.setAttribute("href", target);
    element.remove();
  } else {
    replace(element, text ? unscramble(text) : element.textContent);
  }
}

/** Another build gives its elements another name, of the same shape. */
function unveilIn(root: Node): void {
  if (!(root instanceof HTMLElement)) return;
  for (const element of [root, ...root.querySelectorAll<HTMLElement>(MARKED)])
    if (/^[a-z]{3}-[a-z]{4}$/.test(element.localName) && element.matches(MARKED)) unveil(element);
}

const name = document.currentScript?.dataset.unveil;
if (name && !customElements.get(name)) {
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
  const everywhere = (): void => unveilIn(document.documentElement);
  new MutationObserver((records) => {
    if (document.readyState === "loading") everywhere();
    else for (const { addedNodes } of records) addedNodes.forEach(unveilIn);
  }).observe(document, { childList: true, subtree: true });
  document.addEventListener("readystatechange", everywhere, { capture: true });
  everywhere();
}
