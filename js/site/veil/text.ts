// Veils one text node, and lifts that veil. The node stays where it is, because frameworks hold on
// to it. It keeps the first part of what the DOM then holds, and nodes of the veil's own follow it
// with the rest:
//
//   in a host      "Write to "  "<decoy>"                     " today"
//   elsewhere      "Write to "  <abc-defg>decoy</abc-defg>    " today"

import { real } from "../view/content.ts";
import { raw } from "../view/mask.ts";
import { claim, own } from "../view/structure.ts";
import { type Artist, CLOSE, draw, mark, OPEN, remember } from "./decoys.ts";
import { attachRoot, fill, hostRoot, sealedText, standIns, textNeedsNoBox } from "./host.ts";
import { carried, carry } from "./saved.ts";

export type Span = [start: number, end: number];

/** How one load veils. */
export interface Manner {
  artist: Artist;
  /** Makes decoys differ between loads. */
  key: number;
  sealed: boolean;
  /** The tag of every wrapper. */
  wrapper: string;
  /** The tags of the pieces of `spans`, the shown and the hidden alike. */
  pieces: string[];
}

interface Veiled {
  parent: Element;
  /** What was left in the node. */
  left: string;
  extras: ChildNode[];
}

const INLINE = "all:unset!important";
const BOXLESS = `${INLINE};display:contents!important`;
const HIDDEN = "display:none!important";

const veiled = new WeakMap<Node, Veiled>();
/** For each of the veil's own nodes: the page's text node, and where in its text this one starts. */
export const origins = new WeakMap<Node, [node: Text, offset: number]>();

function styled(name: string, style: string, ...content: string[]): HTMLElement {
  const element = document.createElement(name);
  // A strict CSP allows this where it forbids the `style` attribute.
  element.style.cssText = style;
  element.append(...content);
  return element;
}

function wrap(shown: Text, boxless: boolean, manner: Manner): Element {
  const { artist, key, pieces } = manner;
  const [text, style] = [shown.data, boxless ? BOXLESS : INLINE];
  const wrapper = styled(manner.wrapper, style);
  if (manner.sealed) {
    wrapper.append(mark(draw(artist.decoy, key, text), text));
    const root = attachRoot(wrapper);
    root.append(sealedText(root, shown, boxless));
  } else {
    [OPEN, ...artist.cut(key, text), CLOSE].forEach((piece, index, all) => {
      const name = pieces[(Math.random() * pieces.length) | 0] as string;
      wrapper.append(styled(name, index % 2 && all[index + 1] ? style : HIDDEN, piece));
    });
    remember(wrapper.textContent, text);
  }
  carry(wrapper, [text]);
  return wrapper;
}

/** The caller then fills the parent, and masks its family. */
export function veilText(node: Text, secrets: Span[], manner: Manner): void {
  const [text, parent] = [node.data, node.parentElement as Element];
  const root = manner.sealed ? hostRoot(parent) : undefined;
  const isMoreText = (next: Node | null) => next && (!(next instanceof Element) || own.has(next));
  const isWhole = `${secrets}` === `0,${text.length}`;
  const isAlone = isWhole && !isMoreText(node.previousSibling) && !isMoreText(node.nextSibling);
  const boxless = !isAlone && textNeedsNoBox(parent);

  const parts: ChildNode[] = [];
  let done = 0;
  const add = <T extends ChildNode>(part: T): T => {
    parts.push(part);
    origins.set(part, [node, done]);
    return part;
  };
  for (const [start, end] of secrets) {
    if (start > done || !(root || done)) add(new Text(text.slice(done, start)));
    done = start;
    const shown = new Text(text.slice(start, end));
    origins.set(shown, [node, start]);
    if (root) {
      const decoy = mark(draw(manner.artist.decoy, manner.key, shown.data), shown.data);
      standIns.set(start ? add(new Text(decoy)) : node, sealedText(root, shown, boxless));
      if (!start) add(new Text(decoy));
    } else add(wrap(shown, boxless, manner));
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
  standIns.delete(node);
  for (const extra of state?.extras ?? []) {
    origins.delete(extra);
    standIns.delete(extra);
  }
  return state;
}

/** The veil's nodes are only emptied here, since the script that is running may stand on one. */
export function liftText(node: Text): void {
  const text = real.get(node);
  const state = forget(node);
  if (!state) return;
  node.data = text as string;
  for (const extra of state.extras) {
    if (extra instanceof HTMLElement) extra.style.cssText = HIDDEN;
    else extra.nodeValue = "";
    if (litter.push(extra) === 1) queueMicrotask(sweep);
  }
  fill(state.parent);
  // In a flex parent, Firefox may never draw a node that was empty, unless it is inserted anew.
  if (!state.left && node.parentNode) node.parentNode.insertBefore(node, node.nextSibling);
}

/**
 * For a change that no mask saw, such as a translator's. That was made to the DOM as it is, so the
 * veil's nodes become the page's. Returns their parent, in which the decoys must be mended.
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
