// What only the proxy does: connections, forwarded headers, its collector, and its recipes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { WebSocket, WebSocketServer } from "ws";
import { BINARY, folderWith, freePort, ROOT, until } from "../harness/server.ts";
import {
  ADDRESS,
  appOf,
  ask,
  begin,
  HTML,
  listen,
  NOTICE,
  OPENING,
  PAGE,
  reading,
} from "./harness/app.mjs";
import { beacon } from "./harness/collector.ts";
import { caddyBefore, nginxBefore, startOn, startProxy } from "./harness/front.ts";
import { startPostgres } from "./harness/postgres.ts";

const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");
const replies = {
  "/headers": ({ headers }) => [
    200,
    { connection: "x-hop", "x-hop": "1" },
    JSON.stringify(headers),
  ],
  "/upload": async (request) => [200, {}, digest(await buffer(request))],
};
const site = await listen(appOf(replies));
new WebSocketServer({ server: site.server }).on("connection", (socket) =>
  socket.on("message", (message) => socket.send(`got ${message}`)),
);
const proxy = await startProxy(site.origin, ["--veil-contacts", "--timeout", "1"]);
const trusting = await startProxy(site.origin, ["--trusted-proxy", "127.0.0.1"]);
after(() => Promise.all([site.close(), proxy.close(), trusting.close()]));

const seen = async (origin, headers) =>
  JSON.parse((await ask(origin, "/headers", { headers })).text);
const report = (origin, view, headers = { origin }) =>
  fetch(`${origin}/.hedgerow/v1/beacon`, { method: "POST", headers, body: beacon(view) });

async function echoes(origin) {
  const socket = new WebSocket(origin.replace("http", "ws"));
  await once(socket, "open");
  socket.send("hazel");
  const [message] = await once(socket, "message");
  socket.close();
  return `${message}` === "got hazel";
}

test("headers of one hop stop there, and forwarded ones count only from a trusted proxy", async () => {
  const claims = { "x-forwarded-for": "198.51.100.7", "x-forwarded-proto": "https" };
  const hop = { connection: "x-hop, upgrade", "x-hop": "1", upgrade: "h2c", te: "trailers" };
  const more = { forwarded: "for=a", x_forwarded_for: "a", "x-real-ip": "a" };
  assert.deepEqual(
    await seen(proxy.origin, { host: "www.site.test", ...claims, ...hop, ...more }),
    {
      host: "www.site.test",
      via: "1.1 hedgerow",
      "x-forwarded-for": "127.0.0.1",
      "x-forwarded-host": "www.site.test",
      "x-forwarded-proto": "http",
    },
  );
  await until(() => proxy.logs.join().includes("add --trusted-proxy 127.0.0.1"));
  const believed = await seen(trusting.origin, claims);
  assert.deepEqual(
    [believed["x-forwarded-for"], believed["x-forwarded-proto"]],
    ["198.51.100.7, 127.0.0.1", "https"],
  );
  assert.equal((await ask(proxy.origin, "/headers")).headers["x-hop"], undefined);
});

test("a request that names another host still goes to the site", async () => {
  assert.equal((await ask(proxy.origin, "http://elsewhere.invalid/upload")).text, digest(""));
});

test("the dashboard is not on the site's origin, and its cookie never reaches the site", async () => {
  for (const path of ["admin", "metrics", "v1/stats"]) {
    const headers = { authorization: "Bearer token" };
    assert.equal((await ask(proxy.origin, `/.hedgerow/${path}`, { headers })).status, 404);
    assert.equal((await proxy.get(`/${path}`)).status, 200);
  }
  assert.equal(
    (await seen(proxy.origin, { cookie: "a=1; hedgerow_session=2.f;b=3" })).cookie,
    "a=1; b=3",
  );
  assert.equal((await seen(proxy.origin, { cookie: "hedgerow_session=2.f" })).cookie, undefined);
});

test("it takes beacons from its own pages alone, and counts what it does", async () => {
  assert.equal((await report(proxy.origin, "a".repeat(16))).status, 204);
  assert.equal(
    (await report(proxy.origin, "b".repeat(16), { origin: "https://other.test" })).status,
    403,
  );
  assert.equal((await (await proxy.get("/v1/stats")).json()).views, 1);
  replies["/fixed"] = [200, { ...HTML, "cache-control": "no-transform" }, PAGE];
  await Promise.all([ask(proxy.origin, "/"), ask(proxy.origin, "/fixed")]);
  const metrics = await (await proxy.get("/metrics")).text();
  for (const result of ["rewritten", "unprotected"])
    assert.match(metrics, RegExp(`hedgerow_proxy_pages_total{result="${result}"} 1`));
});

test("WebSockets and uploads pass, even one that is slower than the timeout", async () => {
  assert.ok(await echoes(proxy.origin));
  const part = randomBytes(1 << 20);
  const upload = request(`${proxy.origin}/upload`, { method: "PUT" });
  const answered = once(upload, "response");
  for (let sent = 0; sent < 8; sent++, await setTimeout(200)) upload.write(part);
  upload.end();
  assert.equal(await text((await answered)[0]), digest(Buffer.concat(Array(8).fill(part))));
});

test("a range of a page under any name gets the whole page", async () => {
  replies["/staff"] = ({ headers }) => [headers.range ? 206 : 200, HTML, PAGE];
  const { status, text } = await ask(proxy.origin, "/staff", { headers: { range: "bytes=0-" } });
  assert.deepEqual([status, text.includes(ADDRESS)], [200, false]);
});

