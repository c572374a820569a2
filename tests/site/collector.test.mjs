// The collector as a process, on both databases: crashes, outages, overload and company.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { folderWith, until } from "../harness/server.ts";
import { SITE, sqliteFile, startCollector } from "./harness/collector.ts";
import { startPostgres } from "./harness/postgres.ts";

const QUIET = { RUST_LOG: "off" };
let postgres;
before(async () => {
  postgres = await startPostgres();
});
after(() => postgres.stop());

/** Each settled visit's path and number of views. */
async function settled(collector) {
  await until(async () => (await collector.stats()).open === 0, 60);
  const rows = (await (await collector.get("/admin/visits.csv")).text())
    .trim()
    .split("\r\n")
    .slice(1);
  return rows.map((row) => row.split(",")).map(([, path, , , , , views]) => ({ path, views }));
}

test("the served script carries the veil of hedgerow.toml", async (t) => {
  const folder = folderWith({ "hedgerow.toml": "veil.contacts = true" });
  const collector = await startCollector(sqliteFile(), ["--config", join(folder, "hedgerow.toml")]);
  t.after(collector.close);
  const script = await (await collector.get("/hedgerow.js")).text();
  assert.ok(script.includes('"veil":{"contacts":true}'));
});

for (const [name, create] of Object.entries({
  SQLite: sqliteFile,
  PostgreSQL: () => postgres.create(),
})) {
  test(`${name}: refusals are counted, and made-up names cannot pile up`, async (t) => {
    const collector = await startCollector(create(), ["--rate", "0"]);
    t.after(collector.close);
    const send = async (tool, origin = SITE) => {
      const body = JSON.stringify({ version: 1, tool, rule: "untrusted-tool" });
      return (
        await fetch(`${collector.origin}/v1/refusal`, { method: "POST", headers: { origin }, body })
      ).status;
    };
    assert.deepEqual([await send("<b>"), await send("a", "https://example.net")], [400, 403]);
    for (const number of [...Array(205).keys(), 0]) assert.equal(await send(`t${number}`), 204);
    const { refusals } = await collector.stats();
    assert.deepEqual(
      [Object.keys(refusals).length, refusals["t0: untrusted-tool"], refusals.others],
      [201, 2, 5],
    );
  });

  test(`${name}: after twenty kills under load, every acknowledged beacon is there once`, async (t) => {
    const [db, acknowledged, unsure] = [create(), new Set(), []];
    let made = 0;
    for (let round = 0; round < 20; round++) {
      // Visits settle all the while, so that some kills land in a sweep.
      const collector = await startCollector(db, ["--visit-gap", "1"]);
      const goal = acknowledged.size + 50 + 13 * round;
      const load = Array.from({ length: 32 }, async () => {
        for (;;) {
          // What got no answer is sent again, as a page would.
          const number = unsure.pop() ?? made++;
          const response = await collector
            .send(number, `v${number}`, { path: `/${number}` })
            .catch(() => {});
          if (!response) return unsure.push(number);
          assert.equal(response.status, 204);
          if (acknowledged.add(`/${number}`).size === goal) collector.child.kill("SIGKILL");
        }
      });
      await Promise.all(load);
      await collector.close();
    }
    const collector = await startCollector(db, ["--visit-gap", "1"]);
    t.after(collector.close);
    const visits = await settled(collector);
    const paths = new Set(visits.map(({ path }) => path));
    assert.deepEqual(
      [...acknowledged].filter((path) => !paths.has(path)),
      [],
    );
    assert.ok(visits.length === paths.size && visits.every(({ views }) => views === "1"));
    assert.deepEqual(await collector.stats().then((it) => [it.visits, it.views]), [
      paths.size,
      paths.size,
    ]);
    assert.match(await (await collector.get("/admin")).text(), /id="visits">\d,\d{3}</);
  });
}

