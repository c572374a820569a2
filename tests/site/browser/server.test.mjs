// `hedgerow/server` in real servers, set up by the recipes in the docs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import compression from "compression";
import { build } from "esbuild";
import express from "express";
import { Hono } from "hono";
import { middleware, protect } from "../../../pkg/server.js";
import { copied } from "../../harness/person.ts";
import { folderWith, freePort, ROOT } from "../../harness/server.ts";
import { ADDRESS, appOf, ask, COMPRESS, HTML, listen, NOTICE, PAGE } from "../harness/app.mjs";
import { recipe, startOn } from "../harness/front.ts";
import { parents, setUp } from "./fixture.mjs";

const world = setUp();
const VEIL = { veil: { contacts: true } };

/** A project that has this package and the checkout's others. */
function project(files) {
  const folder = folderWith({ "package.json": '{"type": "module"}', ...files });
  mkdirSync(join(folder, "node_modules/hedgerow/pkg"), { recursive: true });
  for (const name of readdirSync(join(ROOT, "node_modules")).filter(
    (name) => !name.startsWith("."),
  ))
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
  const own = readdirSync(join(ROOT, "pkg")).filter((name) => /^(server|rewriter)/.test(name));
  for (const name of ["package.json", ...own.map((name) => `pkg/${name}`)])
    copyFileSync(join(ROOT, name), join(folder, "node_modules/hedgerow", name));
  return folder;
}

const expressApp = (...layers) =>
  listen(
    express()
      .use(layers)
      .get("/", (_, response) => response.send(PAGE)),
  );

const SERVERS = {
  "Express behind compression": () => expressApp(compression({ threshold: 0 }), middleware(VEIL)),
  "Express ahead of compression": () => expressApp(middleware(VEIL), compression({ threshold: 0 })),
  "Express's static files": () =>
    expressApp(middleware(VEIL), express.static(folderWith({ "index.html": PAGE }))),
  Hono() {
    const [app, hedgerow] = [new Hono().get("/", (context) => context.html(PAGE)), protect(VEIL)];
    return listen(getRequestListener((request) => hedgerow(request, app.fetch)));
  },
  async Astro() {
    const folder = project({
      "astro.config.mjs": `import node from "@astrojs/node";
        export default { output: "server", adapter: node({ mode: "standalone" }) };`,
      "src/middleware.js": recipe("server.md", "js\n// Astro"),
      "src/pages/index.astro": PAGE,
    });
    const env = {
      ...process.env,
      ASTRO_TELEMETRY_DISABLED: "1",
      ASTRO_DISABLE_UPDATE_CHECK: "true",
    };
    execFileSync(join(ROOT, "node_modules/.bin/astro"), ["build"], {
      cwd: folder,
      env,
      stdio: "pipe",
    });
    const port = await freePort();
    return startOn(port, "node", [join(folder, "dist/server/entry.mjs")], {
      HOST: "127.0.0.1",
      PORT: `${port}`,
    });
  },
  async workerd() {
    const origin = await listen(
      appOf({ "/": [200, { ...HTML, "content-encoding": "gzip" }, COMPRESS.gzip(PAGE)] }),
    );
    const port = await freePort();
    const folder = project({
      "worker.js": recipe("server.md", "js\n// A Cloudflare"),
      "config.capnp": `using Workerd = import "/workerd/workerd.capnp";
        const config :Workerd.Config = (
          services = [
            (name = "site", external = (address = "${new URL(origin.origin).host}", http = ())),
            (name = "main", worker = (compatibilityDate = "2026-01-01", globalOutbound = "site", modules = [
              (name = "worker.js", esModule = embed "out/worker.js"),
              (name = "rewriter.wasm", wasm = embed "out/rewriter.wasm")]))],
          sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")]);`,
    });
    // As Wrangler bundles it.
    await build({
      ...{
        absWorkingDir: folder,
        entryPoints: ["worker.js"],
        outdir: "out",
        bundle: true,
        format: "esm",
      },
      ...{ conditions: ["workerd"], loader: { ".wasm": "copy" }, assetNames: "[name]" },
    });
    const program = createRequire(import.meta.url)("workerd").default;
    const worker = await startOn(port, program, ["serve", join(folder, "config.capnp")]);
    return { origin: worker.origin, close: () => worker.close().then(origin.close) };
  },
};

for (const [name, start] of Object.entries(SERVERS)) {
  test(`${name}: a crawler gets the notice and no address, and a person gets the address`, async (t) => {
    const server = await start();
    t.after(server.close);
    const text = await (await fetch(server.origin)).text();
    assert.ok(text.includes(NOTICE) && !text.includes(ADDRESS), text);
    assert.equal((await ask(server.origin, "/.hedgerow/none")).status, 404);
    const page = await world.visit(server.origin);
    await page.reload();
    assert.ok((await copied(page)).text.includes(`Write to ${ADDRESS}`));
    assert.ok(!(await page.content()).includes(ADDRESS));
    assert.deepEqual(await parents(page), ["p", "body"]);
    assert.deepEqual(
      page.logs.filter((line) => !line.includes("404")),
      [],
    );
  });
}

test("a response from fetch, which has decoded it, is protected", async (t) => {
  const site = await listen(
    appOf({ "/": [200, { ...HTML, "content-encoding": "br" }, COMPRESS.br(PAGE)] }),
  );
  t.after(site.close);
  const response = await protect(VEIL)(new Request(site.origin), fetch);
  assert.equal(response.headers.get("content-encoding"), null);
  assert.ok((await response.text()).includes(NOTICE));
});

test("after a trap, the next request gets a fresh instance", async (t) => {
  const { Instance: RealInstance } = WebAssembly;
  let made = 0;
  class Trapping {
    constructor(module, imports) {
      const exports = { ...new RealInstance(module, imports).exports };
      Object.defineProperty(this, "exports", { value: exports });
      const name = Object.keys(exports).find((name) => name.startsWith("trip_end"));
      // The first instance traps on every page.
      if (!made++) exports[name] = () => assert.fail(new WebAssembly.RuntimeError("trap"));
    }
  }
  t.mock.method(WebAssembly, "Instance", Trapping);
  const hedgerow = protect();
  const ask = async () => {
    const page = () => new Response(PAGE, { headers: HTML });
    return (await hedgerow(new Request("http://site.test/"), page)).text();
  };
  await assert.rejects(ask, WebAssembly.RuntimeError);
  assert.ok((await ask()).includes(NOTICE));
});

test("a wrong option throws at the start, and a snapshot is an object", async () => {
  assert.throws(() => protect({ viel: {} }), {
    name: "TypeError",
    message: /unknown field `viel`/,
  });
  assert.throws(() => middleware({ skip: ["admin"] }), /must start with \//);
  const hedgerow = protect({ snapshot: { notices: [{ id: "a", text: "Ours alone." }] } });
  const response = await hedgerow(
    new Request("http://site.test/"),
    () => new Response(PAGE, { headers: HTML }),
  );
  assert.match(await response.text(), /Ours alone/);
});
