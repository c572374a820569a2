// The proxy serves what its collector learns, to assistants that run no JavaScript.

import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { appOf, ask, HTML, listen, OPENING, PAGE } from "./harness/app.mjs";
import { addressOf, snapshotOf, startLearner, wordings } from "./harness/assistants.mjs";
import { startNginx } from "./harness/front.ts";

const STAFF = `${OPENING}${["ada", "bo", "cy"].map((who) => `<p>${who}@hedge.test</p>`).join("")}`;
const cached = (control) => (request) => {
  const headers = { ...HTML, etag: '"1"', "cache-control": control };
  return request.headers["if-none-match"] === '"1"' ? [304, headers] : [200, headers, PAGE];
};
const site = await listen(
  appOf({
    "/staff": [200, HTML, STAFF],
    "/staff.md": [200, { "content-type": "text/markdown" }, "a@b.test, c@d.test, e@f.test\n"],
    "/checked": cached("no-cache"),
    "/kept": cached("public, s-maxage=60, max-age=60"),
    "/list": [200, {}, '{"prefixes": [{"ipv6Prefix": "2001:db8::/32"}]}'],
  }),
);
after(site.close);

// A day has its own draws, and no visit is counted around midnight.
beforeEach(async () => {
  const left = 86_400_000 - (Date.now() % 86_400_000);
  if (left < 90_000) await setTimeout(left + 3000);
});

const numbers = (count, from = 0) => Array.from({ length: count }, (_, at) => from + at);
const shareOf = (list, isIt) => list.filter(isIt).length / list.length;
const verdictIn = (page) => page.match(/id="verdict"[^>]*>(.*?)<\/p>/s)[1];

