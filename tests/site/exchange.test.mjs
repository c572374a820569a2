// What the proxy and both kinds of middleware do to requests and responses. They must agree.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { after, before, describe, test } from "node:test";
import zlib from "node:zlib";
import { middleware } from "../../pkg/server.js";
import { built } from "../harness/server.ts";
import {
  ADDRESS,
  appOf,
  ask,
  begin,
  COMPRESS,
  DATE,
  HTML,
  listen,
  NOTICE,
  OPENING,
  PAGE,
  reading,
} from "./harness/app.mjs";
import { startProxy } from "./harness/front.ts";
import { frontsOf } from "./harness/fronts.mjs";

const replies = {};
const app = appOf(replies);
const site = await listen(app);
after(site.close);
const logged = [];
console.warn = (line) => logged.push(line);

const FRONTS = frontsOf(app, site);

const VEIL = { veil: { contacts: true } };
const NAVIGATION = { "sec-fetch-site": "none", "sec-fetch-mode": "navigate" };
const BOMB = zlib.gzipSync(OPENING + " ".repeat(40 << 20));
const UNPROTECTABLE = {
  "/fixed": [/no-transform/, { "cache-control": "public, No-Transform" }, PAGE],
  "/deep": [/nests elements/, {}, OPENING + "<div>".repeat(3000)],
  "/large": [/limit of 16 MiB/, {}, OPENING + " ".repeat(17 << 20)],
  "/bomb": [/limit of 16 MiB/, { "content-encoding": "gzip" }, BOMB],
  "/torn": [
    /cannot be decompressed/,
    { "content-encoding": "gzip" },
    zlib.gzipSync(PAGE).subarray(0, 90),
  ],
  "/odd": [/unknown coding/, { "content-encoding": "compress" }, PAGE],
};
for (const [path, [, headers, body]] of Object.entries(UNPROTECTABLE))
  replies[path] = [200, { ...HTML, ...headers, "content-length": Buffer.byteLength(body) }, body];

function assertProtected(text) {
  assert.ok(text.includes(NOTICE) && !text.includes(ADDRESS), text);
}

