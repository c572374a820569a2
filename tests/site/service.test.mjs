// The proxy as a service: reloads, several sites and servers, unix sockets, and lost connections.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { Agent, createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { BINARY, folderWith, freePort, until } from "../harness/server.ts";
import { ADDRESS, appOf, ask, HTML, listen, NOTICE, PAGE } from "./harness/app.mjs";
import { beacon, sqliteFile, startCollector } from "./harness/collector.ts";
import { recipe, startNginx, startProxy } from "./harness/front.ts";

const named = (name) =>
  appOf({
    "/name": async (request) => [200, {}, name + (await text(request))],
    "/from": ({ headers }) => [200, {}, headers["x-forwarded-for"]],
    // It gives up on a connection just as that is used again.
    async "/idle"(request) {
      if (request.socket.wasUsed) return void request.socket.destroy();
      request.socket.wasUsed = true;
      return [200, HTML, PAGE + (await text(request))];
    },
  });
const [one, other] = await Promise.all(["one", "other"].map((name) => listen(named(name))));
after(() => [one.close(), other.close()]);

const settingsOf = (files) => join(folderWith(files), "h.toml");
const crawlersOf = async (proxy, query = "") =>
  (await (await proxy.get(`/v1/stats${query}`)).json()).crawlers;
const report = (origin, view) =>
  fetch(`${origin}/.hedgerow/v1/beacon`, {
    method: "POST",
    headers: { origin },
    body: beacon(view),
  });

test("SIGHUP takes new settings, keeps the old after a bad file, and keeps what is spent", async (t) => {
  const file = settingsOf({ "h.toml": "proxy.crawlerRate = 1" });
  const proxy = await startProxy(one.origin, ["--config", file, "--no-lookups"]);
  t.after(proxy.close);
  const as = (agent) => ask(proxy.origin, "/", { headers: { "user-agent": agent } });
  assert.ok((await as("GPTBot")).text.includes(ADDRESS));
  const script = async () => (await ask(proxy.origin, "/.hedgerow/hedgerow.js")).text;
  const before = await script();
  const changed =
    'purposes = ["personal-data"]\nveil.contacts = true\ncrawlers.refuse = ["CCBot"]\n';
  writeFileSync(file, `${changed}proxy.crawlerRate = 1\nproxy.listen = "127.0.0.1:1"`);
  assert.match(await proxy.reload(), /read again/);
  for (const bad of [
    undefined,
    "veil.contact = 1",
    "[proxy",
    'crawlers.refuse = ["bot"]',
    "proxy.memory = 1",
  ]) {
    if (bad) {
      writeFileSync(file, bad);
      assert.match(await proxy.reload(), /old settings stay: ./);
    }
    const { text } = await as("A person");
    assert.ok(text.includes(NOTICE) && !text.includes(ADDRESS));
    assert.deepEqual([(await as("CCBot")).status, (await as("GPTBot")).status], [403, 429]);
  }
  assert.notEqual(await script(), before);
});

test("100 reloads under load lose no request and no count", async (t) => {
  const file = settingsOf({ "h.toml": "" });
  const proxy = await startProxy(one.origin, ["--config", file, "--no-lookups"]);
  const agent = new Agent({ keepAlive: true });
  t.after(() => [agent.destroy(), proxy.close()].pop());
  let [isOver, pages, views] = [false, 0, 0];
  async function crawl(options) {
    for (; !isOver; pages++) {
      const { status, text } = await ask(proxy.origin, "/", {
        ...options,
        headers: { "user-agent": "GPTBot" },
      });
      assert.deepEqual([status, text.includes(NOTICE)], [200, true]);
    }
  }
  async function reload() {
    while (views < 100) {
      writeFileSync(file, `veil.contacts = ${views % 2 === 0}`);
      const view = `${views++}`.padStart(16, "a");
      const [line, sent] = await Promise.all([proxy.reload(), report(proxy.origin, view)]);
      assert.deepEqual([line.includes("read again"), sent.status], [true, 204]);
    }
  }
  await Promise.all([
    crawl({}),
    crawl({ agent }),
    reload().finally(() => {
      isOver = true;
    }),
  ]);
  const counted = async () =>
    (await crawlersOf(proxy)).find(({ name }) => name === "GPTBot").requests;
  await until(async () => (await counted()) >= pages);
  assert.deepEqual(
    [await counted(), (await (await proxy.get("/v1/stats")).json()).views],
    [pages, 100],
  );
  assert.match(
    await (await proxy.get("/metrics")).text(),
    RegExp(`result="rewritten"} ${pages}\n`),
  );
});

test("the collector reloads too", async (t) => {
  const file = settingsOf({ "h.toml": "" });
  const collector = await startCollector(sqliteFile(), ["--config", file]);
  t.after(collector.close);
  const script = async () => (await collector.get("/hedgerow.js")).text();
  const before = await script();
  writeFileSync(file, "veil.contacts = true");
  collector.child.kill("SIGHUP");
  await until(async () => (await script()) !== before);
  assert.equal((await collector.send(1, "a".repeat(16))).status, 204);
});

test("a deleted database is said, takes no beacon, and is made anew at a reload", async (t) => {
  const db = sqliteFile();
  const proxy = await startProxy(one.origin, ["--db", db, "--no-lookups"]);
  t.after(proxy.close);
  for (const ending of ["", "-wal", "-shm"]) rmSync(db + ending);
  assert.equal((await report(proxy.origin, "a".repeat(16))).status, 503);
  assert.equal((await ask(proxy.origin, "/", { headers: { "user-agent": "GPTBot" } })).status, 200);
  await until(async () => (await ask(proxy.origin, "/.hedgerow/readyz")).status === 503);
  assert.match(proxy.logs.join(), /deleted or replaced/);
  await proxy.reload();
  assert.equal((await report(proxy.origin, "a".repeat(16))).status, 204);
  await until(async () => (await crawlersOf(proxy)).some(({ name }) => name === "GPTBot"));
  await proxy.close();
  const again = await startProxy(one.origin, ["--db", db]);
  t.after(again.close);
  assert.equal((await (await again.get("/v1/stats")).json()).views, 1);
});

