// What a visitor pays, beside BotD, ALTCHA and an empty script: npx tsx bench/site/page.ts PAGES [OLD_SCRIPT]
// Each load has a renderer of its own, so no code is cached. CPU is the main thread's own clock, up to two frames after
// the job. It is taken twice: for a script added to a page at rest, and for the whole load of a page that has the tag.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import type { Page } from "playwright-core";
import { launchChromium, newPage } from "../../tests/harness/browser.ts";
import { built, gzippedBytes, ROOT, startSite } from "../../tests/harness/server.ts";
import { bareArticle, inHead, median, metricsOf, savedPages } from "../shared.ts";

const LOADS = 21;
const BUILT = "Hedgerow, built page";
const [folder, old] = process.argv.slice(2);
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
  "Hedgerow, notice": readFileSync(join(ROOT, "pkg/hedgerow.notice.js"), "utf8"),
  "Hedgerow, full": readFileSync(join(ROOT, "pkg/hedgerow.js"), "utf8"),
  ...(old && { "Hedgerow, old": readFileSync(old, "utf8") }),
  /** The build's own script, on the page as the build wrote it. Its bytes are all that the page links. */
  [BUILT]: "",
  BotD: bundle(
    'import { load } from "@fingerprintjs/botd"; window.job = load({ monitoring: false }).then((detector) => detector.detect())',
  ),
  // It only defines its element here. Its proof of work would come on top.
  ALTCHA: bundle('import "altcha"'),
};

const FRAMES =
  "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))";
const RUN = ({ src, name }: Script): string => `(async () => {
  const seen = { longtask: [], "layout-shift": [] };
  for (const type in seen) new PerformanceObserver((list) => seen[type].push(...list.getEntries())).observe({ type });
  const script = Object.assign(document.createElement("script"), { src: "${src}" });
  if (${name === BUILT}) script.setAttribute("data-hedgerow", "1");
  await new Promise((done) => document.head.appendChild(script).addEventListener("load", done));
  await window.job;
  const wall = performance.now() - performance.getEntriesByName("${src}")[0].responseEnd;
  ${FRAMES};
  return { wall, long: seen.longtask.length, shift: seen["layout-shift"].reduce((sum, shift) => sum + shift.value, 0) };
})()`;

const [browser, site] = [await launchChromium(), await startSite()];
const scripts = Object.entries(SCRIPTS).map(([name, code]) => ({
  name,
  files: code ? [code] : [],
  src: site.add(code, {}, "js"),
}));

type Script = (typeof scripts)[number];

/** A page as `hedgerow build` writes it, and apart from it the script that it links. */
function asBuilt(html: string, script: Script): [string, Script] {
  const base = `/${site.routes.size}/`;
  const folder = built({ "index.html": html }, ["--base", base]);
  site.mount(folder, {}, base);
  const page = readFileSync(join(folder, "index.html"), "utf8");
  const [tag = "", path = ""] = page.match(/<script defer src="(.*?)".*?<\/script>/) ?? [];
  const linked = page.match(/hedgerow\.\w+\.(js|css)/g) ?? [];
  script.files = linked.map((name) => readFileSync(join(folder, name), "utf8"));
  return [page.replace(tag, ""), { ...script, src: site.origin + path }];
}

async function close(page: Page, { name }: Script): Promise<void> {
  if (name.startsWith("Hedgerow") && !(await page.locator("[data-nosnippet][inert]").count()))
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
  const mark = script.name === BUILT ? ' data-hedgerow="1"' : "";
  await page.goto(site.add(inHead(html, `<script defer src="${script.src}"${mark}></script>`)));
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
    expression: RUN(script),
    awaitPromise: true,
    returnByValue: true,
  });
  const cpu = 1000 * (((await metrics()).TaskDuration ?? 0) - before);
  await session.send("Emulation.setCPUThrottlingRate", { rate: 1 });
  const kilobytes = ((await memory()) - held) / 1000;
  await close(page, script);
  return { ...result.value, cpu, kilobytes };
}

const saved = savedPages(folder).map(([, html]) => html);
const runs: [string, string[], number][] = [
  ["The demo article", Array(LOADS).fill(bareArticle(site)), 1],
  ["The saved pages", saved, 1],
  ["The saved pages, four times slower", saved, 4],
];
for (const [title, pages, rate] of runs) {
  const results = new Map(scripts.map((script) => [script, [] as Record<string, number>[]]));
  for (const html of pages)
    for (const [given, all] of results) {
      const [page, script] = given.name === BUILT ? asBuilt(html, given) : [html, given];
      all.push({
        ...(await addAtRest(page, script, rate)),
        whole: await loadWithTag(page, script, rate),
      });
    }
  const rows = [...results].map(([{ name, files }, all]) => {
    const each = (key: string): number[] => all.map((load) => load[key] ?? Number.NaN);
    const row = {
      "gzipped bytes": gzippedBytes(...files),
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
