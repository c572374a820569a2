// The veil: chosen text stays as it was for people and for the page's own scripts, while the DOM
// holds words that say it is withheld.
//
// The module cuts text for `spans`. The rest is JavaScript, because its work is to answer
// JavaScript, and so that the page can be given back even after a trap.

import type { Module } from "hedgerow:wasm";
import type { Config } from "../config.ts";
import { excluded, isExcluded } from "../page/exclusion.ts";
import type { Run } from "../page/handle.ts";
import { MARKED, SKIPPED } from "../shared.ts";
import { restorers } from "../view/content.ts";
import { addRules, raw } from "../view/mask.ts";
import { beforeSvelte } from "../view/structure.ts";
import { liftAll, restoreValue, VEIL_RULES } from "./answers.ts";
import { type Keeper, keep } from "./keeper.ts";
import { held, hold, LINK_EVENTS } from "./links.ts";
import { followRanges, lendFor, settleRanges } from "./ranges.ts";
import { extendsSelection, liftSelected, widenSelectAll } from "./selection.ts";
import { aimedEvents, retarget } from "./targets.ts";

/** The veil that is at work, or that last was. */
let current: Keeper | undefined;

/** A name that is valid for a custom element, and too long to be one that the page defines. */
const elementName = (): string =>
  "xxx-xxxx".replace(/x/g, () => String.fromCharCode(97 + Math.random() * 26));

/** With no `module`, text is sealed whatever the mode. */
export function startVeil(
  config: Config,
  module: Pick<Module, "cut"> | undefined,
  { parts, guard, signal }: Run,
): void {
  const { selector = ":not(*)", contacts = false, mode } = config.veil ?? {};
  const cut = mode === "spans" ? module?.cut : undefined;
  if (!current) {
    addRules(...VEIL_RULES);
    beforeSvelte.push(liftAll);
    restorers.push(restoreValue);
  }
  const wrapper = elementName();
  const keeper = keep(
    { regions: selector, contacts, skipped: `${SKIPPED},${MARKED},${excluded(config)},${wrapper}` },
    { cut, wrapper, pieces: Array.from({ length: 8 }, elementName) },
    guard,
  );
  const settle = guard<void>(() => settleRanges(current as Keeper));
  if (!current)
    followRanges(
      () => current as Keeper,
      () => setTimeout(settle),
    );
  current = keeper;

  /** Passively, so that scrolling never waits, and first, so that the page sees the outcome. */
  function listen<T extends Event>(types: string, work: (event: T) => void): void {
    const listener = guard((event: Event) => raw(() => work(event as T)));
    for (const type of types.split(" "))
      addEventListener(type, listener, { capture: true, passive: true, signal });
  }

  function liftAround(isGrowing?: boolean): void {
    liftSelected((element) => lendFor(keeper, element), isGrowing);
    setTimeout(settle);
  }

  let [wanted, printing] = [false, false];
  // Firefox prints a copy of the page, which has lost its shadow roots.
  const printsStandIns = !cut && "mozInnerScreenX" in window;
  const turn = (): void => keeper.turn(wanted && !(printing && printsStandIns));
  const release = guard<void>(() => {
    if (printing) return;
    const links = [...held];
    held.clear();
    keeper.revisit(links);
  });
  listen(LINK_EVENTS, (event) => {
    if (event.isTrusted && event.type.endsWith("print")) {
      printing = event.type === "beforeprint";
      if (printsStandIns && printing) liftAround();
      turn();
    }
    hold(event);
    if (held.size) setTimeout(release);
  });
  listen(aimedEvents(), retarget);
  listen("selectionchange", () => setTimeout(settle));
  listen("click copy dragstart", ({ isTrusted }) => isTrusted && liftAround());
  listen<KeyboardEvent>("keydown", (event) => {
    if (!cut) widenSelectAll(event);
    if (event.isTrusted && extendsSelection(event)) liftAround(true);
  });

  function followRoute(): void {
    wanted = !isExcluded(config);
    turn();
  }
  parts.push((command) => {
    if (command === "navigated") followRoute();
    if (command !== "stop") return;
    wanted = false;
    keeper.stop();
  });
  followRoute();
}
