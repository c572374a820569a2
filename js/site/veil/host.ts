// Shows an element's text from a closed shadow root of its own. That adds no element to the page,
// so `:first-child` and the like match as before.
//
// Its other children are shown through slots that are assigned by hand, so that they need no `slot`
// attribute, which a morph would strip. A root can never be taken off, nor change that mode, so a
// host is kept up to date for good, even after `stop`.

import { raw } from "../view/mask.ts";
import { own } from "../view/structure.ts";
import { carry } from "./saved.ts";

/** The elements that take a root, less `<body>`, and less custom ones, which may want their own. */
const HOSTS = /^(p|div|span|h\d|blockquote|section|article|aside|header|footer|main|nav)$/;
/** A change to a host costs a pass over its children, so a larger parent gets wrappers instead. */
const MAX_CHILDREN = 64;
/** Screen readers speak the text of these as one name. */
const NAMED = "a,button,summary,h1,h2,h3,h4,h5,h6,td,th,[role]";

/** The root of each host and of each sealed wrapper. */
export const roots = new WeakMap<Node, ShadowRoot>();
/** What a host's root shows in place of a text node that holds a decoy. */
export const standIns = new WeakMap<Node, Element>();
const slots = new WeakMap<Node, HTMLSlotElement>();
const inlines = new WeakMap<Node, boolean>();
let observer: MutationObserver | undefined;
let sheet: CSSStyleSheet | undefined;

export function attachRoot(element: Element): ShadowRoot {
  const root = element.attachShadow({ mode: "closed", slotAssignment: "manual" });
  roots.set(element, root);
  return root;
}

const isSmall = (element: Node): boolean => element.childNodes.length <= MAX_CHILDREN;

/** The root in which `element` can show its own text, if it can. */
export function hostRoot(element: Element): ShadowRoot | undefined {
  const canAssign = "assign" in HTMLSlotElement.prototype;
  if (!canAssign || !isSmall(element) || !HOSTS.test(element.localName)) return;
  if (!roots.has(element)) {
    if (element.closest(NAMED)) for (const child of element.children) isInline(child);
    try {
      attachRoot(element);
    } catch {
      // The page has given it a closed root.
      return;
    }
    observer ??= new MutationObserver((records) => raw(() => targets(records).forEach(fill)));
    observer.observe(element, { childList: true });
  }
  return roots.get(element);
}

const targets = (records: MutationRecord[]): Set<Node> =>
  new Set(records.map((record) => record.target));

/** Grown hosts that wait for the end of the running script. */
const postponed = new Set<Node>();

/** Draws what a script has just put into a host, which it may go on to focus or measure. */
export function catchUp(): void {
  for (const host of targets(observer?.takeRecords() ?? [])) {
    if (isSmall(host)) fill(host);
    else if (!postponed.has(host)) {
      postponed.add(host);
      queueMicrotask(() => postponed.delete(host) && raw(() => fill(host)));
    }
  }
}

/** Asking for a style is slow, so that is done only where it matters. */
const laysOutItems = (parent: Element): boolean =>
  /flex|grid|contents/.test(getComputedStyle(parent).display);

/**
 * A flex or grid parent makes one item of adjoining text nodes, and would make one of each inline
 * box. But Chromium puts spaces into a name around an element with no box.
 */
export const textNeedsNoBox = (parent: Element): boolean =>
  !parent.closest(NAMED) || laysOutItems(parent);

/** Chromium drops white space that opens a slot with no box. */
function needsBox(child: Node, host: Element, isFirst: boolean): boolean {
  if (child instanceof Text)
    return !isFirst && !child.data.trim() ? !laysOutItems(host) : !textNeedsNoBox(host);
  return !!host.closest(NAMED) && isInline(child as Element);
}

/** A child has no style while no slot shows it, so the answer is kept from before. */
function isInline(child: Element): boolean {
  const { display, verticalAlign } = getComputedStyle(child);
  // A box around a superscript would move its underline.
  if (display) inlines.set(child, display === "inline" && verticalAlign === "baseline");
  return !!inlines.get(child);
}

/** One slot for a run of children. It is one that they had, so that none is laid out anew. */
function slotFor(run: Node[], taken: Set<Node>): HTMLSlotElement {
  const had = run.map((child) => slots.get(child)).find((slot) => slot && !taken.has(slot));
  const slot = had ?? document.createElement("slot");
  for (const child of run) slots.set(child, slot);
  taken.add(slot);
  slot.assign(...(run as Text[]));
  return slot;
}

/** Moves only what is out of place, so that the selection and running animations survive. */
export function fill(host: Node): void {
  const root = roots.get(host);
  if (!root || own.has(host)) return;
  const runs: { children: Node[]; standIn?: Element | undefined; isBoxed?: boolean }[] = [];
  const isNamed = (host as Element).closest(NAMED);
  for (let child = host.firstChild; child; child = child.nextSibling) {
    if (!(child instanceof Text || child instanceof Element)) continue;
    const [standIn, last] = [standIns.get(child), runs.at(-1)];
    const isOpen = last && !last.standIn && !last.isBoxed;
    const isBoxed = !standIn && (isNamed || !isOpen) && needsBox(child, host as Element, !last);
    if (isOpen && !standIn && !isBoxed) last.children.push(child);
    else runs.push({ children: [child], standIn, isBoxed: !!isBoxed });
  }
  const [texts, taken] = [[] as string[], new Set<Node>()];
  let placed = root.firstChild;
  for (const { children, standIn, isBoxed } of runs) {
    const shown = standIn ?? slotFor(children, taken);
    if (standIn) texts.push(standIn.textContent);
    else (shown as HTMLElement).style.display = isBoxed ? "inline" : "";
    if (shown === placed) placed = placed.nextSibling;
    else root.insertBefore(shown, placed);
  }
  while (placed) {
    const next: ChildNode | null = placed.nextSibling;
    placed.remove();
    placed = next;
  }
  carry(host as Element, texts);
}

/**
 * The real text, for a shadow root. browser-use reads closed roots over the DevTools protocol, but
 * passes over any element named `meta`. Outside HTML's namespace that name means nothing to a
 * browser.
 */
export function sealedText(root: ShadowRoot, text: Text, boxless: boolean): Element {
  if (boxless) {
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.insertRule("*{display:contents}");
    }
    root.adoptedStyleSheets = [sheet];
  }
  const element = document.createElementNS("urn:x", "meta");
  element.append(text);
  return element;
}
