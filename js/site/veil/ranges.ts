// Ranges, queries and serializers, which take nodes as arguments and so go past every mask.

import { isAnswering, real, twin } from "../view/content.ts";
import { isMasked, isRaw, raw } from "../view/mask.ts";
import { crowded, nodesIn, own } from "../view/structure.ts";
import type { Keeper } from "./keeper.ts";
import { asIfUnveiled } from "./links.ts";
import { readThrough } from "./standins.ts";
import { outsideWrapper } from "./targets.ts";

function patch(
  object: object,
  names: string,
  answer: (native: (args: unknown[]) => never, args: unknown[]) => unknown,
): void {
  for (const name of names.split(" ")) {
    const below = Reflect.get(object, name);
    Reflect.set(object, name, function (this: unknown, ...given: unknown[]) {
      const native = (args: unknown[]) => below.apply(this, args) as never;
      return isRaw() ? native(given) : answer(native, given);
    });
  }
}

/** An offset among an element's children, which the page has counted without the veil's. */
function trueOffset(parent: Node, offset: number): number {
  const children = [...parent.childNodes];
  const next = children.filter((child) => !own.has(child))[offset];
  return next ? children.indexOf(next) : children.length;
}

/** Elements whose text is plain for a range's sake, with the nodes that it points into. */
const lent = new Map<Node, Map<Text, string>>();

/** Leaves an element's own text plain, until `settleRanges`. */
export function lendFor(keeper: Keeper, element: Node, pointed?: Text): void {
  const all = lent.get(element) ?? new Map();
  lent.set(element, pointed ? all.set(pointed, real.get(pointed)) : all);
  keeper.lend(element);
}

/**
 * Veils what no range needs any more. One that has neither selected its text nor cut it may be
 * kept for later, and would lose its place.
 */
export function settleRanges(keeper: Keeper): void {
  for (const [element, pointed] of lent) {
    const selection = getSelection();
    if (selection?.rangeCount && selection.getRangeAt(0).intersectsNode(element)) {
      pointed.clear();
      continue;
    }
    lent.delete(element);
    const kept = [...pointed].find(([node, text]) => node.data === text)?.[0];
    if (kept) keeper.giveUp(kept);
    else keeper.takeBack(element);
  }
}

/** A range needs the real text in the page's own nodes. `settle` leads to `settleRanges`. */
export function followRanges(keeper: () => Keeper, settle: () => void): void {
  function lend(target: unknown, offset: unknown): void {
    // A reader that selects the whole page gets it as it is drawn.
    if (!(target instanceof Node) || !isMasked(target) || target === document.body) return;
    const isPointed = target instanceof Text && offset !== undefined;
    for (const node of nodesIn(target).filter((node) => real.has(node)))
      lendFor(keeper(), node.parentNode ?? node, isPointed ? node : undefined);
    settle();
  }
  const setsPoints: Parameters<typeof patch>[2] = (native, args) => {
    for (const [index, target] of args.entries()) lend(target, args[index + 1]);
    const counted = (value: unknown, index: number, parent = args[index - 1] as Node) =>
      value && crowded.has(parent) ? raw(() => trueOffset(parent, value as number)) : value;
    return native(args.map((value, index) => counted(value, index)));
  };
  patch(Range.prototype, "setStart setEnd selectNodeContents", setsPoints);
  patch(Selection.prototype, "setBaseAndExtent collapse extend selectAllChildren", setsPoints);
  patch(Range.prototype, "toString", (native, args) => readThrough(native(args)));
  patch(document, "elementFromPoint", (native, args) => outsideWrapper(native(args)));
  patch(document, "querySelector querySelectorAll", (native, [it]) => native([asIfUnveiled(it)]));
  patch(XMLSerializer.prototype, "serializeToString", (native, [given]) => {
    const node = given as Node;
    return native([node && isMasked(node) && isAnswering(node) ? raw(() => twin(node)) : node]);
  });
  patch(document, "evaluate", (native, args) => {
    const result: XPathResult = native(args);
    const isText = result.resultType === XPathResult.STRING_TYPE;
    const value = isText && readThrough(result.stringValue);
    return isText
      ? Object.defineProperty(result, "stringValue", { value, configurable: true })
      : result;
  });
}
