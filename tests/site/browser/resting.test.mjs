// What the script does, and spares, on a page whose HTML has the notice already.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { changedPixels, copied, finds, pixels, spoken } from "../../harness/person.ts";
import { BINARY, built, folderWith, until } from "../../harness/server.ts";
import {
  ARTICLE,
  CAN,
  configTag,
  html,
  MENU,
  NOTICE,
  oneNotice,
  PROSE,
  parents,
  setUp,
} from "./fixture.mjs";

const world = setUp();
const COUNTER = `<script data-hedgerow>window.instances = 0;
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct: (...given) => (instances++, Reflect.construct(...given)) })</script>`;
const PAGE = html(ARTICLE, "");
const BOTH = ["p", "body"];

/** A build would take the counter for a tag of its own, so that goes in afterwards. */
function visit(markup, flags, files = {}) {
  const folder = built({ "index.html": markup, ...files }, flags);
  const root = world.site.mount(folder);
  const page = readFileSync(`${folder}/index.html`, "utf8").replace("<head>", `<head>${COUNTER}`);
  world.site.routes.set(`${new URL(root).pathname}counted.html`, {
    headers: { "content-type": "text/html" },
    body: page,
  });
  return world.visit(`${root}counted.html`);
}
const written = (page) => page.evaluate(`document.querySelectorAll("${NOTICE}[popover]").length`);
const isTakenOver = async (page) =>
  !(await written(page)) && `${await parents(page)}` === `${BOTH}`;

test("the notices stay, out of people's and scripts' way, and no WebAssembly starts", async () => {
  const [page, bare] = [await visit(PAGE), await world.open(PAGE)];
  await page.evaluate(
    "document.body.prepend(new Comment()), new Promise((it) => setTimeout(it, 50))",
  );
  assert.deepEqual([await written(page), await page.evaluate("instances")], [2, 0]);
  assert.equal(
    await page.evaluate(`document.querySelector("main").textContent`),
    `Hedges${PROSE.repeat(4)}`,
  );
  assert.equal(changedPixels(await pixels(bare), await pixels(page)), 0);
  assert.equal(await finds(page, "short quotations"), false);
  assert.doesNotMatch((await copied(page)).text, /permi/);
});

for (const [what, code] of Object.entries({
  "renders its text anew": `document.querySelector("main").innerHTML += ""`,
  "removes the last copy": `document.querySelector("body > [popover]").remove()`,
  "strips inert": `document.querySelector("body > [popover]").inert = false`,
  "goes back in its history": `history.pushState(0, "", "a"), history.pushState(0, "", "b"), history.back()`,
})) {
  test(`the module takes over when the page ${what}`, async () => {
    const page = await visit(PAGE);
    await page.evaluate(code);
    await until(() => isTakenOver(page));
  });
}

test("on a long page with scripts, those scripts never meet an early copy", async () => {
  const read = `[document.body.firstChild.nodeName, document.querySelector("main").innerHTML]`;
  const markup = html(`${MENU}${ARTICLE}<script>window.atOnce = ${read}</script>`, "");
  const [page, bare] = [await visit(markup), await world.open(markup)];
  assert.deepEqual([await written(page), await page.evaluate("instances")], [3, 0]);
  const expected = await bare.evaluate(read);
  assert.deepEqual(
    [await page.evaluate("atOnce"), await page.evaluate(read)],
    [expected, expected],
  );
  assert.equal(changedPixels(await pixels(bare), await pixels(page)), 0);
  if (CAN.speak) assert.equal(await spoken(page), await spoken(bare));
  assert.equal((await copied(page)).text, (await copied(bare)).text);
});

test("a page whose text a script renders gets a copy there", async () => {
  const renders = `<script>addEventListener("load", () => { document.body.insertAdjacentHTML("afterbegin", ${JSON.stringify(ARTICLE)}) })</script>`;
  const page = await visit(html("<div></div>", renders));
  await until(() => isTakenOver(page));
});

