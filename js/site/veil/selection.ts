// A person's selection. Browsers do not extend one into a veil, cannot go on from one in it when the
// text turns editable, and would copy the veil's markup. So what is selected is plain.

import { own } from "../view/structure.ts";
import { CARRIERS } from "./saved.ts";
import { origins } from "./text.ts";
import { roots } from "./wrapper.ts";

type Point = [node: Node, offset: number];

/** Wrappers on each side of a selection that one press of a key may reach. */
const REACH = 16;

const isInField = (): boolean =>
  !!document.activeElement?.matches(":read-write,input,select,textarea");

/** With the caret in a shadow root, Chromium would select all of that root alone. */
export function widenSelectAll(event: KeyboardEvent): void {
  const isSelectAll = (event.ctrlKey || event.metaKey) && event.keyCode === 65;
  if (isSelectAll && !isInField()) getSelection()?.removeAllRanges();
}

export const extendsSelection = ({ shiftKey, key }: KeyboardEvent): boolean =>
  shiftKey && /^(Arrow|Home|End|Page)/.test(key);

/** Where the text of one piece of `spans` starts in the page's node. Every other piece is shown. */
function originOfPiece({ parentElement: piece }: Node): Point | undefined {
  const wrapper = piece?.parentElement;
  const origin = wrapper && origins.get(wrapper);
  if (!origin) return;
  const pieces = [...wrapper.children];
  const before = pieces.slice(0, pieces.indexOf(piece)).filter((_, index) => index % 2);
  return [origin[0], before.reduce((sum, shown) => sum + shown.textContent.length, origin[1])];
}

/** Gives where a point is once its veil has been lifted. */
function follow(container: Node, offset: number): () => Point {
  const [node, start] = origins.get(container) ?? originOfPiece(container) ?? [container, 0];
  if (container instanceof Text) return () => [node, start + offset];
  // A live range follows the removal of the veil's nodes.
  const live = new Range();
  live.setStart(container, offset);
  return () => [live.startContainer, live.startOffset];
}

/**
 * Has `lend` lift the veil from each element that the selection is in or, if it `isGrowing`, near.
 * Then selects the same text in the page's own nodes.
 */
export function liftSelected(lend: (element: Node) => void, isGrowing?: boolean): void {
  const selection = getSelection();
  if (!selection?.rangeCount || isInField()) return;
  const outer = selection.getRangeAt(0);
  const wrappers = [...document.querySelectorAll(CARRIERS)].filter((it) => own.has(it));
  const shadowRoots = wrappers.flatMap((wrapper) => roots.get(wrapper) ?? []);
  const range = selection.getComposedRanges?.({ shadowRoots })[0] ?? outer;
  const whole = inDocument(range);
  const [next = 0, past = 0] = [0, 1].map(
    (side) => wrappers.filter((wrapper) => whole.comparePoint(wrapper, 0) < side).length,
  );
  const near = wrappers.filter(
    (wrapper, index) =>
      whole.intersectsNode(wrapper.parentNode as Node) ||
      (isGrowing && index >= next - REACH && index < past + REACH),
  );
  if (!near.length) return;
  const isBackward = selection.direction === "backward";
  const start = follow(range.startContainer, range.startOffset);
  const end = follow(range.endContainer, range.endOffset);
  new Set(near.map((wrapper) => wrapper.parentNode as Node)).forEach(lend);
  const [anchor, focus] = isBackward ? [end, start] : [start, end];
  selection.setBaseAndExtent(...anchor(), ...focus());
}

/** The same range, with an end that is in a sealed wrapper moved out to the page's text node. */
function inDocument({
  startContainer,
  startOffset,
  endContainer,
  endOffset,
}: AbstractRange): Range {
  const outside = (node: Node, offset: number): Point => {
    const origin = origins.get(node);
    return origin ? [origin[0], 0] : [node, offset];
  };
  const range = new Range();
  range.setStart(...outside(startContainer, startOffset));
  range.setEnd(...outside(endContainer, endOffset));
  return range;
}
