// The veil: chosen text stays as it was for people and for the page's own scripts, while the DOM
// holds decoys.
//
// The module reads the settings and draws the decoys. The rest is JavaScript, because its work is
// to answer JavaScript, and so that the page can be given back even after a trap.

import { addRules, raw } from "../view/mask.ts";
import { beforeSvelte } from "../view/structure.ts";
import { liftAll, VEIL_RULES } from "./answers.ts";
import type { Settings } from "./coverage.ts";
import type { Artist } from "./decoys.ts";
import { type Guard, type Keeper, keep } from "./keeper.ts";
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

/** Returns the function that takes "on", "off" and "stop". */
export function startVeil(
  given: Settings,
  artist: Artist,
  guard: Guard,
): (command: string) => void {
  if (!current) {
    addRules(...VEIL_RULES);
    beforeSvelte.push(liftAll);
  }
  const wrapper = elementName();
  const keeper = keep(
    { ...given, skipped: `${given.skipped},${wrapper}` },
    {
      artist,
      key: (Math.random() * 2 ** 31) | 0,
      sealed: given.sealed,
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

  const life = new AbortController();
  /** Passively, so that scrolling never waits, and first, so that the page sees the outcome. */
  function listen<T extends Event>(types: string, work: (event: T) => void): void {
    const listener = guard((event: Event) => raw(() => work(event as T)));
    for (const type of types.split(" "))
      addEventListener(type, listener, { capture: true, passive: true, signal: life.signal });
  }

  let [wanted, printing, selecting] = [false, false, false];
  // Firefox prints a copy of the page, whose slots have lost what was assigned to them.
  const printsDecoys = given.sealed && "mozInnerScreenX" in window;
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
    if (given.sealed) widenSelectAll(event);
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

  return (command) => {
    wanted = command === "on";
    if (command !== "stop") return turn();
    life.abort();
    keeper.stop();
  };
}
