// Finds email addresses and phone numbers in text. crates/site/html/src/contacts follows the same
// rules off the page, and tests/site/rules.test.mjs holds the two together.
//
// Every repeat that could be tried from many starts is bounded, which keeps the search linear.

import { PHONE_LABELS, UNSPACED_PHONE_LABELS } from "../shared.ts";

/** Letters of scripts that put spaces between words. Any other letter ends an address. */
const LETTER = "a-zÀ-\u0dffḀ-\u1fff";
const WORD = `\\w${LETTER}`;

/** Not the user of a URL, nor the middle of `@name@server`. */
const LOCAL = `(?<![@${WORD}]|//[^ /]{0,64})([${WORD}][${WORD}.+'-]{0,63}|[一-龥]{1,8})`;
/** Not `logo@2x.png` or `pkg@1.2.x`. */
const LABELS =
  "(?!\\d+(x\\.|\\.[\\dx]))([\\p{Alphabetic}\\p{N}\u0300-\u036f\u0900-\u0eff-]{1,63}\\.){1,8}";
/** Not `git@host:path`. */
const TOP = `(xn--\\w*|(?!xn--)[${LETTER}]{2,}|[一-龥]{2})(?!\\.?[${WORD}]|:[\\w~/])`;

/** The next digit. Wide gaps come only early in a number, so that two numbers stay apart. */
const EARLY = "([ ()/-]{0,3}\\d)";
const LATE = "([ -]?\\d)";
const LABEL = `((?<![\\wé])(${PHONE_LABELS})|${UNSPACED_PHONE_LABELS})[ .:]{0,4}`;
/** After a label or a country code, nearly any punctuation will do. */
const ANNOUNCED = `(\\(?\\+|(?<=${LABEL})\\(?)\\d([ ()./-]{0,3}\\d){6}([ .-]?\\d){0,8}`;
/** With a trunk prefix and a gap. Not a date or a ZIP+4 code. */
const TRUNK = `(?!\\d{7}|\\d\\d[/-]\\d\\d[/-]\\d+\\b(?!-)|\\d{5}-\\d{4}\\b)\\(?00?[1-9]${EARLY}{6}${LATE}{1,5}`;
const DOTTED = "0\\d(\\.\\d\\d){4}";
/** An area code in brackets, or the groups of North America and China. */
const GROUPED = `(\\d[ -]?)?\\(\\d{2,3}\\)${LATE}{7,9}|(1[ .-])?\\d{3}[ .-]\\d{3,4}[ .-]\\d{4}`;
/** Not part of a longer code, amount or time. */
const NUMBER = `(?<![\\w#+]|\\w-|\\d[.,/])(${ANNOUNCED}|(?<!\\d )(${TRUNK}|${DOTTED}|${GROUPED}))(?!\\w|[.,:-]\\d)`;

/** Made at its first use, so that a browser with no lookbehind still gets the notice. */
let contact: RegExp | undefined;

/** Where each contact starts and ends, in order. */
export function findContacts(text: string): [start: number, end: number][] {
  contact ??= new RegExp(`${LOCAL}@${LABELS}${TOP}|${NUMBER}`, "gu");
  // Each character gives way to one, so the offsets hold. Full-width forms and wide spaces go
  // first, then capitals and dashes. A bundler leaves a pattern as it is written, and the bundle
  // must be ASCII.
  const plain = text
    .replace(/[\uff01-\uff5e\xa0\u2009\u202f\u3000]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[A-Z\xc9]+/g, (capitals) => capitals.toLowerCase())
    .replace(/[\u2010-\u2013\u2212\u30fc](?=[ \d])/g, "-");
  return /@|\d(\D{0,3}\d){6}/.test(plain)
    ? Array.from(plain.matchAll(contact), (find) => [find.index, find.index + find[0].length])
    : [];
}
