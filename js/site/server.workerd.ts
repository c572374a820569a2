// `hedgerow/server` for Cloudflare's workerd, which compiles WebAssembly only as it loads a worker.

import compiled from "hedgerow:compiled";
import { overFetch } from "./server/fetch.ts";
import { overNode } from "./server/node.ts";
import { openSite } from "./server/site.ts";
import type { Handler, Middleware, Options } from "./server.types.js";

export const protect = (options: Options = {}): Handler =>
  overFetch(openSite(options, compiled), true);

export const middleware = (options: Options = {}): Middleware =>
  overNode(openSite(options, compiled));
