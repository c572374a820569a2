// Looks after the notices that a build or a server has written. They stay where they are, and the
// module is fetched only once the page gives a reason to place others.

import type { Config } from "../config.ts";
import type * as Late from "../entries/module.ts";
import { RENDERED } from "../shared.ts";
import "../view/content.ts";
import { hideNotice, setAside } from "../view/structure.ts";
import type { Credit } from "./choice.ts";
import { launch, type Run, running, warn } from "./handle.ts";
import { changeNothing } from "./layout.ts";
import { LIFT, type Lifter } from "./lifted.ts";
import { followRoute } from "./route.ts";
import { afterStyles, watch } from "./watch.ts";

interface Served extends Config {
  /** The addresses of the module and of the script tag's file, from that of this script. */
  module: string;
  full: string;
  /** If the site reports. */
  snapshotId: string;
}

/** A build or a server wraps the script in a function that has this parameter. */
declare const hedgerowServed: Served;

/** What the other parts of a written page start from. */
export interface Resting {
  plan: Config;
  run: Run;
  credit: Credit;
  copies: Element[];
  /** Looks whether the page has navigated. */
  look(): void;
  /** Fetches the module, and calls `use` with it unless the run has stopped. */
  withModule(use: (late: typeof Late) => void): Promise<void>;
  /** Has the module replace the written copies. */
  wake(): void;
}

/** Puts back the copies that were lifted, and takes all of them out of the page's way. */
function receive(): HTMLElement[] {
  const lifter = customElements.get(LIFT) as Lifter | undefined;
  for (const [parent, copy] of lifter?.lifted.splice(0) ?? [])
    if (!parent.isContentEditable)
      parent.insertBefore(copy, parent === document.body ? parent.firstChild : null);
  // A notice that the app has rendered itself has no class.
  const copies = [...document.querySelectorAll<HTMLElement>(`${RENDERED}[class]`)];
  for (const copy of copies) (copy === copies.at(-1) ? setAside : hideNotice)(copy);
  return copies;
}

export const remove = (copies: Element[]): void => {
  for (const copy of copies) copy.remove();
};

/** If the page's CSS reacts to the copies, those at fault go at once: people must not wait. */
function willDo(copies: HTMLElement[]): boolean {
  if (!copies.every((copy) => copy.isConnected)) return false;
  if (!changeNothing(copies)) {
    remove(copies.slice(0, -1));
    if (!changeNothing(copies.slice(-1))) remove(copies);
  }
  return (
    // A copy has no box where its stylesheet has failed, or its paragraph is hidden.
    copies.every((copy) => copy.offsetWidth) &&
    copies.at(-1)?.parentNode === document.body &&
    !!document.querySelector(`:not(body)>${RENDERED}`)
  );
}

export function rest(addParts: (resting: Resting) => void): void {
  // A second tag, or one that a router runs again, leaves the first at work.
  if (running()) return;
  const plan = hedgerowServed;
  // Its writer did not see these settings: the page was streamed, or they were added later.
  if (document.getElementById("hedgerow-config")) return void import(plan.full);
  const notice = document.currentScript?.dataset.hedgerowNotice ?? "";
  const credit = { snapshot: plan.snapshotId, notice };

  launch((run) => {
    const copies = receive();
    let [isAwake, failures] = [false, 0];
    let fetching: Promise<typeof Late> | undefined;
    function withModule(use: (late: typeof Late) => void): Promise<void> {
      // A browser may remember that an address failed.
      fetching ??= import(plan.module + (failures ? `?${failures}` : ""));
      return fetching.then(
        run.guard((late) => run.signal.aborted || use(late)),
        (error) => {
          warn(`the notice stays as it is. ${error}`);
          [isAwake, fetching] = [false, undefined];
          failures++;
        },
      );
    }
    function wake(): void {
      if (!isAwake)
        withModule((late) => late.takeOver(plan, credit, { hideNotice, setAside }, run));
      isAwake = true;
    }
    const doesAtFirst = willDo(copies);
    afterStyles(
      run.guard<void>(() => isAwake || willDo(copies) || wake()),
      run.signal,
    );
    const observer = watch(copies, wake);
    const look = followRoute(run);
    run.parts.push((command) => {
      if (command === "navigated" || command === "hydrated") wake();
      if (command !== "stop") return;
      observer.disconnect();
      remove(copies);
    });
    addParts({ plan, run, credit, copies, look, withModule, wake });
    // Only now, so that a fresh pick is made before the module places anything.
    if (!doesAtFirst) wake();
  });
}
