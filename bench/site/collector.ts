// Beacons stored a second beside /healthz answers, then what each visit costs at two sizes of database:
// npx tsx bench/site/collector.ts [postgres]. Needs wrk, and Linux for the memory and CPU figures.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { folderWith } from "../../tests/harness/server.ts";
import { beacon, SITE, sqliteFile, startCollector } from "../../tests/site/harness/collector.ts";
import { startPostgres } from "../../tests/site/harness/postgres.ts";
import { buildRelease, median } from "../shared.ts";

// Each beacon is a new view, with a random id, from a random address, on one of 5,000 paths.
const script = `${folderWith({
  "beacons.lua": `math.randomseed(os.time())
    local random, head, body = math.random, "POST /v1/beacon HTTP/1.1\\r\\nHost: a\\r\\nOrigin: ${SITE}\\r\\nX-Forwarded-For: 2001:db8:%x:%x00::\\r\\nContent-Length: %d\\r\\n\\r\\n%s", [[${beacon("%08x%08x", { path: "/%d" })}]]
    function request()
      local text = body:format(random(2^31), random(2^31), random(5000))
      return head:format(random(65535), random(255), #text, text)
    end`,
})}/beacons.lua`;

async function answersASecond(url: string, ...flags: string[]): Promise<number> {
  const { stdout } = await promisify(execFile)("wrk", [
    "-t1",
    "-c512",
    "-d5s",
    "--timeout=10s",
    ...flags,
    url,
  ]);
  const [, all, seconds] = stdout.match(/(\d+) requests in ([\d.]+)s/) ?? [];
  return (Number(all) - Number(stdout.match(/Non-2xx.*: (\d+)/)?.[1] ?? 0)) / Number(seconds);
}

buildRelease();
const postgres = process.argv[2] === "postgres" ? await startPostgres() : undefined;
const newDatabase = (): string => postgres?.create() ?? sqliteFile();
let collector = await startCollector(newDatabase());
const peak = (): number =>
  Number(readFileSync(`/proc/${collector.child.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1]) /
  1000;
const rounds = [];
for (let round = 0; round < 5; round++) {
  const healthz = await answersASecond(`${collector.origin}/healthz`);
  const beacons = await answersASecond(collector.origin, "-s", script);
  rounds.push({
    healthz: Math.round(healthz),
    beacons: Math.round(beacons),
    ratio: Number((beacons / healthz).toFixed(3)),
  });
}
console.table(rounds);
console.log(`Median ratio ${median(rounds.map(({ ratio }) => ratio))}, in at most ${peak()} MB`);

async function milliseconds(path: string): Promise<number> {
  const times = [];
  for (let run = 0; run < 5; run++) {
    const [start, response] = [performance.now(), await collector.get(path)];
    if (!response.ok || !(await response.text())) throw new Error(`no answer at ${path}`);
    times.push(Math.round(performance.now() - start));
  }
  return median(times);
}

/** The collector's CPU time so far. Linux counts it in hundredths of a second. */
function microseconds(): number {
  const [user = 0, system = 0] = readFileSync(`/proc/${collector.child.pid}/stat`, "utf8")
    .split(" ")
    .slice(13)
    .map(Number);
  return 10_000 * (user + system);
}

const sizes = [];
for (const size of [100_000, 1_000_000]) {
  const db = newDatabase();
  await collector.close();
  collector = await startCollector(db);
  for (let sent = 0; sent < size; )
    sent += 2 * (await answersASecond(collector.origin, "-s", script, "-d2s"));
  const [{ visits }, storing] = [await collector.stats(), microseconds()];
  const open = await milliseconds("/admin?days=90");
  await collector.close();
  collector = await startCollector(db, ["--visit-gap", "10"]);
  while ((await collector.stats()).open) await setTimeout(5000);
  sizes.push({
    visits,
    "CPU µs to store one": Math.round(storing / visits),
    "to settle one": Math.round(microseconds() / visits),
    "dashboard ms, all open": open,
    "all settled": await milliseconds("/admin?days=90"),
    "export ms": await milliseconds("/admin/visits.csv"),
  });
}
console.table(sizes);
await collector.close();
postgres?.stop();
