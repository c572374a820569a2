// The Rust side of `hedgerow/server`, in JavaScript's terms. See crates/site/wasm-server.

import scripts from "hedgerow:scripts";
import instantiate, { type Trip } from "hedgerow:server";
import type { CrawlerRequest, Options } from "../server.types.js";

export type Fields = [name: string, value: string][];

/** The request's headers that an exchange may change. */
export const CHANGED = ["accept-encoding", "if-modified-since", "if-none-match", "range"];

export interface Head {
  status: number;
  headers: Fields;
}

/** What to send next. */
export interface Step {
  head: Head | undefined;
  body: Uint8Array<ArrayBuffer>;
  isLast: boolean;
}

export interface Exchange {
  /** Is there if the app need not be asked. */
  answer: Step | undefined;
  /** The request's headers, as the app should get them. */
  headers: Fields;
  /** Gives nothing for a page, whose body must then come through the next three. */
  respond(head: Head): Step | undefined;
  push(chunk: Uint8Array): Step;
  /** To be called at this interval, until a step has the head. */
  pause(): Step;
  interval: number;
  end(): Step;
  close(): void;
}

/** Gives nothing for a request that is left alone. */
export type Site = (
  method: string,
  origin: string,
  target: string,
  headers: Fields,
) => Exchange | undefined;

function stepOf(trip: Trip): Step {
  const head = trip.head();
  return { head: head && JSON.parse(head), body: trip.body(), isLast: trip.is_last() };
}

/** A fault in the owner's callback must not cost a visitor the page. */
async function tell(listener: (seen: CrawlerRequest) => unknown, seen: CrawlerRequest) {
  try {
    await listener(seen);
  } catch (error) {
    console.warn(`Hedgerow: onCrawler failed: ${error}`);
  }
}

export function openSite(options: Options, module: WebAssembly.Module): Site {
  const { refuse = [], crawlers, skip, strict, fallback, prefix, onCrawler, ...settings } = options;
  const json = JSON.stringify({
    settings,
    crawlers: { ...crawlers, refuse: [refuse, crawlers?.refuse ?? []].flat() },
    policy: { skip, strict, fallback, prefix },
  });

  function start() {
    const { Server, pause_milliseconds } = instantiate(module);
    try {
      return { server: new Server(json, scripts), interval: pause_milliseconds() };
    } catch (error) {
      throw new TypeError(`Hedgerow: ${(error as Error).message}`);
    }
  }
  let instance = start();

  /** A trap leaves the module's memory in no known state, so later requests get a fresh one. */
  function attempt<T>(used: typeof instance, work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError && used === instance) instance = start();
      throw error;
    }
  }

  return (method, origin, target, headers) => {
    const used = instance;
    const spelled = target.replace(/[^!-~]|["<>`]/gu, encodeURIComponent);
    const trip = attempt(used, () =>
      used.server.route(method, origin, spelled, JSON.stringify(headers)),
    );
    const crawler = trip.crawler();
    if (crawler && onCrawler) tell(onCrawler, JSON.parse(crawler));
    if (trip.is_left_alone()) return void trip.free();
    let isOpen = true;
    const step = (work: () => void): Step => {
      attempt(used, work);
      for (const line of used.server.lines()) console.warn(`Hedgerow: ${line}`);
      return stepOf(trip);
    };
    return {
      answer: trip.is_last() ? stepOf(trip) : undefined,
      headers: JSON.parse(trip.request()),
      respond({ status, headers }) {
        const isPage = attempt(used, () => trip.respond(status, JSON.stringify(headers)));
        return isPage ? undefined : step(() => {});
      },
      push: (chunk) => step(() => trip.push(chunk)),
      pause: () => step(() => trip.pause()),
      interval: used.interval,
      end: () => step(() => trip.end()),
      close() {
        // After a trap the whole instance is dropped.
        if (isOpen && used === instance) trip.free();
        isOpen = false;
      },
    };
  };
}

export const isSame = (one: Fields, other: Fields): boolean =>
  JSON.stringify(one.toSorted()) === JSON.stringify(other.toSorted());
