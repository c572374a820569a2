// The Rust side of `hedgerow/server`, in JavaScript's terms. See crates/site/wasm/src/server.rs.

import { initSync, pause_milliseconds, Server, type Trip } from "hedgerow:rewriter";
import { full, lift, notice, unveil } from "hedgerow:scripts";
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
export type Site = (method: string, target: string, headers: Fields) => Exchange | undefined;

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

export function openSite(options: Options, load: () => Uint8Array | WebAssembly.Module): Site {
  initSync({ module: load() });
  const { refuse = [], skip, strict, fallback, snapshot, onCrawler, ...page } = options;
  const proxy = { skip, strict, fallback };
  const crawlers = { ...page.crawlers, refuse: [refuse, page.crawlers?.refuse ?? []].flat() };
  const settings = JSON.stringify({ ...page, crawlers, proxy, snapshot: snapshot && "snapshot" });
  let server: Server;
  try {
    server = new Server(settings, JSON.stringify(snapshot ?? {}), full, notice, unveil, lift);
  } catch (error) {
    throw new TypeError(`Hedgerow: ${(error as Error).message}`);
  }

  return (method, target, headers) => {
    const spelled = target.replace(/[^!-~]|["<>`]/gu, encodeURIComponent);
    const trip = server.route(method, spelled, JSON.stringify(headers));
    const crawler = trip.crawler();
    if (crawler && onCrawler) tell(onCrawler, JSON.parse(crawler));
    if (trip.is_left_alone()) return void trip.free();
    let isOpen = true;
    const after = (_: unknown): Step => {
      for (const line of server.lines()) console.warn(`Hedgerow: ${line}`);
      return stepOf(trip);
    };
    return {
      answer: trip.is_last() ? stepOf(trip) : undefined,
      headers: JSON.parse(trip.request()),
      respond: ({ status, headers }) =>
        trip.respond(status, JSON.stringify(headers)) ? undefined : after(null),
      push: (chunk) => after(trip.push(chunk)),
      pause: () => after(trip.pause()),
      interval: pause_milliseconds(),
      end: () => after(trip.end()),
      close() {
        if (isOpen) trip.free();
        isOpen = false;
      },
    };
  };
}

export const isSame = (one: Fields, other: Fields): boolean =>
  JSON.stringify(one.toSorted()) === JSON.stringify(other.toSorted());
