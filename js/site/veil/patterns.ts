// What contacts look like, in folded text. crates/site/contacts follows the same rules off the page,
// and tests/site/rules.test.mjs holds the two together.
//
// Every repeat that could be tried from many starts is bounded, which keeps the search linear.

import { CODES, ENDINGS, JOINS, LABELS, LINKS, UNITS } from "../shared.ts";

/**
 * Made only when needed. So a bundle with no veil has none of this, and a browser with no lookbehind
 * still gets the notice.
 */
export function makePatterns(): [contact: RegExp, groups: RegExp] {
  /** Letters of scripts that put spaces between words. Any other letter ends an address. */
  const LETTER = "a-zÀ-\u0dffḀ-\u1fff";
  const WORD = `\\w${LETTER}`;

  /** Not the user of a URL, nor a handle: `@name@server`, `!name@server` or `acct:name@server`. */
  const LOCAL = `(?<![@${WORD}]|//[^ /]{0,64}|acct:|(?<![${WORD}])!)([${WORD}][${WORD}.+'-]{0,63}|[一-龥]{1,8}|[ก-\u0e4e]{1,16})`;
  /** Not `logo@2x.png` or `pkg@1.2.x`. */
  const HOST =
    "(?!\\d+(x\\.|\\.[\\dx]))([\\p{Alphabetic}\\p{N}\u0300-\u036f\u0900-\u0eff-]{1,63}\\.){1,8}";
  /** Not `getty@tty1.service`, `git@host:path` or `W@x.reshape(2)`. */
  const TOP = `(xn--\\w*|(?!xn--|(${ENDINGS})(?![${LETTER}]))[${LETTER}]{2,}|[一-龥]{2}|ไทย)(?!\\.?[${WORD}]|:[\\w~/]|(?<!\\.(com|org|net|edu|gov|[^.]{2}))\\([ -~])`;

  /** One of `words`, and what may stand between that and its number. */
  const GAP = '[ \\t\\r\\n.:*"=|>-]{0,24}';
  const announcing = (words: string, links: string): string =>
    `(${words})${GAP}((${links}|\\([${LETTER}]{0,12}\\))${GAP}){0,2}`;
  const apart = (words: string): string => `(?<![${WORD}])(${words})`;

  const CODE = announcing(apart(CODES), LINKS);

  /** The next digit. Wide gaps come only early in a number, so that two numbers stay apart. */
  const EARLY = "([ ()/-]{0,3}\\d)";
  const LATE = "([ -]?\\d)";
  /** After a label or a country code, nearly any punctuation will do. */
  const LOOSE = "([ ()./-]{0,3}\\d)";
  const ANNOUNCED = `${LOOSE}{6}([ .-]?\\d){0,8}`;
  const LABELLED = `(?=\\(?\\+?\\d)(?<=${announcing(`${apart(LABELS[0] as string)}|${LABELS[1]}`, JOINS)})(?!(\\d{4}-\\d\\d-\\d\\d|\\d\\d[./-]\\d\\d[./-]\\d{4})\\b)\\(?\\+?\\d(${ANNOUNCED}|${LOOSE}{5})`;
  /** With a trunk prefix and a gap. Not a date or a ZIP+4 code. */
  const TRUNK = `(?!\\d{7}|\\d\\d[/-]\\d\\d[/-]\\d+\\b(?!-)|\\d{5}-\\d{4}\\b)\\(?00?[1-9]${EARLY}{6}${LATE}{1,5}`;
  const DECIMAL = "\\d{1,21}\\.\\d{1,21}(?![ .-]?\\d)";
  const DOTTED = "0\\d(\\.\\d\\d){4}";
  /** An area code in brackets, or the groups of North America and China. */
  const GROUPED = `(\\d[ -]?)?\\(\\d{2,3}\\)${LATE}{7,9}|(1[ .-])?\\d{3}[ .-]\\d{3,4}[ .-]\\d{4}`;
  /** Not part of a longer code, amount or time. */
  const alone = (number: string): string =>
    `(?<![\\w#+]|\\w-|\\d[.,/])(${number})(?!\\w|[.,:-]\\d)`;
  const NUMBER = alone(
    `${LABELLED}|\\(?\\+(?!${DECIMAL})\\d${ANNOUNCED}|(?=[\\d(])(?<!\\d |${CODE})(${TRUNK}|${DOTTED}|${GROUPED})`,
  );
  /** Groups of digits that are no amount, code or date, and so may be a number in some region. */
  const GROUPS = alone(
    `(?=\\d)(?<!\\d |[€$£].?|${CODE})\\d+([ -]\\d\\d+)*(?! \\d| ?([€$£%]|(${UNITS})(?![${WORD}])))`,
  );
  return [RegExp(`${LOCAL}@${HOST}${TOP}|${NUMBER}`, "gu"), RegExp(GROUPS, "gu")];
}
