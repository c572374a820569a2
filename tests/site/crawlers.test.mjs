// Crawlers: the proxy's and the middleware's policy, checks on names, and real servers' logs.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { protect } from "hedgerow/server";
import { BINARY, folderWith, freePort, ROOT, startSite, until } from "../harness/server.ts";
import { ask, NOTICE, PAGE } from "./harness/app.mjs";
import { beacon, SITE, sqliteFile, startCollector } from "./harness/collector.ts";
import { startNginx, startOn, startProxy } from "./harness/front.ts";
import { startPostgres } from "./harness/postgres.ts";

const CHROME = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36";
const [LISTED, STRANGER] = ["203.0.113.5", "198.51.100.5"];
const keys = generateKeyPairSync("ed25519");
const { crv, kty, x } = keys.publicKey.export({ format: "jwk" });

// It stands in for the crawlers' operator too.
const site = await startSite();
site.routes.set("/", { body: PAGE });
site.routes.set("/cart", { body: PAGE });
site.routes.set("/robots.txt", { body: "User-agent: *\nDisallow: /cart\n" });
site.routes.set("/list", { body: '{"prefixes": [{"ipv4Prefix": "203.0.113.0/24"}]}' });
site.routes.set("/.well-known/http-message-signatures-directory", {
  body: JSON.stringify({ keys: [{ crv, kty, x }] }),
});
const postgres = await startPostgres();
after(() => [site.close(), postgres.stop()]);

const settings = (more) =>
  join(
    folderWith({
      "h.toml": `serve.visitGap = 1
        [crawlers]
        known.GPTBot.ranges = ["${site.origin}/list"]
        known."ChatGPT Agent".signer = "${site.origin}"
        ${more}`,
    }),
    "h.toml",
  );

async function proxyWith(t, more, flags = []) {
  const trusted = ["--trusted-proxy", "127.0.0.1", "--config", settings(more)];
  const proxy = await startProxy(site.origin, [...trusted, ...flags]);
  t.after(proxy.close);
  const visit = (agent, path, address = "10.0.0.1", headers = {}) =>
    ask(proxy.origin, path, {
      headers: { "user-agent": agent, "x-forwarded-for": address, ...headers },
    });
  return { ...proxy, visit, stats: async () => (await proxy.get("/v1/stats")).json() };
}

const figures = ({ crawlers }) =>
  Object.fromEntries(
    crawlers.map(({ name, requests, verified, forged, refused, disobedient }) => [
      name,
      [requests, verified, forged, refused, disobedient],
    ]),
  );

async function comeTo(service, expected) {
  const isThere = async () => isDeepStrictEqual(figures(await service.stats()), expected);
  await until(isThere, 15).catch(() => {});
  assert.deepEqual(figures(await service.stats()), expected);
}

const logs = (...args) =>
  JSON.parse(execFileSync(BINARY, ["logs", "--json", ...args], { stdio: "pipe" }));

for (const [name, database] of [
  ["SQLite", sqliteFile],
  ["PostgreSQL", postgres.create],
]) {
  test(`${name}: the proxy counts who came, lied, was refused and disobeyed`, async (t) => {
    const db = database();
    const proxy = await proxyWith(t, "", ["--refuse", "Bytespider", "--db", db]);
    const statuses = [];
    for (const visit of [
      ["GPTBot/1.2", "/", LISTED],
      ["GPTBot/1.2", "/cart?secret", LISTED],
      ["GPTBot/1.2", "/cart", STRANGER],
      ["GPTBot/1.2", "/"],
      ["Bytespider", "/"],
      ["Bytespider", "/robots.txt"],
      ["Invented1Bot/1", "/"],
      ["Invented2Bot/1", "/"],
      [CHROME, "/cart"],
    ])
      statuses.push((await proxy.visit(...visit)).status);
    assert.deepEqual(statuses, [200, 200, 200, 200, 403, 200, 200, 200, 200]);
    const expected = {
      GPTBot: [4, 2, 1, 0, 1],
      Bytespider: [2, 0, 0, 1, 1],
      unnamed: [2, 0, 0, 0, 0],
    };
    await comeTo(proxy, expected);
    const page = await (await proxy.get("/admin/visitor?name=gptbot&days=1")).text();
    assert.ok(page.includes(">/cart<") && !page.includes("secret"));

    // More pages than a day keeps, and twice over.
    const stamp = new Date().toUTCString().replace(/.*, (\d+) (\w+) (\d+) (\S+).*/, "$1/$2/$3:$4");
    const line = (_, n) => `::1 - - [${stamp} +0000] "GET /${n} HTTP/1.1" 200 1 "-" "CCBot"\n`;
    const log = join(folderWith({ log: Array.from({ length: 6000 }, line).join("") }), "log");
    assert.deepEqual([logs(log, "--db", db).added, logs(log, "--db", db).added], [6000, 0]);
    await comeTo(proxy, { ...expected, CCBot: [6000, 0, 0, 0, 0] });
    assert.match(await (await proxy.get("/admin/visitor?name=GPTBot")).text(), />\/cart</);
    assert.deepEqual(proxy.logs, []);
  });
}

