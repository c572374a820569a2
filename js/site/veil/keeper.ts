// Keeps the page veiled as it changes.
//
// Everything goes through one step, `visit`, which brings a text node or a link to the state that
// it should be in now. The first pass, later changes and `stop` differ only in what they queue.

import type { Guard } from "../page/handle.ts";
import { real, textOf } from "../view/content.ts";
import { isMasked, mask, maskUpwards, raw } from "../view/mask.ts";
import { maskFamily, nodesIn, own } from "../view/structure.ts";
import { findContacts } from "./contacts.ts";
import { coversLink, exempt, inRegion, regionsIn, type Settings, secretsIn } from "./coverage.ts";
import { findDivided } from "./divided.ts";
import { CONTACT_LINK, veilLink } from "./links.ts";
import { keepingLooks } from "./looks.ts";
import { CARRIER, CARRIERS, mend, revive } from "./saved.ts";
import { onScreen } from "./screen.ts";
import { isMarked } from "./standins.ts";
import { disown, inspect, liftText, origins, sweep, veilText } from "./text.ts";
import type { Manner } from "./wrapper.ts";

/** Milliseconds of work in one task. The browser's own styling and layout come on top. */
const SLICE = 10;
/**
 * Nodes that the first task visits whatever the clock says, about a screenful. An agent may read
 * the page right after it, and a scraper's machine is often a busy one.
 */
const AT_ONCE = 250;
/** Nodes that are visited between two looks at the styles, each of which has them worked out anew. */
const BATCH = 50;
/** Rounds of changes in one task, past which the page may be answering the veil's own. */
const MAX_ROUNDS = 20;
/** Tasks in a row that reach that, past which it surely is. */
const MAX_QUARRELS = 3;
/** `href`, and the attributes that can put an element in or out of a region. */
const WATCHED = ["href", CARRIER, "class", "id", "contenteditable", "data-hedgerow-ignore"];

export interface Keeper {
  /** Veils the page, or gives all its text back at once. */
  turn(on: boolean): void;
  revisit(nodes: Iterable<Node>): void;
  /** Leaves an element's own text plain, until `takeBack`. */
  lend(element: Node): void;
  takeBack(element: Node): void;
  /** Leaves the text of a node's element plain for good, and says so. */
  giveUp(node: Node): void;
  stop(): void;
}

