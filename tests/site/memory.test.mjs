// What the proxy does when its memory budget is spent. bench/site/crowd.ts measures the memory.

import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { after, test } from "node:test";
import zlib from "node:zlib";
import { until } from "../harness/server.ts";
import {
  ADDRESS,
  appOf,
  ask,
  begin,
  COMPRESS,
  HTML,
  listen,
  NOTICE,
  PAGE,
} from "./harness/app.mjs";
import { startProxy } from "./harness/front.ts";

const pageOf = (filler) => PAGE.replace("<p>Write", `${filler}<p>Write`);
const withComment = (bytes) => pageOf(`<!--${"hazel ".repeat(bytes / 6)}-->`);
const LARGE = withComment(15e6);
const replies = { "/large": [200, { ...HTML, "content-length": LARGE.length }, LARGE] };
const site = await listen(appOf(replies));
const proxy = await startProxy(site.origin, ["--veil-contacts", "--memory", "96"]);
after(() => Promise.all([site.close(), proxy.close()]));

const isProtected = (page) => page.includes(NOTICE) && !page.includes(ADDRESS);
const metric = async (name) =>
  Number(
    (await (await proxy.get("/metrics")).text()).match(
      RegExp(`\nhedgerow_proxy_${name} (\\d+)`),
    )[1],
  );

test("a crowd that stops reading gets pages or 503, is cut off, and holds no small page up", async () => {
  const crowd = Promise.all(Array.from({ length: 16 }, () => begin(proxy.origin, "/large")));
  await until(async () => (await metric("memory_bytes")) > 30e6);
  assert.ok(isProtected((await ask(proxy.origin, "/")).text));
  const readers = await crowd;
  const refused = readers.filter(({ statusCode }) => statusCode !== 200);
  assert.ok(refused.length > 0 && refused.length < readers.length);
  for (const { statusCode, headers } of refused)
    assert.deepEqual([statusCode, headers["retry-after"]], [503, "5"]);
  assert.equal(await metric("shed_total"), refused.length);
  // No reader has left, and the memory comes back all the same.
  await until(async () => (await metric("memory_bytes")) === 0, 60);
  for (const reader of readers.filter(({ statusCode }) => statusCode === 200))
    await assert.rejects(buffer(reader), /aborted/);
  assert.ok(isProtected((await ask(proxy.origin, "/large")).text));
});

test("a page of any coding and size comes out whole as its room grows", async () => {
  const quickly = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } };
  const codings = {
    ...COMPRESS,
    br: (page) => COMPRESS.br(page, quickly),
    identity: (page) => page,
  };
  for (const size of [262_000, 300_000, 5e6])
    for (const [coding, compress] of Object.entries(codings)) {
      const page = withComment(size);
      replies["/coded"] = [200, { ...HTML, "content-encoding": coding }, compress(page)];
      const { text } = await ask(proxy.origin, "/coded");
      assert.ok(
        isProtected(text) && text.includes(page.match(/<!--.*-->/)[0]),
        `${coding} ${size}`,
      );
    }
});

test("a long stream of lines, and one long line, reach a stranger whole", async () => {
  const line = (filler) => `${JSON.stringify({ filler, to: ADDRESS })}\n`;
  const lines = line("a ".repeat(1e6)) + line("a ".repeat(5e4)).repeat(170);
  const headers = { "content-type": "application/x-ndjson", "content-encoding": "gzip" };
  replies["/lines"] = [200, headers, COMPRESS.gzip(lines)];
  const { text } = await ask(proxy.origin, "/lines");
  assert.deepEqual(
    [text.trim().split("\n").map(JSON.parse).length, text.includes(ADDRESS)],
    [171, false],
  );
});

test("a page that can never fit gets 503, and nobody is asked to repeat what was done", async () => {
  replies["/dense"] = [200, HTML, pageOf("<br>".repeat(1e6))];
  assert.equal((await ask(proxy.origin, "/dense")).status, 503);
  const { status, headers } = await ask(proxy.origin, "/dense", { method: "POST" });
  assert.deepEqual([status, headers["retry-after"]], [503, undefined]);
  await until(() => proxy.logs.some((line) => /dense.*larger --memory/.test(line)));
});

test("a page with too many contacts to veil gives a stranger none", async () => {
  const numbers = Array.from(
    { length: 50_001 },
    (_, n) => `<p>+44 20 7946 ${`${n % 1e4}`.padStart(4, 0)}`,
  );
  replies["/book"] = [200, HTML, pageOf(numbers.join(""))];
  const { status, text } = await ask(proxy.origin, "/book");
  assert.deepEqual([status, text.includes("7946")], [200, false]);
  await until(() => proxy.logs.some((line) => line.includes("over 50000 contacts")));
});

test("a page that leaves a <font> open in each paragraph is protected", async () => {
  const lines = Array.from({ length: 20_000 }, (_, n) => `<p><font color="#${n}">Line ${n}`);
  replies["/font"] = [200, HTML, pageOf(lines.join("\n"))];
  assert.ok(isProtected((await ask(proxy.origin, "/font")).text));
});
