// Finds an address that several text nodes spell between them, as a template's `{name}@host` does.

import { INLINE } from "../shared.ts";
import { textOf } from "../view/content.ts";
import { own } from "../view/structure.ts";
import { findContacts } from "./contacts.ts";
import type { Span } from "./text.ts";

/** Text nodes on each side of the at sign. Sphinx gives each dot one of its own. */
const REACH = 8;

const parts = new WeakMap<Node, { text: string; span: Span }>();

/** The part of such an address that a node holds, unless its text has changed since. */
export function partIn(node: Node, text: string): Span[] {
  const part = parts.get(node);
  return part?.text === text ? [part.span] : [];
}

function lineAround(node: Text): Text[] {
  const block = node.parentElement?.closest(`:not(${INLINE})`) ?? node;
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_ALL);
  const walk = (step: "previousNode" | "nextNode"): Text[] => {
    const found: Text[] = [];
    walker.currentNode = node;
    for (let next = walker[step](); next && found.length < REACH; next = walker[step]()) {
      if (own.has(next)) continue;
      if (next instanceof Text) found.push(next);
      else if (next instanceof Element && !next.matches(INLINE)) break;
    }
    return found;
  };
  return [...walk("previousNode").reverse(), node, ...walk("nextNode")];
}

/** The nodes that spell an address with the at sign of `node`, which holds no whole one. */
export function findDivided(node: Text): Text[] {
  if (!/^\S{0,64}@|@\S{0,64}$/.test(node.data)) return [];
  const line = lineAround(node);
  const finds = findContacts(line.map(textOf).join(""));
  let end = 0;
  return line.filter((member) => {
    const [text, start] = [textOf(member), end];
    end += text.length;
    const [from = 0, to = 0] = finds.find(([from, to]) => from < end && to > start) ?? [];
    const span: Span = [Math.max(from - start, 0), Math.min(to, end) - start];
    return span[1] > span[0] && parts.set(member, { text, span });
  });
}
