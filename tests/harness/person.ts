// What a person gets from a page: its pixels, and its text as spoken, copied, found and printed.

import { execFileSync } from "node:child_process";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { PNG } from "pngjs";

export const pixels = (page: Page): Promise<Buffer> =>
  page.screenshot({ fullPage: true, animations: "disabled" });

export function changedPixels(first: Buffer, second: Buffer): number {
  if (first.equals(second)) return 0;
  const [a, b] = [PNG.sync.read(first), PNG.sync.read(second)];
  if (a.width !== b.width || a.height !== b.height)
    return Math.max(a.width * a.height, b.width * b.height);
  let changed = 0;
  for (let at = 0; at < a.data.length; at += 4)
    if (a.data.readUInt32LE(at) !== b.data.readUInt32LE(at)) changed++;
  return changed;
}

/** Each named node of Chromium's accessibility tree, in reading order. */
export async function spoken(page: Page): Promise<string> {
  const session = await page.context().newCDPSession(page);
  const { nodes } = await session.send("Accessibility.getFullAXTree");
  await session.detach();
  const byId = new Map(nodes.map((node) => [node.nodeId, node]));
  const lines: string[] = [];
  for (const pending = [nodes[0]]; pending.length; ) {
    const node = pending.pop();
    if (!node || node.role?.value === "InlineTextBox") continue;
    const words = [node.name, node.description, node.value]
      .map((property) => property?.value ?? "")
      .join(" ");
    if (!node.ignored && words.trim())
      lines.push(`${node.role?.value}: ${words.replace(/\s+/g, " ").trim()}`);
    pending.push(...(node.childIds ?? []).map((id) => byId.get(id)).reverse());
  }
  return lines.join("\n");
}

/** Selects all and copies by keyboard, then pastes. Empty if the page replaces its body meanwhile. */
export async function copied(page: Page): Promise<{ text: string; html: string }> {
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  await page.evaluate("getSelection().removeAllRanges()");
  await page.evaluate(`{
    const box = document.body.appendChild(document.createElement("textarea"));
    box.focus();
    window.pasteBox = box;
    window.pasted = new Promise((done) => box.addEventListener("paste", ({ clipboardData }) => {
      done({ text: clipboardData.getData("text/plain"), html: clipboardData.getData("text/html") });
      box.remove();
      getSelection().removeAllRanges();
    }));
    undefined;
  }`);
  await page.keyboard.press("ControlOrMeta+v");
  return page.evaluate(
    `pasteBox.isConnected ? pasted : Promise.race([pasted, { text: "", html: "" }])`,
  );
}

/** Whether the browser's own search finds a phrase. */
export const finds = (page: Page, phrase: string): Promise<boolean> =>
  page.evaluate(`getSelection().removeAllRanges(), window.find(${JSON.stringify(phrase)})`);

const pdfText = (pdf: Buffer): string =>
  execFileSync(process.env.PDFTOTEXT ?? "pdftotext", ["-", "-"], { input: pdf, encoding: "utf8" });

export const printed = async (page: Page): Promise<string> => pdfText(await page.pdf());

/** How many elements break each axe-core rule. */
export async function violations(page: Page): Promise<Record<string, number>> {
  await page.evaluate(axe.source);
  const found: axe.AxeResults = await page.evaluate(
    "axe.run({ iframes: false, preload: false, resultTypes: ['violations'] })",
  );
  return Object.fromEntries(found.violations.map((rule) => [rule.id, rule.nodes.length]));
}