test("a site that is dead, silent or breaks off gives 502 or 504, and a huge head 431", async (t) => {
  replies["/silent"] = () => {};
  replies["/stalled"] = (_, response) => void response.writeHead(200, HTML).write(OPENING);
  replies["/broken"] = (_, response) =>
    void response.writeHead(200, HTML).write(OPENING, () => response.destroy());
  const statuses = ["/silent", "/stalled", "/broken"].map(
    async (path) => (await ask(proxy.origin, path)).status,
  );
  assert.deepEqual(await Promise.all(statuses), [504, 504, 502]);
  const headers = Object.fromEntries(Array.from({ length: 150 }, (_, index) => [`h${index}`, "a"]));
  assert.equal((await ask(proxy.origin, "/", { headers })).status, 431);
  const orphan = await startProxy(`http://127.0.0.1:${await freePort()}`);
  t.after(orphan.close);
  assert.deepEqual(
    [
      (await ask(orphan.origin, "/")).status,
      (await ask(orphan.origin, "/.hedgerow/healthz")).status,
    ],
    [502, 200],
  );
});

test("a dead database stops no page, and is used once it is back", async (t) => {
  const postgres = await startPostgres();
  const db = postgres.create();
  postgres.stop();
  const [one, other] = await Promise.all([1, 2].map(() => startProxy(site.origin, ["--db", db])));
  t.after(() => Promise.all([one.close(), other.close()]).then(postgres.stop));
  const page = (await ask(one.origin, "/")).text;
  assert.ok(page.includes(NOTICE));
  assert.equal((await ask(other.origin, "/")).text, page);
  assert.match((await ask(one.origin, "/.hedgerow/hedgerow.js")).text, /WebAssembly/);
  assert.equal((await report(one.origin, "a".repeat(16))).status, 503);
  postgres.start();
  await until(async () => (await report(one.origin, "a".repeat(16))).status === 204);
  await until(async () => (await other.get("/v1/stats")).ok);
  assert.equal((await (await other.get("/v1/stats")).json()).views, 1);
});

test("SIGTERM lets a response in flight finish", async () => {
  const leaving = await startProxy(site.origin);
  let sink;
  replies["/download"] = (_, response) => {
    sink = response.writeHead(200);
    sink.write("first");
  };
  const next = reading(await begin(leaving.origin, "/download"));
  await next("first");
  const closed = leaving.close();
  await until(() =>
    ask(leaving.origin, "/").then(
      () => false,
      () => true,
    ),
  );
  sink.end(" and last");
  assert.equal(await next("last"), "first and last");
  await closed;
  assert.equal(leaving.child.exitCode, 0);
});

for (const [name, start] of Object.entries({ nginx: nginxBefore, Caddy: caddyBefore })) {
  test(`the ${name} recipe passes pages, streams and WebSockets, and no forged address`, async (t) => {
    const front = await start(trusting.origin);
    t.after(front.close);
    assert.ok((await ask(front.origin, "/")).text.includes(NOTICE));
    assert.ok(await echoes(front.origin));
    const headers = await seen(front.origin, {
      "x-forwarded-proto": "https",
      "x-forwarded-host": "a.test",
    });
    const { host } = new URL(front.origin);
    assert.deepEqual(
      [headers.host, headers["x-forwarded-host"], headers["x-forwarded-proto"]],
      [host, host, "http"],
    );
    assert.equal((await report(front.origin, "c".repeat(16))).status, 204);
    replies["/slow"] = (_, response) => void response.writeHead(200, HTML).write(OPENING);
    const slow = await begin(front.origin, "/slow");
    await reading(slow)("maple");
    slow.destroy();
  });
}

test("the package's unit is valid and hardened, and its commands serve and reload", async (t) => {
  const [port, read] = [
    await freePort(),
    (name) => readFileSync(join(ROOT, "packaging", name), "utf8"),
  ];
  const settings = read("hedgerow.toml")
    .replace("http://127.0.0.1:3000", site.origin)
    .replace("8788", port)
    .replace("8787", 0)
    .replace("[serve]", '[serve]\ndb = "h.db"');
  const folder = folderWith({ "hedgerow.toml": settings });
  const unit = read("hedgerow.service")
    .replaceAll("/usr/bin/hedgerow", BINARY)
    .replaceAll("/etc/hedgerow/", `${folder}/`);
  const file = `${folderWith({ "hedgerow.service": unit })}/hedgerow.service`;
  if (process.platform === "linux") {
    const analyze = (...args) =>
      execFileSync(process.env.SYSTEMD_ANALYZE ?? "systemd-analyze", [...args, file]);
    analyze("verify", "--man=no");
    analyze("security", "--offline=true", "--threshold=15");
  }
  const command = (key) =>
    unit
      .match(RegExp(`${key}=(.*)`))[1]
      .split(" ")
      .slice(1);
  const started = await startOn(port, BINARY, command("ExecStart"));
  t.after(started.close);
  const { text } = await ask(started.origin, "/");
  assert.ok(text.includes(NOTICE) && !text.includes(ADDRESS));
  assert.match(`${execFileSync(BINARY, command("ExecReload"))}`, /valid/);
});

test("a wrong setting is named", () => {
  for (const [flags, stderr] of [
    [[], /name the running site/],
    [["--upstream", "localhost:3000"], /is not an origin/],
    [["--upstream", site.origin, "--memory", "1"], /64 or more/],
    [["--upstream", site.origin, "--refuse", "bot", "--check"], /no crawler or kind/],
    [["--upstream", site.origin, "--db", "mysql://a"], /--db takes/],
  ])
    assert.throws(
      () => execFileSync(BINARY, ["proxy", ...flags], { encoding: "utf8", stdio: "pipe" }),
      { stderr },
    );
});
