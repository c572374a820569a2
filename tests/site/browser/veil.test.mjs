// What people and scrapers get from veiled text, in each mode.

import assert from "node:assert/strict";
import { test } from "node:test";
import { changedPixels, finds, pixels, printed, spoken } from "../../harness/person.ts";
import { until } from "../../harness/server.ts";
import { CAN, ENGINE, html, PROSE, setUp } from "./fixture.mjs";
import {
  ADDRESS,
  copiedAll,
  inMode,
  SCRIPTS,
  STAFF,
  scraped,
  tag,
  targetOf,
  WITHHELD,
} from "./veiled.mjs";

const world = setUp();

for (const mode of ["sealed", "spans"]) {
  const { open, bare, same } = inMode(world, mode);

  test(`${mode}: scrapers are told that the text is withheld, and get nothing like a contact`, async () => {
    const page = await open(STAFF);
    const text = await scraped(page);
    for (const secret of [
      ADDRESS,
      "Lovelace today",
      "9,142.50",
      "020 7946 0000",
      "+442079460000",
      "Hedgelaying",
      ...Object.values(SCRIPTS),
    ])
      assert.ok(!text.includes(secret), secret);
    assert.ok(text.includes(WITHHELD));
    assert.doesNotMatch(text.replace(/<[^>]*>/g, ""), /@\w|\d( ?\d){6}/);
    assert.deepEqual(page.logs, []);
  });

  test(`${mode}: people see, copy, find and print the same text, in every script`, async () => {
    const [plain, page] = [await bare(STAFF), await open(STAFF)];
    await same(plain, page);
    // WebKit's `window.find`, unlike its find bar, stays out of shadow roots.
    if (ENGINE !== "webkit" || mode === "spans") {
      for (const phrase of [`to ${ADDRESS} today`, "Price 9,142.50", ...Object.values(SCRIPTS)])
        assert.ok(await finds(page, phrase), phrase);
      assert.ok(!(await finds(page, "withheld")));
    }
    const clipboard = await copiedAll(page);
    assert.equal(clipboard.text, (await copiedAll(plain)).text);
    assert.doesNotMatch(clipboard.html, /withheld|hedgerow-veil/);
    const letters = (text) => [...text.replace(/\s/g, "")].sort().join("");
    if (CAN.print) {
      assert.match(await printed(page), /Write to ada.lovelace@larkspur.test/);
      assert.equal(letters(await printed(page)), letters(await printed(plain)));
      await until(async () => !(await scraped(page)).includes(ADDRESS));
    }
    if (CAN.speak) {
      const words = async (tab) =>
        (await spoken(tab)).replace(/\s*StaticText: | (?=\S*$)/g, "").replaceAll(" ", "");
      assert.equal(await words(page), await words(plain));
      assert.ok((await spoken(page)).includes(`link: ${ADDRESS}`));
    }
  });

  test(`${mode}: works under a strict CSP with Trusted Types`, async () => {
    const body = `<main class="staff"><p>${ADDRESS}</p><li>${ADDRESS}</li></main>`;
    const policy =
      "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self'; require-trusted-types-for 'script'";
    const page = await open(body, { "content-security-policy": policy });
    assert.deepEqual(page.logs, []);
    await same(await bare(body), page);
    assert.ok(!(await page.content()).includes(ADDRESS));
  });

  test(`${mode}: controls, editors, code, SVG, components and opt-outs are left whole`, async () => {
    const body = `<main class="staff"><p>${PROSE}</p><p>${PROSE}</p><div id="whole"><label>Name <input value="v"></label>
          <select><option>One</option></select><textarea>Draft</textarea><div contenteditable="true"><p>Edit</p></div>
          <pre><code>let x</code></pre><svg><text y="20">Chart</text></svg><p data-hedgerow-ignore>Public</p>
          <div><template shadowrootmode="open"><b><slot></slot></b></template>Slotted</div></div>
          <div id="shut">Closed one</div></main>
          <script>shut.attachShadow({ mode: "closed" }).innerHTML = "<i><slot></slot></i>"</script>`;
    const [plain, page] = [await bare(body), await open(body)];
    assert.equal(await page.innerHTML("#whole"), await plain.innerHTML("#whole"));
    await same(plain, page);
    assert.doesNotMatch(await scraped(page), /Closed one/);
    const serialized = await page.evaluate("document.documentElement.outerHTML");
    assert.match(serialized, /open to read is not permission.*the site does not permit it/s);
  });
}

