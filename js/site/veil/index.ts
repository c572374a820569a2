// The veil: chosen text stays as it was for people and for the page's own scripts, while the DOM
// holds decoys.
//
// The module draws the decoys. The rest is JavaScript, because its work is
// to answer JavaScript, and so that the page can be given back even after a trap.

import type { Config } from "../config.ts";
import { excluded, isExcluded } from "../page/exclusion.ts";
import type { Run } from "../page/handle.ts";
import { MARKED, SKIPPED } from "../shared.ts";
import { restorers } from "../view/content.ts";
import { addRules, raw } from "../view/mask.ts";
import { beforeSvelte } from "../view/structure.ts";
import { liftAll, restoreValue, VEIL_RULES } from "./answers.ts";
import type { Artist } from "./decoys.ts";
import { type Keeper, keep } from "./keeper.ts";
import { held, hold, LINK_EVENTS } from "./links.ts";
import {
  extendsSelection,
  followRanges,
  keepingSelection,
  settleRanges,
  widenSelectAll,
} from "./ranges.ts";
import { aimedEvents, retarget } from "./targets.ts";

/** The veil that is at work, or that last was. */
let current: Keeper | undefined;

/** A name that is valid for a custom element, and too long to be one that the page defines. */
const elementName = (): string =>
  "xxx-xxxx".replace(/x/g, () => String.fromCharCode(97 + Math.random() * 26));

export function startVeil(config: Config, artist: Artist, { parts, guard, signal }: Run): void {
  const { selector = ":not(*)", contacts = false, mode } = config.veil ?? {};
  const sealed = mode !== "spans";
  if (!current) {
    addRules(...VEIL_RULES);
    beforeSvelte.push(liftAll);
    restorers.push(restoreValue);
  }
  const wrapper = elementName();
  const keeper = keep(
    { regions: selector, contacts, skipped: `${SKIPPED},${MARKED},${excluded(config)},${wrapper}` },
    {
      artist,
      key: (Math.random() * 2 ** 31) | 0,
      sealed,
      wrapper,
      pieces: Array.from({ length: 8 }, elementName),
    },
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

  let [wanted, printing, selecting] = [false, false, false];
  // Firefox prints a copy of the page, whose slots have lost what was assigned to them.
  const printsDecoys = sealed && "mozInnerScreenX" in window;
  const turn = (): void => keeper.turn(wanted && !selecting && !(printing && printsDecoys));
  const release = guard<void>(() => {
    if (printing) return;
    const links = [...held];
    held.clear();
    keeper.revisit(links);
  });
  listen(LINK_EVENTS, (event) => {
    if (event.isTrusted && event.type.endsWith("print")) {
      printing = event.type === "beforeprint";
      if (printsDecoys && printing && getSelection()?.rangeCount) {
        keepingSelection(turn);
        selecting = !getSelection()?.isCollapsed;
      } else turn();
    }
    hold(event);
    if (held.size) setTimeout(release);
  });
  listen(aimedEvents(), retarget);
  listen("selectionchange", () => setTimeout(settle));
  listen<KeyboardEvent>("keydown", (event) => {
    if (sealed) widenSelectAll(event);
    if (selecting || !extendsSelection(event)) return;
    selecting = true;
    keepingSelection(turn);
  });
  const endSelecting = guard<void>(() => {
    if (!selecting || !getSelection()?.isCollapsed) return;
    selecting = false;
    turn();
  });
  // A click inside the selection collapses it only afterwards.
  listen<KeyboardEvent>("click keyup", ({ shiftKey }) => {
    if (selecting && !shiftKey) setTimeout(endSelecting);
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
