// The proxy and both kinds of middleware, each started from the middleware's options.

import { Readable } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import express from "express";
import { middleware, protect } from "../../../pkg/server.js";
import { folderWith } from "../../harness/server.ts";
import { begin, listen } from "./app.mjs";
import { startProxy } from "./front.ts";

/** `site` is a server that runs `app`. */
export const frontsOf = (app, site) => ({
  proxy({ veil, purposes, signals, excludePaths, ...options }) {
    const lines = (settings) =>
      Object.entries(settings)
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
        .join("");
    const top = lines({ "veil.contacts": veil?.contacts, purposes, signals, excludePaths });
    const folder = folderWith({ "h.toml": `${top}[proxy]\n${lines(options)}` });
    return startProxy(site.origin, ["--config", `${folder}/h.toml`]);
  },
  Express: (options) => listen(express().disable("x-powered-by").use(middleware(options)).use(app)),
  "Request and Response"(options) {
    const hedgerow = protect(options);
    // Not `fetch`, which would decode.
    const next = async ({ url, method, headers }) => {
      const { pathname, search } = new URL(url);
      const reply = await begin(site.origin, pathname + search, {
        method,
        headers: Object.fromEntries(headers),
      });
      const pairs = Object.entries(reply.headersDistinct).flatMap(([name, values]) =>
        values.map((value) => [name, value]),
      );
      const fields = pairs.filter(([name]) => !/^(connection|transfer-encoding)$/.test(name));
      const isEmpty = method === "HEAD" || [204, 304].includes(reply.statusCode);
      return new Response(isEmpty ? null : Readable.toWeb(reply), {
        status: reply.statusCode,
        headers: fields,
      });
    };
    return listen(
      getRequestListener((request) => hedgerow(request, next), { overrideGlobalObjects: false }),
    );
  },
});
