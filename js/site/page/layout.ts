// Tells whether a place will do for a copy of the notice: above all, whether the page's CSS reacts.
//
// The notice draws nothing, but any new element changes what `:first-child`, `:nth-child`, `:has()`
// and `a + b` match. Other origins' stylesheets cannot be read, so the effect is measured instead.
// That is some hundred reads of the DOM, which cost less here than from WebAssembly.

/** What can change how an element looks while its box stays put. */
const PAINT = (
  "color background font border borderRadius boxShadow outline opacity " +
  "visibility textDecoration padding"
).split(" ") as (keyof CSSStyleDeclaration)[];
/** How many children are watched, from the end of the parent at which a copy goes. */
const WATCHED = 6;

function watched(parent: Element, next: Node | null): Element[] {
  const children = [...parent.children];
  const isAtEnd = !next || next === parent.lastElementChild;
  return [parent, ...(isAtEnd ? children.slice(-WATCHED) : children.slice(0, WATCHED))];
}

function looks(elements: Element[]): string {
  const facts = elements.map((element) => {
    const { top, left, width, height } = element.getBoundingClientRect();
    if (!width) return [top, left, height];
    const style = getComputedStyle(element);
    const added = [":before", ":after"].map((pseudo) => getComputedStyle(element, pseudo).content);
    return [top, left, width, height, added, PAINT.map((property) => style[property])];
  });
  // A changed property that has a transition still reads as before, but the transition has begun.
  return `${facts} ${document.getAnimations().length}`;
}

/** Inserts `copy` before `next`, or last. If the page then looks different, takes it out again. */
export function tryInsert(parent: Element, copy: Element, next: Node | null): boolean {
  const elements = watched(parent, next);
  const before = looks(elements);
  parent.insertBefore(copy, next);
  const isUnchanged = looks(elements) === before;
  if (!isUnchanged) copy.remove();
  return isUnchanged;
}

/** Whether the page looks as it would without these copies, each first or last in its parent. */
export function changeNothing(copies: Element[]): boolean {
  const places = copies.map(
    (copy) => [copy.parentElement as Element, copy, copy.nextSibling] as const,
  );
  const elements = places
    .flatMap(([parent, copy, next]) => watched(parent, copy.previousSibling ? null : next))
    .filter((element) => !copies.includes(element));
  // In this order, the last layout is the one that the browser needs anyway.
  for (const copy of copies) copy.remove();
  const without = looks(elements);
  for (const [parent, copy, next] of places) parent.insertBefore(copy, next);
  return looks(elements) === without;
}

/** Whether a reader of the page's text gets more than `limit` characters ahead of any copy. */
export function comesLate(limit: number): boolean {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let read = 0; read <= limit; read += (walker.currentNode as Text).data.trim().length)
    if (walker.nextNode()?.parentElement?.matches("[data-nosnippet][data-pagefind-ignore]") ?? true)
      return false;
  return true;
}
