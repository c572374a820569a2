// From a page load to a stored beacon, through the real binary.

import assert from "node:assert/strict";
import { test } from "node:test";
import { violations } from "../../harness/person.ts";
import { startHedgerow, until } from "../../harness/server.ts";
import { sqliteFile, startCollector } from "../harness/collector.ts";
import { ARTICLE, html, NOTICE, parents, setUp } from "./fixture.mjs";

const world = setUp();

test("one tag from the collector protects a page, and the visit outlives a restart", async (t) => {
  const db = sqliteFile();
  const serve = () => startCollector(db, ["--site", world.site.origin]);
  let collector = await serve();
  t.after(() => collector.close());
  const get = async (path) => (await collector.get(path)).json();

  const page = await world.open(
    html(ARTICLE, `<script async src="${collector.origin}/hedgerow.js"></script>`),
  );
  assert.deepEqual(await parents(page), ["p", "body"]);
  const shown = await page.textContent(`body > ${NOTICE}`);
  const { notices } = await get("/v1/snapshot");
  const { recent } = await until(() => get("/v1/stats").then((stats) => stats.visits && stats));
  assert.equal(recent[0].notice, notices.find(({ text }) => text === shown).id);
  assert.deepEqual(page.logs, []);

  await page.close();
  await collector.close();
  collector = await serve();
  assert.equal((await get("/v1/stats")).visits, 1);
});

test("a view in the control arm gets no notice, and is reported as such", async (t) => {
  const collector = await startCollector(sqliteFile(), [
    "--control",
    "0.5",
    "--site",
    world.site.origin,
  ]);
  t.after(collector.close);
  const page = await world.open(
    html(ARTICLE, `<script async src="${collector.origin}/hedgerow.js"></script>`),
  );
  await until(async () => (await parents(page)).length === 0 || !(await page.reload()));
  await until(async () =>
    (await collector.stats()).recent.some(({ notice }) => notice === "control"),
  );
  assert.deepEqual(page.logs, []);
});

test("the demo shows both views and lists a visit as it arrives", async (t) => {
  const demo = await startHedgerow(["demo"]);
  t.after(demo.close);
  const page = await world.visit(demo.origin);
  assert.match(
    await page.locator("#agent mark").last().textContent(),
    /the site does not permit it/,
  );
  await page.waitForSelector("#visits td:has-text('headless')");
  for (const path of ["/", "/article.html", "/staff.html"]) {
    await page.goto(demo.origin + path);
    assert.deepEqual(await violations(page), {}, path);
  }
  assert.deepEqual(page.logs, []);
});
