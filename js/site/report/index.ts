// Decides when a view is reported. A visit with no evidence of automation sends nothing. The format
// is in crates/site/core/src/beacon.rs.

import type { Config } from "../config.ts";
import type { Credit } from "../page/choice.ts";
import { isExcluded } from "../page/exclusion.ts";
import type { Run } from "../page/handle.ts";
import { BEACON_VERSION, MAX_PATH_BYTES, type Sign, THRESHOLD, WEAK_SIGNS } from "../shared.ts";
import { EVENTS, followBehaviour, type Input } from "./behaviour.ts";
import { courier } from "./delivery.ts";
import { type Note, noteAtLoad, noteLeftBehind } from "./environment.ts";

/** Each beacon of a view waits this many milliseconds longer than the last. */
const PACE = 100;
/** After this many, a view reports only its end. */
const MAX_BEACONS = 30;
const MAX_COUNT = 65_535;
const COUNTED = { click: "clicks", input: "inputs", submit: "submits" } as const;

/** A sign that is not weak is enough alone. */
export function isAutomated(signs: Sign[]): boolean {
  const score = WEAK_SIGNS.map(({ cap, weights }) =>
    Math.min(
      cap,
      signs.reduce((sum, sign) => sum + (weights[sign] ?? 0), 0),
    ),
  ).reduce((sum, part) => sum + part);
  const isWeak = (sign: Sign): boolean => WEAK_SIGNS.some(({ weights }) => sign in weights);
  return score >= THRESHOLD || !signs.every(isWeak);
}

/** One view of one path. */
const beginView = (config: Config) => ({
  address: location.pathname,
  isExcluded: isExcluded(config),
  began: performance.now(),
  /** Something has happened since the last beacon. */
  hasNews: true,
  told: {
    // From `crypto`, since a page may have seeded `Math.random`.
    view: crypto.getRandomValues(new Uint32Array(3)).join("-"),
    path: location.pathname.slice(0, MAX_PATH_BYTES),
    seq: 0,
    clicks: 0,
    inputs: 0,
    submits: 0,
    scrolled: false,
    closed: false,
  },
});

/**
 * `pickAnew` is for a page that came with its notice. If the browser is automated from the start,
 * the first beacon waits for that to settle `credit`.
 */
export function startReports(
  config: Config,
  credit: Credit,
  { parts, guard, signal }: Run,
  pickAnew?: () => Promise<void>,
): void {
  const signs: Sign[] = [];
  let view = beginView(config);
  let [isAllowed, isPicking, isTimerSet] = [!config.requireConsent, false, false];
  const deliver = courier(config.endpoint as string, () => isAllowed && !signal.aborted);

  const note: Note = (sign, isSeen) => {
    if (!isSeen || signs.includes(sign)) return;
    signs.push(sign);
    view.hasNews = true;
  };
  noteAtLoad(note);
  const signsAtLoad = [...signs];

  function send(): void {
    const { told } = view;
    const isDue = view.hasNews && !view.isExcluded && (!isPicking || told.closed);
    if (!isDue || !isAllowed || !isAutomated(signs)) return;
    view.hasNews = false;
    told.seq = Math.min(told.seq + 1, MAX_COUNT);
    const { snapshot, notice } = credit;
    const facts = { snapshot, notice, signs, signsAtLoad };
    const age = Math.floor(performance.now() - view.began);
    deliver(JSON.stringify({ version: BEACON_VERSION, ...told, ...facts, age }));
  }

  function lookAndSend(): void {
    noteLeftBehind(note);
    send();
  }

  function close(): void {
    view.told.closed = view.hasNews = true;
    lookAndSend();
  }

  function reopen(): void {
    view = beginView(config);
    send();
  }

  /** A new path is a new view. The notice stays, so that a visit is credited to one wording. */
  function followPath(): void {
    if (view.address === location.pathname && view.isExcluded === isExcluded(config)) return;
    close();
    reopen();
  }

  function sendSoon(): void {
    const { seq } = view.told;
    if (seq >= MAX_BEACONS || isTimerSet) return;
    isTimerSet = true;
    const work = guard(() => {
      isTimerSet = false;
      followPath();
      lookAndSend();
    });
    // Until there is evidence, this only paces the look for what a driver left behind.
    setTimeout(work, PACE * (seq || 4));
  }

  const observe = followBehaviour(note);
  function count(event: Event): void {
    const [{ told }, known] = [view, signs.length];
    const counter = COUNTED[event.type as keyof typeof COUNTED];
    const startsScrolling = event.type === "scroll" && !told.scrolled;
    observe(event as Input);
    if (counter) told[counter] = Math.min(told[counter] + 1, MAX_COUNT);
    told.scrolled ||= startsScrolling;
    if (!counter && !startsScrolling && signs.length === known) return;
    view.hasNews = true;
    sendSoon();
  }

  /** Passively, so that scrolling never waits, and first, so that `stopPropagation` hides nothing. */
  function listen(types: string, work: (event: Event) => void): void {
    for (const type of types.split(" "))
      addEventListener(type, guard(work), { capture: true, passive: true, signal });
  }
  listen(`${EVENTS} click submit scroll`, count);
  // The last event that a mobile browser is sure to fire.
  listen("visibilitychange", lookAndSend);
  // A listener for `unload` would keep the page out of the back/forward cache.
  listen("pagehide", close);
  listen("pageshow", (event) => (event as PageTransitionEvent).persisted && reopen());

  parts.push((command) => {
    if (command === "navigated") followPath();
    if (command !== "consent" && command !== "revoke") return;
    isAllowed = command === "consent";
    send();
  });
  if (pickAnew && isAutomated(signs)) {
    isPicking = true;
    pickAnew().then(
      guard(() => {
        isPicking = false;
        send();
      }),
    );
  }
  send();
}
