// The proxy's dashboard and its draws, in a real browser.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { violations } from "../../harness/person.ts";
import { until } from "../../harness/server.ts";
import { appOf, HTML, listen, PAGE } from "../harness/app.mjs";
import { addressOf, snapshotOf, startLearner, wordings } from "../harness/assistants.mjs";
import { TOKEN } from "../harness/collector.ts";
import { configTag, NOTICE, setUp } from "./fixture.mjs";

const world = setUp();
const OWN = PAGE.replace("</head>", `${configTag({ exclude: "nav" })}</head>`);
const site = await listen(appOf({ "/own": [200, HTML, OWN] }));
after(site.close);

test("pausing a notice changes the next curl", async (t) => {
  const { origin, admin } = await startLearner(t, site.origin, snapshotOf(["a", "b"]));
  const curl = async () =>
    wordings({
      text: (await promisify(execFile)("curl", ["-s", "--noproxy", "*", origin])).stdout,
    });
  const [first] = await curl();
  const page = await world.visit(`${admin}/admin/notices`, {
    viewport: { width: 390, height: 800 },
  });
  await page.getByLabel("Admin token").fill(TOKEN);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: `Pause ${first}` }).dblclick();
  await page.getByText(`${first} paused`).waitFor();
  assert.deepEqual(await curl(), [first === "a" ? "b" : "a"]);
  assert.deepEqual(await violations(page), {});
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0);
});

test("a browser keeps the notice that it was drawn, or none, and is credited to that", async (t) => {
  const proxy = await startLearner(t, site.origin, snapshotOf(["a", "b"], { control: 0.3 }));
  const person = { "user-agent": "Mozilla/5.0" };
  const expected = [];
  let number = 0;
  for (const path of ["/", "/own"])
    for (const wanted of ["a", "b", "control"]) {
      const draw = async () => wordings(await proxy.visit(++number, path, person))[0] ?? "control";
      await until(async () => (await draw()) === wanted);
      // With a browser's user agent, only the beacon tells of the visit.
      const extraHTTPHeaders = { "x-forwarded-for": addressOf(number) };
      const page = await world.visit("about:blank", { userAgent: "Mozilla/5.0", extraHTTPHeaders });
      const beacon = page.waitForResponse("**/v1/beacon");
      await page.goto(proxy.origin + path, { waitUntil: "networkidle" });
      assert.equal((await beacon).status(), 204);
      const text = (await page.locator(NOTICE).allTextContents()).join();
      assert.deepEqual(wordings({ text }), wanted === "control" ? [] : [wanted]);
      await page.close();
      expected.push([path, wanted, "yes"]);
      await proxy.settled(expected.length);
    }
  const rows = await proxy.settled(6);
  assert.deepEqual(
    rows.map(({ path, notice, counted }) => [path, notice, counted]),
    expected,
  );
});