test("the manual's sites are told by their hosts, and have their own settings and counts", async (t) => {
  const sites = recipe("proxy.md", "toml\n[[proxy.sites]]")
    .replace("http://127.0.0.1:3000", one.origin)
    .replace("http://127.0.0.1:3001", other.origin);
  const shop = 'veil.contacts = true\npurposes = ["personal-data"]\ncrawlers.refuse = ["CCBot"]';
  const file = settingsOf({ "h.toml": sites, "shop.toml": shop });
  const proxy = await startProxy(undefined, ["--config", file, "--no-lookups"]);
  t.after(proxy.close);
  const at = (host, path, agent = "GPTBot") =>
    ask(proxy.origin, path, { headers: { host, "user-agent": agent } });
  for (const [host, name] of [
    ["www.example.com", "one"],
    ["EXAMPLE.com.:443", "one"],
    ["shop.example.com", "other"],
  ])
    assert.equal((await at(host, "/name")).text, name);
  const both = (read) => Promise.all(["example.com", "shop.example.com"].map(read));
  assert.deepEqual(await both(async (host) => (await at(host, "/", "CCBot")).status), [200, 403]);
  assert.deepEqual(await both(async (host) => (await at(host, "/", "-")).text.includes(ADDRESS)), [
    true,
    false,
  ]);
  assert.notEqual(...(await both(async (host) => (await at(host, "/.hedgerow/hedgerow.js")).text)));
  assert.equal((await at("else.example.com", "/")).status, 421);
  const socket = connect(new URL(proxy.origin).port, "127.0.0.1");
  socket.write(
    "GET / HTTP/1.1\r\nHost: example.com\r\nHost: shop.example.com\r\nConnection: close\r\n\r\n",
  );
  assert.match(await text(socket), /^HTTP\/1.1 400/);
  for (const [host, requests] of [
    ["www", 2],
    ["shop", 1],
  ])
    await until(async () => {
      const crawlers = await crawlersOf(proxy, `?site=https://${host}.example.com`);
      return crawlers.find(({ name }) => name === "GPTBot")?.requests === requests;
    });

  writeFileSync(file, `proxy.upstream = "${other.origin}"\n${sites}`);
  await proxy.reload();
  assert.equal((await at("else.example.com", "/name")).text, "other");
  writeFileSync(file, sites.replace("shop.example.com", "example.com"));
  assert.match(await proxy.reload(), /two sites have the host example.com/);
});

test("only a request that can safely be repeated is sent again on a new connection", async (t) => {
  const proxy = await startProxy(one.origin, ["--no-signals"]);
  t.after(proxy.close);
  for (const options of [{}, { method: "PUT", body: "saved" }])
    for (const _ of "1234") {
      const { status, text } = await ask(proxy.origin, "/idle", options);
      assert.deepEqual([status, text.includes(options.body ?? NOTICE)], [200, true]);
    }
  const posts = [];
  for (const _ of "1234") posts.push((await ask(proxy.origin, "/idle", { method: "POST" })).status);
  assert.ok(posts.includes(502), `${posts}`);
});

test("servers share the requests, and one that is down gets none", async (t) => {
  const dead = `http://127.0.0.1:${await freePort()}`;
  const proxy = await startProxy(dead, [
    "--upstream",
    one.origin,
    "--upstream",
    other.origin,
    "--no-signals",
  ]);
  t.after(proxy.close);
  const [body, names] = ["!".repeat(200_000), new Set()];
  for (const _ of "123456")
    names.add((await ask(proxy.origin, "/name", { method: "POST", body })).text.replace(body, "!"));
  assert.deepEqual([...names].sort(), ["one!", "other!"]);
  assert.equal(proxy.logs.filter((line) => line.includes("takes no connection")).length, 1);
});

test("unix sockets serve on both sides, behind nginx and after a crash", async (t) => {
  const folder = folderWith();
  spawnSync("chmod", ["755", folder]);
  const [inner, outer] = [join(folder, "site.sock"), join(folder, "proxy.sock")];
  const app = createServer(named("unix")).listen(inner);
  t.after(() => app.close().closeAllConnections());
  const args = [
    "proxy",
    "--upstream",
    `unix:${inner}`,
    "--listen",
    `unix:${outer}`,
    "--db",
    sqliteFile(),
  ];
  async function start() {
    const child = spawn(BINARY, args, { stdio: ["ignore", "pipe", "ignore"] });
    t.after(() => child.kill());
    await once(child.stdout, "data");
    return child;
  }
  const crashed = await start();
  assert.match(`${spawnSync(BINARY, args).stderr}`, /cannot listen/);
  await once(crashed.kill("SIGKILL") && crashed, "exit");
  const proxy = await start();
  const nginx = await startNginx(
    recipe("proxy.md", "nginx").replace("127.0.0.1:8788", `unix:${outer}:`),
  );
  t.after(nginx.close);
  assert.ok((await ask(nginx.origin, "/")).text.includes(NOTICE));
  assert.equal((await ask(nginx.origin, "/from")).text, "127.0.0.1");
  await once(proxy.kill() && proxy, "exit");
  assert.ok(!existsSync(outer));
});
