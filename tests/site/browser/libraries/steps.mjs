// What a person does in a case, and what they must get. Whatever a step returns must also be the
// same with Hedgerow as without it.
//
// The page's own reads give real values even where people are shown stand-ins, so text is judged by
// copying it, and a link's target by the serialized document.

import assert from "node:assert/strict";
import { until } from "../../../harness/server.ts";
import { ENGINE } from "../fixture.mjs";
import { copiedAll } from "../veiled.mjs";

/** Seconds to wait for anything. */
export const PATIENCE = Number(process.env.PATIENCE ?? 10);

export const serialized = (page) => page.evaluate("document.documentElement.outerHTML");

export const click = (selector) => async (page) => void (await page.click(selector));

/** Types key by key, for the libraries that listen for `keyup`. */
export const type = (selector, text) => async (page) => {
  await page.click(selector);
  for (const key of text) await page.keyboard.press(key);
};

export const run = (code) => async (page) => void (await page.evaluate(`{ ${code}; 0 }`));

export const waitFor = (condition) => (page) =>
  until(() => page.evaluate(`Boolean(${condition})`), PATIENCE).catch((cause) => {
    throw new Error(`never true: ${condition}`, { cause });
  });

export const appears = (selector) => waitFor(`document.querySelector(${JSON.stringify(selector)})`);

export const reload = () => async (page, start) => {
  await page.reload();
  await start();
};

/** Copies the whole page. `pattern` is tried with each run of white space as one space. */
export const sees = (pattern) => async (page) => {
  // With the focus in a field, select-all would take only that field.
  await page.evaluate("document.activeElement.blur()");
  const { text } = await copiedAll(page);
  assert.match(text.replace(/\s+/g, " "), pattern);
  // WebKit drops the blank line between the notice's paragraph and a block that has no margin.
  return ENGINE === "webkit" ? text.replaceAll("\n\n", "\n") : text;
};

/** An outcome that is not the page's text, such as the value of a field. */
export const gets = (expression, expected) => async (page) => {
  assert.deepEqual(await page.evaluate(expression), expected);
};

export const counts = (selector, expected) =>
  gets(`document.querySelectorAll(${JSON.stringify(selector)}).length`, expected);

/** Where the browser would go from the first link that matches, with the pointer on it. */
export const pointsTo = (selector, expected) => async (page) => {
  await page.hover(selector);
  const index = await page.$eval(selector, (link) =>
    [...document.querySelectorAll("a")].indexOf(link),
  );
  const tag = (await serialized(page)).match(/<a[\s>][^>]*/g)[index];
  assert.equal(tag.match(/ href="([^"]*)"/)?.[1], expected);
};

export const pastes = (expected) => async (page) => {
  await page.evaluate(`{
    const box = document.body.appendChild(document.createElement("textarea"));
    box.focus();
    window.pasted = new Promise((done) => box.addEventListener("paste", ({ clipboardData }) => {
      done(clipboardData.getData("text/plain"));
      box.remove();
    }));
    undefined;
  }`);
  await page.keyboard.press("ControlOrMeta+v");
  assert.equal(await page.evaluate("window.pasted"), expected);
};
