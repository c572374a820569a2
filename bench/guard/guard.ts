// Command decisions a second, and redaction beside Kingfisher.
//
//   npx tsx bench/guard/guard.ts FOLDER
//
// The text is the folder's saved pages, repeated, with a made-up token after each. Times are whole
// processes.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { folderWith, ROOT } from "../../tests/harness/server.ts";
import { buildRelease, median, savedPages } from "../shared.ts";

const GUARD = `${buildRelease()}/hedgerow-guard`;
const KINGFISHER = `${ROOT}/target/kingfisher`;
if (!existsSync(`${KINGFISHER}/bin/kingfisher`)) {
  execFileSync("python3", ["-m", "venv", KINGFISHER]);
  execFileSync(`${KINGFISHER}/bin/pip`, ["install", "kingfisher-bin"]);
}

/** Runs a shell line in `folder`, with `program` as its `$0`. */
function seconds(folder: string, program: string, line: string): number {
  const start = performance.now();
  execFileSync("sh", ["-c", line, program], { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  return (performance.now() - start) / 1000;
}

const commands = readFileSync(`${ROOT}/crates/guard/rules/tests/spellings.txt`, "utf8")
  .split("\n")
  .filter((line) => line && !/^(#|\[\w+\]$)/.test(line))
  .map((line) => `${JSON.stringify({ kind: "command", input: line.replaceAll("⏎", "\n") })}\n`);
for (const count of [50_000, 500_000]) {
  const calls = Array.from({ length: count }, (_, at) => commands[at % commands.length]);
  const folder = folderWith({ calls: calls.join("") });
  const times = Array.from({ length: 5 }, () => seconds(folder, GUARD, '"$0" check <calls'));
  console.log(`${count} commands: ${Math.round(count / median(times))} decisions a second`);
}

const pages = savedPages(process.argv[2]).map(([, html]) => html);
// Kingfisher exits with 200 when it has found something.
const SCAN = '"$0" scan --no-validate --no-update-check text || [ $? = 200 ]';
const scan = (folder: string): number => seconds(folder, `${KINGFISHER}/bin/kingfisher`, SCAN);
const startUp = median([0, 1, 2].map(() => scan(folderWith({ text: "a" }))));
const rows = [10, 100].map((size) => {
  const parts = [];
  for (let length = 0; length < size * 1e6; length += parts.at(-1)?.length ?? 0) {
    parts.push(`${pages[parts.length % pages.length]}\nglpat-${randomBytes(10).toString("hex")}\n`);
  }
  const text = Buffer.from(parts.join(""));
  const folder = folderWith({ text });
  const runs = Array.from({ length: 5 }, () => ({
    ours: seconds(folder, GUARD, '"$0" redact <text >clean'),
    theirs: scan(folder),
  }));
  if (readFileSync(`${folder}/clean`).includes("glpat-")) throw new Error("a token was missed");
  const [ours, theirs] = [
    median(runs.map((run) => run.ours)),
    median(runs.map((run) => run.theirs)),
  ];
  const speed = (time: number): number => Math.round(text.length / 1e6 / time);
  return {
    MB: size,
    "redact MB/s": speed(ours),
    "Kingfisher MB/s": speed(theirs),
    "without its start": speed(theirs - startUp),
  };
});
console.table(rows);
console.log(execFileSync(`${KINGFISHER}/bin/kingfisher`, ["--version"], { encoding: "utf8" }));
