// What could give the veil away to a person, or leave it off.

import assert from "node:assert/strict";
import { test } from "node:test";
import { changedPixels, pixels, spoken } from "../../harness/person.ts";
import { until } from "../../harness/server.ts";
import { ARTICLE, CAN, ENGINE, html, logged, setUp } from "./fixture.mjs";
import { ADDRESS, copiedAll, inMode, STAFF, scraped, tag, targetOf } from "./veiled.mjs";

const world = setUp();
const pause = (page) => page.evaluate("new Promise((done) => setTimeout(done, 100))");

for (const mode of ["sealed", "spans"]) {
  const { open, bare, same } = inMode(world, mode);

  test(`${mode}: Shift+Arrow extends a selection into veiled text`, async () => {
    const body = `<p id="above">Staff</p><p class="staff">${ADDRESS}</p>`;
    const page = await open(body);
    await page.evaluate("getSelection().selectAllChildren(above)");
    for (let press = 0; press < 8; press++) await page.keyboard.press("Shift+ArrowRight");
    assert.match(await page.evaluate("String(getSelection())"), /^Staff\s+ada\.lov$/);
    await page.click("#above");
    await until(async () => !(await scraped(page)).includes(ADDRESS));
  });

  test(`${mode}: a selection leaves the contacts outside it veiled`, async () => {
    const page = await open(`<h1 id="above">Staff list</h1><p class="staff">${ADDRESS}</p>`);
    await page.evaluate(
      "getSelection().setBaseAndExtent(above.firstChild, 0, above.firstChild, 5)",
    );
    await page.keyboard.press("Shift+ArrowRight");
    await until(async () => !(await scraped(page)).includes(ADDRESS));
    assert.equal(await page.evaluate("String(getSelection())"), "Staff ");
  });

  test(`${mode}: queries, serializers and <output> give what the owner wrote`, async () => {
    const body = `${STAFF}<output class="staff" id="out">${ADDRESS}</output>`;
    const read = `[out.value, out.defaultValue, item.getHTML(),
      new XMLSerializer().serializeToString(mail.parentNode),
      document.evaluate("string(//li/a)", document, null, XPathResult.STRING_TYPE).stringValue,
      ...['a[href*="ada.l"]', "a[href$=ying]", "a:not([href*='@'])", "[href*=withheld]"].flatMap((it) => [
        document.querySelectorAll(it).length, item.parentNode.querySelector(it)?.id, mail.matches(it)]),
      (out.value = "Other", out.defaultValue)]`;
    assert.deepEqual(
      await (await open(body)).evaluate(read),
      await (await bare(body)).evaluate(read),
    );
  });

  test(`${mode}: a rule that reads a link's target sees the real one`, async () => {
    const body = `<style>a::after { content: " (" attr(href) ")" } a[href*="ada."] { font-weight: bold }</style>
      <p class="staff"><a href="mailto:${ADDRESS}">Ada</a></p>`;
    const page = await open(body);
    await same(await bare(body), page);
    assert.ok(!(await scraped(page)).includes(ADDRESS));
  });

  test(`${mode}: a closed declarative shadow root keeps its content`, async () => {
    const body = `<style></style><div class="staff"><template shadowrootmode="closed"><h2>Bookings</h2><slot></slot><p>Open daily.</p></template>${ADDRESS}</div>`;
    const page = await open(body);
    await same(await bare(body), page);
    assert.ok(!(await scraped(page)).includes(ADDRESS));
  });

  const cannotFind = ENGINE === "webkit" && mode === "sealed";
  test(`${mode}: Shift+Arrow extends one that began there`, { skip: cannotFind }, async () => {
    const page = await open(`<p class="staff">Ask ${ADDRESS} today</p>`);
    assert.ok(await page.evaluate("find('lace@lark')"));
    for (let press = 0; press < 4; press++) await page.keyboard.press("Shift+ArrowRight");
    assert.equal(await page.evaluate("String(getSelection())"), "lace@larkspur");
  });

  test(`${mode}: the page's reads are real, and its markup is the owner's`, async () => {
    const read = `["textContent", "innerText", "innerHTML", "outerHTML", "childElementCount"]
      .flatMap((name) => [plain, item, mail, item.parentNode].map((element) => element[name]))
      .concat(plain.firstChild.data, item.firstChild.nodeValue, item.childNodes.length, mail.href)`;
    const expected = await (await bare(STAFF)).evaluate(read);
    // Against the standard, WebKit ends a list's `innerText` with a line break.
    if (ENGINE === "webkit") expected[7] = expected[7].trimEnd();
    assert.deepEqual(await (await open(STAFF)).evaluate(read), expected);
  });

  test(`${mode}: markup that a scraper could have saved reads true after another load`, async () => {
    const saved = await (await open(STAFF)).evaluate("document.documentElement.innerHTML");
    const body = saved.match(/<style>.*<\/main>/s)[0];
    assert.ok(!body.includes(ADDRESS));
    const page = await open('<p class="staff">First</p>');
    await page.evaluate(`document.body.innerHTML = ${JSON.stringify(body)}; 0`);
    assert.equal((await copiedAll(page)).text, (await copiedAll(await bare(STAFF))).text);
    await page.hover("#mail");
    assert.equal(await targetOf(page, "mail"), `mailto:${ADDRESS}?subject=Hedgelaying`);
    assert.deepEqual(page.logs, []);
  });

  for (const cut of ["slice(0, 12)", "slice(12)", "toUpperCase()"])
    test(`${mode}: a stand-in changed by ${cut} gives way to the real text, with one line`, async () => {
      const page = await open(`<h2 class="staff" id="line">Write to ${ADDRESS} today</h2>`);
      // A getter from the prototype goes past the page's view, and the copy is then cut.
      await page.evaluate(`{
      const { get } = Object.getOwnPropertyDescriptor(Node.prototype, "textContent");
      line.textContent = get.call(line).${cut} }`);
      await logged(page);
      assert.equal(page.logs.length, 1);
      assert.match(page.logs[0], /^Hedgerow: the veil cannot follow a script/);
      const { text } = await copiedAll(page);
      assert.equal(text.replace(/^Top|End$/g, "").trim(), `Write to ${ADDRESS} today`);
    });
}