for (const end of ["first", "last"]) {
  test(`a copy that changes what :${end}-child matches is moved`, async () => {
    const markup = html(MENU + ARTICLE, `<style>body > :${end}-child { padding: 9px }</style>`);
    const [page, bare] = [await visit(markup), await world.open(markup)];
    await until(async () => !(await written(page)) && (await parents(page)).length === 3);
    assert.equal(changedPixels(await pixels(bare), await pixels(page)), 0);
  });
}

test("the module keeps the written wording, and its language", async () => {
  const page = await visit(PAGE.replace('"en"', '"de"'));
  const words = `document.querySelector("body > ${NOTICE}").textContent`;
  const before = await page.evaluate(words);
  await page.evaluate("hedgerow.hydrated()");
  await until(() => isTakenOver(page));
  assert.match(before, /Telefonnummern/);
  assert.equal(await page.evaluate(words), before);
});

test("the page's own settings outrank what was written", async () => {
  const page = await visit(html(ARTICLE, configTag({ snapshot: oneNotice("Please stop.") })));
  assert.equal(
    await page.evaluate(`document.querySelector("body > ${NOTICE}").textContent`),
    "Please stop.",
  );
});

// With an endpoint, each view picks anew, so a written notice stays only if it is the one picked.
const ONE = `${folderWith({ "one.json": JSON.stringify(oneNotice("Please stop.")) })}/one.json`;
for (const flags of [[], ["--veil-contacts"], ["--endpoint", "/", "--snapshot", ONE]]) {
  test(`they stay until stop, with the flags "${flags.slice(0, 1)}"`, async () => {
    const page = await visit(PAGE, flags);
    assert.equal(await written(page), 2);
    await page.evaluate("hedgerow.stop(), new Promise((it) => setTimeout(it, 50))");
    assert.deepEqual(await parents(page), []);
  });
}

test("they go when the page moves to an excluded path", async () => {
  const folder = folderWith({ "hedgerow.toml": 'excludePaths = ["*admin"]' });
  const page = await visit(PAGE, ["--config", `${folder}/hedgerow.toml`]);
  assert.equal(await written(page), 2);
  await page.evaluate(
    `history.pushState(0, "", "admin"), document.querySelector("h1").append("!")`,
  );
  await until(async () => !(await parents(page)).length);
});

test("they go at once from an address whose query is excluded", async () => {
  const folder = folderWith({ "hedgerow.toml": 'excludePaths = ["*monitor=1"]' });
  const page = await visit(PAGE, ["--config", `${folder}/hedgerow.toml`]);
  await page.goto(`${await page.evaluate("location.href")}?monitor=1`);
  assert.deepEqual(await parents(page), []);
});

test("--no-script writes the notices and a stylesheet alone, and can be undone", async () => {
  const folder = folderWith({ "index.html": PAGE });
  const build = (...flags) => spawnSync(BINARY, ["build", folder, ...flags], { encoding: "utf8" });
  assert.equal(build("--no-script", "--no-signals").status, 0);
  assert.deepEqual(
    readdirSync(folder)
      .map((name) => name.split(".").at(-1))
      .sort(),
    ["css", "html"],
  );
  const page = await world.visit(`${world.site.mount(folder)}index.html`);
  assert.deepEqual(
    [await parents(page), await page.evaluate("document.scripts.length")],
    [BOTH, 0],
  );
  assert.equal(changedPixels(await pixels(await world.open(PAGE)), await pixels(page)), 0);

  assert.match(build("--no-script", "--veil-contacts").stderr, /a veil needs the script/);
  assert.match(build("--no-script", "--endpoint", "/").stderr, /an endpoint needs the script/);
  build();
  build("--no-script");
  assert.deepEqual(
    readdirSync(folder).filter((name) => name.endsWith(".js")),
    ["hedgerow.lift.js"],
    "cached pages still load it",
  );
  build("--remove");
  assert.deepEqual(
    [readdirSync(folder), readFileSync(`${folder}/index.html`, "utf8")],
    [["index.html"], PAGE],
  );
});
