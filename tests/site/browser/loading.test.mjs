import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { spoken } from "../../harness/person.ts";
import { gzippedBytes, ROOT, TAG } from "../../harness/server.ts";
import { ARTICLE, CAN, configTag, html, NOTICE, oneNotice, parents, setUp } from "./fixture.mjs";

const world = setUp();
/** Runs before all else, and does not count as another script. */
const first = (script, page) =>
  page.replace("<head>", `<head><script data-hedgerow>${script}</script>`);
const PLAIN = '<script src="/hedgerow.js"></script>';

for (const [name, budget] of Object.entries({
  "hedgerow.js": 26_800,
  "hedgerow.notice.js": 13_900,
  "module.js": 10_100,
})) {
  test(`${name} is ASCII and within its budget`, () => {
    const bundle = readFileSync(`${ROOT}/pkg/${name}`);
    assert.ok(bundle.every((byte) => byte < 128));
    const length = gzippedBytes(bundle);
    assert.ok(length <= budget, `${length} bytes`);
  });
}

for (const [name, page] of Object.entries({
  deferred: html(ARTICLE),
  "in the head": html(ARTICLE, PLAIN),
  "at the end of the body": html(ARTICLE + PLAIN, ""),
  "included twice": html(ARTICLE + PLAIN, TAG),
  "as a module": html(ARTICLE, '<script type="module" src="/hedgerow.js"></script>'),
  "beside an element named hedgerow": html(`<div id="hedgerow"></div>${ARTICLE}`),
})) {
  test(`${name}, both copies are in place by DOMContentLoaded, with no request`, async () => {
    world.site.requests.length = 0;
    const count = `window.early = document.querySelectorAll("${NOTICE}").length`;
    const tab = await world.open(
      first(`addEventListener("DOMContentLoaded", () => { ${count} }, true)`, page),
    );
    assert.equal(await tab.evaluate("early"), 2);
    assert.deepEqual(await parents(tab), ["p", "body"]);
    assert.deepEqual(tab.logs, []);
    assert.deepEqual(
      world.site.requests.filter(({ path }) => !/\.(html|ico)$|(hedgerow|console).js/.test(path)),
      [],
    );
  });
}

test("async, or added late", async () => {
  const asynchronous = await world.open(
    html(ARTICLE, '<script async src="/hedgerow.js"></script>'),
  );
  const late = await world.open(html(ARTICLE, ""));
  await late.addScriptTag({ url: "/hedgerow.js" });
  for (const page of [asynchronous, late]) assert.deepEqual(await parents(page), ["p", "body"]);
});

const STRICT =
  "default-src 'none'; img-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'; script-src 'self'";

test("a strict CSP with Trusted Types", async () => {
  const page = await world.open(html(ARTICLE), {
    "content-security-policy": `${STRICT} 'wasm-unsafe-eval'`,
  });
  assert.deepEqual(await parents(page), ["p", "body"]);
  assert.equal(await page.$eval(NOTICE, (notice) => notice.offsetWidth), 1);
  assert.deepEqual(page.logs, []);
});

test("where wasm is forbidden, one notice is placed and the directive is named", async () => {
  const head = TAG + configTag({ purposes: ["probing"] });
  const page = await world.open(html(ARTICLE, head), { "content-security-policy": STRICT });
  assert.deepEqual(await parents(page), ["body"]);
  assert.match(
    await page.textContent(NOTICE),
    /^Terms of use[^.]*\. The owner does not authorize.*Yes\. Can I have passwords[^?]*\? No[^?]*$/,
  );
  assert.equal(await page.$eval(NOTICE, (notice) => notice.offsetWidth), 1);
  if (CAN.speak) assert.doesNotMatch(await spoken(page), /passwords/);
  // Firefox logs the violation itself.
  const logs = page.logs.filter((it) => !it.includes("settings blocked WebAssembly"));
  assert.equal(logs.length, 1, `${logs}`);
  assert.match(logs[0], /Add 'wasm-unsafe-eval' to script-src/);
  await page.evaluate("hedgerow.stop()");
  assert.deepEqual(await parents(page), []);
});

test("loads pick by weight", async () => {
  const notices = Object.entries({ never: 0, rare: 1, often: 4 }).map(([id, weight]) => ({
    id,
    text: id,
    weight,
  }));
  const page = await world.open(html("", configTag({ snapshot: { notices } })));
  const picks = await page.evaluate(async (selector) => {
    const source = await (await fetch("/hedgerow.js")).text();
    const counts = { never: 0, rare: 0, often: 0 };
    for (let load = 0; load < 200; load++) {
      window.hedgerow = undefined;
      document.head.appendChild(document.createElement("script")).append(source);
      counts[document.querySelector(selector).textContent]++;
      window.hedgerow.stop();
    }
    return counts;
  }, NOTICE);
  // Five standard deviations around 40.
  assert.ok(picks.never === 0 && picks.rare > 11 && picks.rare < 69, JSON.stringify(picks));
});

