// With `veil.contacts`, no answer gives a stranger a contact, and the site's own clients lose none.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { after, describe, test } from "node:test";
import { promisify } from "node:util";
import zlib from "node:zlib";
import express from "express";
import { middleware } from "../../pkg/server.js";
import { built, folderWith, freePort, until } from "../harness/server.ts";
import {
  ADDRESS,
  appOf,
  ask,
  begin,
  HTML,
  listen,
  NOTICE,
  OPENING,
  PAGE,
  reading,
} from "./harness/app.mjs";
import { startNginx, startOn, startProxy } from "./harness/front.ts";
import { frontsOf } from "./harness/fronts.mjs";

const VEIL = { veil: { contacts: true } };
const typed = (type, body, headers) => [200, { "content-type": type, ...headers }, body];
const page = (markup) => typed("text/html", PAGE.replace("</body>", `${markup}</body>`));
const JSON_BODY = `[{"name": "Q", "email": "${ADDRESS}", "n": 1.0}]`;

/** An insider gets each of these byte for byte. */
const DATA = {
  "/staff.json": typed("application/json", JSON_BODY),
  "/api/users": [404, { "content-type": "application/problem+json" }, JSON_BODY],
  "/packed.json": typed("application/json", zlib.gzipSync(JSON_BODY), {
    "content-encoding": "gzip",
  }),
  "/feed.xml": typed("application/rss+xml", `<rss><author>${ADDRESS}</author></rss>`),
  "/events.ics": typed("text/calendar", `ORGANIZER:mailto:${ADDRESS}\r\n`),
  "/staff.csv": typed("text/csv", Buffer.from(`\ufeffname,email\r\nQ,${ADDRESS}\r\n`, "utf16le")),
  "/STAFF.CSV": typed("application/vnd.ms-excel", ADDRESS),
  "/q.vcf": typed("application/octet-stream", `EMAIL:${ADDRESS}\r\n`),
  "/llms-full.txt": typed("text/plain", `# Staff\n\n${"Hazel.\n\n".repeat(10_000)}${ADDRESS}\n`),
  "/markdown": typed("text/markdown", `# Staff\n\n${ADDRESS}\n`),
  "/app.js": typed("text/javascript", `write("${ADDRESS}")`),
  "/fragment": typed(
    "text/html",
    `<tr><td title="${ADDRESS}">${ADDRESS.replace("@", "<b>@</b>")}</td></tr>`,
  ),
  "/no-doctype": typed("text/html", `<h1>Staff</h1><p>${ADDRESS}</p>`),
  "/mislabelled": typed("text/html", JSON_BODY),
  "/amp": typed("text/html", PAGE.replace("<html", "<html amp")),
  "/built": typed("text/html", readFileSync(`${built({ "a.html": PAGE })}/a.html`)),
  "/moved": [302, { ...HTML, location: "/" }, PAGE],
  "/no-transform": typed("text/html", PAGE, { "cache-control": "no-transform" }),
  "/download": typed("text/html", PAGE, { "content-disposition": "attachment" }),
  "/deep": typed("text/html", `${OPENING}${"<div>".repeat(3000)}${ADDRESS}`),
};
const PAGES = {
  "/select": page(`<select><option value="1">${ADDRESS}</option></select>`),
  "/json-ld": page(`<script type="application/ld+json">{"email":"${ADDRESS}"}</script>`),
  "/meta": page(`<meta name="description" content="Ask ${ADDRESS}.">`),
  "/title": typed("text/html", PAGE.replace(">T<", `>${ADDRESS}<`)),
  "/label": page(`<label>${ADDRESS}</label><noscript>${ADDRESS}</noscript><!-- ${ADDRESS} -->`),
  "/attribute": page(
    `<a href="mailto:${ADDRESS}" title="${ADDRESS}" aria-label="${ADDRESS}">Q</a>`,
  ),
  "/xhtml": typed("application/xhtml+xml", PAGE.replace("<!doctype html>", "")),
  "/csp": typed("text/html", PAGE, { "content-security-policy": "script-src 'none'" }),
};
const UNREADABLE = {
  "/large.json": typed("application/json", `"${" ".repeat(17 << 20)}${ADDRESS}"`),
  "/odd.json": typed("application/json", JSON_BODY, { "content-encoding": "compress" }),
};
const replies = { ...DATA, ...PAGES, ...UNREADABLE };
const app = appOf(replies);
const site = await listen(app);
after(site.close);
const logged = [];
console.warn = (line) => logged.push(line);

