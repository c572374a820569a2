// The manual's links lead somewhere, and it stays short enough to read.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../harness/server.ts";

const MANUAL = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => join("docs", name)),
].filter((name) => name.endsWith(".md"));
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const prose = (page) => read(page).replace(/```.*?```/gs, "");

/** As GitHub names them. */
const anchors = (page) =>
  Array.from(prose(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("each link leads to a file and a heading, and the README links every page", () => {
  const [broken, listed] = [[], new Set(["README.md"])];
  for (const page of [...MANUAL, "CHANGELOG.md"]) {
    for (const [link, path, anchor] of prose(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      if (!existsSync(join(ROOT, target)) || (anchor && !anchors(target).includes(anchor)))
        broken.push(`${page}: ${link}`);
      if (page === "README.md") listed.add(target);
    }
  }
  assert.deepEqual([broken, MANUAL.filter((page) => !listed.has(page))], [[], []]);
});

test("the README and docs/ have at most 21,000 words", () => {
  const words = MANUAL.map(read).join("\n").match(/\S+/g).length;
  assert.ok(words <= 21_000, `${words} words`);
});
