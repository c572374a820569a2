// Which notice this view gets.

import type { Module } from "hedgerow:wasm";
import { CONTROL, RENDERED } from "../shared.ts";
import type { Notice } from "../types.ts";
import { type Plan, snapshotOf, type Words, wordsOf } from "./words.ts";

/** The ids that a visit is credited to. */
export interface Credit {
  snapshot: string;
  notice: string;
}

/** Its words are empty for the control arm. */
export interface Choice extends Credit, Words {
  position?: Notice["position"];
}

/** What the proxy drew for this visitor, on a page that came through it. */
export const drawn = (): DOMStringMap | undefined =>
  document.querySelector<HTMLElement>("[data-hedgerow-snapshot]")?.dataset;

/** `kept` is the id of a notice that the visitor has met already, or that of the control arm. */
export function choose(plan: Plan, { pick }: Module, kept = drawn()?.hedgerowNotice): Choice {
  const { id: snapshot, notices, control = 0 } = snapshotOf(plan);
  const { lang } = document.documentElement;
  // The app's own notice stays, so a visit meets that wording alone and is credited to it.
  const own = document.querySelector(`${RENDERED}:not([class])`)?.textContent;
  // A page that came with a notice cannot show what happens without one.
  const heldOut = kept || document.querySelector(RENDERED) ? 0 : control;
  const picked =
    notices.find((notice) => own?.endsWith(wordsOf(notice, plan, lang).text)) ??
    notices.find(({ id }) => id === kept) ??
    notices[kept === CONTROL ? -1 : pick(`${Math.random()}`, notices, lang, heldOut)];
  if (!picked) return { snapshot, notice: CONTROL, text: "", brief: "" };
  return { snapshot, notice: picked.id, position: picked.position, ...wordsOf(picked, plan, lang) };
}
