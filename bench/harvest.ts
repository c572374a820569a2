// How many of the demo directory's addresses each reader recovers: npx tsx bench/harvest.ts

import { readFileSync } from "node:fs";
import { ROOT, startHedgerow } from "../tests/harness/server.ts";
import { readAll } from "./shared.ts";

const addresses = [...new Set(readFileSync(`${ROOT}/www/staff.html`, "utf8").match(/[\w.]+@[\w.]+/g))];
const demo = await startHedgerow(["demo"]);
const modes = ["off", "sealed", "spans"];
const url = (mode: string): string => `${demo.origin}/staff.html?veil=${mode}`;
const outputs = await readAll(modes.map(url)).finally(demo.close);

const readers = Object.keys(outputs[url("off")] ?? {}).filter((reader) => !reader.startsWith("raw:"));
const recovered = (mode: string, reader: string): number =>
  addresses.filter((address) => outputs[url(mode)]?.[reader]?.includes(address)).length;
console.table(
  readers.map((reader) => ({
    reader,
    ...Object.fromEntries(modes.map((mode) => [mode, recovered(mode, reader)])),
  })),
);
for (const mode of modes) {
  const blind = readers.filter((reader) => !recovered(mode, reader));
  console.log(
    `${mode}: ${blind.length} of ${readers.length} readers get none of ${addresses.length} addresses`,
  );
}
