import type { CrawlerRequest, Handler, Middleware, Options } from "./server.types.js";
export type { CrawlerRequest, Handler, Middleware, Options };
/**
 * For servers built on `Request` and `Response`, such as Hono, Astro, SvelteKit and Workers.
 *
 * @throws TypeError if `options` is wrong.
 */
export declare function protect(options?: Options): Handler;
/**
 * For Express, Connect and `node:http`. Put it ahead of the routes.
 *
 * @throws TypeError if `options` is wrong.
 */
export declare function middleware(options?: Options): Middleware;
