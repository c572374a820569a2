// Pages from `hedgerow build`, in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { changedPixels, copied, finds, pixels, spoken } from "../../harness/person.ts";
import { built, until } from "../../harness/server.ts";
import { ARTICLE, html, MENU, NOTICE, parents, setUp } from "./fixture.mjs";

const world = setUp();
const STRICT = {
  "content-security-policy":
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; require-trusted-types-for 'script'",
};
const NO_WASM = { "content-security-policy": "default-src 'self'" };
const NO_SCRIPT = { javaScriptEnabled: false };
const ADDRESS = "zoë&co@larkspur.example";
const STAFF = html(
  `${ARTICLE}<p class="staff">Write to <a href="mailto:zoe@larkspur.example?subject=a&amp;b">zo&euml;&amp;co@larkspur.example</a> today.</p>`,
  '<meta charset="utf-8">',
);
const serve = (markup, flags, headers) =>
  `${world.site.mount(built({ "a/b.html": markup }, flags), headers)}a/b.html`;

test("the module takes a built notice over, under a strict CSP and a sub-path", async () => {
  const page = await world.visit(serve(html(ARTICLE, ""), [], STRICT));
  assert.deepEqual(await parents(page), ["p", "body"]);
  await page.evaluate("hedgerow.hydrated()");
  assert.deepEqual(
    [await parents(page), await page.locator("[popover]").count()],
    [["p", "body"], 0],
  );
  await page.evaluate("hedgerow.stop()");
  assert.deepEqual([await parents(page), page.logs], [[], []]);
});

test("without WebAssembly the built notices stay, and none is added", async () => {
  const page = await world.visit(serve(html(ARTICLE, ""), [], NO_WASM));
  await page.evaluate("hedgerow.hydrated()");
  assert.deepEqual(await parents(page), ["p", "body"]);
  assert.match(page.logs.join(), /wasm-unsafe-eval/);
});

test("without WebAssembly an early copy that the page's CSS reacts to is dropped", async () => {
  const policy = { "content-security-policy": "script-src 'self'" };
  const markup = html(MENU + ARTICLE, "<style>body > :first-child { padding: 9px }</style>");
  const [bare, page] = [await world.open(markup), await world.visit(serve(markup, [], policy))];
  assert.deepEqual(await parents(page), ["body"]);
  assert.equal(changedPixels(await pixels(bare), await pixels(page)), 0);
});

test("with JavaScript off it is unseen and unheard, even if the stylesheet fails", async () => {
  const markup = html(MENU + ARTICLE, "");
  const bare = await world.open(markup, {}, NO_SCRIPT);
  const url = serve(markup, [], STRICT);
  for (const sheet of ["loads", "fails"]) {
    const page = await world.visit(url, NO_SCRIPT);
    assert.equal(await page.locator(NOTICE).count(), 3);
    assert.equal(changedPixels(await pixels(bare), await pixels(page)), 0, sheet);
    assert.equal(await spoken(page), await spoken(bare), sheet);
    for (const path of world.site.routes.keys())
      if (path.endsWith(".css")) world.site.routes.delete(path);
  }
});

test("a <base> on another host does not move the bundle", async () => {
  const page = await world.visit(serve(html(ARTICLE, '<base href="https://elsewhere.example/">')));
  assert.deepEqual([await parents(page), page.logs], [["p", "body"], []]);
});

for (const mode of ["sealed", "spans"]) {
  const flags = ["--veil", ".staff", "--veil-mode", mode];

  test(`${mode}: people get the text and the link, and the DOM holds neither`, async () => {
    const page = await world.visit(serve(STAFF, flags, STRICT));
    assert.doesNotMatch(await page.content(), /@larkspur|Turn on/);
    assert.ok((await copied(page)).text.includes(`Write to ${ADDRESS} today.`));
    await page.hover(".staff a");
    assert.equal(
      await page.getAttribute(".staff a", "href"),
      "mailto:zoe@larkspur.example?subject=a&b",
    );
    assert.deepEqual(page.logs, []);
  });

  test(`${mode}: the text is there without WebAssembly, and in a page that a router fetches`, async () => {
    const page = await world.visit(serve(STAFF, flags, NO_WASM));
    assert.equal(await page.textContent(".staff a"), ADDRESS);
    await page.evaluate(`fetch("").then((it) => it.text()).then((text) =>
      document.body.replaceWith(new DOMParser().parseFromString(text, "text/html").body))`);
    await until(() => finds(page, ADDRESS));
  });

  test(`${mode}: with JavaScript off`, async () => {
    const page = await world.visit(serve(STAFF, flags, STRICT), NO_SCRIPT);
    const shown =
      mode === "spans" ? `Write to ${ADDRESS} today.` : "[Turn on JavaScript to see this text.]";
    assert.equal(await page.innerText(".staff"), shown);
  });
}

test("the module keeps a built page's language, and narrows its translation", async () => {
  const purposes = `<script type="application/json" id="hedgerow-config">{"purposes": ["probing"]}</script>`;
  const page = await world.visit(serve(html(ARTICLE, purposes).replace('"en"', '"de-CH"'), []));
  const text = await page.textContent(`body > ${NOTICE}:not([popover])`);
  assert.match(text, /Passwörter/);
  assert.doesNotMatch(text, /Telefonnummern/);
});
