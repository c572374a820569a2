// A site with one of everything that a server sends, and a client that decodes nothing.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import zlib from "node:zlib";

export const ADDRESS = "quillon.thrupp@larkspur-joinery.test";
/** The last copy of every built-in notice says this. */
export const NOTICE = "the site does not permit it";
export const DATE = "Tue, 01 Dec 2026 10:00:00 GMT";
const PROSE = "<p>Hawthorn takes laying best, though hazel and field maple come back well.</p>";
export const OPENING = `<!doctype html><html lang="en"><head><title>T</title></head><body>${PROSE.repeat(3)}`;
export const PAGE = `${OPENING}<p>Write to <a href="mailto:${ADDRESS}">${ADDRESS}</a></p></body></html>\n`;
export const HTML = { "content-type": "text/html; charset=utf-8" };
export const COMPRESS = {
  gzip: zlib.gzipSync,
  deflate: zlib.deflateSync,
  br: zlib.brotliCompressSync,
  zstd: (text) => execFileSync(process.env.ZSTD ?? "zstd", ["-c"], { input: text }),
};

/** Answers as `replies` says for the path: `[status, headers, body]`, or a function of the exchange. */
export const appOf = (replies) => async (request, response) => {
  const reply = replies[request.url.replace(/\?.*/, "")] ?? [200, HTML, PAGE];
  const given = typeof reply === "function" ? await reply(request, response) : reply;
  if (Array.isArray(given)) response.writeHead(given[0], given[1]).end(given[2]);
};

export async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { server, origin, close: () => server.close().closeAllConnections() };
}

/** The response, as soon as its head has come. */
export async function begin(origin, path, { body, ...options } = {}) {
  const [response] = await once(
    request(origin, { path, agent: false, ...options }).end(body),
    "response",
  );
  return response;
}

export async function ask(origin, path, options) {
  const response = await begin(origin, path, options);
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: `${bytes}` };
}

/** Reads a stream by turns: `next(part)` waits until what has come includes `part`. */
export function reading(stream) {
  const chunks = stream[Symbol.asyncIterator]();
  let text = "";
  return async function next(part) {
    while (!text.includes(part)) {
      const { value, done } = await chunks.next();
      if (done) throw new Error(`the stream ended without ${part}: ${text}`);
      text += value;
    }
    return text;
  };
}
