// Whether real agents that act on the demo are reported: npx tsx bench/site/agents.ts

import { launchChromium } from "../../tests/harness/browser.ts";
import { startHedgerow } from "../../tests/harness/server.ts";
import { readAll } from "../shared.ts";

const AGENTS: Record<string, (url: string) => Promise<unknown>> = {
  async Playwright(url) {
    const browser = await launchChromium();
    const page = await browser.newPage();
    await page.goto(url);
    await page.fill("#topic", "Laying hazel");
    await page.click("form button");
    await page.waitForTimeout(1000);
    await browser.close();
  },
  "Playwright MCP": (url) => readAll([url], ["playwright_mcp_acts"]),
  "browser-use": (url) => readAll([url], ["browser_use_acts"]),
};

for (const [name, act] of Object.entries(AGENTS)) {
  const demo = await startHedgerow(["demo"]);
  try {
    await act(`${demo.origin}/staff.html`);
    const { recent }: { recent: { signs: string[] }[] } = await (
      await fetch(`${demo.origin}/v1/stats`)
    ).json();
    console.log(
      `${name}: ${[...new Set(recent.flatMap(({ signs }) => signs))].join(", ") || "not reported"}`,
    );
    if (!recent.length) process.exitCode = 1;
  } finally {
    await demo.close();
  }
}