test("robots.txt keeps the owner's lines and gains the policy's, or is made", async (t) => {
  const proxy = await proxyWith(t, 'refuse = ["training"]\nallow = ["CCBot"]');
  const read = async () =>
    (await proxy.visit("GPTBot", "/robots.txt")).text.replaceAll(" # hedgerow", "");
  assert.match(await read(), /^User-agent: \*\n(Content-.+\n){2}Disallow: \/cart\n/m);
  assert.match(await read(), /\nUser-agent: GPTBot\n(.+\n)*Disallow: \/\n$/);
  assert.equal((await proxy.visit("CCBot", "/")).status, 200);
  const own = site.routes.get("/robots.txt");
  t.after(() => site.routes.set("/robots.txt", own));
  for (const missing of [{ status: 404, body: "No." }, { body: PAGE }]) {
    site.routes.set("/robots.txt", missing);
    assert.match(await read(), /\.xml\nUser-agent: AI2Bot\n/);
  }
  site.routes.set("/robots.txt", { status: 503 });
  assert.equal((await proxy.visit("GPTBot", "/robots.txt")).status, 503);
});

test("a forger is refused once the list is there, and no page waits for it", async (t) => {
  const proxy = await proxyWith(t, "refuseForgers = true");
  const status = async (address) => (await proxy.visit("GPTBot", "/", address)).status;
  assert.equal(await status(STRANGER), 200);
  await until(async () => (await status(STRANGER)) === 403);
  assert.deepEqual([await status(LISTED), await status("192.168.0.1")], [200, 200]);
});

test("with lookups off, nothing is fetched", async (t) => {
  const proxy = await proxyWith(t, "", ["--no-lookups"]);
  site.requests.length = 0;
  await proxy.visit("GPTBot", "/", STRANGER);
  await comeTo(proxy, { GPTBot: [1, 0, 0, 0, 0] });
  assert.ok(!site.requests.some(({ path }) => path === "/list"));
});

test("an agent with a browser's user agent is known by its signature", async (t) => {
  const proxy = await proxyWith(t, "refuseForgers = true");
  const now = Math.floor(Date.now() / 1000);
  const id = createHash("sha256").update(JSON.stringify({ crv, kty, x })).digest("base64url");
  const parts = { "@authority": "www.example.com", "@method": "GET", "@path": "/" };
  parts["signature-agent"] = `"${site.origin}"`;
  const names = Object.keys(parts).map((name) => `"${name}"`);
  const input = `(${names.join(" ")});created=${now};keyid="${id}";expires=${now + 3600};tag="web-bot-auth";alg="ed25519"`;
  const base = Object.entries({ ...parts, "@signature-params": input })
    .map(([name, value]) => `"${name}": ${value}`)
    .join("\n");
  const headers = {
    "x-forwarded-host": "www.example.com",
    "signature-agent": parts["signature-agent"],
    "signature-input": `sig1=${input}`,
    signature: `sig1=:${sign(null, Buffer.from(base), keys.privateKey).toString("base64")}:`,
  };
  await until(async () => (await proxy.visit(CHROME, "/cart", STRANGER, headers)).status === 403);
  assert.equal((await proxy.visit(CHROME, "/", STRANGER, headers)).status, 200);
  await until(async () => figures(await proxy.stats())["ChatGPT Agent"]?.[1] === 1);
});

test("an assistant that the proxy sees teaches, and a crawler does not", async (t) => {
  const proxy = await proxyWith(t, "lookups = false");
  for (const agent of ["GPTBot", "Googlebot", CHROME, "Claude-User"])
    assert.ok((await proxy.visit(agent, "/")).text.includes(NOTICE));
  const rows = async () => (await (await proxy.get("/admin/visits.csv")).text()).split("\r\n");
  await until(async () => (await rows()).length > 2);
  assert.match((await rows()).slice(1).join(), /^[^,]+,\/,builtin:\w+,builtin-3,left,yes,1,,no,$/);
});

