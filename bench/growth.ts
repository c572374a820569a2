// Whether the rewriter or the guard costs more than ten times as much for ten times the input: npx tsx bench/growth.ts
// Each job runs at size 1, `size` and ten times `size`. The first is its start-up, and is taken off the others.

import { spawnSync } from "node:child_process";
import { findContacts } from "../js/site/veil/contacts.ts";
import { folderWith } from "../tests/harness/server.ts";
import { buildRelease, median } from "./shared.ts";

type Files = Record<string, string>;
type Job = [title: string, size: number, line: string, files: (size: number) => Files];

const release = buildRelease();
const each = <T>(size: number, make: (at: number) => T): T[] =>
  Array.from({ length: size }, (_, at) => make(at));
const page = (parts: string[]): string =>
  `<!doctype html><title>a</title><body><main>${parts.join("")}</main>`;
const prose = (): string =>
  "<p>Hawthorn takes laying best, though <b>hazel</b> and blackthorn come back well.";
const person = (at: number): string => `<p class=staff>Ada Larch ${at}, ada${at}@hedge.example</p>`;
const nearMisses = (size: number): string[] =>
  ["a", "a.", "a@", "a@a.", "a-", "1", "0 ", "+1", "(", "//", "山", "tel "].map((unit) => {
    const run = unit.repeat(size / 10 / unit.length);
    return `a@${run}@a.${run}1`;
  });
const calls = (call: object): string => `${JSON.stringify(call)}\n`.repeat(20);
const command = (parts: string[]): Files => ({
  in: calls({ kind: "command", input: parts.join(" ") }),
});

const BUILD = "hedgerow build . --static --dry-run";
const [VEIL, CHECK] = [`${BUILD} --veil .staff`, "hedgerow-guard check <in"];
const JOBS: Job[] = [
  [
    "build: pages",
    1000,
    BUILD,
    (size) => Object.fromEntries(each(size, (at) => [`${at}.html`, page(each(100, prose))])),
  ],
  ["build: paragraphs in a page", 20_000, BUILD, (size) => ({ "a.html": page(each(size, prose)) })],
  [
    "build: unclosed tags",
    20_000,
    BUILD,
    (size) => ({ "a.html": page(each(size, () => "<div><b>a</div></i>")) }),
  ],
  ["build: veiled texts in a page", 5000, VEIL, (size) => ({ "a.html": page(each(size, person)) })],
  [
    "build: text that nearly spells contacts",
    200_000,
    `${BUILD} --veil-contacts`,
    (size) => ({ "a.html": page(nearMisses(size).map((text) => `<p>${text}`)) }),
  ],
  [
    "build: veiled pages",
    1000,
    VEIL,
    (size) => Object.fromEntries(each(size, (at) => [`${at}.html`, page([person(at)])])),
  ],
  [
    "check: steps in a command",
    500,
    CHECK,
    (size) => command(each(size, (at) => `ls a${at} | wc -l;`)),
  ],
  [
    "check: variables in a command",
    500,
    CHECK,
    (size) => command(each(size, (at) => `a${at}=b; echo $a${at};`)),
  ],
  [
    "check: words in a command",
    1000,
    CHECK,
    (size) => command(["cat", ...each(size, (at) => `a${at}`)]),
  ],
  [
    "check: recipients, all in the request",
    500,
    CHECK,
    (size) => {
      const to = each(size, (at) => `ada${at}@hedge.example`);
      return {
        in: calls({
          kind: "tool",
          tool: "mail",
          args: { to },
          scope: { request: to.join(" "), tools: ["mail"] },
        }),
      };
    },
  ],
  [
    "check: hosts in a policy",
    1000,
    `${CHECK} --policy p`,
    (size) => ({
      in: calls({ kind: "url", input: "https://example.com" }).repeat(50),
      p: `deny.hosts = ${JSON.stringify(each(size, (at) => `a${at}.example`))}`,
    }),
  ],
  [
    "redact: secrets in a line",
    20_000,
    "hedgerow-guard redact <in",
    (size) => ({ in: each(size, (at) => `glpat-${"aB3x".repeat(4)}${at + 1000}`).join(" ") }),
  ],
];

function milliseconds(line: string, files: Files): number {
  const options = {
    cwd: folderWith(files),
    env: { ...process.env, PATH: `${release}:${process.env.PATH}` },
  };
  const run = (): number => {
    const start = performance.now();
    const { status, stderr } = spawnSync("sh", ["-c", `${line} >/dev/null`], options);
    if (status !== 0) throw new Error(`${line}: ${stderr}`);
    return performance.now() - start;
  };
  return median(each(5, run));
}

const rows = JOBS.map(([title, size, line, files]) => {
  const [startUp = 0, usual = 0, large = 0] = [1, size, 10 * size].map((it) =>
    milliseconds(line, files(it)),
  );
  const times = { ms: Math.round(usual - startUp), "ms at ten times": Math.round(large - startUp) };
  return [title, { size, ...times, ratio: +((large - startUp) / (usual - startUp)).toFixed(1) }];
});
const [usual = 0, large = 0] = [50_000, 500_000].map((size) => {
  const [texts, start] = [nearMisses(size), performance.now()];
  texts.forEach((text) => void findContacts(text));
  return performance.now() - start;
});
const inPage = { size: 50_000, ms: Math.round(usual), "ms at ten times": Math.round(large) };
rows.push([
  "page: text that nearly spells contacts",
  { ...inPage, ratio: +(large / usual).toFixed(1) },
]);
console.table(Object.fromEntries(rows));