test("spans loses no space from speech", { skip: !CAN.speak }, async () => {
  const line = "Ask Ada of the north vale or Ben by the old mill";
  const body = `<div class="staff">${`<p>${line} <b>now</b> or a bit later on</p>`.repeat(60)}</div>`;
  const page = await world.open(html(body, tag("spans")));
  const session = await page.context().newCDPSession(page);
  const { nodes } = await session.send("Accessibility.getFullAXTree");
  const texts = nodes.filter(({ role, ignored }) => !ignored && role.value === "StaticText");
  const spaces = texts
    .map(({ name }) => name.value)
    .join("")
    .match(/ /g).length;
  assert.equal(spaces, 60 * `${line} now or a bit later on`.match(/ /g).length);
  assert.doesNotMatch(await spoken(page), /withheld/);
});

test("a link stays real while it has the focus or the pointer, whatever else happens", async () => {
  const page = await world.open(html(STAFF, tag("sealed")));
  await page.evaluate("addEventListener('click', (event) => event.preventDefault())");
  await page.keyboard.press("Tab");
  await page.hover("#call");
  await page.hover("h1");
  await pause(page);
  assert.match(await targetOf(page, "mail"), /larkspur/);
  await page.click("#call");
  await pause(page);
  assert.equal(await targetOf(page, "call"), "tel:+442079460000");
  assert.doesNotMatch(await targetOf(page, "mail"), /larkspur/);
});

for (const root of ['<div id="app">', '<div id="root">', "<div data-sveltekit-preload-data>"]) {
  test(`text in ${root} is veiled though nothing ever hydrates it`, async () => {
    const body = `${root}<p class="staff">${ADDRESS}</p></div><script>0</script>`;
    const page = await world.open(html(body, tag("sealed")));
    assert.ok(!(await scraped(page)).includes(ADDRESS));
    assert.deepEqual(page.logs, []);
  });
}

test("the notice changes no rule that counts the children of <body>", async () => {
  const body = `<style>body > :nth-child(odd) { color: teal } body > :last-child { color: red }</style>
    ${ARTICLE}<p>Second</p><p>Last</p>`;
  const [plain, page] = [await world.open(html(body, "")), await world.open(html(body))];
  assert.equal(changedPixels(await pixels(plain), await pixels(page)), 0);
  assert.match(
    await page.evaluate("document.documentElement.outerHTML"),
    /the site does not permit it/,
  );
});
