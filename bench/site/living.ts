// What a page pays after the start: npx tsx bench/site/living.ts
// An app navigates, sits idle, and changes its DOM as fast as it can, with and without Hedgerow.

import { launchUnmarked, newPage } from "../../tests/harness/browser.ts";
import { startSite } from "../../tests/harness/server.ts";
import { median, metricsOf } from "../shared.ts";

const app = (routes: number): string => `<main></main><aside></aside><script>
  const [main, aside, channel] = [document.querySelector("main"), document.querySelector("aside"), new MessageChannel()];
  const task = () => new Promise((done) => { channel.port1.onmessage = done; channel.port2.postMessage(0); });
  let made = 0;
  function render() {
    const text = "<p>Hawthorn takes laying best, though hazel and blackthorn come back well.</p>".repeat(5);
    made = (made + 1) % ${routes};
    main.innerHTML = text + '<p class="staff">Ada Larch ' + made + ', <a href="mailto:ada' + made + '@hedge.example">write</a></p>';
  }
  async function navigate(times) {
    while (times--) {
      history.replaceState(null, "", "/page/" + made);
      render();
      await new Promise((done) => setTimeout(done, 5));
    }
  }
  async function churn() {
    for (let round = 0; round < 500; round++) {
      aside.innerHTML = "<div><b>1</b> new</div>".repeat(20);
      for (const row of aside.children) row.className = "row" + round;
      await task();
    }
  }
  render();
</script>`;
const NOTICE = "data-static data-endpoint=/";
const MODES: [title: string, routes: number, attributes?: string][] = [
  ["no Hedgerow", Infinity],
  ["notice", Infinity, NOTICE],
  ["veil, 100 routes", 100, `${NOTICE} data-veil=.staff`],
  ["veil, new text every time", Infinity, `${NOTICE} data-veil=.staff`],
];

const [browser, site] = [
  await launchUnmarked(undefined, ["--disable-ipc-flooding-protection"]),
  await startSite(),
];
const apps = [];
for (const [mode, routes, attributes] of MODES) {
  const page = await newPage(browser);
  // The module's memory is otherwise out of reach.
  await page.addInitScript(`const { Instance } = WebAssembly;
    WebAssembly.Instance = function (...given) { return (window.instance = new Instance(...given)); };`);
  const { metrics, session } = await metricsOf(page);
  await page.goto(
    site.add(
      `<!doctype html><body>${app(routes)}${attributes ? `<script src="/hedgerow.js" ${attributes}></script>` : ""}`,
    ),
  );
  const cpu = async (work: () => Promise<unknown>): Promise<number> => {
    const before = (await metrics()).TaskDuration ?? 0;
    await work();
    return Math.round(10_000 * (((await metrics()).TaskDuration ?? 0) - before)) / 10;
  };
  const held = async (): Promise<number[]> => {
    await page.evaluate("navigate(1000)");
    // Finalizers run between collections.
    for (const _ of [1, 2, 3])
      await session.send("HeapProfiler.collectGarbage").then(() => page.waitForTimeout(100));
    const { JSHeapUsedSize = 0, Nodes = 0, JSEventListeners = 0 } = await metrics();
    const wasm =
      "Object.values(window.instance?.exports ?? {}).find((exported) => exported.buffer)?.buffer.byteLength ?? 0";
    return [JSHeapUsedSize, await page.evaluate<number>(wasm), Nodes, JSEventListeners];
  };
  // The first thousands warm the compiler up.
  await held();
  const [before, after] = [await held(), await held()];
  const [heap, wasm, nodes, listeners] = after.map((amount, at) => amount - (before[at] ?? 0));
  await page.waitForTimeout(2000);
  const idle = await cpu(() => page.waitForTimeout(3000));
  const churn = (): Promise<number> => cpu(() => page.evaluate("churn()"));
  const row = { mode, "heap bytes gained": heap, wasm, nodes, listeners, "idle CPU ms": idle };
  apps.push({ row, churn, busy: [] as number[] });
}
// In turns, so that a slow spell of the machine falls on every mode.
for (let round = 0; round < 15; round++)
  for (const { churn, busy } of apps) busy.push(await churn());
console.table(apps.map(({ row, busy }) => ({ ...row, "busy CPU ms": median(busy) })));
await browser.close();
site.close();