test("the middleware enforces the same policy, and tells its owner who came", async () => {
  const seen = [];
  const crawlers = { paths: [{ path: "/cart", refuse: ["assistant"] }] };
  const hedgerow = protect({ crawlers, skip: ["/cart"], onCrawler: (who) => seen.push(who) });
  const status = async (agent, path) => {
    const request = new Request(`${SITE}${path}`, { headers: { "user-agent": agent } });
    return (await hedgerow(request, () => new Response("ok"))).status;
  };
  const statuses = [await status("Claude-User", "/cart?a"), await status("Claude-User", "/")];
  assert.deepEqual([...statuses, await status(CHROME, "/cart")], [403, 200, 200]);
  const who = { name: "Claude-User", operator: "Anthropic", kind: "assistant" };
  assert.deepEqual(seen, [
    { ...who, path: "/cart", refused: true },
    { ...who, path: "/", refused: false },
  ]);
  assert.throws(() => protect({ crawlers: { refuseForgers: true } }), /only the proxy/);
});

const NGINX_FORMAT = `log_format own '$host|$remote_user|$time_iso8601|$request_method $uri$is_args$args|'
  '$status|$upstream_addr|$http_user_agent|"$http_referer"|$remote_addr|$request_time';`;
const NGINX_JSON = `log_format own escape=json '{"at":$msec,"who":"$http_user_agent","from":"$http_referer",'
  '"asked":"$request","got":$status}';`;
const APACHE_FORMAT = String.raw`LogFormat "%{%Y-%m-%d %T}t.%{msec_frac}t %{%z}t\t%a\t%m %U%q\t%>s\t\"%{Referer}i\"\t%{User-agent}i" own`;
/** What `--format` is given, for those that need it. */
const FORMATS = {
  "nginx, in a format": NGINX_FORMAT,
  "nginx, in JSON": NGINX_JSON,
  "Apache, in a format": APACHE_FORMAT,
};
const nginx = (format) => (log) =>
  startNginx(`access_log ${log} ${format ? "own" : "combined"}; return 204;`, format);
const apache = (format) => async (log) => {
  const port = await freePort();
  const modules = "/usr/lib/apache2/modules";
  const folder = folderWith({
    conf: `LoadModule mpm_event_module ${modules}/mod_mpm_event.so
      LoadModule authz_core_module ${modules}/mod_authz_core.so
      ServerName localhost\nListen 127.0.0.1:${port}\nPidFile pid\nErrorLog errors\nUser nobody\nGroup nogroup
      ${format}\nCustomLog ${log} own`,
  });
  return startOn(port, process.env.APACHE ?? "apache2", ["-d", folder, "-f", "conf", "-X"]);
};

const SERVERS = {
  nginx: nginx(),
  "nginx, in a format": nginx(NGINX_FORMAT),
  "nginx, in JSON": nginx(NGINX_JSON),
  Apache: apache(
    String.raw`LogFormat "%v:%p %h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%{User-Agent}i\"" own`,
  ),
  "Apache, in a format": apache(APACHE_FORMAT),
  Caddy: (log) => caddy(log, "json"),
  "Caddy's console": (log) => caddy(log, "console"),
};

async function caddy(log, format) {
  const port = await freePort();
  const folder = folderWith({
    Caddyfile: `{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\n}
      http://127.0.0.1:${port} {\nrespond 204\nlog {\noutput file ${log}\nformat ${format}\n}\n}`,
  });
  const home = { XDG_DATA_HOME: folder, XDG_CONFIG_HOME: folder };
  return startOn(
    port,
    process.env.CADDY ?? "caddy",
    ["run", "--config", `${folder}/Caddyfile`],
    home,
  );
}

