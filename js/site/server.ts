// `hedgerow/server`, for runtimes that have files: Node.js, Bun and Deno.

import { readFileSync } from "node:fs";
import { overFetch } from "./server/fetch.ts";
import { overNode } from "./server/node.ts";
import { openSite } from "./server/site.ts";
import type { CrawlerRequest, Handler, Middleware, Options } from "./server.types.js";

export type { CrawlerRequest, Handler, Middleware, Options };

let compiled: WebAssembly.Module | undefined;

function load(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(readFileSync(new URL("rewriter.wasm", import.meta.url)));
  return compiled;
}

/**
 * For servers built on `Request` and `Response`, such as Hono, Astro, SvelteKit and Workers.
 *
 * @throws TypeError if `options` is wrong.
 */
export function protect(options: Options = {}): Handler {
  return overFetch(openSite(options, load()), false);
}

/**
 * For Express, Connect and `node:http`. Put it ahead of the routes.
 *
 * @throws TypeError if `options` is wrong.
 */
export function middleware(options: Options = {}): Middleware {
  return overNode(openSite(options, load()));
}
