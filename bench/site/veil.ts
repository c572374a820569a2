// How the veil's time grows with the text: npx tsx bench/site/veil.ts [OTHER_BUNDLE]
// Another bundle, such as an earlier release's, takes turns with this one.
// The page is laid out before the script is added, so that its own first layout is not counted.

import { readFileSync } from "node:fs";
import { launchChromium, newPage } from "../../tests/harness/browser.ts";
import { startSite } from "../../tests/harness/server.ts";
import { median } from "../shared.ts";

const [site, browser] = await Promise.all([startSite(), launchChromium()]);
const other = process.argv[2];
if (other) site.routes.set("/other.js", { body: readFileSync(other) });
const bundles = ["/hedgerow.js", ...(other ? ["/other.js"] : [])];
// Five text nodes: three in a parent that can host a shadow root, and two in one that cannot.
const entry = (n: number): string =>
  `<article><h2>Person ${n}</h2><p>Lays hedges in the <b>north vale</b> all winter.</p><a href="mailto:p${n}@larkspur.test">p${n}@larkspur.test</a></article>`;

interface TraceEvent {
  name: string;
  tid: number;
  /** Microseconds of this thread's CPU time. */
  tdur?: number;
}

async function run(
  bundle: string,
  mode: string,
  nodes: number,
): Promise<[script: number, longest: number, onScreen: number]> {
  const page = await newPage(browser);
  await page.goto(
    site.add(
      `<!doctype html><main>${Array.from({ length: nodes / 5 }, (_, n) => entry(n)).join("")}</main>`,
    ),
  );
  await page.waitForTimeout(300);
  await browser.startTracing(page, {
    categories: ["devtools.timeline", "disabled-by-default-devtools.timeline"],
  });
  const onScreen = await page.evaluate<boolean>(`new Promise((done) => {
    const script = Object.assign(document.createElement("script"), { src: "${bundle}" });
    Object.assign(script.dataset, { veil: "main", veilMode: "${mode}" });
    // The page's own reads are real, and the prototype's are not.
    const links = [...document.links];
    const veiled = (link) => !Element.prototype.getAttribute.call(link, "href").includes("larkspur");
    const { get: textOf } = Object.getOwnPropertyDescriptor(Node.prototype, "textContent");
    const isDone = (link) => veiled(link) && !textOf.call(link).includes("@larkspur.test");
    const shown = links.filter((link) => link.getBoundingClientRect().top < innerHeight);
    script.onload = () => {
      const atOnce = shown.every(veiled);
      const wait = () => (isDone(links.at(-1)) ? setTimeout(done, 100, atOnce) : setTimeout(wait, 50));
      wait();
    };
    setTimeout(() => document.head.append(script));
  })`);
  const events: TraceEvent[] = JSON.parse(`${await browser.stopTracing()}`).traceEvents;
  await page.close();
  const main = events.find(({ name }) => name === "EvaluateScript")?.tid;
  const times = (...names: string[]): number[] =>
    events
      .filter((event) => event.tid === main && names.includes(event.name))
      .map((event) => (event.tdur ?? 0) / 1000);
  return [
    times("EvaluateScript", "TimerFire").reduce((a, b) => a + b),
    Math.max(...times("RunTask")),
    Number(onScreen),
  ];
}

const rows = [];
for (const mode of ["sealed", "spans"]) {
  for (const nodes of [1000, 10000]) {
    const runs = new Map(bundles.map((bundle) => [bundle, [] as number[][]]));
    for (let round = 0; round < (nodes > 1000 ? 3 : 11); round++)
      for (const [bundle, results] of runs) results.push(await run(bundle, mode, nodes));
    for (const [bundle, results] of runs) {
      const column = (index: number): number[] => results.map((values) => values[index] ?? 0);
      rows.push({
        bundle,
        mode,
        nodes,
        "script, ms": Math.round(median(column(0))),
        "longest task, ms": Math.round(median(column(1))),
        "first screen at once": column(2).every(Boolean),
      });
    }
  }
}
console.table(rows);
await browser.close();
site.close();
