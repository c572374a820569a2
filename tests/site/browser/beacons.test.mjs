import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";
import { builtIn } from "../../../js/site/page/words.ts";
import { launchChromium, launchUnmarked } from "../../harness/browser.ts";
import { built, startSite, TAG, until } from "../../harness/server.ts";
import { ARTICLE, configTag, html, NOTICE, setUp } from "./fixture.mjs";

const FORM = `${ARTICLE}<form onsubmit="return false"><input name="name" autocomplete="name"><input name="email" autocomplete="email">
  <input id="card" autocomplete="cc-number"><input autocomplete="cc-name"><input autocomplete="cc-exp">
  <button>Send</button></form><div style="height:200vh"></div>`;

// Not by Playwright's locators, which announce themselves.
const centre = (page, selector) =>
  page.evaluate((selector) => {
    const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }, selector);

async function pressWithNoForce(page, x, y) {
  const session = await page.context().newCDPSession(page);
  for (const type of ["mousePressed", "mouseReleased"])
    await session.send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
}

/** A world whose site takes beacons itself. */
function reporting(launch) {
  const world = setUp(launch);
  beforeEach(() => {
    world.site.routes.set("/v1/beacon", { status: 204 });
    world.site.requests.length = 0;
  });
  return Object.assign(world, {
    url: (config) => world.site.add(html(FORM, TAG + configTag({ endpoint: "/", ...config }))),
    /** A page whose notice a build has written. */
    builtUrl: (body = FORM) =>
      `${world.site.mount(built({ "a.html": html(body, "") }, ["--endpoint", "/"]))}a.html`,
    scripts: () => world.site.requests.filter(({ path }) => path.endsWith(".js")).length,
    beacons: (url) =>
      world.site.requests
        .filter(({ path }) => path === "/v1/beacon")
        .map(({ body }) => JSON.parse(body))
        .filter((beacon) => !url || url.endsWith(beacon.path)),
  });
}

