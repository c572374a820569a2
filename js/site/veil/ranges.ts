// Ranges and selections, which take nodes as arguments and so go past every mask.

import { real } from "../view/content.ts";
import { isMasked, isRaw, raw } from "../view/mask.ts";
import { crowded, nodesIn, own } from "../view/structure.ts";
import { readThrough } from "./decoys.ts";
import { roots } from "./host.ts";
import type { Keeper } from "./keeper.ts";
import { CARRIERS } from "./saved.ts";
import { outsideWrapper } from "./targets.ts";
import { origins } from "./text.ts";

type Point = [node: Node, offset: number];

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
    for (const node of nodesIn(target).filter((node) => real.has(node))) {
      const element = node.parentNode ?? node;
      const pointed = lent.get(element) ?? new Map();
      lent.set(element, isPointed ? pointed.set(node, node.data) : pointed);
      keeper().lend(element);
    }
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
}

const isInField = ({ target }: Event): boolean =>
  !!(target as Element).matches?.(":read-write,input,select,textarea");

/** With the caret in a shadow root, Chromium would select all of that root alone. */
export function widenSelectAll(event: KeyboardEvent): void {
  const isSelectAll = (event.ctrlKey || event.metaKey) && event.keyCode === 65;
  if (isSelectAll && !isInField(event)) getSelection()?.removeAllRanges();
}

/** Whether a person is extending a selection, which browsers do not carry into a veil. */
export const extendsSelection = (event: KeyboardEvent): boolean =>
  event.isTrusted &&
  event.shiftKey &&
  /^(Arrow|Home|End|Page)/.test(event.key) &&
  !isInField(event) &&
  !!getSelection()?.rangeCount;

/** Where the text of one piece of `spans` starts in the page's node. Every other piece is shown. */
function originOfPiece({ parentElement: piece }: Node): Point | undefined {
  const wrapper = piece?.parentElement;
  const origin = wrapper && origins.get(wrapper);
  if (!origin) return;
  const pieces = [...wrapper.children];
  const before = pieces.slice(0, pieces.indexOf(piece)).filter((_, index) => index % 2);
  return [origin[0], before.reduce((sum, shown) => sum + shown.textContent.length, origin[1])];
}

/** Runs `lift`, which takes every veil off, and selects the same text in the page's own nodes. */
export function keepingSelection(lift: () => void): void {
  const selection = getSelection() as Selection;
  const shadowRoots = [...document.querySelectorAll(CARRIERS)].flatMap(
    (element) => roots.get(element) ?? [],
  );
  const range = selection.getComposedRanges?.({ shadowRoots })[0] ?? selection.getRangeAt(0);
  const isBackward = selection.direction === "backward";
  const follow = (container: Node, offset: number): (() => Point) => {
    const [node, start] = origins.get(container) ?? originOfPiece(container) ?? [container, 0];
    if (container instanceof Text) return () => [node, start + offset];
    // A live range follows the removal of the veil's nodes.
    const live = new Range();
    live.setStart(container, offset);
    return () => [live.startContainer, live.startOffset];
  };
  const start = follow(range.startContainer, range.startOffset);
  const end = follow(range.endContainer, range.endOffset);
  lift();
  const [anchor, focus] = isBackward ? [end, start] : [start, end];
  selection.setBaseAndExtent(...anchor(), ...focus());
}
