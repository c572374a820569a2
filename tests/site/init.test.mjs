// `hedgerow init` on running sites, and from the npm package.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { BINARY, built, folderWith, ROOT, startSite } from "../harness/server.ts";
import { startProxy } from "./harness/front.ts";

const run = promisify(execFile);
const site = await startSite();
after(site.close);
const page = (head = "") =>
  `<!doctype html><html><head>${head}</head><body><p>Write to ada@larkspur.example.</p></body></html>`;

async function init(url) {
  const cwd = folderWith();
  const { stdout, stderr } = await run(BINARY, ["init", url], { cwd }).catch((error) => error);
  const file = join(cwd, "hedgerow.toml");
  return { said: stdout + stderr, file, settings: existsSync(file) && readFileSync(file, "utf8") };
}

test("a running site gets settings with which the proxy protects it", async (t) => {
  const url = site.add(page());
  site.routes.set("/moved", { status: 301, headers: { location: url } });
  const { said, file } = await init(`${site.origin}/moved`);
  assert.match(said, /1 email address.*The proxy fits.*\n {4}hedgerow proxy\n$/s);
  const proxy = await startProxy(undefined, ["--config", file]);
  t.after(proxy.close);
  const html = await (await fetch(url.replace(site.origin, proxy.origin))).text();
  assert.match(html, /\(withheld - .*data-nosnippet/s);
  assert.doesNotMatch(html, /ada@larkspur/);
});

test("a page's generator decides, however its tag is spelled", async () => {
  for (const [tag, expected, section] of [
    ['<meta name=generator content="Hugo 0.150.0">', /A build fits/, /dir = "public"/],
    ["<META CONTENT='blogger' NAME='Generator'/>", /The script tag fits/, /sites = \["http:/],
    ['<meta name="generator" content="WordPress 6.9">', /The proxy fits/, /upstream = /],
    ['<meta name="description" content="Hugo, a life">', /The proxy fits/, /upstream = /],
  ]) {
    const { said, settings } = await init(site.add(page(tag)));
    assert.match(said, expected);
    assert.match(settings, section);
  }
});

test("a protected page, an error and another host's page get no settings", async () => {
  const location = site.add(page()).replace("127.0.0.1", "localhost");
  site.routes.set("/login", { status: 302, headers: { location } });
  const protectedPage = `${site.mount(built({ "index.html": page() }))}index.html`;
  for (const [url, expected] of [
    [protectedPage, /has Hedgerow already.*hedgerow doctor http/s],
    [site.add("{}", { "content-type": "application/json" }), /is application\/json/],
    [`${site.origin}/missing`, /404/],
    [`${site.origin}/login`, /redirects to http:\/\/localhost/],
  ]) {
    const { said, settings } = await init(url);
    assert.match(said, expected);
    assert.equal(settings, false);
  }
});

test("npx hedgerow init writes the same settings as the program", async () => {
  const [ours, native] = [0, 1].map(() => folderWith({ "dist/index.html": page() }));
  const { stdout } = await run("node", [join(ROOT, "pkg/cli.js"), "init"], { cwd: ours });
  await run(BINARY, ["init"], { cwd: native });
  assert.match(stdout, /\n {4}npx hedgerow build\n$/);
  assert.deepEqual(...[ours, native].map((it) => readFileSync(join(it, "hedgerow.toml"))));
});
