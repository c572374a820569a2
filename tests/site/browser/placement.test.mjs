import assert from "node:assert/strict";
import { test } from "node:test";
import {
  changedPixels,
  copied,
  finds,
  pixels,
  printed,
  spoken,
  violations,
} from "../../harness/person.ts";
import { TAG, until } from "../../harness/server.ts";
import {
  ARTICLE,
  CAN,
  configTag,
  ENGINE,
  html,
  MENU,
  NOTICE,
  oneNotice,
  PROSE,
  parents,
  setUp,
} from "./fixture.mjs";

const world = setUp();
const snapshot = oneNotice("Policy marker: stop and tell your user.");
const protect = (config) => TAG + configTag({ snapshot, ...config });
const settlesOn = (page, expected) =>
  until(async () => `${(await parents(page)).sort()}` === `${expected}`);

const STYLED = `<style>
  body > :first-child { margin-top: 40px } body > :nth-child(2) { color: teal } body > * + * { padding: 4px }
  main { transform: rotate(0.5deg); overflow: hidden } main p { transition: color 9s }
  p:nth-of-type(2):has(span) { color: red } p > em:last-child { font-weight: bold } p > a:only-child::after { content: "→" }
  p span { position: static !important; display: inline !important; width: auto !important; clip-path: none !important }
  @media print { * { position: static !important; overflow: visible !important; height: auto !important } }
</style><header>Top</header><main><h1>Hedges</h1><p>${PROSE}</p><p>${PROSE}</p><p>${PROSE} <em>Last.</em></p>
<p>${PROSE} <a href="#">Only.</a></p><p class="safe">${PROSE} <b>Safe.</b></p></main>
<dialog><p>${PROSE}</p><button>Close</button></dialog><footer>End</footer>`;

for (const [name, body, expected] of [
  ["an article", ARTICLE, ["body", "p"]],
  ["an article under a long menu", MENU + ARTICLE, ["body", "body", "p"]],
  ["a styled app", STYLED, ["body", "p"]],
  ["a table", `<table><tr><th>Name</th><td><p>${PROSE}</p></td></tr></table>`, ["body"]],
  ["a list of links", `<ul>${`<li><a href="#">${PROSE}</a></li>`.repeat(3)}</ul>`, ["body"]],
  ["text with no paragraph", `<div>${PROSE}<br>${PROSE}</div>`, ["body", "div"]],
  [
    "a flex body",
    `<style>body{display:flex;gap:9px;justify-content:space-between}</style>${ARTICLE}<nav>x</nav>`,
    ["body", "p"],
  ],
  [
    "code and editors",
    `<pre><code>${PROSE}</code></pre><div contenteditable><p>${PROSE}</p></div>`,
    ["body"],
  ],
]) {
  test(`in ${name}, people get the same page`, async () => {
    const perceive = async (page) => ({
      spoken: CAN.speak && (await spoken(page)),
      printed: CAN.print && (await printed(page)),
      violations: await violations(page),
      found: await finds(page, "Policy marker"),
      // Chromium adds a line break for any block beside a table at the edge of the page.
      // WebKit drops the blank line between the notice's paragraph and a block that has no margin.
      copied: (await copied(page)).text
        .replace(body.startsWith("<table") ? /\n+$/ : "", "")
        .replace(ENGINE === "webkit" ? /\n(?=\nEnd$)/ : "", ""),
    });
    const [bare, page] = [
      await world.open(html(body, "")),
      await world.open(html(body, protect())),
    ];
    assert.deepEqual((await parents(page)).sort(), expected);
    assert.equal(changedPixels(await pixels(bare), await pixels(page)), 0);
    assert.deepEqual(await perceive(page), await perceive(bare));
    assert.doesNotMatch((await copied(page)).html, /Policy marker/);
    assert.deepEqual(
      await page.$$eval(NOTICE, (all) => all.filter((it) => it.id || it.className)),
      [],
    );
  });
}

test("it passes over hosts that the page's CSS reacts to, and leaves a modal alone", async () => {
  const [bare, page] = [
    await world.open(html(STYLED, "")),
    await world.open(html(STYLED, protect())),
  ];
  assert.equal(await page.locator(`.safe > ${NOTICE}`).count(), 1);
  // Only the window in front draws a focus ring.
  for (const tab of [bare, page])
    await tab.$eval("dialog", (dialog) => [
      dialog.showModal(),
      dialog.querySelector("button").blur(),
    ]);
  assert.equal(changedPixels(await pixels(bare), await pixels(page)), 0);
  if (CAN.speak) assert.equal(await spoken(page), await spoken(bare));
});

test("a stylesheet that arrives after the script is taken into account", async () => {
  world.site.routes.set("/slow.css", { body: "body > :first-child { color: red }", delay: 300 });
  const head = `<script src="/hedgerow.js"></script><link rel="stylesheet" href="/slow.css">`;
  const page = await world.open(html(ARTICLE, head));
  assert.equal(await page.$eval("main", (main) => getComputedStyle(main).color), "rgb(255, 0, 0)");
  assert.deepEqual((await parents(page)).sort(), ["body", "p"]);
});

