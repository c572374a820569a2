// Ranges and selections, which take nodes as arguments and so go past every mask.

import { real } from "../view/content.ts";
import { isRaw, raw } from "../view/mask.ts";
import { crowded, own } from "../view/structure.ts";
import { readThrough } from "./decoys.ts";
import { roots } from "./host.ts";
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

/** `giveUp` gets each veiled text node that a script points into: the range needs its real text. */
export function followRanges(giveUp: (node: Text) => void): void {
  const setsPoints: Parameters<typeof patch>[2] = (native, args) => {
    for (const node of args) if (node instanceof Text && real.has(node)) giveUp(node);
    const counted = (value: unknown, index: number, parent = args[index - 1] as Node) =>
      value && crowded.has(parent) ? raw(() => trueOffset(parent, value as number)) : value;
    return native(args.map((value, index) => counted(value, index)));
  };
  patch(Range.prototype, "setStart setEnd", setsPoints);
  patch(Selection.prototype, "setBaseAndExtent collapse extend", setsPoints);
  patch(Range.prototype, "toString", (native, args) => readThrough(native(args)));
  patch(document, "elementFromPoint", (native, args) => outsideWrapper(native(args)));
}

/** Whether a person is extending a selection, which no browser does across a shadow root's edge. */
export const extendsSelection = ({ isTrusted, shiftKey, key, target }: KeyboardEvent): boolean =>
  isTrusted &&
  shiftKey &&
  /^(Arrow|Home|End|Page)/.test(key) &&
  !(target as Element).matches?.(":read-write,input,select") &&
  !!getSelection()?.rangeCount;

/** Runs `lift`, which takes every veil off, and selects the same text in the page's own nodes. */
export function keepingSelection(lift: () => void): void {
  const selection = getSelection() as Selection;
  const shadowRoots = [...document.querySelectorAll(CARRIERS)].flatMap(
    (element) => roots.get(element) ?? [],
  );
  const range = selection.getComposedRanges?.({ shadowRoots })[0] ?? selection.getRangeAt(0);
  const isBackward = selection.direction === "backward";
  const follow = (container: Node, offset: number): (() => Point) => {
    const [node, start] = origins.get(container) ?? [container, 0];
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