for (const [name, start] of Object.entries(FRONTS)) {
  describe(name, async () => {
    const [veiled, plain, strict] = await Promise.all(
      [{ ...VEIL, refuse: ["GPTBot"], skip: ["/editor"] }, {}, { ...VEIL, strict: true }].map(
        start,
      ),
    );
    after(() => Promise.all([veiled, plain, strict].map((front) => front.close())));
    const get = (path, headers, method) => ask(veiled.origin, path, { headers, method });
    const linesLike = async (pattern) => {
      // The proxy's log comes through a pipe.
      await new Promise((done) => setTimeout(done, 100));
      return (veiled.logs ?? logged).filter((line) => pattern.test(line)).length;
    };
    before(() => logged.splice(0));

    test("a page gets the notice, the veil and files that load", async () => {
      const { text, headers, bytes } = await get("/");
      assertProtected(text);
      assert.equal(Number(headers["content-length"]), bytes.length);
      const files = text.match(/\/\.hedgerow\/[^"]+/g);
      assert.equal(files.length, 4);
      for (const file of files)
        assert.match((await get(file)).headers["content-type"], /^text\/(css|javascript)/);
      assert.equal((await get("/")).text, text);
      replies["/missing"] = [404, HTML, PAGE];
      assertProtected((await get("/missing")).text);
    });

    test("with no veil, all else passes untouched", async () => {
      const page = readFileSync(`${built({ "a.html": PAGE })}/a.html`, "utf8");
      const fragment = `<tr><td>${ADDRESS}</td></tr>`;
      for (const [status, headers, body] of [
        [200, { "content-type": "application/json", etag: '"j"' }, JSON.stringify(PAGE)],
        [200, { "content-type": "application/rss+xml" }, `<rss><![CDATA[${PAGE}]]></rss>`],
        [200, HTML, `<?xml version="1.0"?>\n<rss><![CDATA[${PAGE}]]></rss>`],
        [200, HTML, JSON.stringify({ page: PAGE })],
        [200, { ...HTML, etag: '"f"', "last-modified": DATE }, fragment],
        [200, { ...HTML, "content-encoding": "br" }, zlib.brotliCompressSync(fragment)],
        [200, { "content-type": "text/vnd.turbo-stream.html" }, `<turbo-stream>${PAGE}`],
        [200, { ...HTML, "content-disposition": "attachment" }, PAGE],
        [200, HTML, page],
        [206, { "content-type": "video/mp4", "content-range": "bytes 0-1/9" }, "ab"],
        [302, { ...HTML, location: "/there", "set-cookie": ["a=1", "b=2; Path=/"] }, PAGE],
      ]) {
        replies["/other"] = [status, headers, body];
        const got = await ask(plain.origin, "/other");
        assert.deepEqual([got.status, got.bytes], [status, Buffer.from(body)]);
        for (const [name, value] of Object.entries(headers))
          assert.deepEqual(got.headers[name], value);
      }
    });

    test("a compressed page is rewritten, and no client can ask for a coding that would not be", async () => {
      for (const coding of ["gzip", "deflate", "br", ...(name === "proxy" ? ["zstd"] : [])]) {
        replies["/packed"] = [200, { ...HTML, "content-encoding": coding }, COMPRESS[coding](PAGE)];
        const { headers, bytes } = await get("/packed", { "accept-encoding": `${coding}, gzip` });
        assert.equal(headers["content-encoding"], name === "proxy" ? "gzip" : undefined);
        assertProtected(`${headers["content-encoding"] ? zlib.gunzipSync(bytes) : bytes}`);
      }
      replies["/offer"] = ({ headers }) => [200, {}, headers["accept-encoding"]];
      assert.equal(
        (await get("/offer", { "accept-encoding": "dcb, br;q=0.5, *" })).text,
        "br;q=0.5",
      );
    });

    test("a page that the site frames by itself has one framing", async () => {
      for (const framing of [{ "transfer-encoding": "chunked" }, { trailer: "Server-Timing" }]) {
        replies["/framed"] = [200, { ...HTML, ...framing }, PAGE];
        assertProtected((await get("/framed")).text);
      }
    });

    test("a charset that only the header gives is kept", async () => {
      const page = PAGE.replace("Hawthorn", "Été").replace('"en"', '"fr"');
      replies["/latin"] = [
        200,
        { "content-type": 'text/html;Charset="ISO-8859-1"' },
        Buffer.from(page, "latin1"),
      ];
      const text = (await get("/latin")).bytes.toString("latin1");
      assert.ok(
        text.includes("Été takes") && text.includes("numéros") && !text.includes("Ã"),
        text,
      );
    });

    test("a cache revalidates a page only under the settings that made it", async () => {
      for (const [validator, condition, value] of [
        ["etag", "if-none-match", '"v,1"'],
        ["last-modified", "if-modified-since", DATE],
      ]) {
        replies["/kept"] = ({ headers }) => [
          headers[condition] === value ? 304 : 200,
          { ...HTML, [validator]: value },
          PAGE,
        ];
        const { headers } = await get("/kept");
        assert.match(headers.etag, /^W\/"[^ ,"]+"$/);
        assert.equal(headers["last-modified"], undefined);
        const asking = { "if-none-match": headers.etag };
        const [again, head] = [await get("/kept", asking), await get("/kept", {}, "HEAD")];
        assert.deepEqual(
          [again.status, again.headers.etag, head.headers.etag],
          [304, headers.etag, headers.etag],
        );
        assert.equal((await ask(plain.origin, "/kept", { headers: asking })).status, 200);
        assertProtected((await get("/kept", { [condition]: value, accept: "text/html" })).text);
        replies["/kept.css"] = replies["/kept"];
        assert.equal((await get("/kept.css", { [condition]: value })).status, 304);
      }
    });

    test("a range of a page gives no way round the veil", async () => {
      replies["/a.html"] = ({ headers }) => [headers.range ? 206 : 200, HTML, PAGE];
      assertProtected((await get("/a.html", { range: "bytes=0-" })).text);
    });

    test("tags take the nonce, and only a stranger gets the veil where the script is blocked", async () => {
      const under = (policy) => [200, { ...HTML, "content-security-policy": policy }, PAGE];
      replies["/nonce"] = under(
        "script-src 'nonce-Ab+1' 'strict-dynamic' 'wasm-unsafe-eval'; style-src 'nonce-Cd'",
      );
      const { text } = await get("/nonce");
      assertProtected(text);
      assert.deepEqual(text.match(/(?<=nonce=")[^"]+/g), ["Ab+1", "Cd", "Ab+1", "Ab+1"]);
      replies["/shut"] = under("script-src 'none'");
      assertProtected((await get("/shut")).text);
      assert.match((await get("/shut", NAVIGATION)).text, RegExp(`${ADDRESS}.*${NOTICE}`, "s"));
      assert.equal(await linesLike(/Add 'self' to script-src/), 1);
      assert.equal((await ask(strict.origin, "/shut")).status, 502);
    });

    test("an error page's own policy is not logged, unless it leaves a contact clear", async () => {
      const shut = { ...HTML, "content-security-policy": "default-src 'none'" };
      replies["/missing"] = [404, shut, "<!DOCTYPE html><html><body><pre>Cannot GET</pre></body>"];
      assert.match((await get("/missing")).text, RegExp(NOTICE));
      assert.equal(await linesLike(/default-src|missing/), 0);
      replies["/gone"] = [410, shut, PAGE];
      await get("/gone");
      assert.equal(await linesLike(/gone.*blocks the veil's script/), 1);
    });

    for (const coding of ["identity", "gzip"]) {
      test(`a page that streams as ${coding} goes on streaming, and gets the notice last`, async () => {
        let sink;
        replies["/slow"] = (_, response) => {
          response.writeHead(200, { ...HTML, "content-encoding": coding });
          sink =
            coding === "gzip" ? zlib.createGzip({ flush: zlib.constants.Z_SYNC_FLUSH }) : response;
          if (sink !== response) sink.pipe(response);
          sink.write(`${OPENING}<p>Fir`);
        };
        const response = await begin(plain.origin, "/slow", {
          headers: { "accept-encoding": "gzip" },
        });
        const next = reading(
          response.headers["content-encoding"] ? response.pipe(zlib.createGunzip()) : response,
        );
        assert.match(await next("<p>Fir"), /\/\.hedgerow\/.*<\/head>/);
        sink.write("st</p><p>Second</p></bo");
        await next("Second</p>");
        sink.end("dy></html>");
        assert.match(
          await next("</html>"),
          RegExp(`First</p><p>Second</p><span[^>]*>[^<]*${NOTICE}[^<]*</span></body></html>$`),
        );
      });
    }

    test("a page that sends its head first gets the early copies as their places come", async () => {
      let sink;
      replies["/flushed"] = (_, response) => {
        sink = response.writeHead(200, HTML);
        sink.write("<!doctype html><html><head><title>T</title></head>");
      };
      const next = reading(await begin(plain.origin, "/flushed"));
      await next("</head>");
      sink.write("<body><nav><p>Menu</p></nav>");
      await next("</nav>");
      sink.end(PAGE.slice(PAGE.indexOf("<p>")));
      const shape = (await next("</html>")).replace(/<span.*?<\/span>/g, "*");
      assert.equal(
        shape.slice(shape.indexOf("<body>")).replace(/<\/?a\b.*?>|(?<=>)[^<*]+/g, ""),
        "<body>*<nav><p></p></nav><p></p><p>*</p><p></p><p></p>*</body></html>",
      );
    });

    test("with a veil, a slow page waits until it is whole, and its own events and fragments do not", async () => {
      replies["/late"] = (_, response) => {
        response.writeHead(200, HTML).write(OPENING);
        setTimeout(() => response.end(PAGE.slice(OPENING.length)), 200);
      };
      assertProtected((await get("/late")).text);
      for (const type of ["text/event-stream", "text/html"]) {
        let sink;
        replies["/events"] = (_, response) => {
          sink = response.writeHead(200, { "content-type": type });
          sink.write("<li>one</li>");
        };
        const next = reading(
          await begin(veiled.origin, "/events", { headers: { "sec-fetch-site": "same-origin" } }),
        );
        await next("one");
        sink.end("<li>two</li>");
        assert.equal(await next("two</li>"), "<li>one</li><li>two</li>");
      }
    });

    test("what cannot be protected reaches a person whole with one line, or fails under strict", async () => {
      for (const [path, [reason, , body]] of Object.entries(UNPROTECTABLE)) {
        for (const _ of [1, 2])
          assert.ok((await get(path, NAVIGATION)).bytes.equals(Buffer.from(body)), path);
        assert.equal(
          await linesLike(RegExp(`${path}.* is not protected.*${reason.source}`)),
          1,
          path,
        );
        const refused = await ask(strict.origin, path);
        assert.deepEqual([refused.status, refused.text], [502, "This page is unavailable.\n"]);
      }
    });

    test("editors are left alone, and their paths open no other page", async () => {
      const cookie = "wordpress_logged_in_1=a";
      for (const [path, headers] of [
        ["/editor/1"],
        ["/wp-admin/"],
        ["/blog/wp-admin/post.php"],
        ["/wp-login.php"],
        ["/?et_fb=1", { cookie }],
      ])
        assert.equal((await get(path, headers)).text, PAGE, path);
      for (const path of ["/editorial", "/?et_fb=1"]) assertProtected((await get(path)).text);
      for (const path of ["/wp-admin/../staff", "/wp-admin/%2e%2e/staff"])
        assert.ok(!(await get(path)).text.includes(ADDRESS), path);
    });

    test("a refused name gets 403, and can still read robots.txt", async () => {
      const agent = { "user-agent": "Mozilla/5.0 (compatible; gptbot/1.2)" };
      assert.deepEqual(
        [(await get("/", agent)).status, (await get("/robots.txt", agent)).status],
        [403, 200],
      );
      await assert.rejects(async () => start({ refuse: ["Mozilla"] }), /people's browsers/);
    });

    test("refusing link previews leaves federation alone", async (t) => {
      const front = await start({ refuse: ["preview"] });
      t.after(front.close);
      const agent = { "user-agent": "http.rb/5.2.0 (Mastodon/4.3.0; +https://social.example/)" };
      const statuses = [
        ["/", {}],
        ["/inbox", {}, "POST"],
        ["/.well-known/webfinger?resource=acct:a@b.test", {}],
        ["/author/a", { accept: "application/activity+json" }],
      ].map(
        async ([path, more, method]) =>
          (await ask(front.origin, path, { method, headers: { ...agent, ...more } })).status,
      );
      assert.deepEqual(await Promise.all(statuses), [403, 200, 200, 200]);
    });

    test("a client that leaves ends the site's stream", async () => {
      let closed;
      replies["/endless"] = (_, response) => {
        closed = once(response, "close");
        response.writeHead(200, HTML).write(OPENING);
      };
      (await begin(plain.origin, "/endless")).destroy();
      await closed;
      assertProtected((await get("/")).text);
    });
  });
}

test("with no script, a page gets the notice and its stylesheet alone", async (t) => {
  const fronts = [
    await startProxy(site.origin, ["--no-script"]),
    await FRONTS.Express({ script: false }),
  ];
  for (const front of fronts) {
    t.after(front.close);
    const { text } = await ask(front.origin, "/");
    assert.ok(text.includes(NOTICE) && !text.includes("<script"), text);
    const sheet = await ask(front.origin, text.match(/href="([^"]+\.css)"/)[1]);
    assert.match(sheet.text, /position:fixed/);
  }
  assert.throws(() => middleware({ script: false, ...VEIL }), /a veil needs the script/);
});

test("the proxy passes on early hints", async (t) => {
  const link = "</a.css>; rel=preload; as=style";
  let hinted;
  replies["/hints"] = (_, response) => {
    response.writeEarlyHints({ link });
    return new Promise((done) => {
      hinted = () => done([200, HTML, PAGE]);
    });
  };
  const proxy = await startProxy(site.origin);
  t.after(proxy.close);
  const asking = request(`${proxy.origin}/hints`, { agent: false }).end();
  const [hint] = await once(asking, "information");
  hinted();
  const [response] = await once(asking, "response");
  assert.deepEqual(
    [hint.statusCode, hint.headers.link, response.resume().statusCode],
    [103, link, 200],
  );
});
