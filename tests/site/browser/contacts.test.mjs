// `data-veil-contacts`, which needs no selector.

import assert from "node:assert/strict";
import { test } from "node:test";
import { changedPixels, pixels } from "../../harness/person.ts";
import { TAG } from "../../harness/server.ts";
import { html, setUp } from "./fixture.mjs";
import { ADDRESS, copiedAll, kerning, scraped } from "./veiled.mjs";

const world = setUp();
const contactsTag = (mode) =>
  TAG.replace("defer", `defer data-veil-contacts data-veil-mode="${mode}"`);

const CONTACTS = [ADDRESS, "иван@пример.рф", "089 / 73 41 96 28", "０３－５４１８－７２９６"];
const OTHERS = [
  "2024-01-15",
  "€1,299.00",
  "v10.2.13",
  "git@host.test:notes",
  "pkg@1.2",
  "#40218837",
];
const BODY = `<h1>Write to ${ADDRESS} today</h1><p>Пишите: ${CONTACTS[1]}, или ${CONTACTS[2]}.</p>
<ul><li>電話は${CONTACTS[3]}まで</li><li><a href="mailto:${ADDRESS}">Mail us</a></li></ul>
<pre>Maintainer: &lt;${ADDRESS}&gt;\n  <code>to(${ADDRESS})</code></pre><p dir="auto">${CONTACTS[2]} هو رقمنا</p><p>${OTHERS.join(" and ")}</p>`;

for (const mode of ["sealed", "spans"]) {
  test(`${mode}: only the characters of contacts are veiled, and people get the same page`, async () => {
    const style = `<style>${kerning(mode)}</style>`;
    const [plain, page] = [
      await world.open(html(BODY, style)),
      await world.open(html(BODY, style + contactsTag(mode))),
    ];
    const text = await scraped(page);
    for (const contact of CONTACTS) assert.ok(!text.includes(contact), contact);
    for (const other of [...OTHERS, "Write to ", " today", "電話は", "Mail us", "Maintainer"])
      assert.ok(text.includes(other), other);
    assert.equal((await copiedAll(page)).text, (await copiedAll(plain)).text);
    const changed = changedPixels(await pixels(plain), await pixels(page));
    assert.ok(changed <= 3500, `${changed} pixels changed`);
    assert.deepEqual(page.logs, []);
  });
}

test("an address that tags or comments divide is veiled", async () => {
  const body = `<p>By quillon<span>@</span>larkspur<span>.</span>test</p>
    <ul><li>Or <!-- -->thrupp<!-- -->@<!-- -->larkspur.test</li><li>Meet @ noon</li></ul>`;
  const page = await world.open(html(body, contactsTag("sealed")));
  assert.doesNotMatch(await scraped(page), /quillon|thrupp|larkspur/);
  assert.match(await scraped(page), /<li>Meet @ noon/);
  const plain = await world.open(html(body, ""));
  assert.equal((await copiedAll(page)).text, (await copiedAll(plain)).text);
});

test("a contact that a script adds later is veiled", async () => {
  const page = await world.open(html("<p id=line>Nobody yet</p>", contactsTag("sealed")));
  await page.evaluate(`line.firstChild.data = "Ask ${ADDRESS}"`);
  assert.match(await scraped(page), /Ask \W*\(withheld/);
  assert.equal(await page.evaluate("line.textContent"), `Ask ${ADDRESS}`);
});

test("a number is known by the page's language", async () => {
  const body = "<p>Reservas en el 612 34 56 78.</p>";
  const page = await world.open(html(body, contactsTag("sealed")).replace('"en"', '"es"'));
  assert.match(await scraped(page), /en el \W*\(withheld/);
});
