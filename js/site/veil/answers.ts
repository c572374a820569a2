// What the page's scripts get from veiled nodes, beyond the text and markup of view/content.ts.
//
// A read changes nothing. A write first lifts the veil from the nodes that it names, and so works
// as it always did. The veil's observer sees that, and veils them again before anything else runs.

import { isAnswering, lessNotices, real, textOf, twin } from "../view/content.ts";
import { type Answer, type Rule, raw } from "../view/mask.ts";
import { nodesIn, own, without } from "../view/structure.ts";
import { asIfUnveiled, liftLink } from "./links.ts";
import { PINNED } from "./looks.ts";
import { renderedText } from "./rendered.ts";
import { CARRIER, CARRIERS } from "./saved.ts";
import { readThrough } from "./standins.ts";
import { liftText, sweep } from "./text.ts";

const isAddedAttribute = ({ name, value }: Attr): boolean =>
  name === CARRIER || name === PINNED || (name === "aria-description" && !value);

/** Gives a copy of a node its real value, and none of the veil's attributes. */
export function restoreValue(node: Node, copy: Node): void {
  const value = real.get(node);
  if (copy instanceof Element) {
    for (const added of [...copy.attributes].filter(isAddedAttribute))
      copy.removeAttributeNode(added);
    if (value) copy.setAttribute("href", value);
  } else if (value) copy.nodeValue = value;
}

const changesText: Answer = (node, native, args) => {
  // The page was told that this node is empty, so what it writes there is not meant for it.
  if (own.has(node)) return;
  raw(() => {
    for (const named of [node, ...args]) if (named instanceof Text) liftText(named);
  });
  return native();
};

const changesLink: Answer = (node, native, [attribute], name) => {
  if (!name.endsWith("Attribute") || attribute === "href") raw(() => liftLink(node));
  return native();
};

const fromTwin: Answer = (node, native, args, name) => {
  if (!real.has(node)) return native();
  const copy = raw(() => twin(node, false));
  return typeof copy[name] === "function" ? copy[name](...args) : copy[name];
};

export function liftAll(root: Node): void {
  nodesIn(root).forEach(liftText);
  sweep();
}

const afterLifting: Answer = (node, native) => {
  raw(() => liftAll(node));
  native();
};

function wholeText(node: Node): string {
  const run = (next: Node | null, step: "previousSibling" | "nextSibling"): string[] =>
    next && (next instanceof Text || own.has(next)) ? [textOf(next), ...run(next[step], step)] : [];
  return [...run(node, "previousSibling").reverse(), ...run(node.nextSibling, "nextSibling")].join(
    "",
  );
}

/** Each rule makes a mask cost more to build, so a page with no veil does without these. */
export const VEIL_RULES: Rule[] = [
  { on: "Text", names: "length", get: (node) => textOf(node).length },
  { on: "Text", names: "wholeText", get: wholeText },
  { on: "Text", names: "substringData", call: fromTwin },
  { on: "Text", names: "data nodeValue textContent", set: changesText },
  { on: "Element", names: "textContent innerText innerHTML outerHTML", set: changesText },
  {
    on: "Node",
    names:
      "splitText appendData insertData deleteData replaceData remove replaceWith before after " +
      "append prepend appendChild insertBefore removeChild replaceChild replaceChildren " +
      "insertAdjacentElement insertAdjacentHTML",
    call: changesText,
  },
  { on: "Element", names: "normalize", call: afterLifting },
  {
    on: "Element",
    names: "innerText outerText",
    get(node, native) {
      const hasVeil = node.matches(CARRIERS) || node.querySelector(CARRIERS);
      if (!isAnswering(node)) return native();
      return hasVeil ? renderedText(node) : lessNotices(native(), node);
    },
  },
  {
    on: "Element",
    names: "attributes",
    get(node, native) {
      // Morphs copy attributes from this list, and so must find the real `href` in it.
      if (real.has(node)) return twin(node, false).attributes;
      return [...native()].some(isAddedAttribute) ? without(native(), isAddedAttribute) : native();
    },
  },
  {
    on: "Element",
    names: "getAttributeNames",
    call: (node) => [...node.attributes].map(({ name }) => name),
  },
  {
    on: "Element",
    names: "getHTML",
    call: (node, native, args) =>
      isAnswering(node) ? raw(() => twin(node)).getHTML(...args) : native(),
  },
  {
    on: "Element",
    names: "querySelector querySelectorAll matches closest",
    call(_, native, args) {
      args[0] = asIfUnveiled(args[0]);
      return native();
    },
  },
  {
    on: "HTMLOutputElement",
    names: "value defaultValue",
    get: (_, native) => readThrough(native()),
    set: afterLifting,
  },
  { on: "HTMLAnchorElement", names: "href pathname search", get: fromTwin, set: changesLink },
  { on: "HTMLAnchorElement", names: "getAttribute getAttributeNS toString", call: fromTwin },
  { on: "HTMLAnchorElement", names: "setAttribute removeAttribute", call: changesLink },
];
