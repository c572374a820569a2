// Veils one text node, and lifts that veil. The node stays where it is, because frameworks hold on
// to it. It keeps the first part of what the DOM then holds, and nodes of the veil's own follow it
// with the rest:
//
//   "Write to "  <abc-defg>(withheld…)</abc-defg>  " today"

import { real } from "../view/content.ts";
import { raw } from "../view/mask.ts";
import { claim, own } from "../view/structure.ts";
import { carried } from "./saved.ts";
import { HIDDEN, type Manner, roots, textNeedsNoBox, wrap } from "./wrapper.ts";

export type Span = [start: number, end: number];

interface Veiled {
  parent: Element;
  /** What was left in the node. */
  left: string;
  extras: ChildNode[];
}

const veiled = new WeakMap<Node, Veiled>();
/** For each of the veil's own nodes: the page's text node, and where in its text this one starts. */
export const origins = new WeakMap<Node, [node: Text, offset: number]>();

/** The caller then masks the parent's family. */
export function veilText(node: Text, secrets: Span[], manner: Manner): void {
  const [text, parent] = [node.data, node.parentElement as Element];
  const isMoreText = (next: Node | null) => next && (!(next instanceof Element) || own.has(next));
  const isWhole = `${secrets}` === `0,${text.length}`;
  const isAlone = isWhole && !isMoreText(node.previousSibling) && !isMoreText(node.nextSibling);
  const boxless = !isAlone && textNeedsNoBox(parent);

  const parts: ChildNode[] = [];
  let done = 0;
  const add = (part: ChildNode): void => {
    parts.push(part);
    origins.set(part, [node, done]);
  };
  for (const [start, end] of secrets) {
    if (start > done || !done) add(new Text(text.slice(done, start)));
    done = start;
    const shown = new Text(text.slice(start, end));
    origins.set(shown, [node, start]);
    add(wrap(shown, boxless, manner));
    done = end;
  }
  if (done < text.length) add(new Text(text.slice(done)));

  const [first, ...extras] = parts;
  const left = (first as Text).data;
  real.set(node, text);
  veiled.set(node, { parent, left, extras });
  extras.forEach(claim);
  node.data = left;
  node.after(...extras);
}

/** Own nodes that show nothing any more. */
const litter: ChildNode[] = [];

export function sweep(): void {
  raw(() => {
    for (const extra of litter.splice(0)) extra.remove();
  });
}

function forget(node: Node): Veiled | undefined {
  const state = veiled.get(node);
  veiled.delete(node);
  real.delete(node);
  for (const extra of state?.extras ?? []) origins.delete(extra);
  return state;
}

/** The veil's nodes are only emptied here, since the script that is running may stand on one. */
export function liftText(node: Text): void {
  const text = real.get(node);
  const state = forget(node);
  if (!state) return;
  node.data = text as string;
  for (const extra of state.extras) {
    roots.get(extra)?.replaceChildren();
    if (extra instanceof HTMLElement) extra.style.cssText = HIDDEN;
    else extra.nodeValue = "";
    if (litter.push(extra) === 1) queueMicrotask(sweep);
  }
  // In a flex parent, Firefox may never draw a node that was empty, unless it is inserted anew.
  if (!state.left && node.parentNode) node.parentNode.insertBefore(node, node.nextSibling);
}

/**
 * For a change that no mask saw, such as a translator's. That was made to the DOM as it is, so the
 * veil's nodes become the page's. Returns their parent, in which the stand-ins must be mended.
 */
export function disown(node: Text): Element | undefined {
  const state = forget(node);
  for (const extra of state?.extras ?? []) {
    own.delete(extra);
    carried.delete(extra as Element);
  }
  return state?.parent;
}

/** Puts a veiled node's parts back in order, and says what has become of it since it was veiled. */
export function inspect(node: Text): "plain" | "veiled" | "moved" | "rewritten" {
  const state = veiled.get(node);
  if (!state) return "plain";
  const { parent, left, extras } = state;
  const staying = extras.filter((extra) => extra.parentNode === parent);
  // Only `normalize()` takes an empty node, which the page has not asked to lose.
  if (!node.parentNode && !left) staying[0]?.before(node);
  if (node.data !== left) return "rewritten";
  const isWhole = node.parentNode === parent && staying.length === extras.length;
  const isTorn = staying.length > 0 && (!node.parentNode || node.parentNode === parent);
  if (!isWhole) return isTorn ? "rewritten" : "moved";
  if (extras.some((extra, index) => extra.previousSibling !== (extras[index - 1] ?? node)))
    node.after(...extras);
  return "veiled";
}