describe("an automated browser", () => {
  const world = reporting(() => launchChromium([], ["--disable-back-forward-cache"]));

  test("reports cumulatively, to the end, and nothing personal", async () => {
    const url = world.url();
    const page = await world.visit(`${url}?secret=query#secret`);
    await page.fill("[name=email]", "secret@larkspur.example");
    await page.click("button");
    await until(() => world.beacons(url).at(-1)?.submits);
    await page.goto("about:blank");
    const last = await until(() => world.beacons(url).find((beacon) => beacon.closed));
    assert.deepEqual(
      [last.version, last.snapshot, last.clicks, last.inputs, last.submits],
      [1, "builtin-3", 1, 1, 1],
    );
    assert.ok(last.signsAtLoad.includes("headless") && last.signs.includes("keyless-input"));
    assert.ok(!last.signsAtLoad.includes("keyless-input"));
    assert.deepEqual(
      world
        .beacons(url)
        .map(({ view, seq }) => [view, seq])
        .sort(),
      Array.from({ length: last.seq }, (_, n) => [last.view, n + 1]),
    );
    assert.doesNotMatch(
      JSON.stringify(world.site.requests.filter(({ method }) => method === "POST")),
      /secret/,
    );
  });

  for (const [kind, body] of Object.entries({ page: FORM, "app's shell": "<div></div>" }))
    test(`gets a fresh pick on a built ${kind}, and is credited with the words that it then shows`, async () => {
      const [url, shown] = [world.builtUrl(body), new Map()];
      for (let view = 0; shown.size < 2; view++) {
        const page = await world.visit(url);
        const first = () => world.beacons(url).filter(({ seq }) => seq === 1)[view];
        const { notice, snapshot } = await until(first);
        assert.equal(snapshot, "builtin-3");
        const { text } = builtIn().find(({ id }) => id === notice);
        await until(async () => (await page.locator(NOTICE).last().textContent()) === text);
        shown.set(notice, text);
        assert.ok(view < 50, "every view got the same notice");
      }
    });

  test("needs no preflight and sends no cookie to another origin", async (t) => {
    const collector = await startSite();
    t.after(collector.close);
    collector.routes.set("/sub/v1/beacon", {
      status: 204,
      headers: { "access-control-allow-origin": "*" },
    });
    const page = await world.visit(
      world.site.add(
        html(
          ARTICLE,
          `<script>document.cookie="a=1"</script>${TAG}${configTag({ endpoint: `${collector.origin}/sub/` })}`,
        ),
      ),
    );
    const { method, headers } = await until(() => collector.requests[0]);
    assert.deepEqual(
      [method, headers.cookie, headers.origin],
      ["POST", undefined, world.site.origin],
    );
    assert.deepEqual(
      await page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]"),
      ["a=1", 0, 0],
    );
  });

  test("retries an outage three times, and a refusal never", async () => {
    for (const [status, attempts] of [
      [503, 4],
      [422, 1],
    ]) {
      world.site.routes.set("/v1/beacon", { status });
      const page = await world.visit("about:blank");
      await page.addInitScript(
        "{ const wait = setTimeout; window.setTimeout = (work, ms) => wait(work, ms / 100) }",
      );
      const url = world.url();
      await page.goto(url);
      await until(() => page.logs.some((line) => line.startsWith("Hedgerow:")));
      assert.deepEqual(
        world.beacons(url).map(({ seq }) => seq),
        Array(attempts).fill(1),
      );
    }
  });

  test("holds beacons until consent", async () => {
    const url = world.url({ requireConsent: true });
    const page = await world.visit(url);
    await page.click("button");
    await page.waitForTimeout(700);
    assert.deepEqual(world.beacons(url), []);
    await page.evaluate("hedgerow.consent()");
    assert.equal((await until(() => world.beacons(url)[0])).clicks, 1);
    await page.evaluate("hedgerow.consent(false)");
    await page.click("button");
    await page.waitForTimeout(500);
    assert.equal(world.beacons(url).length, 1);
  });

  test("starts a view for each client-side path, but none for an excluded one", async () => {
    const url = world.url({ excludePaths: ["/private"] });
    const page = await world.visit(url);
    await page.evaluate("history.pushState(null, '', '/private')");
    await until(() => world.beacons(url).some((beacon) => beacon.closed));
    await page.evaluate("history.pushState(null, '', '/next')");
    const next = await until(() => world.beacons("/next")[0]);
    assert.notEqual(next.view, world.beacons(url)[0].view);
    assert.deepEqual(world.beacons("/private"), []);
  });

  test("stays in the back/forward cache, and reports again on return", async () => {
    const url = world.url();
    const page = await world.visit(url);
    await page.evaluate(
      "window.mark = 1; addEventListener('pageshow', () => fetch('/restored/' + window.mark))",
    );
    await page.goto(
      world.site.add(
        html("<script>onload = () => setTimeout(() => history.back(), 200)</script>", ""),
      ),
    );
    await until(() => world.site.requests.some(({ path }) => path === "/restored/1"));
    await until(() => new Set(world.beacons(url).map(({ view }) => view)).size === 2);
  });
});

