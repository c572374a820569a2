// `hedgerow build` beside a lol_html pass that changes nothing: npx tsx bench/site/build.ts FOLDER
// The pages are repeated to make up the count. Needs GNU time. Set TMPDIR to choose the file system.

import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { folderWith } from "../../tests/harness/server.ts";
import { buildRelease, median, savedPages } from "../shared.ts";

const release = buildRelease();
const pages = savedPages(process.argv[2]).map(([, html]) => Buffer.from(html));
const COMMANDS = {
  lol_html: [`${release}/examples/passthrough`],
  build: [`${release}/hedgerow`, "build"],
};

function measure(command: string[], count: number) {
  const files = Array.from({ length: count }, (_, index) => [
    `${index}.html`,
    pages[index % pages.length],
  ]);
  const folder = folderWith(Object.fromEntries(files));
  const start = performance.now();
  const { status, stderr } = spawnSync("time", ["-f", "%P %M", ...command, folder], {
    encoding: "utf8",
  });
  const seconds = (performance.now() - start) / 1000;
  rmSync(folder, { recursive: true });
  if (status !== 0) throw new Error(stderr);
  const [, cpu, kilobytes] = stderr.match(/(\d+)% (\d+)\n$/) ?? [];
  return { seconds, cpu: Number(cpu), megabytes: Number(kilobytes) / 1000 };
}

const rows = [1000, 10_000].map((count) => {
  const runs = Array.from({ length: 5 }, () => ({
    base: measure(COMMANDS.lol_html, count),
    ours: measure(COMMANDS.build, count),
  }));
  return {
    count,
    "lol_html pages/s": Math.round(count / median(runs.map(({ base }) => base.seconds))),
    "build pages/s": Math.round(count / median(runs.map(({ ours }) => ours.seconds))),
    ratio: median(runs.map(({ base, ours }) => base.seconds / ours.seconds)).toFixed(2),
    "CPU %": median(runs.map(({ ours }) => ours.cpu)),
    "peak MB": Math.max(...runs.map(({ ours }) => ours.megabytes)),
  };
});
console.table(rows);
