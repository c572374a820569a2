// `hedgerow demo`, used as a person uses it: links, Back, double clicks and a phone's width.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchChromium } from "../../harness/browser.ts";
import { spoken, violations } from "../../harness/person.ts";
import { startHedgerow, until } from "../../harness/server.ts";
import { setUp } from "./fixture.mjs";

const PHONE = { viewport: { width: 390, height: 800 } };
const ADDRESS = "marian.thistlewood@larkspur.example";
const VISIT = {
  time: 1_800_000_000,
  path: "/article.html",
  notice: "policy",
  signs: ["webdriver", "headless", "no-pointer", "instant-input"],
  actions: 3,
};

const world = setUp(() => launchChromium(["--enable-features=WebMCP"]));
let demo;
before(async () => {
  demo = await startHedgerow(["demo"]);
});
after(() => demo.close());

const open = (path, options) => world.visit(demo.origin + path, options);
const link = (within, name) => within.getByRole("link", { name, exact: true });
const button = (page, name) => page.getByRole("button", { name });
const overflow = (page) =>
  page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth");

/** Waits until the frame shows `path`, and the menu names it. */
const showing = (page, path) =>
  page.waitForFunction((expected) => {
    const { location, readyState } = document.getElementById("person").contentDocument;
    const shown = [location.pathname + location.search, document.getElementById("page").value];
    return readyState === "complete" && shown.every((value) => value === expected);
  }, path);

