// Finds email addresses and phone numbers in text.

import { OUTLINES } from "../shared.ts";
import { makePatterns } from "./patterns.ts";

/** A date, or digits with no gap. */
const NOT_NATIONAL = /^(\d+|(19|20)\d\d(\D\d\d\D?\d\d)|\d\d\D\d\d\D(19|20)\d\d)$/;

/** `hedgerowNumbers` is those that a build or a server has found. See entries/unveil.ts. */
const page = globalThis as { hedgerowNumbers?: Set<string>; document?: Document };

let patterns: [contact: RegExp, groups: RegExp] | undefined;

type Span = [start: number, end: number];

/**
 * Each character gives way to one, so the offsets hold. A bundler leaves a pattern as it is
 * written, and the bundle must be ASCII.
 */
const fold = (text: string): string =>
  text
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[\xa0\u2009\u200e\u200f\u202a-\u202f\u3000]/g, " ")
    .replace(/[\u0660-\u0669\u06f0-\u06f9\u0e50-\u0e59\u0966-\u096f\u09e6-\u09ef]/g, (digit) => {
      const code = digit.charCodeAt(0);
      return `${(code - (code >> 8 === 9 ? 6 : 0)) & 15}`;
    })
    .replace(/[A-Z\xc0-\u012f\u0386-\u042f\u1ea0-\u1ef9]/g, (capital) => capital.toLowerCase())
    .replace(/[\u2010-\u2013\u2212\u30fc](?=[ \d])/g, "-");

/** Where each contact starts and ends, in order. */
export function findContacts(text: string, lang = page.document?.documentElement.lang): Span[] {
  // A browser shows a run of white space as one space, wherever the source breaks its lines.
  const plain = fold(text.replace(/[ \t\r\n]+/g, " "));
  if (!/@|\d(\D{0,3}\d){5}/.test(plain)) return [];
  patterns ??= makePatterns();
  const spans: Span[] = [];
  const offsets = Array.from(text.matchAll(/[ \t\r\n]+|.|$/gs), ({ index }) => index);
  const blank = (find: string, start: number): string => {
    spans.push([offsets[start] as number, offsets[start + find.length] as number]);
    return "\0".repeat(find.length);
  };
  const isNational = (groups: string): boolean =>
    page.hedgerowNumbers?.has(groups) ||
    (!NOT_NATIONAL.test(groups) &&
      RegExp(`(${OUTLINES})$`, "i").test(`${lang} ${groups.replace(/\D/g, "")}`));
  const rest = plain.replace(patterns[0], (find, ...more) => blank(find, more.at(-2)));
  for (const { 0: groups, index } of rest.matchAll(patterns[1]))
    if (isNational(groups)) blank(groups, index);
  return spans.sort(([one], [other]) => one - other);
}