test("a contact link has its real target only while a person uses it", async () => {
  const page = await world.open(
    html(STAFF, tag("sealed")),
    {},
    { hasTouch: ENGINE === "chromium" },
  );
  const [real, href] = [`mailto:${ADDRESS}?subject=Hedgelaying`, () => targetOf(page, "mail")];
  await page.evaluate(`window.used = [];
        for (const type of ["click", "contextmenu"])
          addEventListener(type, (event) => { used.push(document.documentElement.cloneNode(true).querySelector("#" + event.target.closest("a").id).href); event.preventDefault() });
        mail.dispatchEvent(new PointerEvent("pointerover", { bubbles: true }))`);
  assert.match(await href(), /^mailto:\?withheld-/);
  await page.hover("#mail");
  assert.equal(await href(), real);
  await page.click("#mail");
  await page.click("#mail", { button: "right" });
  await page.hover("h1");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  // WebKit's driver makes a click of the right button too.
  const clicks = Array(ENGINE === "webkit" ? 3 : 2).fill(real);
  assert.deepEqual(await page.evaluate("used.splice(0)"), [...clicks, "tel:+442079460000"]);
  if (ENGINE === "chromium") {
    await page.tap("#mail");
    assert.deepEqual(await page.evaluate("used"), [real]);
    assert.ok((await page.pdf()).includes(real));
  }
  await page.click("h1");
  await until(async () => !(await scraped(page)).includes("larkspur"));
  await page.evaluate("mail.href = 'mailto:new@larkspur.test'");
  assert.doesNotMatch(await href(), /larkspur/);
  await page.hover("#mail");
  assert.equal(await href(), "mailto:new@larkspur.test");
});

test("a rule that counts children holds beside a veil", async () => {
  const body = `<style>b:only-child { color: red } i + u::before { content: "+"; margin-left: 9px } li:has(> b:first-child) { background: teal }</style>
    <p class="staff">One <b>two</b> three</p><ul class="staff"><li>One <b>two</b></li><li><i>a</i> b <u>c</u></li></ul>`;
  const [plain, page] = [
    await world.open(html(body, "")),
    await world.open(html(body, tag("sealed"))),
  ];
  assert.equal(changedPixels(await pixels(plain), await pixels(page)), 0);
});

test("sealing leaves a footnote mark's underline where it was", async () => {
  const body = `<div role="main" class="staff">${'<p>Hazel<sup><a href="#">[5]</a></sup> bends</p>'.repeat(8)}</div>`;
  const [plain, page] = [
    await world.open(html(body, "")),
    await world.open(html(body, tag("sealed"))),
  ];
  assert.equal(changedPixels(await pixels(plain), await pixels(page)), 0);
});

test("a long page is veiled on screen first, then everywhere", async () => {
  const rows = Array.from(
    { length: 4000 },
    (_, row) => `<p id="r${row}">row${row}@larkspur.test</p>`,
  ).join("");
  const page = await world.open(html(`<main class="staff">${rows}</main>`, ""));
  const first = await page.evaluate(`r3000.scrollIntoView(), new Promise((done) => {
        const script = Object.assign(document.createElement("script"), { src: "/hedgerow.js" });
        script.dataset.veil = ".staff";
        // A clock that moves with the work, so that the machine's speed decides nothing.
        let ticks = 0;
        performance.now = () => (ticks += 0.1);
        script.onload = () => {
          const copy = document.documentElement.cloneNode(true);
          done(["#r3001", "#r2000"].map((id) => copy.querySelector(id).textContent));
        };
        document.head.append(script);
      })`);
  assert.deepEqual(
    first.map((text) => text.includes("larkspur")),
    [false, true],
  );
  await until(async () => !(await page.content()).includes("larkspur"));
});