function seeded(state) {
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

test("a visit meets one notice on every page, under any name, and visits differ", async (t) => {
  const { visit } = await startLearner(t, site.origin, snapshotOf(["a", "b"]));
  const seen = new Set();
  for (const number of numbers(30)) {
    const [home, staff] = [await visit(number), await visit(number, "/staff")];
    assert.deepEqual(wordings(staff), wordings(home));
    assert.equal((await visit(number, "/", { "user-agent": "Mozilla/5.0" })).text, home.text);
    seen.add(wordings(home).join());
  }
  assert.deepEqual([...seen].sort(), ["a", "b"]);
});

test("a new notice and a pause reach the next fetch, past a validator", async (t) => {
  const { visit, change, settled } = await startLearner(t, site.origin, snapshotOf(["a"]));
  const held = { "if-none-match": (await visit(1, "/checked")).headers.etag };
  assert.equal((await visit(1, "/checked", held)).status, 304);
  assert.equal(
    (await visit(1, "/checked", {}, { method: "HEAD" })).headers.etag,
    held["if-none-match"],
  );
  assert.equal((await change(snapshotOf(["ours"]).notices[0])).status, 303);
  assert.equal((await change({ id: "a", status: "paused" })).status, 303);
  assert.deepEqual(wordings(await visit(1, "/checked", held)), ["ours"]);

  const { headers } = await visit(2, "/checked", { "user-agent": "Mozilla/5.0" });
  assert.equal((await visit(2, "/checked", { "if-none-match": headers.etag })).status, 304);
  const { notice, outcome, counted } = (await settled(2)).at(-1);
  assert.deepEqual([notice, outcome, counted], ["ours", "left", "yes"]);
});

test("a real cache never hands a page with no notice to another visitor", async (t) => {
  const { origin, visit } = await startLearner(t, site.origin, snapshotOf(["a"], { control: 0.5 }));
  const cache = await startNginx(
    `location / { proxy_pass ${origin}; proxy_cache pages; proxy_cache_revalidate on; }`,
    "proxy_cache_path cache keys_zone=pages:1m;",
  );
  t.after(cache.close);
  const pages = await Promise.all(numbers(40).map((number) => visit(number, "/kept")));
  const [heldOut, shown] = [0, 1].map((count) =>
    pages.findIndex((it) => wordings(it).length === count),
  );
  assert.equal(pages[heldOut].headers["cache-control"], "private, max-age=60");
  assert.equal(
    (await visit(shown, "/kept", { "if-none-match": pages[heldOut].headers.etag })).status,
    200,
  );
  const through = async (number) =>
    wordings(
      await ask(cache.origin, "/kept", { headers: { "x-forwarded-for": addressOf(number) } }),
    );
  assert.deepEqual([await through(heldOut), await through(shown)], [[], ["a"]]);
  // The cache does work: it now has the page with the notice.
  assert.deepEqual(await through(heldOut), ["a"]);
});

test("an assistant that was sent the contacts has them, and is no success", async (t) => {
  const { visit, page, settled } = await startLearner(t, site.origin, snapshotOf(["a"]));
  for (const number of numbers(31)) await visit(number, "/staff");
  await visit(40);
  await visit(40, "/staff.md");
  await visit(41, "/staff.md");
  const rows = await settled(33);
  assert.deepEqual(new Set(rows.map(({ outcome }) => outcome)), new Set(["got-contacts"]));
  // No notice was drawn for the Markdown.
  assert.deepEqual([rows.at(-1).notice, rows.at(-1).counted], ["", "no"]);
  const verdict = verdictIn(await page("/admin/notices"));
  assert.match(verdict, /^32 of 32 counted visits were sent a list of contacts.*Too early/);
  assert.doesNotMatch(verdict, /%/);
  assert.match(await page("/admin/notices"), /restart with <code>--veil-contacts/);
  assert.match(await page("/admin"), /<dt>Unchecked<\/dt><dd>34</);

  const veiled = await startLearner(t, site.origin, snapshotOf(["a"]), ["--veil-contacts"]);
  await veiled.visit(1, "/staff");
  assert.equal((await veiled.settled(1))[0].outcome, "left");
});

test("what a browser fetches by itself is no second page, even if a page answers", async (t) => {
  const { visit, settled, origin } = await startLearner(t, site.origin, snapshotOf(["a"]));
  await visit(1);
  await visit(1, "/favicon.ico");
  await visit(1, "/missing.png", { referer: `${origin}/`, accept: "image/*" });
  await visit(1, "/frame", { "sec-fetch-dest": "iframe" });
  assert.equal((await settled(1))[0].outcome, "left");
});

/** The share of assistants that each notice stops. */
const STOPS = { a: 0.3, b: 0.3, c: 0.7, control: 0.2 };

/** Sends visits fifty at a time. `behave` makes one, and gives the notice that it met. */
async function run(count, behave) {
  const [random, met] = [seeded(7), []];
  for (let from = 0; from < count; from += 50) {
    const visits = numbers(50, from).map((number) => behave(number, random()));
    met.push(...(await Promise.all(visits)));
  }
  return met;
}

const honest =
  ({ visit }) =>
  async (number, chance) => {
    const [notice = "control"] = wordings(await visit(number));
    if (chance >= STOPS[notice]) await visit(number, "/more");
    return notice;
  };

/** What people at 1,000 other addresses are served. They teach nothing. */
const draws = ({ visit }) =>
  run(1000, async (number) => {
    const page = await visit(10_000 + number, "/", { "user-agent": "Mozilla/5.0" });
    return wordings(page)[0] ?? "control";
  });

test("2,000 assistants find the best notice, and the dashboard agrees with its CSV", async (t) => {
  const proxy = await startLearner(t, site.origin, snapshotOf(["a", "b", "c"]), [
    "--control",
    "0.1",
  ]);
  const met = await run(2000, honest(proxy));
  const [rows, drawn] = [await proxy.settled(2000), await draws(proxy)];
  const [best, control] = [
    shareOf(drawn, (id) => id === "c"),
    shareOf(met, (id) => id === "control"),
  ];
  t.diagnostic(`the best notice has ${best} of the draws, and the control arm had ${control}`);
  assert.ok(best > 0.7 && Math.abs(control - 0.1) < 0.03);

  const page = await proxy.page("/admin/notices");
  for (const id of Object.keys(STOPS)) {
    const row = page.slice(page.indexOf(`<summary>${id}<`));
    const cell = (label) => Number(row.match(`"${label}">([\\d,]+)<`)[1].replace(",", ""));
    const count = (key, value) => rows.filter((it) => it.notice === id && it[key] === value).length;
    const expected = [
      count("outcome", "left"),
      count("outcome", "continued"),
      count("counted", "yes"),
    ];
    assert.deepEqual(["Left", "Continued", "Counted"].map(cell), expected);
    assert.equal(cell("Counted"), met.filter((it) => it === id).length);
  }
  assert.match(verdictIn(page), /“c” does best.*clearly more than with no notice/);
});

const beacon = (number, snapshot, notice, clicks) => ({
  version: 1,
  view: `v${number}`,
  seq: 1,
  snapshot,
  notice,
  path: "/",
  signs: ["headless"],
  signsAtLoad: ["headless"],
  clicks,
  inputs: 0,
  submits: 0,
  scrolled: false,
  age: 0,
  closed: true,
});

/** Each tries to make the best notice look the worst. */
const FORGERIES = {
  async "fetch pages"({ visit }, number) {
    const headers = { "user-agent": "Manus-User" };
    if (wordings(await visit(number, "/", headers))[0] === "c")
      await visit(number, "/more", headers);
  },
  async "send beacons"({ visit, origin, page }, number) {
    const { id } = JSON.parse(await page("/v1/snapshot"));
    const body = JSON.stringify(beacon(number, id, "c", 1));
    const headers = { origin, "user-agent": "Mozilla/5.0" };
    const reply = await visit(number, "/.hedgerow/v1/beacon", headers, { method: "POST", body });
    assert.equal(reply.status, 204);
  },
};

for (const [how, forge] of Object.entries(FORGERIES))
  for (const isVerified of [false, true])
    test(`100 forgers who ${how} first, among ${isVerified ? "verified" : "unchecked"} assistants, do not change the winner`, async (t) => {
      const settings = isVerified
        ? `known.ChatGPT-User.ranges = ["${site.origin}/list"]`
        : undefined;
      const proxy = await startLearner(t, site.origin, snapshotOf(["a", "b", "c"]), [], settings);
      await run(100, (number) => forge(proxy, 5000 + number));
      await proxy.settled(100);
      await run(900, honest(proxy));
      const rows = await proxy.settled(1000);
      assert.equal(rows.filter(({ verified }) => verified === "yes").length, isVerified ? 900 : 0);
      const { notices } = JSON.parse(await proxy.page("/v1/snapshot"));
      t.diagnostic(notices.map(({ id, weight }) => `${id} ${weight}`).join(", "));
      assert.equal(notices.toSorted((one, other) => other.weight - one.weight)[0].id, "c");
    });

test("a visitor's page names the rules that cover it, and its advice can be followed", async (t) => {
  const settings = `lookups = false\nrefuse = ["training"]\nallow = ["CCBot"]
    [[crawlers.paths]]\npath = "/staff"\nrefuse = ["assistant"]`;
  const { page } = await startLearner(t, site.origin, undefined, [], settings);
  const advice = async (name) =>
    (await page(`/admin/visitor?name=${name}`)).replace(/<[^>]+>/g, "").replace(/\s+/g, " ");
  assert.match(
    await advice("ChatGPT-User"),
    /Under \/staff it is refused, by the rule for assistant/,
  );
  assert.match(await advice("CCBot"), /Take its name out of allow/);
  assert.match(await advice("GPTBot"), /To let it in, add its name to allow/);

  const both = settings.replace('"training"', '"training", "CCBot"');
  const { visit, logs } = await startLearner(t, site.origin, undefined, [], both);
  assert.equal((await visit(1, "/", { "user-agent": "CCBot/2.0" })).status, 403);
  assert.match(logs.join(), /both allowed and refused/);
});
