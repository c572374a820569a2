// The proxy's budgets: pages a minute for a crawler, and for an address.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { folderWith, until } from "../harness/server.ts";
import { appOf, ask, HTML, listen, PAGE } from "./harness/app.mjs";
import { sqliteFile } from "./harness/collector.ts";
import { recipe, startProxy } from "./harness/front.ts";

const CHROME = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36";
const typed = (type, body = "a") => [200, { "content-type": type }, body];
const OWN = {
  "sec-fetch-site": "same-origin",
  "sec-fetch-mode": "cors",
  "sec-fetch-dest": "empty",
};
let counted = 0;
const site = await listen(
  appOf({
    "/list": typed("application/json", '{"prefixes": [{"ipv4Prefix": "203.0.113.0/24"}]}'),
    "/robots.txt": typed("text/plain", "User-agent: *\nAllow: /\n"),
    "/a.css": typed("text/css"),
    "/avatar": typed("image/png"),
    "/api": typed("application/json", "[]"),
    "/gone.png": [404, HTML, PAGE],
    "/counted": () => [200, HTML, `${PAGE}${++counted}`],
  }),
);
after(site.close);

async function proxyWith(t, flags, settings = "") {
  const known = `crawlers.known.GPTBot.ranges = ["${site.origin}/list"]\n`;
  const config = join(folderWith({ "h.toml": known + settings }), "h.toml");
  const proxy = await startProxy(site.origin, [
    ...flags,
    "--config",
    config,
    "--trusted-proxy",
    "127.0.0.1",
  ]);
  t.after(proxy.close);
  const visit = (agent, address, path = "/", headers = {}, method = "GET") =>
    ask(proxy.origin, path, {
      method,
      headers: { "user-agent": agent, "x-forwarded-for": address, ...headers },
    });
  /** How many of `count` requests are served. `each` gives the arguments of `visit`. */
  async function served(count, each) {
    const answers = await Promise.all(Array.from({ length: count }, (_, n) => visit(...each(n))));
    assert.ok(answers.every(({ status }) => [200, 404, 429].includes(status)));
    return answers.filter(({ status }) => status !== 429).length;
  }
  return { ...proxy, visit, served };
}

test("a crawler on 250 addresses has one budget, which no forger spends", async (t) => {
  const proxy = await proxyWith(t, ["--crawler-rate", "3"]);
  assert.equal(await proxy.served(50, (n) => ["GPTBot/1.2", `198.51.100.${n}`]), 3);
  assert.equal(await proxy.served(250, (n) => ["GPTBot/1.2", `203.0.113.${n}`]), 3);
  for (const agent of [CHROME, "Code/1.99 Chrome/140.0 Electron/37.0"])
    assert.equal(await proxy.served(9, () => [agent, "203.0.113.1"]), 9, agent);
  for (const agent of ["CCBot/2.0", "AcmeBot", "OtherBot"])
    assert.equal(await proxy.served(9, (n) => [agent, `10.0.0.${n}`]), 3, agent);

  const { status, headers, text } = await proxy.visit("GPTBot/1.2", "203.0.113.1");
  assert.deepEqual(
    [status, headers["cache-control"], headers["tdm-reservation"]],
    [429, "no-store", "1"],
  );
  assert.ok(headers["retry-after"] >= 1 && headers["retry-after"] <= 20);
  assert.ok(text.includes((await ask(proxy.origin, "/.hedgerow/terms.txt")).text.trim()));

  const row = await until(async () => {
    const { crawlers } = await (await proxy.get("/v1/stats")).json();
    return crawlers.find(({ name, requests }) => name === "GPTBot" && requests === 301);
  });
  assert.deepEqual([row.verified, row.forged, row.slowed], [251, 50, 295]);
  // They may have fallen into two minutes.
  assert.ok(row.peak > 125 && row.peak <= 251, `${row.peak}`);
  assert.match(
    await (await proxy.get("/admin/visitor?name=GPTBot")).text(),
    /id="slowed">295<.*busiest minute/s,
  );
});

test("an IPv6 network has one budget, and only how often it was slowed is stored", async (t) => {
  const db = sqliteFile();
  const proxy = await proxyWith(t, ["--visitor-rate", "3", "--db", db]);
  assert.equal(await proxy.served(40, (n) => [CHROME, `2001:db8:7:${n}::${n}`, "/diary"]), 3);
  for (const address of ["2001:db8:8::1", "192.0.2.77", "192.0.2.78"])
    assert.equal(await proxy.served(4, () => [CHROME, address]), 3);
  const stats = async () => (await (await proxy.get("/v1/stats")).json()).crawlers;
  await until(async () => (await stats())[0]?.slowed === 40);
  assert.deepEqual(
    (await stats()).map(({ name }) => name),
    ["Over budget"],
  );
  await proxy.close();
  for (const file of readdirSync(dirname(db)))
    assert.doesNotMatch(
      readFileSync(join(dirname(db), file), "latin1"),
      /2001:db8|192\.0\.2|diary/,
    );
});

test("assets and robots.txt are free, and no disguise makes a page one", async (t) => {
  const proxy = await proxyWith(t, ["--visitor-rate", "2"]);
  const statusOf = async (...asked) => (await proxy.visit(CHROME, "192.0.2.1", ...asked)).status;
  const FREE = [
    ["/a.css"],
    ["/robots.txt"],
    ["/.hedgerow/healthz"],
    ["/api", OWN],
    ["/avatar", { accept: "image/*" }],
  ];
  for (const asked of [...FREE, ["/avatar"], ["/api", OWN, "POST"]])
    for (const _ of "123") assert.equal(await statusOf(...asked), 200, asked[0]);
  assert.deepEqual([await statusOf("/page.png"), await statusOf("/api")], [200, 200]);
  for (const asked of FREE) assert.equal(await statusOf(...asked), 200, asked[0]);
  assert.equal(await statusOf("/gone.png"), 404);
  assert.deepEqual([await statusOf("/api", OWN, "POST"), await statusOf("/counted")], [200, 429]);
  assert.equal(counted, 0);
  // The site is asked once, and then the disguise is no longer believed.
  const image = { "sec-fetch-dest": "image" };
  for (const asked of [
    ["/counted", image],
    ["/counted", OWN],
    ["/counted", OWN, "POST"],
    ["/api", image],
    ["/page.png"],
  ])
    assert.equal(await statusOf(...asked), 429, JSON.stringify(asked));
  assert.deepEqual([counted, await statusOf("/a.css")], [1, 200]);
});

test("the manual's budgets hold by class and path", async (t) => {
  const settings = recipe("proxy.md", "toml\n[proxy]\ncrawlerRate")
    .replace("crawlerRate = 60", "crawlerRate = 4")
    .replace("crawlerRate = 10", "crawlerRate = 3")
    .replace("visitorRate = 20", "visitorRate = 2");
  const proxy = await proxyWith(t, ["--no-lookups"], settings);
  for (const [agent, path, expected] of [
    ["bingbot/2.0", "/", 4],
    ["CCBot/2.0", "/", 3],
    ["Googlebot/2.1", "/", 9],
    [CHROME, "/", 9],
    [CHROME, "/search?q=a", 2],
    [CHROME, "/a/../%73earch", 0],
  ])
    assert.equal(await proxy.served(9, () => [agent, "192.0.2.1", path]), expected, agent + path);
});
