// Pages from `hedgerow build`, in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { changedPixels, copied, finds, pixels, spoken } from "../../harness/person.ts";
import { built, gzippedBytes, until } from "../../harness/server.ts";
import { ARTICLE, configTag, html, logged, MENU, NOTICE, parents, setUp } from "./fixture.mjs";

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
  await until(async () => !(await page.locator("[popover]").count()));
  assert.deepEqual(await parents(page), ["p", "body"]);
  await page.evaluate("hedgerow.stop()");
  assert.deepEqual([await parents(page), page.logs], [[], []]);
});

test("the module is fetched under a policy of nonces", async () => {
  const policy = "script-src 'nonce-abc' 'strict-dynamic' 'wasm-unsafe-eval'";
  const markup = html(ARTICLE, '<script nonce="abc">0</script>');
  const page = await world.visit(serve(markup, [], { "content-security-policy": policy }));
  await page.evaluate("hedgerow.hydrated()");
  await until(async () => !(await page.locator("[popover]").count()));
  assert.deepEqual([await parents(page), page.logs], [["p", "body"], []]);
});

test("if the module cannot be fetched, the built notices stay until a later try", async () => {
  const page = await world.visit(serve(html(ARTICLE, "")));
  const scripts = [...world.site.routes].filter(([path]) => /hedgerow\.\w{12}\.js$/.test(path));
  for (const [path] of scripts) world.site.routes.delete(path);
  await page.evaluate("hedgerow.hydrated()");
  await until(() => page.logs.some((line) => line.includes("the notice stays as it is")));
  assert.deepEqual(await parents(page), ["p", "body"]);
  for (const [path, reply] of scripts) world.site.routes.set(path, reply);
  await page.evaluate(`history.pushState(0, "", "next")`);
  await until(async () => !(await page.locator("[popover]").count()));
  assert.deepEqual(await parents(page), ["p", "body"]);
});

test("settings that the writer of a page never saw still hold", async () => {
  const url = serve(STAFF, ["--endpoint", "/"]);
  const late = configTag({ requireConsent: true, veil: { contacts: true } });
  const reply = world.site.routes.get(new URL(url).pathname);
  reply.body = `${reply.body}`.replace("</body>", `${late}</body>`);
  world.site.routes.set("/v1/beacon", { status: 204 });
  const beacons = () => world.site.requests.filter(({ path }) => path === "/v1/beacon").length;
  const page = await world.visit(url);
  await until(async () => !(await page.content()).includes("@larkspur"));
  assert.deepEqual([beacons(), await parents(page), page.logs], [0, ["p", "body"], []]);
  await page.evaluate("hedgerow.consent()");
  await until(beacons);
});

for (const [flags, budget] of [
  [[], 3950],
  [["--veil-contacts"], 15_300],
]) {
  test(`all that a person loads for a page built with "${flags}" is within its budget`, async () => {
    const url = serve(STAFF.replace('"en"', '"de"'), flags);
    world.site.requests.length = 0;
    const page = await world.visit(url);
    await page.evaluate(`location.hash = "a", new Promise((done) => setTimeout(done, 300))`);
    const ours = world.site.requests.filter(({ path }) => path.includes("/hedgerow."));
    const files = ours.map(({ path }) => world.site.routes.get(path).body);
    const bytes = gzippedBytes(...files);
    assert.ok(files.length >= 3 && bytes <= budget, `${bytes} bytes`);
    assert.doesNotMatch(files.join(), /Telefonnummern|phone numbers/);
  });
}

test("without WebAssembly the built notices stay, and none is added", async () => {
  const page = await world.visit(serve(html(ARTICLE, ""), [], NO_WASM));
  await page.evaluate("hedgerow.hydrated()");
  await logged(page);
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
    assert.ok(await finds(page, ADDRESS));
    await page.evaluate(`fetch("").then((it) => it.text()).then((text) =>
      document.body.replaceWith(new DOMParser().parseFromString(text, "text/html").body))`);
    await until(() => finds(page, ADDRESS));
  });

  test(`${mode}: with JavaScript off`, async () => {
    const page = await world.visit(serve(STAFF, flags, STRICT), NO_SCRIPT);
    const line = mode === "spans" ? "Write to" : "[Turn on JavaScript to see this text.]";
    assert.ok((await page.innerText(".staff")).startsWith(line));
    assert.equal(await page.innerText(".staff a"), ADDRESS);
  });
}

test("the module keeps a built page's language, and narrows its translation", async () => {
  const purposes = `<script type="application/json" id="hedgerow-config">{"purposes": ["probing"]}</script>`;
  const page = await world.visit(serve(html(ARTICLE, purposes).replace('"en"', '"de-CH"'), []));
  const text = await page.textContent(`body > ${NOTICE}:not([popover])`);
  assert.match(text, /Passwörter/);
  assert.doesNotMatch(text, /Telefonnummern/);
});
