// Whether people get the same page with Hedgerow as without: npx tsx bench/people.ts FOLDER [sealed|spans]
// With a mode, the whole body is veiled too.

import { launchChromium, newPage } from "../tests/harness/browser.ts";
import { changedPixels, copied, pixels, spoken, violations } from "../tests/harness/person.ts";
import { startSite, TAG } from "../tests/harness/server.ts";
import { inHead, savedPages } from "./shared.ts";

const mode = process.argv[3];
const tag = mode ? TAG.replace("defer", `defer data-veil=body data-veil-mode=${mode}`) : TAG;
const [site, browser] = await Promise.all([startSite(), launchChromium()]);

async function perceive(html: string) {
  const page = await newPage(browser);
  await page.addInitScript(`addEventListener("DOMContentLoaded", () => {
    window.copies = document.querySelectorAll("span[inert][data-nosnippet]").length }, true)`);
  await page.goto(site.add(html));
  // The veil is done once the DOM stops changing.
  for (let last = "", now = await page.content(); now !== last; last = now, now = await page.content())
    await page.waitForTimeout(100);
  const result = {
    copies: await page.evaluate<number>("copies"),
    pixels: await pixels(page),
    spoken: await spoken(page),
    violations: await violations(page),
    copied: await copied(page),
  };
  await page.close();
  return result;
}

const rows = [];
for (const [name, html] of savedPages(process.argv[2])) {
  const [bare, ours] = [await perceive(html), await perceive(inHead(html, tag))];
  rows.push({
    name,
    copies: ours.copies,
    changedPixels: changedPixels(bare.pixels, ours.pixels),
    sameSpoken: bare.spoken === ours.spoken,
    newViolations: Object.keys(ours.violations)
      .filter((rule) => (ours.violations[rule] ?? 0) > (bare.violations[rule] ?? 0))
      .join(),
    sameClipboard: bare.copied.text === ours.copied.text && !ours.copied.html.includes("harvesting personal"),
  });
}
console.table(rows);
const same = rows.filter(
  (it) => it.copies && !it.changedPixels && it.sameSpoken && !it.newViolations && it.sameClipboard,
);
console.log(
  `${same.length} of ${rows.length} pages are protected by DOMContentLoaded and unchanged for people`,
);
process.exitCode = same.length === rows.length ? 0 : 1;
await browser.close();
site.close();
