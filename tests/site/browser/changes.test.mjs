// Veiled text on a page that changes it, by hand or through a framework.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../harness/server.ts";
import { APP_NAMES, appPage } from "./apps/render.mjs";
import { html, logged, setUp } from "./fixture.mjs";
import { ADDRESS, copiedAll, inMode, STAFF, scraped, tag, targetOf } from "./veiled.mjs";

const world = setUp();

for (const mode of ["sealed", "spans"]) {
  const { open, bare, same } = inMode(world, mode);
  const shows = async (page, change, body) => {
    const expected = await bare(body);
    for (const tab of [expected, page]) await tab.evaluate(`{ ${change}; 0 }`);
    await same(expected, page);
    assert.equal((await copiedAll(page)).text, (await copiedAll(expected)).text);
  };

  test(`${mode}: the page's own changes show, and stay veiled`, async () => {
    for (const change of [
      "plain.firstChild.data = 'new@larkspur.test'; item.firstChild.data = 'Now 8,317.2564'",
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
      await until(async () => !/new@larkspur|8,317\.2564|Write to ada/.test(await scraped(page)));
      assert.deepEqual(page.logs, []);
      await world.closePages();
    }
  });

  test(`${mode}: regions come and go with their class, and stop() gives everything back`, async () => {
    const page = await open(`${STAFF}<p id="late">late@larkspur.test</p>`);
    await page.evaluate("late.className = 'staff'");
    assert.doesNotMatch(await scraped(page), /late@larkspur/);
    await page.evaluate("window.kept = item; kept.remove(); late.className = ''");
    assert.deepEqual(await page.evaluate("[late.innerHTML, kept.innerHTML]"), [
      "late@larkspur.test",
      "Price 9,142.50 each",
    ]);
    await page.evaluate(
      "document.querySelector('ul').prepend(kept); late.remove(); hedgerow.stop()",
    );
    assert.equal(await scraped(page), await scraped(await bare(STAFF)));
    await shows(page, "plain.append(document.createElement('hr'), 'after stop')", STAFF);
  });

  test(`${mode}: text is veiled once an ancestor matches the selector`, async () => {
    const body = `<div id="outer"><ul><li class="who">${ADDRESS}</li></ul></div>`;
    const page = await world.open(html(body, tag(mode, ".members .who")));
    assert.ok((await scraped(page)).includes(ADDRESS));
    await page.evaluate("outer.className = 'members'");
    assert.ok(!(await scraped(page)).includes(ADDRESS));
    await same(await bare(body), page);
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
        await until(async () => !(await scraped(page)).includes("@larkspur.example"));
      }
      assert.deepEqual(page.logs, []);
    });
  }
}

test("a trap in the module gives the page its text back, and logs one line", async () => {
  const page = await world.open(html(STAFF, tag("spans")));
  assert.doesNotMatch(await scraped(page), /Write to ada/);
  // The next string that goes into the module claims 3 GiB. Rust traps when it is asked for that.
  await page.evaluate(`{
    const { encode } = TextEncoder.prototype;
    TextEncoder.prototype.encode = function (text) {
      if (!text.startsWith(" and new")) return encode.call(this, text);
      TextEncoder.prototype.encode = encode;
      return { length: 3 * 2 ** 30 };
    };
    plain.append(" and new@larkspur.test") }`);
  await logged(page);
  assert.match(await scraped(page), /Write to ada.lovelace@larkspur.test today and new@larkspur/);
  assert.equal(await targetOf(page, "mail"), `mailto:${ADDRESS}?subject=Hedgelaying`);
  assert.equal(page.logs.length, 1);
  assert.match(page.logs[0], /^Hedgerow: stopped by RuntimeError/);
});
