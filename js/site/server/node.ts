// Moves an exchange's bytes through Node's `ServerResponse`, by standing in for its writing methods.

import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import type { TLSSocket } from "node:tls";
import type { Middleware } from "../server.types.js";
import {
  CHANGED,
  type Exchange,
  type Fields,
  type Head,
  isSame,
  type Site,
  type Step,
} from "./site.ts";

type Given = OutgoingHttpHeaders | string[] | string[][];

const fieldsOf = (headers: OutgoingHttpHeaders): Fields =>
  Object.entries(headers)
    // HTTP/2 lists the method and the path among them.
    .filter(([name]) => !name.startsWith(":"))
    .flatMap(([name, values]) =>
      [values ?? []].flat().map((value) => [name, `${value}`]),
    ) as Fields;

function setAll(response: ServerResponse, fields: Fields): void {
  for (const [name] of fields) response.removeHeader(name);
  for (const [name, value] of fields) response.appendHeader(name, value);
}

/** `writeHead` takes an object, a list of pairs, or names and values in turn. */
function pairsOf(given: Given): Fields {
  if (!Array.isArray(given)) return fieldsOf(given);
  if (Array.isArray(given[0])) return given as Fields;
  return given.flatMap((name, at) => (at % 2 ? [] : [[name, given[at + 1]]])) as Fields;
}

function adopt(response: ServerResponse, { status, headers }: Head): void {
  if (status !== response.statusCode) response.statusMessage = "";
  response.statusCode = status;
  if (isSame(headers, fieldsOf(response.getHeaders()))) return;
  for (const name of response.getHeaderNames()) response.removeHeader(name);
  setAll(response, headers);
}

function intercept(response: ServerResponse, exchange: Exchange): void {
  const own = { writeHead: response.writeHead, write: response.write, end: response.end };
  const call = (name: keyof typeof own, args: unknown[]) =>
    Reflect.apply(own[name], response, args);
  let state: "fresh" | "passing" | "gathering" | "sending" | "ended" = "fresh";
  let timer: ReturnType<typeof setInterval> | undefined;

  /** Says whether more may be written at once. */
  function send(work: () => Step): boolean {
    try {
      const { head, body, isLast } = work();
      if (head) {
        clearInterval(timer);
        Reflect.deleteProperty(response, "headersSent");
        state = "sending";
        adopt(response, head);
      }
      if (isLast) call("end", [body]);
      if (isLast) state = "ended";
      if (state !== "sending" || !(head || body.length)) return true;
      const hasRoom = call("write", [body]);
      // `compression` holds a stream back until it is flushed.
      (response as { flush?: () => void }).flush?.();
      return hasRoom;
    } catch (error) {
      state = "ended";
      response.destroy(error as Error);
      return false;
    }
  }

  /** Once the app has settled the headers. Says whether its calls go straight through. */
  function passes(): boolean {
    if (state !== "fresh") return state === "passing";
    const headers = fieldsOf(response.getHeaders());
    const step = exchange.respond({ status: response.statusCode, headers });
    if (step?.isLast) send(() => step);
    else if (step?.head) {
      state = "passing";
      adopt(response, step.head);
    } else {
      state = "gathering";
      Object.defineProperty(response, "headersSent", { value: true, configurable: true });
      timer = setInterval(() => send(exchange.pause), exchange.interval);
    }
    return !!step && !step.isLast;
  }

  function take(args: unknown[]): boolean {
    const [chunk, encoding] = args.filter((argument) => typeof argument !== "function");
    if (state === "ended" || !chunk) return true;
    const bytes =
      typeof chunk === "string" ? Buffer.from(chunk, encoding as BufferEncoding) : chunk;
    return send(() => exchange.push(bytes as Uint8Array));
  }
  const callbackIn = (args: unknown[]) =>
    args.find((argument) => typeof argument === "function") as (() => void) | undefined;

  Object.assign(response, {
    writeHead(status: number, ...rest: (string | Given | undefined)[]) {
      if (state === "passing" || state === "sending") return call("writeHead", [status, ...rest]);
      if (state !== "fresh") return response;
      response.statusCode = status;
      for (const given of rest) {
        if (typeof given === "string") response.statusMessage = given;
        else if (given) setAll(response, pairsOf(given));
      }
      return passes() ? call("writeHead", [response.statusCode]) : response;
    },
    flushHeaders() {
      if (passes()) Object.getPrototypeOf(response).flushHeaders.call(response);
    },
    write(...args: unknown[]) {
      if (passes()) return call("write", args);
      queueMicrotask(() => callbackIn(args)?.());
      return take(args);
    },
    end(...args: unknown[]) {
      if (passes()) return call("end", args);
      response.once("finish", () => callbackIn(args)?.());
      take(args);
      if (state !== "ended") send(exchange.end);
      return response;
    },
  });
  response.once("close", () => {
    clearInterval(timer);
    if (state !== "passing") state = "ended";
    exchange.close();
  });
}

export const overNode =
  (site: Site): Middleware =>
  (request, response, next) => {
    const target = (request as { originalUrl?: string }).originalUrl ?? request.url ?? "/";
    const scheme = (request.socket as TLSSocket | undefined)?.encrypted ? "https" : "http";
    const origin = `${scheme}://${request.headers.host ?? request.headers[":authority"] ?? ""}`;
    const exchange = site(request.method ?? "GET", origin, target, fieldsOf(request.headers));
    if (exchange?.answer?.head) {
      adopt(response, exchange.answer.head);
      response.end(exchange.answer.body);
      exchange.close();
      return;
    }
    if (exchange) {
      const changed = new Map(exchange.headers);
      for (const name of CHANGED) {
        if (changed.has(name)) request.headers[name] = changed.get(name);
        else delete request.headers[name];
      }
      intercept(response, exchange);
    }
    next();
  };
