// Whether people get the same page with Hedgerow as without: npx tsx bench/site/people.ts FOLDER [sealed|spans]
// With a mode, the whole body is veiled too.

import { launchChromium, newPage } from "../../tests/harness/browser.ts";
import { changedPixels, copied, pixels, spoken, violations } from "../../tests/harness/person.ts";
import { startSite, TAG } from "../../tests/harness/server.ts";
import { inHead, savedPages } from "../shared.ts";

const mode = process.argv[3];
const tag = mode ? TAG.replace("defer", `defer data-veil=body data-veil-mode=${mode}`) : TAG;
const [site, browser] = await Promise.all([startSite(), launchChromium()]);

async function perceive(html: string) {
  const page = await newPage(browser);
  await page.addInitScript(`addEventListener("DOMContentLoaded", () => {
    window.copies = document.querySelectorAll("span[inert][data-nosnippet]").length }, true)`);
  await page.goto(site.add(html));
  // The veil is done once the DOM stops changing.
  for (
    let last = "", now = await page.content();
    now !== last;
    last = now, now = await page.content()
  )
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

const withoutCells = (lines: string): string =>
  lines.replace(/^(LayoutTableCell|cell): .*\n/gm, "");
const rows = [];
for (const [name, html] of savedPages(process.argv[2])) {
  const [bare, ours] = [await perceive(html), await perceive(inHead(html, tag))];
  rows.push({
    name,
    copies: ours.copies,
    changedPixels: changedPixels(bare.pixels, ours.pixels),
    sameSpoken: bare.spoken === ours.spoken,
    // Chromium cuts a cell's name off after 100 nodes. Its text is spoken from the nodes inside it.
    sameButCellNames: withoutCells(bare.spoken) === withoutCells(ours.spoken),
    newViolations: Object.keys(ours.violations)
      .filter((rule) => (ours.violations[rule] ?? 0) > (bare.violations[rule] ?? 0))
      .join(),
    sameClipboard:
      bare.copied.text === ours.copied.text && !ours.copied.html.includes("data-nosnippet"),
  });
}
console.table(rows);
const held = {
  "are protected by DOMContentLoaded": rows.filter((row) => row.copies),
  "keep every pixel": rows.filter((row) => !row.changedPixels),
  "keep their spoken text": rows.filter((row) => row.sameSpoken),
  "keep it but for the computed names of cells": rows.filter((row) => row.sameButCellNames),
  "have no new axe-core violation": rows.filter((row) => !row.newViolations),
  "copy the same text": rows.filter((row) => row.sameClipboard),
};
for (const [claim, pages] of Object.entries(held))
  console.log(`${pages.length} of ${rows.length} pages ${claim}`);
await browser.close();
site.close();