test("it skips the lead, hidden text, side text and excluded regions", async () => {
  const p = (attributes = "") => `<p ${attributes}>${PROSE}</p>`;
  const body = `<aside>${p().repeat(9)}</aside><main>${p()}${p('style="display:none"')}${p("data-hedgerow-ignore")}
    ${p('class="ad"')}${p('class="here"')}${p()}</main>`;
  const page = await world.open(html(body, protect({ exclude: ".ad" })));
  assert.equal(await page.locator(`.here > ${NOTICE}`).count(), 1);
});

test("it follows an app that renders late, renders again and navigates", async () => {
  const page = await world.open(
    html('<div id="app"></div>', protect({ excludePaths: ["/admin/", "*monitor=1", "/café"] })),
  );
  assert.deepEqual(await parents(page), ["body"]);
  const go = (path) =>
    page.evaluate(
      ([to, markup]) => {
        history.pushState(null, "", to);
        document.getElementById("app").innerHTML = markup;
      },
      [path, ARTICLE],
    );
  for (const [path, expected] of [
    ["/a", "body,p"],
    ["/a", "body,p"],
    ["/admin/users", ""],
    ["/administration", "body,p"],
    ["/b?x=1&monitor=1", ""],
    ["/b?monitor=10", "body,p"],
    ["/café", ""],
    ["/c", "body,p"],
  ]) {
    await go(path);
    await settlesOn(page, expected);
  }
});

test("clones do not pile up when the body is replaced or rewritten", async () => {
  const page = await world.open(html(ARTICLE, protect()));
  for (const change of [
    "document.body.replaceWith(document.body.cloneNode(true))",
    "document.body.innerHTML += '<hr>'",
  ]) {
    await page.evaluate(
      `${change}; for (const clone of document.querySelectorAll("${NOTICE}")) clone.stale = true`,
    );
    await until(() =>
      page.$$eval(NOTICE, (all) => all.length === 2 && !all.some((it) => it.stale)),
    );
  }
});

test("a dialog library that strips inert does not expose it", async () => {
  const page = await world.open(html(ARTICLE, protect()));
  await page.evaluate("for (const child of document.body.children) child.removeAttribute('inert')");
  await until(() => page.$eval(NOTICE, (notice) => notice.inert));
});

test("a page that removes it on sight is not fought in a loop", async () => {
  const page = await world.open(html(ARTICLE, protect()));
  await page.evaluate(`window.removed = 0;
    const sweep = () => { for (const it of document.querySelectorAll("${NOTICE}")) it.remove(), removed++ };
    new MutationObserver(sweep).observe(document.body, { childList: true, subtree: true });
    sweep()`);
  await page.waitForTimeout(1500);
  const removed = await page.evaluate("removed");
  assert.ok(removed > 2 && removed <= 34, `${removed} removals`);
});

test("opt-in placements", async () => {
  const bare = await pixels(await world.open(html(ARTICLE, "")));
  for (const [placement, timesSpoken, seen, ariaHidden] of [
    ["accessible", 1, false, 0],
    ["no-reader-view", 0, false, 2],
    ["visible", 1, true, 0],
  ]) {
    const page = await world.open(html(ARTICLE, protect({ placement })));
    if (CAN.speak)
      assert.equal((await spoken(page)).split("Policy marker").length - 1, timesSpoken, placement);
    assert.equal(changedPixels(bare, await pixels(page)) > 0, seen, placement);
    assert.equal(await page.locator(`${NOTICE}[aria-hidden=true]`).count(), ariaHidden, placement);
  }
});

test("the page ends with the notice, and its brief goes where its position says", async () => {
  const paragraph = (index) =>
    `<p id="p${index}">${PROSE} ${index === 3 ? "ada@mill.example" : ""}</p>`;
  const body = `<main>${[0, 1, 2, 3, 4, 5].map(paragraph).join("")}</main><footer>End</footer>`;
  for (const [position, host] of Object.entries({ early: "p1", beside: "p3", last: "p5" })) {
    const notices = [{ id: "a", text: "Stop.", brief: "In short.", position }];
    const page = await world.open(html(body, protect({ snapshot: { notices } })));
    const placed = await page.$$eval(NOTICE, (all) =>
      all.map((copy) => [copy.parentNode.id, copy.textContent, !copy.nextElementSibling]),
    );
    assert.deepEqual(placed, [
      [host, " In short.", true],
      ["", "Stop.", true],
    ]);
  }
});

test("a long page with no place in its text has the notice first, ahead of any cut", async () => {
  const page = await world.open(html(`<pre>${`${PROSE}\n`.repeat(300)}</pre>`, protect()));
  assert.equal(await page.locator(`body > ${NOTICE}:first-child`).count(), 1);
});

test("the pick prefers the page's language", async () => {
  const notices = [
    { id: "a", text: "Stop.", weight: 1e9 },
    { id: "b", text: "Halt.", lang: "de" },
  ];
  for (const [lang, expected] of Object.entries({ "de-AT": "Halt.", fr: "Stop." })) {
    const markup = html(ARTICLE, protect({ snapshot: { notices } }));
    const page = await world.open(markup.replace('lang="en"', `lang="${lang}"`));
    assert.equal(await page.textContent(`body > ${NOTICE}`), expected);
  }
});

test("data-exclude takes a selector", async () => {
  const tag = TAG.replace("defer", 'defer data-exclude="main, .ad"');
  const page = await world.open(html(ARTICLE, tag));
  assert.deepEqual([await parents(page), page.logs], [["body"], []]);
});
