// Moves an exchange's bytes between a `Request` and a `Response`.

import type { Handler } from "../server.types.js";
import {
  CHANGED,
  type Exchange,
  type Fields,
  type Head,
  isSame,
  type Site,
  type Step,
} from "./site.ts";

const CODING = /^content-(encoding|length)$/;

const whole = ({ head, body }: Step): Response => new Response(body, head);

async function carry(exchange: Exchange, body: ReadableStream<Uint8Array>): Promise<Response> {
  const reader = body.getReader();
  // A pause must not lose the chunk that is being waited for.
  let reading: ReturnType<typeof reader.read> | undefined;
  async function advance(paused?: Promise<void>): Promise<Step> {
    reading ??= reader.read();
    const read = await (paused ? Promise.race([reading, paused]) : reading);
    if (!read) return exchange.pause();
    reading = undefined;
    return read.done ? exchange.end() : exchange.push(read.value);
  }
  function finish(): void {
    exchange.close();
    reader.cancel().catch(() => {});
  }

  let [first, paused]: [Step?, (Promise<void> | undefined)?] = [];
  while (!first?.head) {
    paused ??= new Promise((done) => setTimeout(done, exchange.interval));
    first = await advance(paused);
    if (reading) paused = undefined;
  }
  if (first.isLast) {
    finish();
    return whole(first);
  }
  const stream = new ReadableStream<Uint8Array>({
    start: (controller) => controller.enqueue(first.body),
    async pull(controller) {
      let step = await advance();
      while (!step.body.length && !step.isLast) step = await advance();
      controller.enqueue(step.body);
      if (!step.isLast) return;
      controller.close();
      finish();
    },
    cancel: finish,
  });
  return new Response(stream, first.head);
}

/** The request itself where that can be changed, since some frameworks go on with their own. */
function withHeaders(request: Request, headers: Fields): Request {
  if (isSame(headers, [...request.headers])) return request;
  const changed = new Map(headers);
  try {
    for (const name of CHANGED) {
      const value = changed.get(name);
      if (value) request.headers.set(name, value);
      else request.headers.delete(name);
    }
    return request;
  } catch {
    return new Request(request, { headers });
  }
}

/** Where `alwaysDecoded`, a body is plain whatever its `Content-Encoding` says. */
export function overFetch(site: Site, alwaysDecoded: boolean): Handler {
  return async (request, next) => {
    const { origin, pathname, search } = new URL(request.url);
    const exchange = site(request.method, origin, pathname + search, [...request.headers]);
    if (!exchange) return next(request);
    let isCarried = false;
    try {
      if (exchange.answer) return whole(exchange.answer);
      const response = await next(withHeaders(request, exchange.headers));
      // `fetch` decodes a body, and leaves the headers that say otherwise.
      const isDecoded = (alwaysDecoded || response.url) && response.headers.has("content-encoding");
      const given = [...response.headers].filter(([name]) => !(isDecoded && CODING.test(name)));
      const step = exchange.respond({ status: response.status, headers: given });
      if (!step && !response.body) return response;
      if (!step) {
        const page = await carry(exchange, response.body as ReadableStream);
        isCarried = true;
        return page;
      }
      const head = step.head as Head;
      if (!step.isLast)
        return isSame(head.headers, given) ? response : new Response(response.body, head);
      response.body?.cancel().catch(() => {});
      return whole(step);
    } finally {
      if (!isCarried) exchange.close();
    }
  };
}
