// Keeps a notice in the page: writes its copies, has the module place them, and does so again
// whenever the page loses one.

import type { Module } from "hedgerow:wasm";
import { MARKED, PLACEMENTS, RENDERED } from "../shared.ts";
import type { Choice } from "./choice.ts";
import { excluded, isExcluded } from "./exclusion.ts";
import type { Part, Run } from "./handle.ts";
import { comesLate, tryInsert } from "./layout.ts";
import { afterStyles, watch } from "./watch.ts";
import type { Plan } from "./words.ts";

/** A page that has left the notice alone for this many milliseconds gets its next repair at once. */
const CALM = 1000;
/**
 * Each repair in a row waits twice as long as the last, up to 2^15 ms. So a page that removes the
 * notice on sight, or that changes all the time and offers no host, costs next to nothing.
 */
const MAX_STRIKES = 15;

/**
 * From view/structure.ts. A page must have only one view, so a module that is fetched later is
 * handed that of the script which fetched it.
 */
export interface View {
  hideNotice(copy: HTMLElement): void;
  setAside(copy: HTMLElement): void;
}

type Look = (typeof PLACEMENTS)[keyof typeof PLACEMENTS]["last"];

/** Writes a copy's markup, which also undoes the page's changes to it. */
function dress(copy: HTMLElement, { attributes, style }: Look, text: string): void {
  for (const [name, value] of Object.entries(attributes)) copy.setAttribute(name, value);
  // A strict CSP allows this where it forbids the `style` attribute.
  copy.style.cssText = style;
  copy.textContent = text;
}

/**
 * The elements for the last copy, that in the text and that at the top. Those that a build wrote
 * serve again, so that a reader who holds one does not lose it.
 */
function takeCopies(): [HTMLElement, HTMLElement, HTMLElement] {
  const written = [...document.querySelectorAll<HTMLElement>(`${RENDERED}[class]`)];
  const take = (found: HTMLElement = document.createElement("span")): HTMLElement => {
    found.remove();
    for (const name of found.getAttributeNames()) found.removeAttribute(name);
    return found;
  };
  const early = written.filter((copy) => copy.textContent.startsWith(" "));
  return [
    take(written.find((copy) => !early.includes(copy))),
    take(early.find((copy) => copy.matches(":not(body)>*"))),
    take(early.find((copy) => copy.isConnected)),
  ];
}

export function keepNotice(
  plan: Plan,
  { text, brief, position }: Omit<Choice, "snapshot" | "notice">,
  module: Pick<Module, "place">,
  view: View,
  { guard, signal }: Run,
): Part {
  const copies = takeCopies();
  const [last, inText, atTop] = copies;
  const looks = PLACEMENTS[plan.placement ?? "hidden"];
  let observers: MutationObserver[] = [];
  let [strikes, placedAt, timer] = [0, 0, 0];

  function stopWatching(): void {
    for (const observer of observers.splice(0)) observer.disconnect();
    clearTimeout(timer);
  }

  /** Those of a build, and copies that the page made of ours, as Turbo's cache and `innerHTML +=` do. */
  function dropSpares(): void {
    for (const found of document.querySelectorAll<HTMLElement>(MARKED)) {
      const saysOurs = [text, brief].some((words) => found.textContent.endsWith(words));
      const isSpare = found.matches(RENDERED)
        ? found.hasAttribute("class")
        : saysOurs && !copies.includes(found);
      if (isSpare) found.remove();
    }
  }

  function remove(): void {
    stopWatching();
    for (const copy of copies) copy.remove();
    dropSpares();
  }

  const repairSoon = guard<unknown>(() => {
    stopWatching();
    strikes = Date.now() - placedAt > CALM ? 0 : Math.min(strikes + 1, MAX_STRIKES);
    timer = window.setTimeout(guard(place), 2 ** strikes);
  }) as () => void;

  function awaitChange(root: Node, options: MutationObserverInit): void {
    const observer = new MutationObserver(repairSoon);
    observer.observe(root, options);
    observers.push(observer);
  }

  /** Puts back whatever is missing. */
  function place(): void {
    const { body, documentElement } = document;
    stopWatching();
    placedAt = Date.now();
    if (!body || !text || isExcluded(plan)) {
      remove();
      awaitChange(documentElement, { childList: true });
      return;
    }
    dropSpares();
    dress(last, looks.last, text);
    // The space keeps the notice from running into the host's last word.
    for (const copy of [inText, atTop]) dress(copy, looks.early, ` ${brief}`);
    const own = document.querySelector(RENDERED);
    const job = { last, inText: !own && inText, atTop, position, excluded: excluded(plan) };
    const lacksHost = module.place(body, job, { tryInsert, comesLate });
    view.setAside(last);
    view.hideNotice(inText);
    view.hideNotice(atTop);
    const placed = [...copies, own ?? []].flat().filter((copy) => copy.isConnected);
    observers = [watch(placed, repairSoon)];
    if (lacksHost) awaitChange(body, { childList: true, subtree: true, characterData: true });
  }

  function placeAfresh(): void {
    remove();
    place();
  }

  place();
  afterStyles(guard<void>(placeAfresh), signal);
  return (command) => {
    if (command === "stop") remove();
    if (command === "hydrated") placeAfresh();
    if (command !== "navigated") return;
    strikes = 0;
    // A router may keep the last page in the DOM, hidden.
    inText.remove();
    place();
  };
}
