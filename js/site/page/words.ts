// What a notice says in this page. crates/site/core/src/builtin/mod.rs describes the templates and
// fills them on a server, and tests/site/rules.test.mjs holds the two together.

import type { Config } from "../config.ts";
import { BUILT_IN, BUILT_IN_ID } from "../shared.ts";
import type { Notice, Snapshot } from "../types.ts";

/** The owner's settings, and what a build or a server adds to them. */
export interface Plan extends Config {
  /** By language, the templates of the built-in notices. */
  translations?: Record<string, string[]>;
}

export interface Words {
  /** Last in the page. */
  text: string;
  /** Early in it. */
  brief: string;
}

function fill(template: string, purposes?: readonly string[]): Words {
  const keep = (line: string): string | [] => {
    const [start = "", words] = line.split(/=(.*)/);
    if (!words) return start || [];
    return !purposes || purposes.includes(start) ? words : [];
  };
  const [text = "", brief = ""] = template
    .split("#")
    .map((half) => half.split("\n").flatMap(keep).join(" "));
  return { text, brief };
}

let filled: Notice[] | undefined;

export function builtIn(): Notice[] {
  filled ??= BUILT_IN.map(({ id, weight, template }) => ({ id, weight, ...fill(template) }));
  return filled;
}

/** The owner's snapshot or the built-in one, with the owner's own notices added. */
export function snapshotOf({ snapshot, notices = [] }: Plan): Snapshot & { id: string } {
  const given = snapshot ?? { id: BUILT_IN_ID, notices: builtIn() };
  return { ...given, id: given.id ?? "custom", notices: [...given.notices, ...notices] };
}

/** A built-in notice is narrowed and translated, whichever snapshot it came in. */
export function wordsOf({ text, brief = text }: Notice, plan: Plan, language: string): Words {
  const index = builtIn().findIndex((known) => known.text === text && known.brief === brief);
  const [primary = ""] = language.trim().toLowerCase().split(/[-_]/);
  const template = plan.translations?.[primary]?.[index] ?? BUILT_IN[index]?.template;
  return template ? fill(template, plan.purposes) : { text, brief };
}

/** For where there is only one copy. */
export const together = ({ text, brief }: Words): string =>
  text === brief ? text : `${brief} ${text}`;
