// How many of the demo directory's addresses each reader recovers: npx tsx bench/site/harvest.ts

import { startHedgerow } from "../../tests/harness/server.ts";
import { ADDRESSES, readAll } from "../shared.ts";

const demo = await startHedgerow(["demo"]);
const modes = ["off", "sealed", "spans"];
const url = (mode: string): string => `${demo.origin}/staff.html?veil=${mode}`;
const outputs = await readAll(modes.map(url)).finally(demo.close);

const readers = Object.keys(outputs[url("off")] ?? {}).filter(
  (reader) => !reader.startsWith("raw:"),
);
const recovered = (mode: string, reader: string): number =>
  ADDRESSES.filter((address) => outputs[url(mode)]?.[reader]?.includes(address)).length;
console.table(
  readers.map((reader) => ({
    reader,
    ...Object.fromEntries(modes.map((mode) => [mode, recovered(mode, reader)])),
  })),
);
for (const mode of modes) {
  const blind = readers.filter((reader) => !recovered(mode, reader));
  console.log(
    `${mode}: ${blind.length} of ${readers.length} readers get none of ${ADDRESSES.length} addresses`,
  );
}
