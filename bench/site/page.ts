// What a visitor pays, beside BotD, ALTCHA and an empty script: npx tsx bench/site/page.ts PAGES
// Each load has a renderer of its own, so no code is cached. CPU is the main thread's own clock, up to two frames after
// the job. It is taken twice: for a script added to a page at rest, and for the whole load of a page that has the tag.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import type { Page } from "playwright-core";
import { launchChromium, newPage } from "../../tests/harness/browser.ts";
import { ROOT, startSite } from "../../tests/harness/server.ts";
import { bareArticle, inHead, median, metricsOf, savedPages } from "../shared.ts";

const LOADS = 21;
const peers = join(ROOT, "target/peers");
execFileSync("npm", [
  "install",
  "--silent",
  "--prefix",
  peers,
  "@fingerprintjs/botd@2",
  "altcha@2",
]);
const bundle = (contents: string): string =>
  buildSync({ stdin: { contents, resolveDir: peers }, bundle: true, minify: true, write: false })
    .outputFiles[0]?.text ?? "";

/** Each is done when it has run, or when the promise that it leaves in `job` settles. */
const SCRIPTS = {
  empty: "",
  Hedgerow: readFileSync(join(ROOT, "pkg/hedgerow.js"), "utf8"),
  BotD: bundle(
    'import { load } from "@fingerprintjs/botd"; window.job = load({ monitoring: false }).then((detector) => detector.detect())',
  ),
  // It only defines its element here. Its proof of work would come on top.
  ALTCHA: bundle('import "altcha"'),
};

const FRAMES =
  "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))";
const RUN = (src: string): string => `(async () => {
  const seen = { longtask: [], "layout-shift": [] };
  for (const type in seen) new PerformanceObserver((list) => seen[type].push(...list.getEntries())).observe({ type });
  const script = Object.assign(document.createElement("script"), { src: "${src}" });
  await new Promise((done) => document.head.appendChild(script).addEventListener("load", done));
  await window.job;
  const wall = performance.now() - performance.getEntriesByName("${src}")[0].responseEnd;
  ${FRAMES};
  return { wall, long: seen.longtask.length, shift: seen["layout-shift"].reduce((sum, shift) => sum + shift.value, 0) };
})()`;

const [browser, site] = [await launchChromium(), await startSite()];
const scripts = Object.entries(SCRIPTS).map(([name, code]) => ({
  name,
  code,
  src: site.add(code, {}, "js"),
}));

type Script = (typeof scripts)[number];

async function close(page: Page, { name }: Script): Promise<void> {
  if (name === "Hedgerow" && !(await page.locator("[data-nosnippet][inert]").count()))
    throw new Error(`no notice in ${page.url()}`);
  await page.close();
}

async function loadWithTag(html: string, script: Script, rate: number): Promise<number> {
  const page = await newPage(browser);
  const { metrics, session } = await metricsOf(page);
  // Leaves the start of the renderer out.
  await page.goto(site.add("<!doctype html>"));
  await session.send("Emulation.setCPUThrottlingRate", { rate });
  const before = (await metrics()).ThreadTime ?? 0;
  await page.goto(site.add(inHead(html, `<script defer src="${script.src}"></script>`)));
  await session.send("Runtime.evaluate", {
    expression: `(async () => { await window.job; ${FRAMES} })()`,
    awaitPromise: true,
  });
  const cpu = 1000 * (((await metrics()).ThreadTime ?? 0) - before);
  await close(page, script);
  return cpu;
}

async function addAtRest(
  html: string,
  script: Script,
  rate: number,
): Promise<Record<string, number>> {
  const page = await newPage(browser);
  const { metrics, session } = await metricsOf(page);
  await page.goto(site.add(html));
  await page.evaluate(`(async () => { ${FRAMES} })()`);
  const memory = async (): Promise<number> => {
    await session.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await session.send("Runtime.getHeapUsage");
    return usedSize + backingStorageSize;
  };
  const held = await memory();
  await session.send("Emulation.setCPUThrottlingRate", { rate });
  const before = (await metrics()).TaskDuration ?? 0;
  const { result } = await session.send("Runtime.evaluate", {
    expression: RUN(script.src),
    awaitPromise: true,
    returnByValue: true,
  });
  const cpu = 1000 * (((await metrics()).TaskDuration ?? 0) - before);
  await session.send("Emulation.setCPUThrottlingRate", { rate: 1 });
  const kilobytes = ((await memory()) - held) / 1000;
  await close(page, script);
  return { ...result.value, cpu, kilobytes };
}

const saved = savedPages(process.argv[2]).map(([, html]) => html);
const runs: [string, string[], number][] = [
  ["The demo article", Array(LOADS).fill(bareArticle(site)), 1],
  ["The saved pages", saved, 1],
  ["The saved pages, four times slower", saved, 4],
];
for (const [title, pages, rate] of runs.slice(0, Number(process.argv[3] ?? runs.length))) {
  const results = new Map(scripts.map((script) => [script, [] as Record<string, number>[]]));
  for (const html of pages)
    for (const [script, all] of results)
      all.push({
        ...(await addAtRest(html, script, rate)),
        whole: await loadWithTag(html, script, rate),
      });
  const rows = [...results].map(([{ name, code }, all]) => {
    const each = (key: string): number[] => all.map((load) => load[key] ?? Number.NaN);
    const row = {
      "gzipped bytes": code ? execFileSync("gzip", ["-9"], { input: code }).length : 0,
      "CPU ms, at rest": +median(each("cpu")).toFixed(1),
      "CPU ms, whole load": +median(each("whole")).toFixed(1),
      "ms until done": +median(each("wall")).toFixed(1),
      "loads with a long task": each("long").filter(Boolean).length,
      "largest layout shift": Math.max(...each("shift")),
      "kB held": Math.round(median(each("kilobytes"))),
    };
    return [name, row];
  });
  console.log(`${title}: medians of ${pages.length} loads`);
  console.table(Object.fromEntries(rows));
}
await browser.close();
site.close();
