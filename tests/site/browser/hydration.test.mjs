import assert from "node:assert/strict";
import { test } from "node:test";
import { TAG, until } from "../../harness/server.ts";
import { APP_NAMES, appPage } from "./apps/render.mjs";
import { ARTICLE, html, parents, setUp } from "./fixture.mjs";

const world = setUp();

async function typeThenHydrate(name, head) {
  const page = await world.open(await appPage(world.site, name, head));
  await page.fill("input", "typed early");
  await page.evaluate("hydrate()");
  await page.waitForFunction("window.hydrated");
  return page;
}

for (const name of APP_NAMES) {
  test(`${name} hydrates with no error and keeps typed input`, async () => {
    const page = await typeThenHydrate(name, TAG);
    assert.deepEqual(await parents(page), ["body"]);
    await page.evaluate("hedgerow.hydrated()");
    assert.deepEqual(await parents(page), ["p", "body"]);
    await page.evaluate("update({ shown: false })");
    await until(async () => (await page.locator(".staff").count()) === 0);
    assert.equal(await page.inputValue("input"), "typed early");
    assert.deepEqual(page.logs, []);
  });
}

test("these apps do notice a stranger in their text", async () => {
  const stranger = `<script>addEventListener("DOMContentLoaded", () =>
    document.querySelector("p").prepend(Object.assign(document.createElement("span"), { textContent: "x" })))</script>`;
  for (const name of ["React", "Vue"]) {
    const page = await typeThenHydrate(name, stranger);
    assert.match(page.logs.join(), /hydrat/i, name);
  }
});

test("an app can say that it has hydrated before the bundle loads", async () => {
  const page = await world.open(
    html(ARTICLE, `<script>(window.hedgerow ||= []).push("hydrated")</script>${TAG}`),
  );
  assert.deepEqual(await parents(page), ["p", "body"]);
});

test("data blocks do not count as scripts", async () => {
  const page = await world.open(
    html(ARTICLE, `<script type="application/LD+JSON">{}</script>${TAG}`),
  );
  assert.deepEqual(await parents(page), ["p", "body"]);
});
