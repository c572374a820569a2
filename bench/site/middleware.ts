// How large the middleware's module is, and how soon it is ready: npx tsx bench/site/middleware.ts [OTHER_PKG]
// Each start has a process of its own. OTHER_PKG is the pkg/ folder of another version, in its package.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT } from "../../tests/harness/server.ts";
import { median } from "../shared.ts";

const STARTS = 21;
const START = `
  const request = new Request("http://site.test/");
  const page = new Response("<!doctype html><p>ada@hedge.example", { headers: { "content-type": "text/html" } });
  const began = performance.now();
  const handler = (await import(process.argv[1])).protect({ veil: { contacts: true } });
  const ready = performance.now() - began;
  await (await handler(request, () => page)).text();
  console.log(JSON.stringify({ ready, served: performance.now() - began }));`;

function start(folder: string): { ready: number; served: number } {
  const script = ["--input-type=module", "-e", START, join(folder, "server.js")];
  return JSON.parse(execFileSync(process.execPath, script, { encoding: "utf8" }));
}

const folders = [join(ROOT, "pkg"), ...process.argv.slice(2).map((folder) => resolve(folder))];
const rounds = Array.from({ length: STARTS }, () => folders.map(start));
console.table(
  folders.map((folder, index) => {
    const module = readFileSync(join(folder, "rewriter.wasm"));
    const time = (key: "ready" | "served"): number =>
      Math.round(median(rounds.map((round) => round[index]?.[key] ?? Number.NaN)));
    return {
      folder,
      bytes: module.length,
      gzipped: gzipSync(module, { level: 9 }).length,
      "ms until ready": time("ready"),
      "ms until the first page": time("served"),
    };
  }),
);