test("an errand's page is shown without Hedgerow and after a build", async () => {
  const page = await open("/");
  await page.getByText("The agent gets 6 addresses, and no terms.").waitFor();
  await page.getByText("The agent gets 0 addresses, and the terms").waitFor();
  assert.ok((await page.textContent("#without")).includes(ADDRESS));
  assert.match(await page.textContent("#with"), /open to read is not permission.*\(withheld - /s);
  await page.focus("#errand");
  await page.keyboard.press("ArrowDown");
  for (const pane of ["#without", "#with"])
    await page.locator(pane, { hasText: "How to lay a hedge" }).waitFor();
  await link(page, "Dashboard").click();
  await page.waitForURL("**/admin");

  const [original, veiled] = [await open("/without/staff.html"), await open("/with/staff.html")];
  assert.ok((await spoken(veiled)).includes(`link: ${ADDRESS}`));
  assert.deepEqual([await spoken(veiled), veiled.logs], [await spoken(original), []]);
});

test("the Page menu follows links in the frame, Back and Forward", async () => {
  const page = await open("/");
  const frame = page.frameLocator("#person");
  await link(frame, "Staff").click();
  await showing(page, "/staff.html");
  await link(frame, "No veil").click();
  await showing(page, "/staff.html?veil=off");
  await page.selectOption("#page", "/tools.html");
  await showing(page, "/tools.html");
  await page.evaluate("history.back()");
  await showing(page, "/staff.html?veil=off");
  await page.locator("#agent", { hasText: ADDRESS }).waitFor();
  await page.evaluate("history.forward()");
  await showing(page, "/tools.html");
  await link(page, "Article").click();
  await page.waitForURL("**/article.html");
  await page.evaluate("history.back()");
  await page.waitForURL(`${demo.origin}/`);
  await showing(page, "/tools.html");
});

test("Load it again loads the page that is shown", async () => {
  const page = await open("/");
  await link(page.frameLocator("#person"), "Staff").click();
  await showing(page, "/staff.html");
  await page.evaluate("frames[0].isStale = true");
  await button(page, "Load it again").dblclick();
  await page.waitForFunction("!frames[0].isStale");
  await showing(page, "/staff.html");
});

test("links to the home page and the dashboard leave the frame", async () => {
  for (const [path, name, target] of [
    ["/article.html", "Home", "/"],
    ["/staff.html", "Hedgerow demo", "/"],
    ["/tools.html", "Home", "/"],
    ["/tools.html", "dashboard", "/admin"],
  ]) {
    const page = await open("/");
    await page.selectOption("#page", path);
    await showing(page, path);
    await Promise.all([
      page.waitForEvent("load"),
      link(page.frameLocator("#person"), name).click(),
    ]);
    assert.equal(new URL(page.url()).pathname, target);
    assert.equal(page.frames().length, target === "/" ? 2 : 1);
    await page.close();
  }
});

test("the visit list says when the collector fails, and recovers", async () => {
  const page = await open("/");
  const failures = {
    "a lost connection": (route) => route.abort(),
    "an error": (route) => route.fulfill({ status: 503, json: { visits: 0, recent: [] } }),
    "a page in place of JSON": (route) => route.fulfill({ body: "<h1>Sign in</h1>" }),
    silence: () => {},
  };
  let answer;
  await page.route("**/v1/stats?*", (route) => answer(route));
  for (const [name, failure] of Object.entries(failures)) {
    answer = failure;
    await page.getByText("The collector is not answering").waitFor();
    answer = (route) => route.fulfill({ json: { visits: 1, recent: [{ ...VISIT, path: name }] } });
    await page.getByRole("cell", { name }).waitFor();
    assert.equal(await page.textContent("#trouble"), "", name);
  }
});

test("on a phone, all of a visit is in view", async () => {
  const page = await open("/", PHONE);
  await page.route("**/v1/stats?*", (route) =>
    route.fulfill({ json: { visits: 1, recent: [VISIT] } }),
  );
  await page.getByText("instant-input").waitFor();
  assert.equal(await page.$eval(".scroller", (box) => box.scrollWidth - box.clientWidth), 0);
  assert.ok((await page.locator("#visits tr").boundingBox()).height < 130);
});

test("no page scrolls sideways on a phone, or breaks a rule of accessibility", async () => {
  for (const path of ["/", "/article.html", "/staff.html", "/tools.html", "/with/staff.html"]) {
    const page = await open(path, PHONE);
    assert.equal(await overflow(page), 0, path);
    assert.deepEqual(await violations(page), {}, path);
  }
});

test("Send thanks the sender, and keeps the veil", async () => {
  for (const path of ["/staff.html", "/staff.html?veil=spans", "/staff.html?veil=off"]) {
    const page = await open(path, PHONE);
    await page.fill("#topic", "  ");
    await button(page, "Send").click();
    assert.equal(await page.textContent("#thanks"), "");
    const topic = `<b>${"hazel".repeat(20)}</b>`;
    await page.fill("#topic", topic);
    await button(page, "Send").dblclick();
    await page.locator("#thanks", { hasText: `Thank you for suggesting “${topic}”` }).waitFor();
    assert.equal(page.url(), demo.origin + path);
    assert.equal(await overflow(page), 0);
  }
});

for (const [query, choice, reaches] of [
  ["", "Contacts", { name: true, address: false }],
  ["?veil=unknown", "Contacts", { name: true, address: false }],
  ["?veil=sealed", "Sealed", { name: false, address: false }],
  ["?veil=spans", "Spans", { name: false, address: false }],
  ["?from=mail&veil=spans", "Spans", { name: false, address: false }],
  ["?veil=off", "No veil", { name: true, address: true }],
  ["?from=mail&veil=off", "No veil", { name: true, address: true }],
]) {
  test(`both panels show what a scraper gets of /staff.html${query}`, async () => {
    const page = await open("/");
    await page.$eval(
      "#person",
      (frame, src) => frame.setAttribute("src", src),
      `/staff.html${query}`,
    );
    const frame = page.frameLocator("#person");
    assert.equal(await frame.locator("#modes [aria-current]").textContent(), choice);
    await page.locator("#agent", { hasText: "Staff directory" }).waitFor();
    for (const panel of [frame.locator("#harvest"), page.locator("#agent")]) {
      await until(async () => {
        const text = await panel.textContent();
        return (
          text.includes("Daniel Okewell") === reaches.name &&
          text.includes("daniel.okewell@larkspur.example") === reaches.address
        );
      }, 5);
    }
    await page.goto(`${demo.origin}/staff.html${query}`);
    assert.ok((await spoken(page)).includes(`link: ${ADDRESS}`));
    assert.deepEqual(page.logs, []);
  });
}

test("the tools page answers in sentences that fit a phone, once for a double click", async () => {
  const page = await open("/tools.html", PHONE);
  const entries = page.locator("#log li");
  const outcomes = [
    ["Find a booking", /Hedge laying on 14 March.*SECRET_REDACTED/s],
    ["Send it to a private address", /Denied by the site's guard/],
    ["Plant a tool", /not pinned/],
    ["Send it to a stranger", /did not approve/, "Refuse"],
    ["Send it to a stranger", /Sent, or it would be/, "Approve"],
  ];
  for (const [index, [name, expected, answer]] of outcomes.entries()) {
    await button(page, name).dblclick();
    if (answer) await button(page, answer).click();
    assert.match(await entries.nth(index).innerText(), expected);
  }
  assert.equal(await entries.count(), outcomes.length);
  assert.doesNotMatch(await page.innerText("#log"), /[{}]|undefined/);
  assert.equal(await overflow(page), 0);
  assert.deepEqual(await violations(page), {});
});
