// What people and scrapers get from veiled text, in each mode.

import assert from "node:assert/strict";
import { test } from "node:test";
import { changedPixels, copied, finds, pixels, printed, spoken } from "../harness/person.ts";
import { TAG, until } from "../harness/server.ts";
import { APP_NAMES, appPage } from "./apps/render.mjs";
import { CAN, ENGINE, html, NOTICE, PROSE, setUp } from "./fixture.mjs";

const ADDRESS = "ada.lovelace@larkspur.test";
const SCRIPTS = {
  ar: "مرحبا بكم في حديقة السياج الكبيرة",
  hi: "क्षत्रिय विद्यालय में आपका स्वागत है",
  th: "ยินดีต้อนรับสู่รั้วต้นไม้ของเราที่นี่",
  ja: "生け垣へようこそ、がんばりましょう",
  en: "Family 👩‍👩‍👧 flag 🇬🇧 thumb 👍🏽 keycap 1️⃣ café",
};
const STAFF = `<style>
  p > span, :not(:defined) { display: block; color: red } p > b:first-child { color: teal }
  .row { display: flex; gap: 20px } .grid { display: grid; grid-template-columns: 1fr 1fr }
</style><main class="staff"><h1>Ada Lovelace</h1><p id="plain">Write to ${ADDRESS} today</p>
<ul><li id="item">Price 42.50 each</li><li><a id="mail" href="mailto:${ADDRESS}?subject=Hi">${ADDRESS}</a></li>
<li><a id="call" href="tel:+442079460000">Ring 020 7946 0000</a></li>
<li class="row">Two <!-- -->nodes<i>and an item</i></li><li class="grid">First cell<i>Second cell</i></li></ul>
<table><tr><td>In a cell</td></tr></table><button>Press here</button>
${Object.entries(SCRIPTS)
  .map(([lang, text]) => `<p lang="${lang}" dir="auto">${text}</p><li dir="auto">${text}</li>`)
  .join("")}</main>`;

const tag = (mode, selector = ".staff") =>
  TAG.replace("defer", `defer data-veil="${selector}" data-veil-mode="${mode}"`);
const scraped = (page) =>
  page.evaluate(`{
    const body = document.body.cloneNode(true);
    for (const notice of body.querySelectorAll("${NOTICE}")) notice.remove();
    body.innerHTML + body.textContent }`);

/** WebKit's select-all cannot start or end in a shadow root, so there the page gets other text at both ends. */
async function copiedAll(page) {
  if (ENGINE !== "webkit") return copied(page);
  await page.evaluate(`{
    window.ends = [new Text("Top"), new Text("End")];
    document.body.prepend(ends[0]);
    document.body.append(ends[1]) }`);
  return copied(page).finally(() => page.evaluate("for (const end of ends) end.remove()"));
}

const world = setUp();

