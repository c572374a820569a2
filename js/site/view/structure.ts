// Keeps Hedgerow's own nodes out of the way of a script that walks the page.

import { addRules, mask, maskUpwards, raw } from "./mask.ts";

/** The nodes that Hedgerow has added. */
export const own = new WeakSet<object>();
/** The copies of the notice. Of the last one, only reads of the page's text are kept. */
export const aside = new WeakSet<Node>();
/** The elements that have had one as a child. */
export const crowded = new WeakSet<Node>();

const isOwn = (node: object): boolean => own.has(node);

/** The text nodes, or else the nodes that `whatToShow` names, in and below `root`. */
export function nodesIn<T extends Node = Text>(root: Node, whatToShow = 4): T[] {
  const walker = document.createTreeWalker(root, whatToShow);
  const found = (1 << (root.nodeType - 1)) & whatToShow ? [root] : [];
  while (walker.nextNode()) found.push(walker.currentNode);
  return found as T[];
}

/** A `TreeWalker` cannot be kept from a node, so an own text node reads as empty. */
export function claim(node: Node): void {
  own.add(node);
  for (const text of nodesIn(node)) {
    own.add(text);
    mask(text);
  }
}

/** Masks all from which a script could step to an own child of `parent`. */
export function maskFamily(parent: Node): void {
  maskUpwards(parent);
  for (let child = parent.firstChild; child; child = child.nextSibling) {
    if (isOwn(child)) crowded.add(parent);
    else if (!aside.has(child)) mask(child);
  }
}

const views = new WeakMap<object, object>();

/** A list of the DOM's, still live, less the items that `hides` picks. */
export function without<T extends object>(
  list: ArrayLike<T> & Iterable<T>,
  hides: (item: T) => boolean = isOwn,
): object {
  let length = -1;
  let kept: [item: T, index: number][] = [];
  const items = (): T[] => [...list].filter((item) => !hides(item));
  // Filtering at every index would make a loop over the list quadratic.
  const entries = (index = 0) => {
    const [item, at = 0] = kept[index] ?? [];
    if (length !== list.length || (item && list[at] !== item))
      kept = [...list].flatMap((item, at) => (hides(item) ? [] : [[item, at]]));
    length = list.length;
    return kept;
  };
  const item = (index: number) => entries(index)[index]?.[0];
  const view =
    views.get(list) ??
    new Proxy(list, {
      get(_, key) {
        if (key === "length") return entries().length;
        if (key === "item") return (index: number) => item(index) ?? null;
        if (typeof key === "string" && /^\d/.test(key)) return item(+key);
        const value = Reflect.get(list, key);
        if (typeof value !== "function" || key === "constructor") return value;
        return key in [] ? Reflect.get([], key).bind(items()) : value.bind(list);
      },
      ownKeys: () => Object.keys(items()),
    });
  views.set(list, view);
  return view;
}

const stepsOver = (names: string, step: string) => ({
  on: "Node" as const,
  names,
  get(_: Node, native: () => Node | null, __: unknown, name: string) {
    let node = native();
    const next = `${step}${name.includes("Element") ? "Element" : ""}Sibling`;
    while (node && isOwn(node)) node = Reflect.get(node, next);
    return node;
  },
});

addRules(
  stepsOver("firstChild firstElementChild nextSibling nextElementSibling", "next"),
  stepsOver("lastChild lastElementChild previousSibling previousElementSibling", "previous"),
  {
    on: "Element",
    names: "childNodes children",
    get: (node, native) => (crowded.has(node) ? without(native()) : native()),
  },
  {
    on: "Element",
    names: "childElementCount",
    get: (node, native) =>
      crowded.has(node) ? (without(node.children) as HTMLCollection).length : native(),
  },
  {
    on: "Element",
    names: "querySelectorAll getElementsByTagName",
    call(node, native) {
      const list = native();
      // A scraper looks for the notice from `<body>`, as the module does.
      return node !== document.body && [...list].some(isOwn) ? without(list) : list;
    },
  },
  {
    on: "Element",
    names: "querySelector",
    call(node, native, [selector]) {
      const found = native();
      return isOwn(found) ? (node.querySelectorAll(selector)[0] ?? null) : found;
    },
  },
);

/** The copy in the main text. */
let inText: Element | undefined;

/**
 * Each is called with the element that Svelte is about to hydrate. Svelte walks the DOM with getters
 * taken from `Node.prototype`, which no mask can answer. But it starts by reading the comment that
 * opens its markup.
 */
export const beforeSvelte = [
  // The copy is then put back as after any other loss.
  (root: Node): void => void (inText && root.contains(inText) && inText.remove()),
];

addRules({
  on: "Comment",
  names: "data nodeValue",
  get({ parentNode }, native) {
    if (native() === "[" && parentNode) for (const prepare of beforeSvelte) prepare(parentNode);
    return native();
  },
});

/** Takes the last copy out of people's way, and out of the text that the page's scripts read. */
export function setAside(copy: HTMLElement): void {
  // WebKit finds text that is inert: https://bugs.webkit.org/show_bug.cgi?id=269909
  if (copy.inert && navigator.vendor === "Apple Computer, Inc.")
    copy.style.setProperty("visibility", "collapse", "important");
  aside.add(copy);
  if (copy.parentNode === document.body) mask(document.body);
}

/** Takes an early copy that has just been placed out of the page's view altogether. */
export const hideNotice = (copy: HTMLElement): void =>
  raw(() => {
    const parent = copy.parentElement;
    if (!parent) return;
    setAside(copy);
    claim(copy);
    maskFamily(parent);
    if (parent === document.body) return;
    inText = copy;
    for (let node: Element | null = parent; node; node = node.parentElement)
      for (let child = node.firstChild; child; child = child.nextSibling)
        if (child instanceof Comment) mask(child);
  });
