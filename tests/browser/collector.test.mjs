// From a page load to a stored beacon, through the real binary.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { violations } from "../harness/person.ts";
import { startHedgerow, until } from "../harness/server.ts";
import { ARTICLE, html, NOTICE, parents, setUp } from "./fixture.mjs";

const world = setUp();

test("one tag from the collector protects a page, and the visit outlives a restart", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "hedgerow-"));
  const serve = () =>
    startHedgerow(["serve", "--db", join(folder, "h.db"), "--site", world.site.origin], {
      HEDGEROW_ADMIN_TOKEN: "token",
    });
  let collector = await serve();
  t.after(() => collector.close().then(() => rmSync(folder, { recursive: true })));
  const get = async (path) =>
    (await fetch(collector.origin + path, { headers: { authorization: "Bearer token" } })).json();

  const page = await world.open(
    html(ARTICLE, `<script async src="${collector.origin}/hedgerow.js"></script>`),
  );
  assert.deepEqual(await parents(page), ["body", "p"]);
  const shown = await page.textContent(NOTICE);
  const { notices } = await get("/v1/snapshot");
  const { recent } = await until(() => get("/v1/stats").then((stats) => stats.visits && stats));
  assert.equal(recent[0].notice, notices.find(({ text }) => text === shown).id);
  assert.deepEqual(page.logs, []);

  await page.close();
  await collector.close();
  collector = await serve();
  assert.equal((await get("/v1/stats")).visits, 1);
});

test("the demo shows both views and lists a visit as it arrives", async (t) => {
  const demo = await startHedgerow(["demo"]);
  t.after(demo.close);
  const page = await world.visit(demo.origin);
  assert.match(await page.textContent("#agent mark"), /harvesting personal data/);
  await page.waitForSelector("#visits td:has-text('headless')");
  for (const path of ["/", "/article.html", "/staff.html"]) {
    await page.goto(demo.origin + path);
    assert.deepEqual(await violations(page), {}, path);
  }
  assert.deepEqual(page.logs, []);
});
