// What the DOM holds in place of veiled text, and what each such stand-in stands for.

import { WITHHELD } from "../shared.ts";

/** Unseen characters around every stand-in, by which a copy of it is known. `trim()` keeps them. */
export const OPEN = "\u2064\u2063";
export const CLOSE = "\u205f\u2063";
export const isMarked = (text: string): boolean => text.includes(OPEN) || text.includes(CLOSE);
/** A page that keeps changing would otherwise be remembered without end. */
const REMEMBERED = 100_000;

const meanings = new Map<string, string>();

export function remember(marked: string, text: string): void {
  if (meanings.size > REMEMBERED) meanings.clear();
  meanings.set(marked, text);
}

/** The mark that makes `dir="auto"` choose as it would for `text`. */
function directionOf(text: string): string {
  const letter = text.match(/\p{L}/u)?.[0];
  return letter ? (/[\u0590-\u08ff\ufb1d-\ufefc]/.test(letter) ? "\u200f" : "\u200e") : "";
}

/**
 * What goes before and after the words. Those are the same for all, so each stand-in has an unseen
 * number. It is at both ends, in case one is cut off.
 */
export function marksFor(text: string): [string, string] {
  const id = "xxxxxx".replace(/x/g, () => String.fromCharCode(0xfe00 + Math.random() * 16));
  const marks: [string, string] = [OPEN + id + directionOf(text), id + CLOSE];
  return meanings.has(marks.join(WITHHELD)) ? marksFor(text) : marks;
}

/** Replaces each whole stand-in of this load with its real text. */
export const readThrough = (text: string): string =>
  text.replace(/\u2064\u2063[^\u2063]*\u2063/g, (marked) => meanings.get(marked) ?? marked);

/** The real text behind a stand-in of which only the start, or the end, is left. */
export function meaningOfPart(part: string): string {
  const sought = part.toLowerCase();
  return [...meanings].findLast(([marked]) => marked.toLowerCase().includes(sought))?.[1] ?? "";
}
