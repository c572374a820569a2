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

test("a flag is off by any usual word for that, and on by any for the opposite", async () => {
  for (const [words, isPlain] of [
    ["no OFF 0 false", true],
    ["yes On 1 true", false],
  ])
    for (const word of words.split(" ")) {
      const page = await world.open(html(BODY, tag(`data-veil-contacts="${word}"`)));
      assert.deepEqual([(await scraped(page)).includes(ADDRESS), page.logs], [isPlain, []], word);
    }
});

test("a wrong setting leaves the others in force, and a mistyped consent holds beacons", async () => {
  const before = beacons();
  const settings = 'data-placement="x" data-veil-contacts data-endpoint="/" data-requir-consnet';
  const page = await world.open(html(BODY, tag(settings)));
  await page.evaluate("new Promise((done) => setTimeout(done, 300))");
  assert.deepEqual([(await scraped(page)).includes(ADDRESS), beacons()], [false, before]);
});

test("an endpoint that is no URL costs only the beacons", async () => {
  const page = await world.open(
    html(BODY, tag('data-veil-contacts data-endpoint="http://a:PORT"')),
  );
  await logged(page);
  assert.match(page.logs.join(), /http:\/\/a:PORT got no beacon/);
  assert.deepEqual(
    [(await scraped(page)).includes(ADDRESS), await parents(page)],
    [false, ["p", "body"]],
  );
});

test("a wrong selector from a collector costs only that setting", async () => {
  const served = `<script>hedgerowServed = { exclude: ".a >", veil: { contacts: true } }</script>`;
  const page = await world.open(html(BODY, served + tag("")));
  assert.deepEqual(
    [(await scraped(page)).includes(ADDRESS), await parents(page)],
    [false, ["p", "body"]],
  );
  assert.match(page.logs.join(), /config.exclude is not valid/);
});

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

test("an endpoint's path is on the page's own origin, whatever its <base>", async () => {
  world.site.routes.set("/collector/v1/beacon", { status: 204 });
  const base = '<base href="http://localhost:9/">';
  await world.open(html(BODY, tag('data-endpoint="/collector"') + base));
  await until(() => world.site.requests.some(({ path }) => path === "/collector/v1/beacon"));
});

test("where WebAssembly is forbidden, exclusions hold and text is still sealed", async () => {
  const policy = { "content-security-policy": "script-src 'self'" };
  for (const settings of ['data-exclude-paths="/*.html"', 'data-exclude="body"'])
    assert.deepEqual(await parents(await world.open(html(BODY, tag(settings)), policy)), []);
  const page = await world.open(html(BODY, tag("data-veil-contacts")), policy);
  assert.deepEqual(await parents(page), ["body"]);
  await page.evaluate("document.body.append('Ask wren@larkspur.test')");
  assert.doesNotMatch(await page.content(), /wren@/);
  assert.match(page.logs.join(), /Hedgerow: only a basic notice/);
});

for (const [written, said] of [
  [tag('data-viel=".staff"'), 'data-viel=".staff" is not a known key'],
  [tag('veil=".staff"'), 'veil=".staff" is not a known key'],
  [tag("data-requireConsent"), 'data-requireconsent="" is not a known key'],
  [tag("data-disabled"), 'data-disabled="" is not a known key (data-enabled '],
  [tag("data-veil-emails"), 'data-veil-emails="" is not a known key'],
  [tag("data-no-veil"), 'data-no-veil="" is not a known key'],
  [tag('data-collector="/"'), 'data-collector="/" is not a known key'],
  [tag('data-veil="article"'), 'data-veil="article" matches nothing here'],
  [tag('data-veil=".staff" data-veil-mode="span"'), 'data-veil-mode="span" must be one of: sealed'],
  [tag('data-veil-mode="spans"'), 'data-veil-mode="spans" veils nothing without contacts'],
  [tag('data-static="maybe"'), 'data-static="maybe" must be true or false, and counts as true'],
  [tag('data-exclude="p:::"'), 'data-exclude="p:::" is not valid'],
  [tag("") + configTag({ viel: {} }), "config.viel is not a known key"],
  [tag("") + configTag({ veil: { contact: true } }), "config.veil.contact is not a known key"],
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
