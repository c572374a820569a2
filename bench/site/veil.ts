// How the veil's time grows with the text: npx tsx bench/site/veil.ts
// The page is laid out before the script is added, so that its own first layout is not counted.

import { launchChromium, newPage } from "../../tests/harness/browser.ts";
import { startSite } from "../../tests/harness/server.ts";
import { median } from "../shared.ts";

const [site, browser] = await Promise.all([startSite(), launchChromium()]);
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
    const script = Object.assign(document.createElement("script"), { src: "/hedgerow.js" });
    Object.assign(script.dataset, { veil: "main", veilMode: "${mode}" });
    const links = [...document.links], veiled = (link) => !link.href.includes("larkspur");
    const shown = links.filter((link) => link.getBoundingClientRect().top < innerHeight);
    script.onload = () => {
      const atOnce = shown.every(veiled);
      const wait = () => (veiled(links.at(-1)) ? setTimeout(done, 100, atOnce) : setTimeout(wait, 50));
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
    const runs: number[][] = [];
    while (runs.length < 5) runs.push(await run(mode, nodes));
    const column = (index: number): number[] => runs.map((values) => values[index] ?? 0);
    rows.push({
      mode,
      nodes,
      "script, ms": Math.round(median(column(0))),
      "longest task, ms": Math.round(median(column(1))),
      "first screen at once": column(2).every(Boolean),
    });
  }
}
console.table(rows);
await browser.close();
site.close();
