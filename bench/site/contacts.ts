// How many addresses `--veil-contacts` leaves in real pages, and all that it veiled:
//   npx tsx bench/site/contacts.ts FOLDER [--list]
// FOLDER holds one site in each of its folders, such as the unpacked docs of a Debian package.
// The manual's figure is from debian-policy, debian-reference-en, developers-reference, exim4-doc-html,
// git-doc, maint-guide, postfix-doc and python3.11-doc, the last without library/, c-api/ and its index.
// Chromium's parser and a plain pattern do the counting, and share nothing with the build.
// `--list` prints what was left and what was veiled, for labelling.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { launchChromium } from "../../tests/harness/browser.ts";
import { BINARY, folderWith } from "../../tests/harness/server.ts";

const ADDRESS = /[\w.%+-]+@[a-z\d-]+(\.[a-z\d-]+)*\.[a-z]{2,}/gi;
/** Marks the first part of each veiled contact. */
const FALLBACK = "\u2063";

/** Runs in the browser. Gives a page's text and link targets, and the texts that a build sealed. */
const READ = String.raw`(html) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  const unscramble = (scrambled) => {
    const [key, ...bytes] = Array.from(atob(scrambled), (byte) => byte.charCodeAt(0));
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte, at) => byte ^ (key + at * 167)));
  };
  const veiled = [];
  for (const element of page.querySelectorAll("[data-t]")) {
    const part = unscramble(element.dataset.t);
    if (part) veiled.push((element.textContent.includes("${FALLBACK}") ? "" : veiled.pop()) + part);
  }
  const elsewhere = [...page.querySelectorAll("[hedgerow-held]")]
    .flatMap((element) => JSON.parse(unscramble(element.getAttribute("hedgerow-held")))[1])
    .flatMap(([, swaps]) => swaps.map(([, source]) => source))
    .concat(Array.from(html.matchAll(/in-a-browser:(.*?);/g), ([, it]) => unscramble(it)));
  for (const element of page.querySelectorAll("script,style")) element.remove();
  for (const block of page.querySelectorAll("title,p,div,pre,br,li,dt,dd,td,th,h1,h2,h3,h4,h5,h6")) {
    block.before("\n");
    block.after("\n");
  }
  const links = Array.from(page.querySelectorAll("[href]"), (link) => unescape(link.getAttribute("href")));
  return { text: page.documentElement.textContent, links: links.join("\n"), veiled, elsewhere };
}`;

interface Reading {
  text: string;
  links: string;
  veiled: string[];
  /** In attributes, comments and code. */
  elsewhere: string[];
}

const [folder, flag] = process.argv.slice(2);
if (!folder) throw new Error("give a folder of sites");
const browser = await launchChromium();
const tab = await browser.newPage();
const reader = await tab.evaluateHandle<(html: string) => Reading>(`(${READ})`);

const pagesOf = (site: string): string[] =>
  readdirSync(site, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.html?$/i.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));

async function count(site: string) {
  const found = {
    inText: [] as string[],
    inLinks: [] as string[],
    veiled: [] as string[],
    elsewhere: [] as string[],
  };
  for (const file of pagesOf(site)) {
    const html = readFileSync(file, "utf8");
    const { text, links, veiled, elsewhere } = await reader.evaluate(
      (read, page) => read(page),
      html,
    );
    found.inText.push(...(text.match(ADDRESS) ?? []));
    found.inLinks.push(...(links.match(ADDRESS) ?? []));
    found.veiled.push(...veiled);
    found.elsewhere.push(...elsewhere);
  }
  return found;
}

function list(title: string, values: string[]): void {
  const times = new Map<string, number>();
  for (const value of values.toSorted()) times.set(value, (times.get(value) ?? 0) + 1);
  console.log(`${title}: ${Array.from(times, ([value, n]) => `${value} ×${n}`).join(" | ")}`);
}

const rows = [];
for (const name of readdirSync(folder).sort()) {
  const site = join(folder, name);
  const files = pagesOf(site).map((file) => [relative(site, file), readFileSync(file)]);
  const copy = folderWith(Object.fromEntries(files));
  const flags = ["--veil-contacts", "--seed", "1", "--fallback", FALLBACK];
  try {
    execFileSync(BINARY, ["build", copy, ...flags], { cwd: copy, stdio: "pipe" });
  } catch (error) {
    // A page that the build refuses stays whole, and its addresses count as left.
    console.error(`${name}: ${`${error}`.match(/^error: .*/gm)?.join("\n") ?? error}`);
  }
  const [before, after] = [await count(site), await count(copy)];
  rmSync(copy, { recursive: true });
  rows.push({
    site: name,
    pages: files.length,
    "in text": before.inText.length,
    "in links": before.inLinks.length,
    "left in text": after.inText.length,
    "left in links": after.inLinks.length,
    "veiled in text": after.veiled.length,
    "veiled elsewhere": after.elsewhere.length,
  });
  if (flag === "--list") {
    list(`${name}, left in text`, after.inText);
    list(`${name}, left in links`, after.inLinks);
    list(`${name}, veiled`, after.veiled);
    list(`${name}, veiled elsewhere`, after.elsewhere);
  }
}
await browser.close();

console.table(rows);
let [all, left] = [0, 0];
for (const row of rows) {
  all += row["in text"] + row["in links"];
  left += row["left in text"] + row["left in links"];
}
console.log(`${left} of ${all} addresses are left: ${((100 * left) / all).toFixed(1)}%`);
if (all < 100 || left >= 0.05 * all) process.exitCode = 1;