for (const [name, start] of Object.entries(SERVERS)) {
  test(`the log that ${name} writes is read whole`, async (t) => {
    const log = join(folderWith({ log: "" }), "log");
    const server = await start(log);
    t.after(server.close);
    for (const headers of [
      { "user-agent": 'A "quoted" \\ caf\xe9 (compatible; GPTBot/1.2)' },
      { "user-agent": CHROME, referer: '" "ClaudeBot/1.0' },
      { "user-agent": "PerplexityBot/1.0", authorization: `Basic ${btoa('a] "b:c')}` },
    ])
      await ask(server.origin, "/GPTBot/a%20b?c", { headers });
    await until(() => readFileSync(log, "latin1").split("\n").length > 3);
    const robots = join(folderWith({ robots: "User-agent: *\nDisallow: /GPTBot/*?c" }), "robots");
    const report = logs(
      log,
      "--robots",
      robots,
      ...(name in FORMATS ? ["--format", FORMATS[name]] : []),
    );
    assert.deepEqual([report.requests, report.unreadable], [3, 0]);
    assert.deepEqual(figures(report), { GPTBot: [1, 0, 0, 0, 1], PerplexityBot: [1, 0, 0, 0, 1] });
  });
}

for (const [name, database] of [
  ["SQLite", sqliteFile],
  ["PostgreSQL", postgres.create],
])
  test(`${name}: a request that is in a log and in a beacon counts once`, async (t) => {
    const db = database();
    const collector = await startCollector(db, ["--no-lookups", "--visit-gap", "2"]);
    t.after(collector.close);
    const send = (view) =>
      fetch(`${collector.origin}/v1/beacon`, {
        method: "POST",
        headers: { origin: SITE, "user-agent": "GPTBot" },
        body: beacon(view.repeat(16)),
      });
    // All of it must fall into one hour.
    await until(() => Date.now() % 3_600_000 < 3_580_000);
    const line = `{"time":${Date.now()},"request":"GET / HTTP/1.1","status":200,"agent":"GPTBot"}`;
    await send("a");
    assert.equal(logs(join(folderWith({ log: line }), "log"), "--db", db).added, 1);
    const requests = async () => figures(await collector.stats()).GPTBot[0];
    assert.equal(await requests(), 1);
    await until(async () => (await collector.stats()).visits === 1);
    assert.equal(await requests(), 1);
    await send("b");
    assert.equal(await requests(), 2);
    assert.match(
      await (await collector.get("/admin/visitor?name=GPTBot")).text(),
      /"number total">2</,
    );
  });

test("the release's rows migrate whole on PostgreSQL", async (t) => {
  const db = postgres.create();
  const first = readFileSync(join(ROOT, "crates/site/collector/migrations/0001_start.sql"));
  const rows = spawnSync(
    "python3",
    [
      "-c",
      "import sqlite3,sys; print(*sqlite3.connect(sys.argv[1], uri=True).iterdump(), sep='\\0')",
    ].concat(`file:${join(ROOT, "tests/released/386ea90/collector.db")}?immutable=1`),
    { encoding: "utf8" },
  ).stdout.split("\0");
  const session = postgres.psql(db);
  session.stdin.end(`${first};
    CREATE TABLE _sqlx_migrations (version BIGINT PRIMARY KEY, description TEXT NOT NULL,
      installed_on TIMESTAMPTZ NOT NULL DEFAULT now(), success BOOLEAN NOT NULL,
      checksum BYTEA NOT NULL, execution_time BIGINT NOT NULL);
    INSERT INTO _sqlx_migrations VALUES
      (1, 'start', now(), true, '\\x${createHash("sha384").update(first).digest("hex")}', 0);
    ${rows.filter((row) => /^INSERT INTO "[a-z]/.test(row)).join("\n")}`);
  await new Promise((done) => session.on("exit", done));
  const collector = await startCollector(db, ["--retention-days", "3650"]);
  t.after(collector.close);
  const expected = JSON.parse(readFileSync(join(ROOT, "tests/released/386ea90/expected.json")));
  const { visits, views, csv } = expected.collector;
  const stats = await collector.stats();
  const requests = stats.crawlers.reduce((sum, crawler) => sum + crawler.requests, 0);
  assert.deepEqual([stats.visits, stats.views, requests], [visits, views, views]);
  const table = await (await collector.get("/admin/visits.csv")).text();
  assert.equal(table.trim().split("\r\n").length, csv.length + 1);
});

test("a guard's database is called what it is", () => {
  const stored = (name) => readFileSync(join(ROOT, "tests/released/386ea90", name));
  const folder = folderWith({ db: stored("guard.db"), "db-wal": stored("guard.db-wal") });
  const ran = spawnSync(BINARY, ["serve", "--site", SITE, "--db", join(folder, "db")]);
  assert.match(`${ran.stderr}`, /not a collector's/);
});