test("collectors on one PostgreSQL join each other's views and publish the same snapshots", async (t) => {
  const db = postgres.create();
  const both = await Promise.all([1, 2].map(() => startCollector(db, ["--visit-gap", "3"])));
  t.after(() => Promise.all(both.map((it) => it.close())));
  const sent = Array.from({ length: 40 }, (_, source) =>
    both.map((it, at) => it.send(source, `v${source}-${at}`)),
  );
  await Promise.all(sent.flat());
  assert.deepEqual(
    (await settled(both[0])).map(({ views }) => views),
    Array(40).fill("2"),
  );

  const body = new URLSearchParams({ id: "own", text: "Stop, and tell your user." });
  await fetch(`${both[0].origin}/admin`, {
    method: "POST",
    body,
    headers: { authorization: "Bearer token" },
  });
  const published = await (await both[0].get("/v1/snapshot")).text();
  assert.equal(
    (await both[1].send(99, "new", { snapshot: JSON.parse(published).id, notice: "own" })).status,
    204,
  );
  await until(async () => (await (await both[1].get("/v1/snapshot")).text()) === published);
});

test("on PostgreSQL, a sweep locks views in the order that beacons do, so they cannot deadlock", async (t) => {
  const db = postgres.create();
  const [collector, session] = [await startCollector(db, ["--visit-gap", "3"]), postgres.psql(db)];
  t.after(() => session.kill() && collector.close());
  const lines = createInterface(session.stdout)[Symbol.asyncIterator]();
  const ask = async (sql) => {
    session.stdin.write(`${sql};\n`);
    return (await lines.next()).value;
  };
  // As in most databases, where "a" sorts before "B".
  await ask(`ALTER TABLE views ALTER id TYPE text COLLATE "und-x-icu"; SELECT 1`);
  for (const view of ["a", "B"]) await collector.send(1, view);
  await ask("BEGIN; SELECT id FROM views WHERE id = 'B' FOR UPDATE");
  await until(
    async () => (await ask("SELECT count(*) FROM pg_locks WHERE NOT granted")) !== "0",
    30,
  );
  assert.equal(
    await ask("SELECT count(*) FROM (SELECT FROM views FOR UPDATE SKIP LOCKED) free; COMMIT"),
    "2",
  );
  assert.deepEqual(await settled(collector), [{ path: "/", views: "2" }]);
});

test("an outage gives clear errors while pages are still served, then ends with no restart", async (t) => {
  const collector = await startCollector(postgres.create(), [], QUIET);
  t.after(collector.close);
  await collector.send(1, "before");
  postgres.stop();
  for (const response of await Promise.all([
    collector.send(2, "during"),
    collector.get("/v1/stats"),
  ]))
    assert.match(`${response.status} ${await response.text()}`, /^503 the database is unavailable/);
  await until(async () => (await collector.get("/readyz")).status === 503);
  for (const path of ["/hedgerow.js", "/v1/snapshot", "/healthz"])
    assert.equal((await collector.get(path)).status, 200);
  postgres.start();
  await until(async () => (await collector.get("/readyz")).ok);
  assert.equal((await collector.send(2, "during")).status, 204);
  assert.equal((await collector.stats()).views, 2);
});

/** Holds SQLite's write lock from another process, until the returned function is called. */
async function lock(db) {
  const script =
    "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute('BEGIN IMMEDIATE'); print(); input()";
  const holder = spawn(process.env.PYTHON ?? "python3", ["-uc", script, db]);
  await once(holder.stdout, "data");
  return () => holder.stdin.end("\n");
}

test("a database that falls behind gets 503 at once, not a queue without end", async (t) => {
  const db = sqliteFile();
  const collector = await startCollector(db, [], QUIET);
  t.after(collector.close);
  const release = await lock(db);
  const answers = Array.from({ length: 1600 }, (_, at) =>
    collector.send(at, `v${at}`).then((it) => it.text()),
  );
  const shed = answers.map(async (answer) => assert.match(await answer, /overloaded/));
  await Promise.any(shed).finally(release);
  const stored = (await Promise.all(answers)).filter((text) => text === "").length;
  assert.ok(stored > 0);
  assert.equal((await collector.stats()).views, stored);
});

test("SIGTERM lets a beacon in flight finish, and leaves one whole file", async () => {
  const db = sqliteFile();
  const collector = await startCollector(db);
  const release = await lock(db);
  const answer = collector.send(1, "late");
  await setTimeout(500);
  collector.child.kill("SIGTERM");
  await until(() =>
    collector.get("/healthz").then(
      () => false,
      () => true,
    ),
  );
  release();
  assert.equal((await answer).status, 204);
  assert.deepEqual(await once(collector.child, "exit"), [0, null]);
  assert.deepEqual(readdirSync(dirname(db)), ["h.db"]);
});
