// The proxy under a crowd, and on odd pages: npx tsx bench/site/crowd.ts [OTHER]
// OTHER is another build of `hedgerow`, to compare with on the odd pages. Needs Linux, curl and nginx.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { folderWith } from "../../tests/harness/server.ts";
import { type ProxyService, startNginx, startProxy } from "../../tests/site/harness/front.ts";
import { buildRelease, hasNotice, median } from "../shared.ts";

const run = promisify(execFile);
const READERS = 200;
const page = (body: string): string =>
  `<!doctype html><html lang="en"><title>Mill</title><body><main>${body}</main>`;
const filled = (unit: string): string => page(unit.repeat(16e6 / unit.length));
const PROSE = filled(
  "<p>The mill grinds wheat, rye and spelt on weekdays, and rests on Sundays.</p>\n",
);
const UNCLOSED: Record<string, [size: number, tag: (at: number) => string]> = {
  "<font> in each paragraph": [2025, (at) => `<p><font color="#${at}">Line ${at}\n`],
  "the same, at ten times that": [20_250, (at) => `<p><font color="#${at}">Line ${at}\n`],
  "<b> in each list item": [5000, () => "<li><b>Line"],
  "<div> in <div>": [190, () => "<div>Line"],
};
const odd = Object.values(UNCLOSED).flatMap(([size, tag], kind) =>
  [1, 10].map((times) => [
    `odd-${kind}-${times}.html`,
    page(Array.from({ length: size * times }, (_, at) => tag(at)).join("")),
  ]),
);
const folder = folderWith({
  ...Object.fromEntries(odd),
  "small.html": page("<p>We grind flour on weekdays."),
  "plain.html": PROSE,
  "chunked/a.html": PROSE,
  "gzip/a.html": gzipSync(PROSE),
  "br/a.html": brotliCompressSync(PROSE, {
    params: { [constants.BROTLI_PARAM_QUALITY]: 4, [constants.BROTLI_PARAM_LGWIN]: 24 },
  }),
  "dense.html": filled("<p><a href=/a>Wheat and rye</a></p>\n"),
});
chmodSync(folder, 0o755);

const begin = async (url: string): Promise<IncomingMessage> =>
  (await once(get(url, { agent: false }), "response"))[0];

/** A page's status, once it has been read. It throws for one that has no notice. */
async function read(response: IncomingMessage): Promise<number> {
  let end = "";
  for await (const chunk of response) end = (end + chunk.subarray(-4000)).slice(-4000);
  if (response.statusCode === 200 && !hasNotice(end)) throw new Error("a page was not protected");
  return response.statusCode ?? 0;
}

async function milliseconds(url: string): Promise<number> {
  const start = performance.now();
  const response = await begin(url);
  await once(response.resume(), "end");
  if (response.statusCode !== 200) throw new Error(`${url}: ${response.statusCode}`);
  return performance.now() - start;
}

const megabytes = ({ child }: ProxyService, key: string): number =>
  Math.round(
    (Number(readFileSync(`/proc/${child.pid}/status`, "utf8").match(`${key}:\\s*(\\d+)`)?.[1]) *
      1024) /
      1e6,
  );

async function crowd(path: string, stalls: boolean, flags: string[]) {
  // nginx serves nothing else while it waits for the disk.
  for (const file of [path, "/small.html"]) await milliseconds(site.origin + file);
  const proxy = await startProxy(site.origin, flags);
  const visit = async (): Promise<number> => {
    const response = await begin(proxy.origin + path);
    return stalls ? (response.on("error", () => {}).statusCode ?? 0) : read(response);
  };
  let statuses: number[] | undefined;
  const small = [];
  Promise.all(Array.from({ length: READERS }, visit)).then((done) => (statuses = done));
  // By curl's own clock, since this process is busy reading.
  const asking = ["-fso", "/dev/null", "-w", "%{time_total}", `${proxy.origin}/small.html`];
  for (; !statuses; await setTimeout(20)) small.push(1000 * +(await run("curl", asking)).stdout);
  // The readers that stalled are still there.
  await setTimeout(stalls ? 35_000 : 1000);
  const count = (status: number) => statuses?.filter((it) => it === status).length;
  const row = {
    page: [path, ...flags].join(" "),
    readers: stalls ? "stalled" : "fast",
    "200": count(200),
    "503": count(503),
    "peak MB": megabytes(proxy, "VmHWM"),
    "MB after": megabytes(proxy, "VmRSS"),
    "small, median ms": Math.round(median(small)),
    "slowest ms": Math.round(Math.max(...small)),
  };
  proxy.child.kill("SIGKILL");
  return row;
}

buildRelease();
const site = await startNginx(
  `root ${folder}; sendfile on; location /chunked/ { ssi on; }
  location /gzip/ { add_header Content-Encoding gzip; } location /br/ { add_header Content-Encoding br; }`,
  "types { text/html html; }",
);

const rows = [];
for (const [path, ...flags] of [
  ["/plain.html"],
  ["/gzip/a.html"],
  ["/br/a.html"],
  ["/dense.html"],
  ["/chunked/a.html", "--veil-contacts"],
] as const)
  for (const stalls of [false, true]) rows.push(await crowd(path, stalls, flags));
console.table(rows);

for (const program of [process.env.HEDGEROW, ...process.argv.slice(2)]) {
  const proxy = await startProxy(site.origin, [], program);
  const growth = [];
  for (const [kind, [unclosed, [size]]] of Object.entries(UNCLOSED).entries()) {
    const rounds: [number, number][] = [];
    const time = (times: number) => milliseconds(`${proxy.origin}/odd-${kind}-${times}.html`);
    while (rounds.length < (program === process.env.HEDGEROW ? 21 : 1))
      rounds.push([await time(1), await time(10)]);
    const [usual = 0, large = 0] = [0, 1].map((at) =>
      median(rounds.map((round) => round[at] ?? 0)),
    );
    growth.push({
      unclosed,
      size,
      ms: +usual.toFixed(1),
      "ms at ten times": +large.toFixed(1),
      ratio: +(large / usual).toFixed(1),
    });
  }
  console.table(growth);
  await proxy.close();
}
await site.close();