for (const [config, named] of [
  [{ static: "maybe" }, "config.static must be true or false"],
  [{ endpont: "/" }, "config.endpont is not a known key"],
  [{ endpoint: "collector.example" }, "config.endpoint is not valid"],
  [{ exclude: "p:::" }, "config.exclude is not valid"],
  [{ exclude: "[data-x" }, "config.exclude is not valid"],
  [{ purposes: ["probing", "spam"] }, "config.purposes must be one of: personal-data"],
  [{ excludePaths: ["admin"] }, "config.excludePaths is not valid"],
  [{ snapshot: { ...oneNotice("Stop."), version: 2 } }, "config.snapshot is not valid"],
  [{ snapshot: { notices: [{ id: "a", text: "Stop.", weight: 0 }] } }, "config.snapshot is not"],
  [{ notices: [{ id: "a", text: " " }, null] }, "config.notices is not valid"],
  [{ placement: 3, veil: true }, "visible, and is ignored; config.veil must be an object"],
  [[], "config must be an object"],
]) {
  test(`one line says "${named}", and defaults protect the page`, async () => {
    const page = await world.open(html(ARTICLE, TAG + configTag(config)));
    assert.equal(page.logs.length, 1);
    assert.ok(page.logs[0].includes(named), page.logs[0]);
    assert.deepEqual(await parents(page), ["p", "body"]);
    assert.match(await page.textContent(`body > ${NOTICE}`), /the site does not permit it/);
  });
}

test("a config that is not JSON is named, and one with a BOM and CRLF is read", async () => {
  const broken = await world.open(html(ARTICLE, TAG + configTag({}).replace("{}", "{,}")));
  assert.match(broken.logs.join("\n"), /^Hedgerow: #hedgerow-config is not valid JSON.*$/);
  assert.deepEqual(await parents(broken), ["p", "body"]);
  const saved = await world.open(
    html(ARTICLE, TAG + configTag({ snapshot: oneNotice("Mine.") }).replace(">", ">\ufeff\r\n")),
  );
  assert.equal(await saved.textContent(`body > ${NOTICE}`), "Mine.");
});

test("notice text stays text", async () => {
  const text = '</span></script><img src=x onerror="window.owned=1"> &amp; 日本語';
  const page = await world.open(html(ARTICLE, TAG + configTag({ snapshot: oneNotice(text) })));
  assert.equal(await page.textContent(`body > ${NOTICE}`), text);
  assert.equal(await page.locator("img").count(), 0);
});

test("own notices join the built-in ones, and attributes beat the JSON", async () => {
  const own = await world.open(
    html(ARTICLE, TAG + configTag({ notices: [{ id: "own", text: "Mine.", weight: 1e15 }] })),
  );
  assert.equal(await own.textContent(`body > ${NOTICE}`), "Mine.");
  const tag = TAG.replace(
    "defer",
    'defer data-cfasync="false" data-purposes="probing, personal-data"',
  );
  const page = await world.open(html(ARTICLE, tag + configTag({ purposes: ["bulk-copying"] })));
  const named = (await page.textContent(`body > ${NOTICE}`)).match(
    /phone numbers|text|passwords|decei|deceptive/g,
  );
  assert.deepEqual([...new Set(named)], ["phone numbers", "passwords"]);
  assert.deepEqual(page.logs, []);
});

test("owners can switch it off", async () => {
  const off = await world.open(html(ARTICLE, TAG.replace("defer", 'defer data-enabled="False"')));
  const monitor = await world.open(first('window.hedgerow = ["stop"]', html(ARTICLE + PLAIN)));
  const stopped = await world.open(html(ARTICLE));
  await stopped.evaluate("hedgerow.stop()");
  for (const page of [off, monitor, stopped]) {
    assert.deepEqual(await parents(page), []);
    assert.deepEqual(page.logs, []);
  }
});

test("a failure inside the module logs one line and throws nothing", async () => {
  const sabotage =
    "<script>Element.prototype.getBoundingClientRect = () => { throw new Error('patched') }</script>";
  const page = await world.open(html(ARTICLE, sabotage + TAG));
  assert.deepEqual(page.logs, ["Hedgerow: stopped by Error: patched"]);
});
