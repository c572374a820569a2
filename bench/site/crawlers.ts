// Who is named, and `logs` beside GoAccess: npx tsx bench/site/crawlers.ts ROBOTS_JSON
// That file is the ai.robots.txt project's list. Needs goaccess and GNU time.

import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../../tests/harness/server.ts";
import { buildRelease, median } from "../shared.ts";

const folder = folderWith();
const packages = ["crawler-user-agents@1.60.0", "user-agents@2", "top-user-agents@2"];
execFileSync("npm", ["install", "--prefix", folder, "--ignore-scripts", "--silent", ...packages]);
const json = (file: string) => JSON.parse(readFileSync(file, "utf8"));
const data = (file: string) => json(join(folder, "node_modules", file));
const hedgerow = join(buildRelease(), "hedgerow");

const line = (agent: string, n: number): string =>
  `198.51.${n % 251}.${n % 241} - - [10/Oct/2026:13:55:${10 + (n % 50)} +0000] "GET /page/${n % 5000} HTTP/1.1" 200 512 "-" ${JSON.stringify(agent)}\n`;

/** How many of these get a name, and how many pass for a bot that has none. */
function count(agents: string[]): string {
  const input = agents.map(line).join("");
  const { crawlers }: { crawlers: { name: string; requests: number }[] } = JSON.parse(
    execFileSync(hedgerow, ["logs", "--json", "-"], { input, encoding: "utf8" }),
  );
  const all = crawlers.reduce((sum, { requests }) => sum + requests, 0);
  const unnamed = crawlers.find(({ name }) => name === "unnamed")?.requests ?? 0;
  return `${all - unnamed} named and ${unnamed} unnamed, of ${agents.length}`;
}

const bots: { pattern: string; instances: string[]; tags?: string[] }[] = data(
  "crawler-user-agents/crawler-user-agents.json",
);
const names = Object.keys(json(process.argv[2] ?? ""));
// A sample counts if the pattern that it stands under is the list's name, and not just near it.
const bare = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, "");
const inBoth = bots.filter(({ pattern }) =>
  names.some(
    (name) =>
      bare(pattern).replace(/1$/, "") === bare(name) || new RegExp(`^(${pattern})$`).test(name),
  ),
);
const samples = (entries: typeof bots) => entries.flatMap(({ instances }) => instances);
const visits: { userAgent: string }[] = data("user-agents/dist/user-agents.json");
const browsers = [
  ...visits.map(({ userAgent }) => userAgent),
  ...data("top-user-agents/src/index.json"),
];
console.log(`In both lists: ${count(samples(inBoth))}`);
console.log(
  `Tagged as AI: ${count(samples(bots.filter(({ tags }) => tags?.includes("ai-crawler"))))}`,
);
console.log(`All bots: ${count(samples(bots))}`);
console.log(`Real browsers: ${count(browsers)} (${new Set(browsers).size} distinct)`);

function measure(program: string, ...args: string[]): { seconds: number; MB: number } {
  const ran = spawnSync("/usr/bin/time", ["-f", "%e %M", program, ...args], { encoding: "utf8" });
  if (ran.status) throw new Error(ran.stderr);
  const [seconds = 0, kB = 0] = ran.stderr.trim().split(/\s/).slice(-2).map(Number);
  return { seconds, MB: Math.round(kB / 1000) };
}

// Every third line is a bot's.
const [all, rows] = [samples(bots), []] as [string[], object[]];
const agentOf = (n: number): string =>
  (n % 3 ? browsers[n % browsers.length] : all[n % all.length]) ?? "";
const block = Array.from({ length: 100_000 }, (_, n) => line(agentOf(n), n)).join("");
for (const blocks of [1, 10]) {
  const log = join(folder, `${blocks}.log`);
  for (let n = 0; n < blocks; n++) appendFileSync(log, block);
  const flags = ["--log-format=COMBINED", "--no-progress", "-o", join(folder, "out.json")];
  const rounds = [1, 2, 3].map(() => ({
    ours: measure(hedgerow, "logs", log),
    theirs: measure("goaccess", log, ...flags),
  }));
  rows.push({
    lines: blocks * 100_000,
    seconds: median(rounds.map(({ ours }) => ours.seconds)),
    MB: median(rounds.map(({ ours }) => ours.MB)),
    "GoAccess seconds": median(rounds.map(({ theirs }) => theirs.seconds)),
    "GoAccess MB": median(rounds.map(({ theirs }) => theirs.MB)),
  });
}
console.table(rows);