const OWN_FETCH = { "sec-fetch-site": "same-origin", "sec-fetch-mode": "cors" };
const NAVIGATION = { "sec-fetch-site": "none", "sec-fetch-mode": "navigate" };
const SIGNED_IN = { authorization: "Bearer a" };
const hasAddress = ({ bytes }) =>
  ["utf8", "utf16le"].some((it) => bytes.toString(it).includes("larkspur"));

for (const [name, start] of Object.entries(frontsOf(app, site))) {
  describe(name, async () => {
    const front = await start({ ...VEIL, skip: ["/skipped"], excludePaths: ["/press"] });
    after(front.close);
    const get = (path, headers, method) => ask(front.origin, path, { headers, method });

    test("no route gives a stranger an address", async () => {
      const elsewhere = { referer: "http://other.test/", "sec-fetch-site": "cross-site" };
      for (const path of Object.keys({ ...DATA, ...PAGES })) {
        for (const headers of [{}, elsewhere, { "hx-request": "true" }, { accept: "text/html" }]) {
          const got = await get(path, headers);
          assert.deepEqual([got.status, hasAddress(got)], [replies[path][0], false], path);
          assert.match(got.bytes.toString().replaceAll("\0", ""), /withheld/, path);
        }
      }
      for (const path of [...Object.keys(PAGES), "/no-doctype", "/download"])
        assert.ok((await get(path)).text.includes(NOTICE), path);
      const { text, headers } = await get("/staff.json");
      assert.deepEqual([JSON.parse(text)[0].name, headers["hedgerow-withheld"]], ["Q", "1"]);
    });

    test("the site's own page and a signed-in client get every byte, which no shared cache keeps", async () => {
      for (const [path, [, , body]] of Object.entries({ ...DATA, ...UNREADABLE })) {
        for (const headers of [OWN_FETCH, SIGNED_IN, { referer: `${front.origin}/a` }]) {
          const got = await get(path, headers);
          assert.ok(got.bytes.equals(Buffer.from(body)), path);
          assert.match(got.headers["cache-control"], /private/, path);
        }
      }
      assert.equal((await get("/staff.json", NAVIGATION)).text, JSON_BODY);
      assert.equal((await get("/staff.json", {}, "POST")).text, JSON_BODY);
    });

    test("a page is veiled for all but a signed-in program", async () => {
      for (const headers of [OWN_FETCH, NAVIGATION, { ...NAVIGATION, ...SIGNED_IN }])
        assert.ok(!hasAddress(await get("/select", headers)));
      assert.equal((await get("/", SIGNED_IN)).text, PAGE);
    });

    test("data with no contact, and what the owner makes public, passes with its headers", async () => {
      const headers = { etag: '"a"', "cache-control": "public, max-age=60" };
      for (const [path, body] of [
        ["/plain.json", "[1]"],
        ["/skipped/a.json"],
        ["/press/a.json"],
        ["/.well-known/security.txt"],
      ]) {
        replies[path] = typed("application/json", body ?? JSON_BODY, headers);
        const got = await get(path);
        assert.deepEqual(
          [got.text, got.headers.etag, got.headers["cache-control"], got.headers.vary],
          [body ?? JSON_BODY, ...Object.values(headers), undefined],
        );
      }
    });

    test("a large binary file that the site calls text passes", async () => {
      replies["/disk.iso"] = typed("text/plain", Buffer.alloc(17 << 20));
      assert.equal((await get("/disk.iso")).bytes.length, 17 << 20);
    });

    test("what cannot be searched is refused with the terms, and the owner is told once", async () => {
      logged.splice(0);
      for (const path of [...Object.keys(UNREADABLE), "/odd.json"]) {
        const { status, text } = await get(path);
        assert.deepEqual([status, /Terms of use/.test(text)], [403, true]);
      }
      await new Promise((done) => setTimeout(done, 100));
      assert.equal(
        (front.logs ?? logged).filter((line) => /odd.json.*refused/.test(line)).length,
        1,
      );
    });

    test("neither a range nor another audience's tag gives a way round", async () => {
      for (const [path, type, body] of [
        ["/ranged", "text/html", PAGE],
        ["/ranged.csv", "text/csv", ADDRESS],
      ]) {
        replies[path] = ({ headers }) => [
          headers["if-none-match"] === '"a"' ? 304 : headers.range ? 206 : 200,
          { "content-type": type, etag: '"a"' },
          body,
        ];
        const got = await get(path, { range: "bytes=0-" });
        assert.deepEqual([got.status, hasAddress(got)], [200, false]);
      }
      const asking = { "if-none-match": (await get("/ranged.csv")).headers.etag };
      assert.equal((await get("/ranged.csv", asking)).status, 304);
      assert.equal((await get("/ranged.csv", { ...asking, ...OWN_FETCH })).text, ADDRESS);
    });

    test("events go on streaming, a line at a time", async () => {
      let sink;
      replies["/events"] = (_, response) => {
        sink = response.writeHead(200, { "content-type": "text/event-stream" });
        sink.write(`data: one\n\ndata: ${ADDRESS.slice(0, 20)}`);
      };
      const next = reading(await begin(front.origin, "/events"));
      await next("one");
      sink.end(`${ADDRESS.slice(20)}\n\ndata: ${ADDRESS}`);
      assert.match(await next("it)\n\ndata: (w"), /^data: one\n\ndata: \(withheld/);
    });
  });
}

test("a range of a file with no extension is veiled under express.static", async (t) => {
  const files = express.static(folderWith({ "staff.html": PAGE }), { extensions: ["html"] });
  const server = await listen(express().use(middleware(VEIL)).use(files));
  t.after(server.close);
  for (const range of ["bytes=0-", "bytes=200-400"]) {
    const got = await ask(server.origin, "/staff", { headers: { range } });
    assert.deepEqual([got.status, hasAddress(got)], [200, false]);
  }
});

for (const more of ["", "proxy_ignore_headers Vary;"]) {
  test(`nginx's cache never hands one audience's answer to the other. ${more}`, async (t) => {
    const proxy = await startProxy(site.origin, ["--veil-contacts"]);
    const nginx = await startNginx(
      `location / { proxy_pass ${proxy.origin}; proxy_cache all; proxy_cache_valid 10m; ${more} add_header X-Cache $upstream_cache_status; }`,
      "proxy_cache_path cache keys_zone=all:1m;",
    );
    t.after(() => Promise.all([nginx.close(), proxy.close()]));
    const kept = { "cache-control": "public, s-maxage=600", "x-accel-expires": "600" };
    replies["/kept.json"] = typed("application/json", JSON_BODY, kept);
    replies["/kept-row"] = typed("text/html", `<td>${ADDRESS}</td>`, kept);
    replies["/kept-csp"] = typed("text/html", PAGE, { ...kept, ...PAGES["/csp"][1] });
    replies["/kept-clean.json"] = typed("application/json", "[]", kept);
    const get = (path, headers) => ask(nginx.origin, path, { headers });
    for (const path of ["/kept.json", "/kept-row", "/kept-csp"]) {
      for (const [index, insider] of [OWN_FETCH, SIGNED_IN].entries()) {
        for (const order of [
          [insider, {}, insider],
          [{}, insider, {}],
        ]) {
          const url = `${path}?${index}${order[0] === insider}`;
          for (const headers of order)
            assert.equal(hasAddress(await get(url, headers)), headers === insider, url);
        }
      }
    }
    // One of nginx's workers may answer before it has stored the answer for the others.
    await until(
      async () => (await get("/kept-clean.json", OWN_FETCH)).headers["x-cache"] === "HIT",
    );
    assert.equal((await get("/kept-clean.json")).headers["x-cache"], "HIT");
  });
}

describe("WebDAV, with Apache and cadaver", async () => {
  const [port, modules] = [await freePort(), "/usr/lib/apache2/modules"];
  const names = "mpm_event authz_core authz_user authn_core authn_file auth_basic mime dav dav_fs";
  const files = { "open/a.html": PAGE, "open/a.vcf": `EMAIL:${ADDRESS}\n`, "shut/a.html": PAGE };
  const folder = folderWith({
    ...files,
    types: "text/html html\ntext/vcard vcf\n",
    // The password is "b".
    users: "a:{SHA}6dcfXufJLW3J6S/9rRe4vUlBj5g=\n",
    ".netrc": "machine 127.0.0.1 login a password b\n",
    conf: `${names
      .split(" ")
      .map((it) => `LoadModule ${it}_module ${modules}/mod_${it}.so`)
      .join("\n")}
      ServerName localhost\nListen 127.0.0.1:${port}\nPidFile pid\nErrorLog errors\nUser nobody\nGroup nogroup
      TypesConfig types\nDocumentRoot .\nDavLockDB locks\n<Location />\nDav On\n</Location>
      <Location /shut>\nAuthType Basic\nAuthName a\nAuthUserFile users\nRequire valid-user\n</Location>`,
  });
  for (const path of ["", "open", "shut", ...Object.keys(files)])
    chmodSync(`${folder}/${path}`, 0o777);
  const apache = await startOn(port, process.env.APACHE ?? "apache2", [
    "-d",
    folder,
    "-f",
    "conf",
    "-X",
  ]);
  const proxy = await startProxy(apache.origin, ["--veil-contacts"]);
  after(() => Promise.all([proxy.close(), apache.close()]));

  async function roundTrip(path) {
    const [collection, name] = path.split("/");
    const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder } };
    const run = promisify(execFile)(
      process.env.CADAVER ?? "cadaver",
      [`${proxy.origin}/${collection}/`],
      options,
    );
    run.child.stdin.end(`get ${name} ${collection}-${name}\nput ${collection}-${name} ${name}\n`);
    const { stdout } = await run;
    assert.equal(readFileSync(`${folder}/${path}`, "utf8"), files[path]);
    return { stdout, got: readFileSync(`${folder}/${collection}-${name}`, "utf8") };
  }

  test("a signed-in client gets the file itself", async () => {
    const { stdout, got } = await roundTrip("shut/a.html");
    assert.deepEqual([stdout.match(/succeeded/g).length, got], [2, PAGE]);
  });

  test("any other saves a page without the veil, and cannot save data that lacks its contacts", async () => {
    const { stdout, got } = await roundTrip("open/a.html");
    assert.deepEqual([stdout.match(/succeeded/g).length, got.includes(ADDRESS)], [2, false]);
    assert.match((await roundTrip("open/a.vcf")).stdout, /409/);
  });

  test("a save may depend on the tag that the proxy gave", async () => {
    // Apache's tag is weak for the first second of a file's life.
    await new Promise((done) => setTimeout(done, 1100));
    const { bytes, headers } = await ask(proxy.origin, "/open/a.html");
    const save = () =>
      ask(proxy.origin, "/open/a.html", {
        method: "PUT",
        headers: { "if-match": headers.etag },
        body: bytes,
      });
    assert.deepEqual([(await save()).status, (await save()).status], [204, 412]);
  });
});
