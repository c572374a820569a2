// What a build does for readers of raw HTML, and to people: npx tsx bench/site/built.ts FOLDER

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { launchChromium, newPage } from "../../tests/harness/browser.ts";
import { changedPixels, pixels } from "../../tests/harness/person.ts";
import { BINARY, built, folderWith, ROOT, startSite } from "../../tests/harness/server.ts";
import { ADDRESSES, hasNotice, readAll, savedPages } from "../shared.ts";

const site = await startSite();
const demo = Object.fromEntries(
  ["article.html", "staff.html"].map((name) => [name, readFileSync(`${ROOT}/www/${name}`)]),
);
const [sealed, spans] = ["sealed", "spans"].map((mode) =>
  site.mount(built(demo, ["--veil", ".staff", "--veil-mode", mode])),
);
const [article, ...staff] = [`${sealed}article.html`, `${sealed}staff.html`, `${spans}staff.html`];
const outputs = await readAll([article, ...staff], ["page"]);
const recovered = (text = ""): number =>
  ADDRESSES.filter((address) => text.includes(address)).length;
console.table(
  Object.entries(outputs[article] ?? {})
    .filter(([reader]) => reader.startsWith("raw:"))
    .map(([reader, text]) => ({
      reader,
      notice: hasNotice(text),
      "addresses, sealed and spans": staff.map((url) => recovered(outputs[url]?.[reader])),
    })),
);
for (const url of staff)
  console.log(
    "Addresses by a regular expression:",
    (await (await fetch(url)).text()).match(/[\w.]+@[\w.]+/g)?.length ?? 0,
  );

const pages = Object.fromEntries(savedPages(process.argv[2]));
const folder = built(pages, ["--seed", "1"]);
console.log(`A second run:\n${execFileSync(BINARY, ["build", folder, "--seed", "1"])}`);
const [bare, ours, browser] = [
  site.mount(folderWith(pages)),
  site.mount(folder),
  await launchChromium(),
];
for (const javaScriptEnabled of [true, false]) {
  const page = await newPage(browser, { javaScriptEnabled });
  const shot = (url: string): Promise<Buffer> => page.goto(url).then(() => pixels(page));
  const changed = [];
  for (const name of Object.keys(pages))
    if (changedPixels(await shot(bare + name), await shot(ours + name))) changed.push(name);
  console.log(
    `JavaScript ${javaScriptEnabled ? "on" : "off"}: ${changed.length} of ${Object.keys(pages).length} pages change a pixel`,
    changed,
  );
}
await browser.close();
site.close();
