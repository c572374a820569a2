// Every attribute does its job, and a setting that does nothing says so.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../harness/server.ts";
import { ARTICLE, configTag, html, logged, NOTICE, parents, setUp } from "./fixture.mjs";
import { ADDRESS, scraped } from "./veiled.mjs";

const world = setUp();
const NAME = "Quillon Thrupp";
const BODY = `${ARTICLE}<ul><li class="staff">${NAME}</li><li>${ADDRESS}</li></ul>`;
const OTHER_SCRIPT = "<script>0</script>";
const tag = (attributes, file = "hedgerow.js") =>
  `<script defer src="/${file}" ${attributes}></script>`;
const beacons = () => world.site.requests.filter(({ path }) => path === "/v1/beacon").length;

/** For each attribute: the tag that has it, the tag that lacks it, and what then differs. */
const ATTRIBUTES = [
  ['data-enabled="false"', "", parents, [[], ["p", "body"]]],
  ['data-exclude="main, ul"', "", parents, [["body"], ["p", "body"]]],
  ['data-exclude-paths="/none, /*.html"', "", parents, [[], ["p", "body"]]],
  [
    'data-placement="Accessible"',
    "",
    (page) => page.$eval(`body > ${NOTICE}`, (notice) => notice.inert),
    [false, true],
  ],
  [
    'data-purposes="probing"',
    "",
    async (page) => /phone numbers/.test(await page.textContent(`body > ${NOTICE}`)),
    [false, true],
  ],
  ['data-veil=".staff"', "", async (page) => (await scraped(page)).includes(NAME), [false, true]],
  [
    "data-veil-contacts",
    "",
    async (page) => (await scraped(page)).includes(ADDRESS),
    [false, true],
  ],
  [
    'data-veil-mode="spans"',
    'data-veil=".staff"',
    (page) => page.evaluate("/Qui/.test(document.documentElement.innerText)"),
    [true, false],
  ],
];

for (const [attribute, others, observe, expected] of ATTRIBUTES) {
  test(`${attribute} has its effect`, async () => {
    const seen = [];
    for (const attributes of [`${attribute} ${others}`, others]) {
      const page = await world.open(html(BODY, tag(attributes)));
      seen.push(await observe(page));
      assert.deepEqual(page.logs, []);
    }
    assert.deepEqual(seen, expected);
  });
}

test("a page with scripts gets both copies, with or without data-static", async () => {
  for (const attribute of ["data-static", ""]) {
    const page = await world.open(html(BODY + OTHER_SCRIPT, tag(attribute)));
    assert.deepEqual([await parents(page), page.logs], [["p", "body"], []]);
  }
});

test("data-endpoint and data-require-consent have their effects", async () => {
  world.site.routes.set("/v1/beacon", { status: 204 });
  const page = await world.open(html(BODY, tag('data-endpoint="/" data-require-consent')));
  await page.evaluate("new Promise((done) => setTimeout(done, 500))");
  assert.equal(beacons(), 0);
  await page.evaluate("hedgerow.consent()");
  await until(beacons);
  assert.deepEqual(page.logs, []);
});

for (const [written, said] of [
  [tag('data-viel=".staff"'), 'data-viel=".staff" is not a known key (did you mean data-veil?)'],
  [tag('data-veil-selector=".staff"'), "(did you mean data-veil?)"],
  [tag('veil=".staff"'), 'veil=".staff" is not a known key (did you mean data-veil?)'],
  [tag("data-requireConsent"), "(did you mean data-require-consent?)"],
  [tag("data-veil-contact"), "(did you mean data-veil-contacts?)"],
  [tag("data-contacts"), "(did you mean data-veil-contacts?)"],
  [tag('data-excludePaths="/a"'), "(did you mean data-exclude-paths?)"],
  [tag('data-veil="staff"'), 'data-veil="staff" matches nothing here (did you mean .staff?)'],
  [tag('data-veil=".Staf"'), 'data-veil=".Staf" matches nothing here (did you mean .staff?)'],
  [tag('data-veil="article"'), 'data-veil="article" matches nothing here'],
  [tag('data-veil=".staff" data-veil-mode="span"'), 'data-veil-mode="span" must be one of: sealed'],
  [tag('data-veil-mode="spans"'), 'data-veil-mode="spans" veils nothing without contacts'],
  [tag('data-static="yes"'), 'data-static="yes" must be true or false'],
  [tag('data-exclude="p:::"'), 'data-exclude="p:::" is not a valid selector'],
  [tag("") + configTag({ viel: {} }), "config.viel is not a known key (did you mean veil?)"],
  [tag("") + configTag({ veil: { contact: true } }), "(did you mean contacts?)"],
  [tag("data-veil-contacts", "hedgerow.notice.js"), "needs hedgerow.js in place of"],
  [
    tag("", "hedgerow.notice.js") + configTag({ endpoint: "/" }),
    "config.endpoint needs hedgerow.js",
  ],
]) {
  test(`one line says "${said}" of ${written.replace(/.*?\.js"/, "")}`, async () => {
    const page = await world.open(html(BODY, written));
    await logged(page);
    assert.equal(page.logs.length, 1, `${page.logs}`);
    assert.ok(page.logs[0].includes(said), page.logs[0]);
    assert.deepEqual(await parents(page), ["p", "body"]);
  });
}

test("the attributes of other tools are left alone", async () => {
  const others = `id="h" nonce="n" crossorigin data-cfasync="false" data-cookieconsent="ignore"
    data-turbo-track="reload" data-nscript="afterInteractive" data-category="necessary" data-type="a"`;
  assert.deepEqual((await world.open(html(BODY, tag(others)))).logs, []);
});

test("a region that a script renders soon is no mistake", async () => {
  const late = `<script>setTimeout(() => document.querySelector("h1").className = "late", 300)</script>`;
  const page = await world.open(html(BODY + late, tag('data-veil=".late"')));
  await page.evaluate("new Promise((done) => setTimeout(done, 3500))");
  assert.deepEqual(page.logs, []);
});

test("hedgerow.notice.js places the notice as hedgerow.js does", async () => {
  const placed = [];
  for (const file of ["hedgerow.js", "hedgerow.notice.js"]) {
    const samePick = "<script>Math.random = () => 0.5</script>";
    const page = await world.open(html(BODY, samePick + tag('data-purposes="probing"', file)));
    placed.push(await page.evaluate("document.documentElement.innerHTML.split('<body>')[1]"));
    assert.deepEqual(page.logs, []);
  }
  assert.match(placed[0], /passwords/);
  assert.equal(placed[1], placed[0]);
});