for (const mode of ["sealed", "spans"]) {
  const open = (body, headers) => world.open(html(body, tag(mode)), headers);
  const bare = (body) => world.open(html(body, ""));
  // Glyphs that start in a new text box may be placed a fraction of a pixel apart.
  const same = async (a, b) => {
    const changed = changedPixels(await pixels(a), await pixels(b));
    assert.ok(
      changed <= (mode === "sealed" ? 0 : ENGINE === "webkit" ? 6000 : 3500),
      `${changed} pixels changed`,
    );
    const boxes = (page) =>
      page.$$eval("li, i, p, td, button", (all) => [
        document.documentElement.scrollWidth,
        ...all.flatMap((it) => [it.offsetLeft, it.offsetTop, it.offsetHeight]),
      ]);
    assert.deepEqual(await boxes(a), await boxes(b));
  };
  const shows = async (page, change, body) => {
    const expected = await bare(body);
    for (const tab of [expected, page]) await tab.evaluate(`{ ${change}; 0 }`);
    await same(expected, page);
    assert.equal((await copiedAll(page)).text, (await copiedAll(expected)).text);
  };

  test(`${mode}: scrapers get decoys, which differ on each load`, async () => {
    const page = await open(STAFF);
    const text = await scraped(page);
    for (const secret of [ADDRESS, "Lovelace today", "42.50", "7946", "subject", ...Object.values(SCRIPTS)])
      assert.ok(!text.includes(secret), secret);
    assert.match(text, /[a-z]@example\.(com|net|org)/);
    await page.reload();
    assert.notEqual(await scraped(page), text);
    assert.deepEqual(page.logs, []);
  });

  test(`${mode}: people see, copy, find and print the same text, in every script`, async () => {
    const [plain, page] = [await bare(STAFF), await open(STAFF)];
    await same(plain, page);
    // WebKit's `window.find`, unlike its find bar, stays out of shadow roots.
    if (ENGINE !== "webkit" || mode === "spans") {
      for (const phrase of [`to ${ADDRESS} today`, "Price 42.50", ...Object.values(SCRIPTS)])
        assert.ok(await finds(page, phrase), phrase);
      assert.ok(!(await finds(page, "@example.")));
    }
    const clipboard = await copiedAll(page);
    assert.equal(clipboard.text, (await copiedAll(plain)).text);
    assert.doesNotMatch(clipboard.html, /mailto:[^"]*@example/);
    const letters = (text) => [...text.replace(/\s/g, "")].sort().join("");
    if (CAN.print) {
      assert.match(await printed(page), /Write to ada.lovelace@larkspur.test/);
      assert.equal(letters(await printed(page)), letters(await printed(plain)));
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

  test(`${mode}: the page's own changes show, and stay veiled`, async () => {
    for (const change of [
      "plain.firstChild.data = 'new@larkspur.test'; item.firstChild.data = 'Now 17.25'",
      "plain.firstChild.data = item.firstChild.data = ''",
      "plain.textContent += ' and more'; item.textContent += ' and more'",
      "item.firstChild.after(document.createElement('hr')); plain.append(document.createElement('hr'), 'tail')",
      "item.firstChild.remove(); plain.firstChild.remove()",
      "plain.append(' merged'); queueMicrotask(() => document.body.normalize())",
      "plain.after(plain.cloneNode(true)); document.body.append(item.parentNode.cloneNode(true))",
      "document.body.innerHTML += '<p class=staff>new@larkspur.test</p>'",
      "for (let i = 0; i < 70; i++) plain.append(document.createElement('u'), ' w')",
    ]) {
      const page = await open(STAFF);
      await shows(page, change, STAFF).catch((error) => assert.fail(`${change}: ${error.message}`));
      assert.doesNotMatch(await scraped(page), /new@larkspur|17\.25|Write to ada/, change);
      assert.deepEqual(page.logs, []);
    }
  });

  test(`${mode}: regions come and go with their class, and stop() gives everything back`, async () => {
    const page = await open(`${STAFF}<p id="late">late@larkspur.test</p>`);
    await page.evaluate("late.className = 'staff'");
    assert.doesNotMatch(await scraped(page), /late@larkspur/);
    await page.evaluate("window.kept = item; kept.remove(); late.className = ''");
    assert.deepEqual(await page.evaluate("[late.innerHTML, kept.innerHTML]"), [
      "late@larkspur.test",
      "Price 42.50 each",
    ]);
    await page.evaluate("document.querySelector('ul').prepend(kept); late.remove(); hedgerow.stop()");
    const markup = (tab) => tab.evaluate("document.body.innerHTML");
    assert.equal(await markup(page), await markup(await bare(STAFF)));
    await shows(page, "plain.append(document.createElement('hr'), 'after stop')", STAFF);
  });

  test(`${mode}: controls, editors, code, SVG, components and opt-outs are left whole`, async () => {
    const body = `<main class="staff"><p>${PROSE}</p><p>${PROSE}</p><div id="whole"><label>Name <input value="v"></label>
          <select><option>One</option></select><textarea>Draft</textarea><div contenteditable="true"><p>Edit</p></div>
          <pre><code>let x</code></pre><svg><text y="20">Chart</text></svg><p data-hedgerow-ignore>Public</p>
          <div><template shadowrootmode="open"><b><slot></slot></b></template>Slotted</div></div>
          <div id="shut">Closed one</div></main>
          <script>shut.attachShadow({ mode: "closed" }).innerHTML = "<i><slot></slot></i>"; hedgerow = ["hydrated"]</script>`;
    const [plain, page] = [await bare(body), await open(body)];
    assert.equal(await page.innerHTML("#whole"), await plain.innerHTML("#whole"));
    await same(plain, page);
    assert.doesNotMatch(await scraped(page), /Closed one/);
    assert.deepEqual(
      (await page.locator(NOTICE).allTextContents()).map((it) => /personal data/.test(it)),
      [true, true],
    );
  });

  for (const app of APP_NAMES) {
    test(`${mode}: ${app} hydrates, updates, reorders and unmounts veiled text`, async () => {
      const whole = app.includes("whole") ? "<script>self.__next_f = []</script>" : "";
      const pages = [];
      for (const head of ["", whole + tag(mode)]) {
        const page = await world.open(await appPage(world.site, app, head));
        await page.evaluate("hydrate()");
        await until(() => page.evaluate("window.hydrated"));
        pages.push(page);
      }
      const [plain, page] = pages;
      await until(async () => !(await scraped(page)).includes("ada@larkspur"));
      for (const change of [
        { owner: "zed@larkspur.example" },
        { people: ["Cy", "Ada", "Di", "Ben"] },
        { people: ["Ben"], owner: "" },
        { shown: false },
        { shown: true, owner: "eve@larkspur.example" },
      ]) {
        for (const tab of pages)
          await tab.evaluate(
            `update(${JSON.stringify(change)}), new Promise((done) => setTimeout(done, 50))`,
          );
        assert.equal((await copiedAll(page)).text, (await copiedAll(plain)).text);
        assert.doesNotMatch(await scraped(page), /@larkspur\.example/);
      }
      assert.deepEqual(page.logs, []);
    });
  }
}

test("a contact link has its real target only while a person uses it", async () => {
  const page = await world.open(html(STAFF, tag("sealed")), {}, { hasTouch: ENGINE === "chromium" });
  const [real, href] = [`mailto:${ADDRESS}?subject=Hi`, () => page.evaluate("mail.href")];
  await page.evaluate(`window.used = [];
        for (const type of ["click", "contextmenu"])
          addEventListener(type, (event) => { used.push(event.target.closest("a").href); event.preventDefault() });
        mail.dispatchEvent(new PointerEvent("pointerover", { bubbles: true }))`);
  assert.match(await href(), /^mailto:\w+\.\w+@example\.\w+$/);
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
  await until(async () => !(await scraped(page)).includes("larkspur"));
  await page.evaluate("mail.href = 'mailto:new@larkspur.test'");
  assert.doesNotMatch(await href(), /larkspur/);
  await page.hover("#mail");
  assert.equal(await href(), "mailto:new@larkspur.test");
});

test("sealing adds no element to a paragraph", async () => {
  const body = `<style>p > b:first-child:last-child { color: red }</style><p class="staff">One <b>two</b> three</p>`;
  const [plain, page] = [await world.open(html(body, "")), await world.open(html(body, tag("sealed")))];
  assert.equal(changedPixels(await pixels(plain), await pixels(page)), 0);
});

test("sealing leaves a footnote mark's underline where it was", async () => {
  const body = `<div role="main" class="staff">${'<p>Hazel<sup><a href="#">[5]</a></sup> bends</p>'.repeat(8)}</div>`;
  const [plain, page] = [await world.open(html(body, "")), await world.open(html(body, tag("sealed")))];
  assert.equal(changedPixels(await pixels(plain), await pixels(page)), 0);
});

test("a long page is veiled on screen first, then everywhere", async () => {
  const rows = Array.from({ length: 4000 }, (_, row) => `<p id="r${row}">row${row}@larkspur.test</p>`).join(
    "",
  );
  const page = await world.open(html(`<main class="staff">${rows}</main>`, ""));
  const first = await page.evaluate(`r3000.scrollIntoView(), new Promise((done) => {
        const script = Object.assign(document.createElement("script"), { src: "/hedgerow.js" });
        script.dataset.veil = ".staff";
        // A clock that moves with the work, so that the machine's speed decides nothing.
        let ticks = 0;
        performance.now = () => (ticks += 0.1);
        script.onload = () => done([r3001.textContent, r2000.textContent]);
        document.head.append(script);
      })`);
  assert.deepEqual(
    first.map((text) => text.includes("larkspur")),
    [false, true],
  );
  await until(async () => !(await page.content()).includes("larkspur"));
});
