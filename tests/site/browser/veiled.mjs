// A page to veil, and ways to compare it with its bare twin.

import assert from "node:assert/strict";
import { changedPixels, copied, pixels } from "../../harness/person.ts";
import { TAG } from "../../harness/server.ts";
import { ENGINE, html, NOTICE } from "./fixture.mjs";

export const ADDRESS = "ada.lovelace@larkspur.test";
export const WITHHELD = "(withheld - open this site in a browser to see it)";
export const SCRIPTS = {
  ar: "مرحبا بكم في حديقة السياج الكبيرة",
  hi: "क्षत्रिय विद्यालय में आपका स्वागत है",
  th: "ยินดีต้อนรับสู่รั้วต้นไม้ของเราที่นี่",
  ja: "生け垣へようこそ、がんばりましょう",
  en: "Family 👩‍👩‍👧 flag 🇬🇧 thumb 👍🏽 keycap 1️⃣ café",
};
export const STAFF = `<style>
  p > span, :not(:defined) { display: block; color: red } p > b:first-child { color: teal }
  .row { display: flex; gap: 20px } .grid { display: grid; grid-template-columns: 1fr 1fr }
</style><main class="staff"><h1>Ada Lovelace</h1><p id="plain">Write to ${ADDRESS} today</p>
<ul><li id="item">Price 9,142.50 each</li><li><a id="mail" href="mailto:${ADDRESS}?subject=Hedgelaying">${ADDRESS}</a></li>
<li><a id="call" href="tel:+442079460000">Ring 020 7946 0000</a></li>
<li class="row">Two <!-- -->nodes<i>and an item</i></li><li class="grid">First cell<i>Second cell</i></li></ul>
<p>See <b>one</b> <i>two</i><u hidden></u> <u>three</u>, <!-- -->${ADDRESS}<!-- --> <b>four</b></p>
<table><tr><td>In a cell</td></tr></table><button>Press here</button>
${Object.entries(SCRIPTS)
  .map(([lang, text]) => `<p lang="${lang}" dir="auto">${text}</p><li dir="auto">${text}</li>`)
  .join("")}</main>`;

export const tag = (mode, selector = ".staff") =>
  TAG.replace("defer", `defer data-veil="${selector}" data-veil-mode="${mode}"`);
/** The body's markup and text, as a scraper gets them from the serialized document. */
export const scraped = (page) =>
  page.evaluate(`{
    const body = document.documentElement.cloneNode(true).querySelector("body");
    for (const notice of body.querySelectorAll("${NOTICE}")) notice.remove();
    body.innerHTML + body.textContent }`);

/** Where the browser would go from a link. The page's own reads always give the real target. */
export const targetOf = (page, id) =>
  page.evaluate(`document.documentElement.cloneNode(true).querySelector("#${id}").href`);

/** WebKit's select-all cannot start or end in a shadow root, so there the page gets other text at both ends. */
export async function copiedAll(page) {
  if (ENGINE !== "webkit") return copied(page);
  await page.evaluate(`{
    window.ends = [new Text("Top"), new Text("End")];
    document.body.prepend(ends[0]);
    document.body.append(ends[1]) }`);
  return copied(page).finally(() => page.evaluate("for (const end of ends) end.remove()"));
}

/** For a page whose pixels are compared. WebKit does not kern across a cut, and the cuts fall at random. */
export const kerning = (mode) =>
  mode === "spans" && ENGINE === "webkit" ? "html { font-kerning: none }" : "";

export function inMode(world, mode) {
  const styled = (body) => body.replace("<style>", `<style>${kerning(mode)}`);
  const open = (body, headers) => world.open(html(styled(body), tag(mode)), headers);
  const bare = (body) => world.open(html(styled(body), ""));
  // Glyphs that start in a new text box may be placed a fraction of a pixel apart.
  const same = async (a, b) => {
    const changed = changedPixels(await pixels(a), await pixels(b));
    assert.ok(changed <= (mode === "sealed" ? 0 : 3500), `${changed} pixels changed`);
    const boxes = (page) =>
      page.$$eval("li, i, p, td, button", (all) => [
        document.documentElement.scrollWidth,
        ...all.flatMap((it) => [it.offsetLeft, it.offsetTop, it.offsetHeight]),
      ]);
    assert.deepEqual(await boxes(a), await boxes(b));
  };
  return { open, bare, same };
}
