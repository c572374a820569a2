import type { IncomingMessage, ServerResponse } from "node:http";
import type { ServerConfig } from "./config.js";
import type { CrawlerKind, Crawlers } from "./crawlers.js";

export interface CrawlerRequest {
  /** As the request claims it. `unnamed` for a bot that is not in the catalogue. */
  name: string;
  operator: string;
  kind: CrawlerKind;
  path: string;
  refused: boolean;
}

export interface Options extends ServerConfig {
  /** Who gets 403, and where. */
  crawlers?: Crawlers;
  /** Short for `crawlers.refuse`. */
  refuse?: readonly string[];
  /** Is told of each request by a crawler, and never of a person's. */
  onCrawler?: (seen: CrawlerRequest) => unknown;
  /** Paths to leave wholly alone, such as an editor's. `*` stands for any text. */
  skip?: readonly string[];
  /** Answer 502 rather than serve a page that cannot be protected. */
  strict?: boolean;
  /** The line that stands for sealed text while JavaScript is off. */
  fallback?: string;
  /** The path under which browsers ask for Hedgerow's own files. By default `/.hedgerow/`. */
  prefix?: string;
}

/** Answers a request by itself, or has `next` answer it and protects the page that comes back. */
export type Handler = (
  request: Request,
  next: (request: Request) => Response | Promise<Response>,
) => Promise<Response>;

export type Middleware = (
  request: IncomingMessage,
  response: ServerResponse,
  next: () => void,
) => void;
