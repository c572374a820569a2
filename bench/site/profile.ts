// Where the main thread's time goes when hedgerow.notice.js is added to the demo article: npx tsx bench/site/profile.ts
// And where each script's bytes go.
// The phases come from Chromium's trace, which itself slows them a little.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { launchChromium, newPage } from "../../tests/harness/browser.ts";
import { ROOT, startSite } from "../../tests/harness/server.ts";
import { bareArticle, median } from "../shared.ts";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds of the thread's own CPU time. */
  tdur?: number;
}

const INSIDE = {
  "Loading the two modules": ["wasm.SyncCompile", "wasm.SyncInstantiate"],
  "Compiling each function at its first call": ["wasm.CompileLazy"],
  "Style and layout, to check the two places": ["UpdateLayoutTree", "Layout"],
};
const AFTER = ["PrePaint", "Paint", "Layerize", "Commit"];

const [browser, site] = [await launchChromium(), await startSite()];
const url = site.add(bareArticle(site));
const loads: Record<string, number>[] = [];
while (loads.length < 21) {
  const page = await newPage(browser);
  await page.goto(url);
  await page.waitForTimeout(100);
  await browser.startTracing(page, { categories: ["devtools.timeline", "v8.wasm"] });
  await page.addScriptTag({ url: "/hedgerow.notice.js" });
  await page.waitForTimeout(100);
  const events: TraceEvent[] = JSON.parse(`${await browser.stopTracing()}`).traceEvents;
  await page.close();
  const main = events.find((event) => event.name === "EvaluateScript");
  const milliseconds = (names: string[]): number =>
    events
      .filter(
        (event) => event.pid === main?.pid && event.tid === main.tid && names.includes(event.name),
      )
      .reduce((sum, event) => sum + (event.tdur ?? 0) / 1000, 0);
  loads.push({
    ...Object.fromEntries(
      Object.entries(INSIDE).map(([phase, names]) => [phase, milliseconds(names)]),
    ),
    "Unpacking, running and calling the DOM":
      milliseconds(["EvaluateScript"]) - milliseconds(Object.values(INSIDE).flat()),
    "The next frame": milliseconds(AFTER),
  });
}
console.table(
  Object.keys(loads[0] ?? {}).map((phase) => ({
    phase,
    ms: +median(loads.map((load) => load[phase] ?? 0)).toFixed(1),
  })),
);
console.table(
  ["hedgerow.notice.js", "hedgerow.js"].map((file) => {
    const code = readFileSync(`${ROOT}/pkg/${file}`, "utf8");
    // The packed module is by far the longest string.
    const module = code.match(/"(?:[^"\\\n]|\\.){5000,}"/)?.[0] ?? "";
    const size = (text: string): number => gzipSync(text, { level: 9 }).length;
    return { file, WebAssembly: size(module), JavaScript: size(code.replace(module, "")) };
  }),
);
await browser.close();
site.close();