describe("a browser with no marks", () => {
  const world = reporting(launchUnmarked);

  const PEOPLE = {
    async mouse(page) {
      for (const target of ["[name=name]", "button"]) {
        const [x, y] = await centre(page, target);
        await page.mouse.move(x - 9, y - 5, { steps: 14 });
        await page.mouse.down();
        await page.keyboard.type("Ada Lovelace", { delay: 40 });
        await page.mouse.up();
      }
      await page.mouse.wheel(0, 400);
    },
    async touch(page) {
      await page.touchscreen.tap(...(await centre(page, "[name=name]")));
      await page.keyboard.insertText("a word from the suggestion bar");
      await page.touchscreen.tap(...(await centre(page, "button")));
    },
    async "keyboard only"(page) {
      await page.keyboard.press("Tab");
      await page.keyboard.type("Ada Lovelace", { delay: 40 });
      await page.keyboard.press("Enter");
    },
    async "autofill and a password manager"(page) {
      const session = await page.context().newCDPSession(page);
      const { root } = await session.send("DOM.getDocument");
      const { nodeId } = await session.send("DOM.querySelector", {
        nodeId: root.nodeId,
        selector: "#card",
      });
      const { node } = await session.send("DOM.describeNode", { nodeId });
      const card = {
        number: "4444444444444444",
        name: "Ada",
        expiryMonth: "01",
        expiryYear: "2030",
        cvc: "123",
      };
      await session.send("Autofill.trigger", { fieldId: node.backendNodeId, card });
      await until(() => page.evaluate("card.value"));
      await page.evaluate(() => {
        const field = document.querySelector("[name=email]");
        field.value = "ada@larkspur.example";
        field.dispatchEvent(new Event("input", { bubbles: true }));
        field.form.querySelector("button").click();
      });
    },
    async "a screen reader and dictation"(page) {
      await page.mouse.click(...(await centre(page, "[name=name]")));
      await page.keyboard.insertText("a dictated sentence");
      await page.mouse.click(...(await centre(page, "button")));
    },
    async "an input method"(page) {
      await page.keyboard.press("Tab");
      const session = await page.context().newCDPSession(page);
      for (const text of ["い", "いけ", "いけがき"])
        await session.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });
      await page.keyboard.insertText("生垣");
    },
    async "a remote browser, whose clicks come by the protocol"(page) {
      const [x, y] = await centre(page, "button");
      await page.mouse.move(x, y, { steps: 14 });
      await pressWithNoForce(page, x, y);
    },
  };

  for (const [name, act] of Object.entries(PEOPLE)) {
    test(`${name} sends nothing`, async () => {
      const url = world.url();
      const page = await world.visit(url, { hasTouch: name === "touch" });
      await act(page);
      await page.waitForTimeout(600);
      await page.goto(world.site.add(html("", "")));
      assert.deepEqual(world.beacons(url), []);
    });
  }

  const DRIVERS = {
    playwright: (page) => page.fill("[name=name]", "Ada"),
    "protocol-click": async (page) => pressWithNoForce(page, ...(await centre(page, "button"))),
    async "protocol-keys"(page) {
      await page.keyboard.press("Tab");
      const session = await page.context().newCDPSession(page);
      for (const text of "Ada")
        await session.send("Input.dispatchKeyEvent", { type: "char", text });
    },
  };

  for (const [sign, act] of Object.entries(DRIVERS)) {
    test(`${sign} is enough`, async () => {
      const url = world.url();
      await act(await world.visit(url));
      assert.ok((await until(() => world.beacons(url)[0])).signs.includes(sign));
    });
  }

  test("on a built page the module is never fetched, and a late sign is credited to the written notice", async () => {
    const url = world.builtUrl();
    const page = await world.visit(url);
    await PEOPLE.mouse(page);
    assert.deepEqual(world.beacons(url), []);
    await DRIVERS.playwright(page);
    const { notice } = await until(() => world.beacons(url)[0]);
    const { text } = builtIn().find(({ id }) => id === notice);
    assert.deepEqual([await page.locator(NOTICE).last().textContent(), world.scripts()], [text, 2]);
  });

  test("an agent that is seen only once it acts is reported", async () => {
    const url = world.url();
    const page = await world.visit(url);
    await page.evaluate(
      "document.body.appendChild(document.createElement('div')).dataset.browserUseInteractionHighlight = true",
    );
    await page.click("button");
    const beacon = await until(() => world.beacons(url)[0]);
    assert.ok(beacon.signs.includes("browser-use"));
    assert.deepEqual(beacon.signsAtLoad, []);
  });
});

describe("a browser that claims another version", () => {
  const world = reporting(() => launchUnmarked("116"));

  test("is reported only once it also clicks like a script", async () => {
    const url = world.url();
    const page = await world.visit(url);
    await page.waitForTimeout(300);
    assert.deepEqual(world.beacons(url), []);
    // Several clicks, as a loaded machine can stretch one past the instant.
    await until(async () => {
      for (const target of ["button", "h1"])
        await page.mouse.click(...(await centre(page, target)));
      return world.beacons(url)[0];
    });
    assert.deepEqual(world.beacons(url)[0].signsAtLoad, ["version-mismatch"]);
  });
});