export function keep(settings: Settings, manner: Manner, guard: Guard): Keeper {
  /** The last goes first. */
  const queue: Node[] = [];
  /** Elements whose text has been veiled or lifted in this slice. */
  const touched = new Set<Element>();
  /** How each element stood to the selectors when an attribute last changed. */
  const standings = new WeakMap<Element, string>();
  let [active, waiting, warned, rounds, quarrels] = [false, false, false, 0, 0];

  function lend(element: Node): void {
    exempt.add(element);
    for (const child of [...element.childNodes]) if (child instanceof Text) liftText(child);
    sweep();
  }

  function giveUp(node: Node): void {
    const parent = node.parentElement ?? node;
    lend(parent);
    if (!warned)
      console.warn(
        "Hedgerow: the veil cannot follow a script here, and has left this text:",
        parent,
      );
    warned = true;
  }

  function visit(node: Node): void {
    if (node instanceof Element) veilLink(node, active && coversLink(node, settings));
    else visitText(node as Text);
  }

  function visitText(text: Text): void {
    const state = inspect(text);
    if (state === "rewritten") {
      scan(disown(text) as Element, text);
      return;
    }
    const parent = text.parentElement;
    const secrets = active && !own.has(text) ? secretsIn(text, settings) : [];
    if (state === "veiled" && secrets.length) return;
    liftText(text);
    if (secrets.length) veilText(text, secrets, manner);
    if (parent && (secrets.length || state !== "plain")) touched.add(parent);
  }

  /** Queues what needs a visit in each root. A copy of a stand-in is mended at once, before it is drawn. */
  function scan(...roots: Node[]): void {
    for (let root of roots) {
      const links: Node[] = [];
      if (root instanceof Element) {
        root.querySelectorAll(CARRIERS).forEach(revive);
        if (root.matches(`${CONTACT_LINK},a${CARRIERS}`)) links.push(root);
        for (const link of root.querySelectorAll(CONTACT_LINK)) links.push(link);
        root = revive(root);
      }
      const texts = nodesIn(root).flatMap((node) => {
        if (own.has(node)) return [];
        if (real.has(node)) return node;
        const parent = node.parentElement;
        if (isMarked(node.data) && !parent?.closest(manner.wrapper) && !mend(node)) giveUp(node);
        if (inRegion(parent, settings)) return node;
        if (!settings.contacts) return [];
        return findContacts(node.data).length ? node : findDivided(node);
      });
      for (const node of [...links, ...texts].reverse()) queue.push(node);
    }
  }

  /** Spares the walk through a part of the page that has no region and no stand-in. */
  function scanIfConcerned(node: Node): void {
    const holdsVeil = (element: Element): boolean =>
      isMasked(element) ||
      element.matches(CARRIERS) ||
      !!element.querySelector(CARRIERS) ||
      isMarked(element.textContent);
    const isWhole = !(node instanceof Element) || settings.contacts || holdsVeil(node);
    for (const root of isWhole ? [node] : regionsIn(node, settings).reverse()) scan(root);
  }

  /** See the rule for comments in answers.ts. */
  function maskHydrationMarks(root: Node): void {
    for (const comment of nodesIn(root, NodeFilter.SHOW_COMMENT))
      if (comment.data === "[") mask(comment);
  }

  function absorbAttribute(target: Element, name: string): void {
    if (name === "href" || name === CARRIER) {
      if (name === CARRIER) scan(target);
      if (target.localName === "a") queue.push(target);
      return void touched.add(target);
    }
    // The selector may name an ancestor of its regions.
    for (const element of [target, ...target.querySelectorAll(settings.regions)]) {
      const standing = `${inRegion(element, settings)}${!element.closest(settings.skipped)}`;
      if (standings.get(element) !== standing) scanIfConcerned(element);
      standings.set(element, standing);
    }
  }

  function absorb(records: MutationRecord[]): void {
    for (const { target, attributeName, addedNodes, removedNodes, previousSibling } of records) {
      const owner = origins.get(target)?.[0];
      if (attributeName) absorbAttribute(target as Element, attributeName);
      else if (target instanceof Text) scan((owner && disown(owner)) ?? target);
      for (const node of [...addedNodes, ...removedNodes]) {
        if (!own.has(node)) scanIfConcerned(node);
        if (node.isConnected) maskHydrationMarks(node);
        if (isMasked(node)) maskUpwards(node);
      }
      // The change may have taken one of the veil's nodes, or come between two.
      for (const node of [previousSibling, ...removedNodes]) {
        const veiled = node && (origins.get(node)?.[0] ?? (real.has(node) && node));
        if (veiled) queue.push(veiled);
      }
      if (addedNodes.length && isMasked(target)) touched.add(target as Element);
    }
  }

  /** The changes made here are not reported to the observer, and none of the page's is missed. */
  function work(milliseconds: number, atLeast = 0): void {
    raw(() => {
      absorb(observer.takeRecords());
      const deadline = performance.now() + milliseconds;
      for (
        let done = 0;
        queue.length && (done < atLeast || performance.now() < deadline);
        done += BATCH
      ) {
        const batch = queue.splice(-BATCH).reverse();
        keepingLooks(batch, () => {
          batch.forEach(visit);
          sweep();
        });
      }
      sweep();
      for (const element of touched) {
        maskFamily(element);
        muteTitle(element.closest("[title]"));
      }
      touched.clear();
      observer.takeRecords();
    });
    if ((queue.length || rounds) && !waiting) {
      waiting = true;
      setTimeout(resume);
    }
  }

  const resume = guard<void>(() => {
    quarrels = rounds > MAX_ROUNDS ? quarrels + 1 : 0;
    [waiting, rounds] = [false, 0];
    if (quarrels > MAX_QUARRELS) raw(() => queue.splice(0).forEach(giveUp));
    work(SLICE);
  });

  const observer = new MutationObserver(
    guard((records) => {
      raw(() => absorb(records));
      // Two observers that undo each other's work would never let the task end.
      if (queue.length || touched.size) work(++rounds > MAX_ROUNDS ? 0 : SLICE);
    }),
  );

  function turn(on: boolean): void {
    if (on === active) return;
    active = on;
    const root = document.documentElement;
    raw(() => {
      if (!on) return scan(root);
      maskHydrationMarks(root);
      scanIfConcerned(root);
      if (queue.length <= AT_ONCE) return;
      const roots = settings.contacts ? [document.body] : regionsIn(root, settings);
      scan(...onScreen(roots).reverse());
    });
    // The first task has also started the module, so most of a long page waits for the next.
    work(on ? 0 : Infinity, AT_ONCE);
  }

  observer.observe(document, {
    childList: true,
    characterData: true,
    subtree: true,
    attributeFilter: WATCHED,
  });
  return {
    turn,
    lend: (element) => raw(() => lend(element)),
    takeBack(element) {
      exempt.delete(element);
      raw(() => scan(element));
      work(SLICE);
    },
    giveUp: (node) => raw(() => giveUp(node)),
    revisit(nodes) {
      for (const node of nodes) queue.push(node);
      work(SLICE);
    },
    stop() {
      turn(false);
      observer.disconnect();
    },
  };
}

/**
 * Chromium gives a `title` to screen readers unless it repeats the element's text. It would take a
 * stand-in for that text, and so have the words spoken twice.
 */
function muteTitle(element: HTMLElement | null): void {
  const name = "aria-description";
  if (!element || element.getAttribute(name)) return;
  const isVeiled = element.matches(CARRIERS) || element.querySelector(CARRIERS);
  element.toggleAttribute(name, !!isVeiled && element.title === textOf(element).trim());
}
