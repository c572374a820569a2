// Frameworks hydrate a page that has the notice's early copies, however it got them.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { built, TAG, until } from "../../harness/server.ts";
import { CONSOLE } from "../../harness/webkit.ts";
import { startProxy } from "../harness/front.ts";
import { APP_NAMES, appPage } from "./apps/render.mjs";
import { ARTICLE, ENGINE, html, logged, parents, setUp } from "./fixture.mjs";

const world = setUp();
let proxy;
after(() => proxy?.close());

const EVERY_COPY = ["body", "p", "body"];
const NONCE = {
  "content-security-policy":
    "script-src 'nonce-abc' 'strict-dynamic' 'wasm-unsafe-eval'; style-src 'nonce-abc'",
};
/** So long that `<head>` gets a copy too. */
const STYLE = `<style>${"main { color: black }".repeat(120)}</style>`;
const HOOK = ENGINE === "webkit" ? `<script>${CONSOLE}</script>` : "";

const WAYS = {
  tag: (markup, headers) => world.site.add(markup, headers),
  build: (markup, headers) => `${world.site.mount(built({ "a.html": markup }), headers)}a.html`,
  async proxy(markup, headers) {
    proxy ??= await startProxy(world.site.origin);
    return world.site.add(markup, headers).replace(world.site.origin, proxy.origin);
  },
};

async function address(name, way, { atOnce, headers, head = way === "tag" ? TAG : "" }) {
  const markup = await appPage(world.site, name, HOOK + STYLE + head, { atOnce });
  const marked = headers ? markup.replace(/<(script|style)\b/g, '<$1 nonce="abc"') : markup;
  return WAYS[way](marked, headers);
}

async function typeThenHydrate(page) {
  await page.fill("input", "typed early");
  await page.evaluate("void (window.served = [...document.querySelectorAll('p')], hydrate())");
}

const hasEveryCopy = (page) => until(async () => `${await parents(page)}` === `${EVERY_COPY}`, 10);

for (const name of APP_NAMES) {
  for (const [way, atOnce, headers] of [
    ["tag", false],
    ["build", true, NONCE],
    ["build", false],
    ["proxy", true],
    ["proxy", false, NONCE],
  ]) {
    const how = `${atOnce ? "as it is parsed" : "after the load"}${headers ? ", under a nonce" : ""}`;
    test(`${name} hydrates a page from the ${way} ${how}`, async () => {
      const url = await address(name, way, { atOnce, headers });
      if (way !== "tag") {
        const raw = await (await fetch(url)).text();
        assert.equal(raw.match(/<hedgerow-lift>|type="text\/plain"/g).length, 3);
      }
      const page = await world.visit(url);
      await hasEveryCopy(page);
      if (!atOnce) await typeThenHydrate(page);
      await until(() => page.evaluate("window.hydrated"));
      if (!atOnce) {
        assert.ok(await page.evaluate("served.every((element) => element.isConnected)"));
        assert.equal(await page.inputValue("input"), "typed early");
      }
      await page.evaluate("void update({ shown: false })");
      await until(async () => (await page.locator(".staff").count()) === 0);
      await hasEveryCopy(page);
      assert.deepEqual(page.logs, []);
    });
  }
}

for (const name of ["React", "Vue", "Svelte"]) {
  test(`${name} does fail on a copy that nothing lifts or hides`, async () => {
    const url = await address(name, "build", { atOnce: true });
    const raw = await (await fetch(url)).text();
    for (const script of raw.match(/hedgerow\.\w+\.js/g))
      world.site.routes.set(new URL(script, url).pathname, { body: "" });
    const page = await world.visit(url);
    await logged(page);
    assert.match(page.logs.join(), /hydrat/i);
  });
}

test("a router that fetches a built page gets it with no early copy", async () => {
  const page = await world.visit(WAYS.build(html(ARTICLE, "")));
  const found = await page.evaluate(`fetch("").then((reply) => reply.text()).then((text) => {
    const main = new DOMParser().parseFromString(text, "text/html").querySelector("main");
    const before = main.querySelectorAll("span").length;
    document.querySelector("main").replaceWith(main);
    return [before, main.querySelectorAll("span").length] })`);
  assert.deepEqual(found, [1, 0]);
  await until(async () => `${await parents(page)}` === "p,body");
});

test("hydrated() looks for the best place again", async () => {
  const page = await world.open(html(`<div>${"Loading, please wait. ".repeat(5)}</div>`));
  assert.deepEqual(await parents(page), ["div", "body"]);
  await page.evaluate(
    `void (document.querySelector("div").insertAdjacentHTML("afterend", ${JSON.stringify(ARTICLE.repeat(2))}), hedgerow.hydrated())`,
  );
  assert.deepEqual(await parents(page), ["p", "body"]);
});
