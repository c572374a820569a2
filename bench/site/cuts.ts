// How far into a reader's text the notice starts, after a build with no flags:
// npx tsx bench/site/cuts.ts FOLDER

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { built, ROOT } from "../../tests/harness/server.ts";
import { median, readers, savedPages } from "../shared.ts";

const CUTS = [5_000, 20_000, 40_000];
/** The cut that each reader is held to. */
const AIMS = { readability: 5_000, defuddle: 5_000, turndown: 20_000 };
type Reader = keyof typeof AIMS;
const READERS = Object.keys(AIMS) as Reader[];

const pages = savedPages(process.argv[2]);
const [folder, env] = [built(Object.fromEntries(pages)), await readers(true)];

/** The first words of each copy, however a reader spaces them. */
function openings(html: string): RegExp {
  const copies = html.matchAll(/data-pagefind-ignore=""[^>]*>(?:<[^>]*>)*\s*([^<]{40})/g);
  const words = Array.from(copies, ([, text = ""]) =>
    text
      .replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(+code))
      .replace(/&.*/, "")
      .replace(/[^\p{L}]+/gu, "\\P{L}+"),
  );
  return RegExp(words.join("|") || "(?!)", "u");
}

const rows = pages.map(([name]) => {
  const html = readFileSync(join(folder, name), "utf8");
  const output = execFileSync("node", [join(ROOT, "bench/site/readers/sidecar.cjs"), env], {
    input: JSON.stringify([[`http://site.example/${name}`, html]]),
    maxBuffer: 2 ** 30,
    stdio: "pipe",
  });
  const [texts] = JSON.parse(output.toString()) as [Record<Reader, string>];
  const start = (reader: Reader): number => {
    const at = texts[reader].search(openings(html));
    return at < 0 ? Number.POSITIVE_INFINITY : at;
  };
  const starts = Object.fromEntries(READERS.map((reader) => [reader, start(reader)]));
  return { name, ...(starts as Record<Reader, number>) };
});

console.log("Pages on which it starts past the aim:");
console.table(rows.filter((row) => READERS.some((reader) => row[reader] >= AIMS[reader])));
console.log(`Of ${rows.length} pages, those on which it starts within so many characters:`);
console.table(
  READERS.map((reader) => ({
    reader,
    median: median(rows.map((row) => row[reader])),
    ...Object.fromEntries(
      CUTS.map((cut) => [`< ${cut}`, rows.filter((row) => row[reader] < cut).length]),
    ),
  })),
);
