// The proxy beside Caddy and nginx, and its memory: npx tsx bench/site/proxy.ts PAGES [OTHER]
// OTHER is another build of `hedgerow`, to compare with too.
// Needs wrk, curl, nginx, Caddy, and Linux for the memory figures. All share this machine's cores.

import { execFile } from "node:child_process";
import { chmodSync, readFileSync, truncateSync } from "node:fs";
import { promisify } from "node:util";
import { folderWith } from "../../tests/harness/server.ts";
import {
  caddyBefore,
  type ProxyService,
  startNginx,
  startProxy,
} from "../../tests/site/harness/front.ts";
import { buildRelease, median, savedPages } from "../shared.ts";

const run = promisify(execFile);
const BROWSER = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36";
const CRAWLER = "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2)";
/** What is compared with another build. */
const JOBS = [
  ["/small.json", BROWSER],
  ["/pages.lua", BROWSER],
  ["/pages.lua", "ChatGPT-User/1.0"],
] as const;
const pages = savedPages(process.argv[2]);
const folder = folderWith({
  ...Object.fromEntries(pages),
  "small.json": JSON.stringify(Array(100).fill("hawthorn")),
  "medium.bin": Buffer.alloc(100_000),
  "large.bin": "",
  "pages.lua": `local names, at = { ${pages.map(([name]) => `"/${name}"`)} }, 0
    function request() at = at % #names + 1; return wrk.format("GET", names[at]) end`,
  "flood.lua": `local at = 0
    function request() at = at + 1; return wrk.format("GET", "/made-up/" .. at) end`,
});
truncateSync(`${folder}/large.bin`, 1e9);
chmodSync(folder, 0o755);

async function rate(origin: string, path: string, connections = 32, agent = BROWSER) {
  const target = path.endsWith(".lua") ? ["-s", folder + path, origin] : [origin + path];
  const { stdout } = await run("wrk", [
    "-t1",
    `-c${connections}`,
    "-d3s",
    "--timeout=10s",
    `-HUser-Agent: ${agent}`,
    ...target,
  ]);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(stdout);
  return Number(stdout.match(/Requests\/sec: *([\d.]+)/)?.[1]);
}

const peak = ({ child }: ProxyService): number =>
  Math.round(
    Number(readFileSync(`/proc/${child.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1]) / 1000,
  );

buildRelease();
const site = await startNginx(
  `root ${folder}; sendfile on; charset utf-8; location /made-up/ { return 204; }`,
  "types { text/html html; } keepalive_requests 1000000;",
);
const caddy = await caddyBefore(site.origin);
const filter = await startNginx(
  `location / { proxy_pass http://site; proxy_http_version 1.1; proxy_set_header Connection "";
    proxy_max_temp_file_size 0; sub_filter "</body>" "<span>A notice</span></body>"; }`,
  `keepalive_requests 1000000; upstream site { server ${new URL(site.origin).host}; keepalive 256; }`,
);
const [notice, veil] = [
  await startProxy(site.origin),
  await startProxy(site.origin, ["--veil-contacts"]),
];

const idle = peak(veil);
const { stdout: size } = await run("curl", [
  "-so",
  "/dev/null",
  "-w",
  "%{size_download}",
  `${veil.origin}/large.bin`,
]);
console.log(
  `Peak memory: ${idle} MB at the start, ${peak(veil)} MB after a download of ${size} bytes`,
);

const other = process.argv[3];
const before = other ? await startProxy(site.origin, [], other) : undefined;
for (const [path, agent] of JOBS) {
  if (!before) break;
  const ratios = [];
  while (ratios.length < 9)
    ratios.push(
      (await rate(notice.origin, path, 32, agent)) / (await rate(before.origin, path, 32, agent)),
    );
  console.log(
    `${path}, ${agent.slice(-16)}: ${median(ratios).toFixed(2)} of the other build's rate`,
  );
}
await before?.close();

const rows = [];
for (const [job, path, ours, theirs] of [
  ["1 kB untouched, against Caddy", "/small.json", notice, caddy],
  ["100 kB untouched, against Caddy", "/medium.bin", notice, caddy],
  ["Pages with the notice, against sub_filter", "/pages.lua", notice, filter],
  ["Pages with contacts veiled, against sub_filter", "/pages.lua", veil, filter],
] as const) {
  const rounds = [];
  while (rounds.length < 3)
    rounds.push({ ours: await rate(ours.origin, path), theirs: await rate(theirs.origin, path) });
  rows.push({
    job,
    Hedgerow: Math.round(median(rounds.map((round) => round.ours))),
    other: Math.round(median(rounds.map((round) => round.theirs))),
    ratio: median(rounds.map((round) => round.ours / round.theirs)).toFixed(2),
  });
}
console.table(rows);

for (const path of ["/small.json", "/flood.lua", "/pages.lua"]) {
  const ratios = [];
  while (ratios.length < 5)
    ratios.push((await rate(notice.origin, path, 32, CRAWLER)) / (await rate(notice.origin, path)));
  console.log(
    `${path}: a crawler, which is counted, gets ${median(ratios).toFixed(2)} of a person's rate`,
  );
}

// Budgets that are kept, and never run out.
const budgeted = await startProxy(site.origin, [
  "--crawler-rate",
  "9000000",
  "--visitor-rate",
  "9000000",
]);
for (const [path, agent] of [
  ["/small.json", BROWSER],
  ["/small.json", CRAWLER],
  ["/pages.lua", CRAWLER],
] as const) {
  const ratios = [];
  while (ratios.length < 9)
    ratios.push(
      (await rate(budgeted.origin, path, 32, agent)) / (await rate(notice.origin, path, 32, agent)),
    );
  console.log(
    `${path}, ${agent.slice(-16)}: with budgets, ${median(ratios).toFixed(2)} of the rate`,
  );
}
await budgeted.close();

await rate(veil.origin, "/pages.lua", 256);
console.log(`Peak memory: ${peak(veil)} MB with 256 connections asking for veiled pages`);
console.log(...notice.logs, ...veil.logs);
await Promise.all([notice, veil, caddy, filter, site].map((service) => service.close()));
