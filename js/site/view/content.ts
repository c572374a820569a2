// Gives a script an element's text, markup and clones as the page's owner wrote them.

import { type Answer, addRules, isMasked, raw } from "./mask.ts";
import { aside, own } from "./structure.ts";

/** The real text of a veiled text node, or the real `href` of a veiled link. */
export const real = new WeakMap<Node, string>();
/** Each undoes, in a copy of a node, what the veil did to that node. */
export const restorers: ((node: Node, copy: Node) => void)[] = [];

export const isUnread = (node: Node): boolean => own.has(node) || aside.has(node);

/**
 * `<body>` is where readers start, so it answers as the DOM is. But they do not run while the page
 * handles an event, and its own scripts mostly do.
 */
export const isAnswering = (node: Node): boolean => node !== document.body || !!window.event;

export function textOf(node: Node): string {
  if (isUnread(node)) return "";
  if (node instanceof Text) return real.get(node) ?? node.data;
  if (!(node instanceof Element)) return "";
  return isMasked(node) ? [...node.childNodes].map(textOf).join("") : (node.textContent ?? "");
}

let inert: Document | undefined;

/** A true copy, in a document that loads nothing and runs nothing. */
export function twin<T extends Node>(node: T, deep = true): T {
  inert ??= document.implementation.createHTMLDocument();
  const copy = inert.importNode(node, deep);
  restore(node, copy);
  return copy;
}

function restore(node: Node, copy: Node): void {
  for (const restorer of restorers) restorer(node, copy);
  const children = node.childNodes;
  [...copy.childNodes].forEach((childCopy, index) => {
    const child = children[index] as Node;
    if (isUnread(child)) childCopy.remove();
    else if (isMasked(child)) restore(child, childCopy);
  });
}

const answering =
  (answer: Answer): Answer =>
  (node, native, ...rest) =>
    isAnswering(node) ? answer(node, native, ...rest) : native();

/** What a notice adds to `innerText`: it is a block, and so has a line to itself. */
export function lessNotices(text: string, element: Element): string {
  const notices = [...element.querySelectorAll("span")].filter(isUnread);
  // biome-ignore lint/performance/useDomNodeTextContent: it must be spelled as `text` spells it
  const lines = notices.map((notice) => notice.innerText);
  const less = (rest: string, line: string): string =>
    line && rest.startsWith(line)
      ? rest.slice(line.length).trimStart()
      : rest.replace(`\n${line}`, "");
  return lines.reduce(less, text);
}

addRules(
  { on: "Text", names: "textContent data nodeValue", get: textOf },
  { on: "Element", names: "textContent", get: answering(textOf) },
  { on: "HTMLAnchorElement", names: "text", get: textOf },
  {
    on: "Element",
    names: "innerText outerText",
    get: answering((node, native) => lessNotices(native(), node)),
  },
  {
    on: "Element",
    names: "innerHTML outerHTML",
    get: answering((node, _, __, name) => twin(node)[name]),
  },
  {
    on: "Node",
    names: "cloneNode",
    call: answering((node, _, [deep]) =>
      node.ownerDocument.importNode(
        raw(() => twin(node, !!deep)),
        true,
      ),
    ),
  },
);
