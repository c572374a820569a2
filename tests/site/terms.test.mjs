// The terms in every channel, from the proxy and both kinds of middleware. Parsers that others wrote
// read what comes out.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, describe, test } from "node:test";
import zlib from "node:zlib";
import yaml from "js-yaml";
import markdownIt from "markdown-it";
import robotsParser from "robots-parser";
import { built, until } from "../harness/server.ts";
import { appOf, ask, begin, HTML, listen, NOTICE, PAGE, reading } from "./harness/app.mjs";
import { frontsOf } from "./harness/fronts.mjs";

const TERMS = /Terms of use of this site.*AI training.*are welcome\./s;
const META = '<meta name="tdm-reservation" content="1"';
const [ROBOTS, RESERVATIONS] = ["/robots.txt", "/.well-known/tdmrep.json"];
const MARKDOWN = { "content-type": "text/markdown; charset=utf-8", etag: '"m"' };
const TEXT = { "content-type": "text/plain" };
const DOCUMENT = "---\ntitle: Hedges\n---\n# Hedges\n\nHazel comes back well.\n";
const GUIDE = "# Hedges\n\n> How to lay them.\n\n## Docs\n\n- [Hazel](/hazel.md)\n";
const ASKS = { accept: "text/markdown, text/html;q=0.8" };

const OWN_FILES = [
  "User-agent: *\nDisallow: /cart\nAllow: /cart/help\nSitemap: https://a.test/map.xml\n",
  "\uFEFFUSER-AGENT: GPTBot\r\nuser-agent: CCBot\r\nDisallow: /\r\n\r\nUser-agent: *\r\nDisallow:",
  "User-agent: *\nCrawl-delay: 5\n\nUser-agent: Googlebot\nDisallow: /cart\n",
  "User-agent: Googlebot\nDisallow: /*.pdf$\n\nUser-agent: CCBot\nCrawl-delay: 2",
  "<!-- generated -->\nUser-agent: *\nDisallow: /cart\n",
  "User-agent: *\rDisallow: /cart\r",
  "Disallow: /cart\n# nothing else\n",
  "",
];

/** All that the parser has to say of the owner's rules. */
function answers(text) {
  const robots = robotsParser("https://a.test/robots.txt", text);
  const paths = ["/", "/cart", "/cart/help", "/a.pdf"];
  const of = (agent) => [
    robots.getCrawlDelay(agent),
    ...paths.map((path) => robots.isAllowed(`https://a.test${path}`, agent)),
  ];
  return [robots.getSitemaps(), ...["Googlebot", "GPTBot", "CCBot", "Other"].map(of)];
}

const replies = {};
const app = appOf(replies);
const site = await listen(app);
after(site.close);
const warned = [];
console.warn = (line) => warned.push(line);

const etagged = (headers, body) => (request) =>
  request.headers["if-none-match"] === headers.etag ? [304, headers] : [200, headers, body];
const signals = ({ headers }) => [headers["content-usage"], headers["tdm-reservation"]];
const RESERVED = ["train-ai=n, search=y", "1"];

test("a build changes no answer that robots.txt gave", () => {
  for (const own of OWN_FILES) {
    const folder = built({ "index.html": PAGE, "robots.txt": own }, ["--site", "https://a.test"]);
    const text = readFileSync(`${folder}/robots.txt`, "utf8");
    assert.match(text, /^License: https:.*^Content-Usage: train-ai=n/ms);
    assert.deepEqual(answers(text), answers(own), text);
  }
});

for (const [name, startFront] of Object.entries(frontsOf(app, site))) {
  async function start(t, own = {}, options = {}) {
    for (const path of Object.keys(replies)) delete replies[path];
    Object.assign(
      replies,
      { [ROBOTS]: [404, TEXT, "No."], [RESERVATIONS]: [404, TEXT, "No."] },
      own,
    );
    warned.length = 0;
    const front = await startFront(options);
    t.after(front.close);
    const get = (path, headers, more) => ask(front.origin, path, { headers, ...more });
    return { ...front, get, logs: front.logs ?? warned };
  }

  describe(name, () => {
    test("with no settings, every channel has the terms", async (t) => {
      const { get, origin, logs } = await start(t, { "/a.png": [200, {}, "png"] });
      const page = await get("/");
      assert.deepEqual([signals(page), signals(await get("/a.png"))], [RESERVED, RESERVED]);
      assert.deepEqual(signals(await get("/", {}, { method: "HEAD" })), RESERVED);
      assert.ok(page.text.includes(META));
      const rules = await get(RESERVATIONS);
      assert.deepEqual(JSON.parse(rules.text), [{ location: "/", "tdm-reservation": 1 }]);
      assert.equal(rules.headers["content-type"], "application/json");

      const robots = (await get(ROBOTS)).text.replaceAll(" # hedgerow", "");
      assert.match(robots, TERMS);
      const group =
        "Content-Signal: search=yes, ai-input=yes, ai-train=no\nContent-Usage: train-ai=n";
      const path = page.headers.link.match(/^<(.+)>; rel="license"; type="application\/rsl/)[1];
      assert.ok(robots.includes(`\nLicense: ${origin}${path}\nUser-agent: *\n${group}`), robots);
      const licence = await get(path);
      assert.equal(licence.headers["content-type"], "application/rsl+xml");
      assert.match(licence.text, /<permits type="usage">search ai-input<.*"usage">ai-train</s);
      assert.match((await get("/.hedgerow/hedgerow.terms.txt")).text, TERMS);
      assert.deepEqual(logs, []);
    });

    test("no answer of the owner's robots.txt changes, however the file comes", async (t) => {
      const { get } = await start(t);
      for (const own of OWN_FILES) {
        replies[ROBOTS] = [
          200,
          { ...TEXT, etag: '"r"', "content-encoding": "gzip" },
          zlib.gzipSync(own),
        ];
        const { text, headers } = await get(ROBOTS, { range: "bytes=0-9" });
        assert.match(text, /^Content-Signal: /m);
        assert.deepEqual([answers(text), headers.etag], [answers(own), undefined], text);
      }
      // A site that has a file may keep it from one client. S3 says the same when it has none.
      replies[ROBOTS] = [403, TEXT, "Not you."];
      assert.equal((await get(ROBOTS)).status, 403);
      replies[ROBOTS] = [200, HTML, PAGE];
      assert.doesNotMatch((await get(ROBOTS)).text, /</);
      assert.doesNotMatch((await get(ROBOTS, { host: "a.test;b" })).text, /License/);
      replies[ROBOTS] = [403, TEXT, "No such key."];
      assert.match((await get(ROBOTS)).text, TERMS);
      for (const status of [301, 401, 429, 503]) {
        replies[ROBOTS] = [status, {}, "Not now."];
        const reply = await get(ROBOTS);
        assert.deepEqual([reply.status, reply.text], [status, "Not now."]);
      }
    });

    test("a crawler that is refused is told the terms, and can read the files", async (t) => {
      const { get } = await start(t, {}, { refuse: ["GPTBot"] });
      const agent = { "user-agent": "GPTBot/1.2" };
      const refusal = await get("/", agent);
      assert.deepEqual([refusal.status, signals(refusal)], [403, RESERVED]);
      assert.match(refusal.text, TERMS);
      assert.match((await get(ROBOTS, agent)).text, /^User-agent: GPTBot.*^Disallow: \//ms);
      assert.equal((await get(RESERVATIONS, agent)).status, 200);
    });

    test("Markdown has the terms in its first 1,000 characters, and is still itself", async (t) => {
      const long = DOCUMENT.replace("---\n#", `about: ${"hazel ".repeat(300)}end\n---\n#`);
      const { get } = await start(t, {
        "/page": [200, MARKDOWN, DOCUMENT],
        "/page.md": [200, { ...TEXT, "content-encoding": "br" }, zlib.brotliCompressSync(DOCUMENT)],
        "/long.md": [200, MARKDOWN, long],
        "/llms.txt": [200, TEXT, GUIDE],
      });
      const read = (text) => {
        const [, matter, body] = text.match(/^(?:---\n(.*?)\n---\n)?(.*)$/s);
        return [yaml.load(matter ?? ""), markdownIt({ html: true }).render(body)];
      };
      for (const [path, own, headers] of [
        ["/page", DOCUMENT, ASKS],
        ["/page.md", DOCUMENT, { range: "bytes=0-9" }],
        ["/long.md", long, { "sec-fetch-site": "none", "sec-fetch-mode": "navigate" }],
        ["/llms.txt", GUIDE, {}],
      ]) {
        const { text } = await get(path, headers);
        assert.match(text.slice(0, 1000), TERMS, path);
        const [matter, html] = read(text);
        assert.deepEqual([matter, html.replace(/<p>Terms of use.*<\/p>\n/, "")], read(own));
      }
      assert.match((await get("/llms.txt")).text, /^# Hedges\n\n> How to lay them.\n\nTerms/);
    });

    test("Markdown of any size or pace goes through, and a build's is not marked twice", async (t) => {
      const large = GUIDE + "Hazel comes back well.\n".repeat(800_000);
      const marked = readFileSync(`${built({ "a.html": PAGE, "a.md": DOCUMENT })}/a.md`, "utf8");
      let finish;
      const { get, origin } = await start(t, {
        "/llms-full.txt": [200, { ...TEXT, "content-length": large.length }, large],
        "/a.md": [200, MARKDOWN, marked],
        "/slow": (_, response) => {
          response.writeHead(200, MARKDOWN).write(`${DOCUMENT}\nMore.\n`);
          finish = () => response.end("The end.");
        },
      });
      assert.ok((await get("/llms-full.txt")).text.replace(/\n\nTerms.*\n/, "") === large);
      assert.equal((await get("/a.md")).text, marked);
      const next = reading(await begin(origin, "/slow"));
      assert.match(await next("More."), TERMS);
      finish();
      await next("The end.");
    });

    test("downloads, signed-in clients and the site's own scripts get every byte", async (t) => {
      const { get, origin } = await start(
        t,
        {
          "/a.md": etagged(MARKDOWN, DOCUMENT),
          "/own/a.md": [200, MARKDOWN, DOCUMENT],
          "/file.md": [200, { ...MARKDOWN, "content-disposition": "Attachment" }, DOCUMENT],
          "/blob.md": [200, { "content-type": "application/octet-stream" }, DOCUMENT],
          "/notes.txt": [200, TEXT, DOCUMENT],
          "/token": [200, TEXT, "abc123"],
          "/plain": [200, TEXT, DOCUMENT],
        },
        { excludePaths: ["/own"] },
      );
      assert.equal((await get("/token", ASKS)).text, "abc123");
      assert.match((await get("/plain", ASKS)).text, TERMS);
      const { headers } = await get("/a.md");
      assert.match(headers.vary, /Authorization, Sec-Fetch-Site/);
      const held = { "if-none-match": headers.etag };
      assert.equal((await get("/a.md", held)).status, 304);
      assert.match((await get("/a.md", { "if-none-match": '"m"' })).text, TERMS);
      for (const [path, sent, more] of [
        ["/a.md", { ...held, authorization: "Bearer a" }],
        ["/a.md", { ...held, "sec-fetch-site": "same-origin", "sec-fetch-mode": "cors" }],
        ["/a.md", { referer: `${origin}/docs`, accept: "*/*" }],
        ["/a.md", {}, { method: "POST" }],
        ["/own/a.md", ASKS],
        ["/file.md", ASKS],
        ["/blob.md", {}],
        ["/notes.txt", ASKS],
      ])
        assert.equal((await get(path, sent, more)).text, DOCUMENT, JSON.stringify([path, sent]));
    });

    test("what a response states by itself wins, and is reported once", async (t) => {
      const own = PAGE.replace("</head>", '<meta name="tdm-reservation" content="0"></head>');
      const link = '</own.xml>; rel="license"; type="application/rsl+xml"';
      const { get, logs } = await start(t, {
        "/usage": [200, { ...HTML, "content-usage": "train-ai=y" }, PAGE],
        "/header": [200, { ...HTML, "tdm-reservation": "0" }, PAGE],
        "/meta": [200, HTML, own],
        "/agrees": [200, { ...HTML, "content-usage": "train-ai=n", link }, PAGE],
      });
      for (const [path, expected] of [
        ["/usage", ["train-ai=y", undefined]],
        ["/header", [undefined, "0"]],
        ["/meta", [undefined, undefined]],
        ["/meta?again", [undefined, undefined]],
      ]) {
        const page = await get(path);
        assert.deepEqual([signals(page), page.text.includes(META)], [expected, false], path);
      }
      const agrees = await get("/agrees");
      assert.deepEqual([signals(agrees), agrees.headers.link], [["train-ai=n", "1"], link]);
      await until(() => logs.length > 1);
      assert.deepEqual(logs.join().match(/(header|<meta>)[^,]* permits/g).length, 2);
    });

    test("so does what the site's own files state", async (t) => {
      const rules = '[{"location": "/open/", "tdm-reservation": 0}]';
      const robots = "License: https://a.test/l\nUser-agent: *\nContent-Usage: /free/ train-ai=y\n";
      const own = { [RESERVATIONS]: [200, TEXT, rules], [ROBOTS]: [200, TEXT, robots] };
      const { get, logs } = await start(t, own);
      // The proxy asks by itself. Middleware learns them as they pass.
      if (name !== "proxy") await Promise.all([get(ROBOTS), get(RESERVATIONS)]);
      for (const path of ["/open/a", "/free/a"]) {
        const page = await get(path);
        assert.deepEqual(
          [signals(page), page.text.includes(META)],
          [["search=y", undefined], false],
        );
      }
      const other = await get("/other");
      assert.deepEqual([signals(other), other.headers.link], [RESERVED, undefined]);
      assert.equal((await get(RESERVATIONS)).text, rules);
      assert.ok((await get("/l")).text.includes(META));
      assert.equal((await get(ROBOTS)).text.replace(/^# .*\n/gm, ""), robots);
      await until(() => logs.length > 1);
      assert.equal(logs.length, 2);
    });

    test("and its own licence, which for the proxy may be behind a redirect", async (t) => {
      const robots = [200, { ...TEXT, "cache-control": "private" }, "License: https://a.test/l\n"];
      const moved = { [ROBOTS]: [301, { location: "/moved.txt" }], "/moved.txt": robots };
      const { get, logs } = await start(t, {
        ...(name === "proxy" ? moved : { [ROBOTS]: robots }),
        "/l": [200, {}, '<rsl><permits type="usage">ai-all</permits></rsl>'],
      });
      if (name !== "proxy") {
        assert.equal((await get(ROBOTS)).headers["cache-control"], "private");
        await get("/l");
      }
      assert.deepEqual(signals(await get("/")), ["search=y", undefined]);
      await until(() => /RSL licence permits/.test(logs.join()));
    });

    for (const options of [{ signals: false }, { purposes: ["personal-data"] }])
      test(`${JSON.stringify(options)} reserves nothing`, async (t) => {
        const own = { [ROBOTS]: [200, TEXT, OWN_FILES[0]], "/a.md": [200, MARKDOWN, DOCUMENT] };
        const { get } = await start(t, own, options);
        const page = await get("/");
        assert.doesNotMatch(JSON.stringify(page.headers) + page.text, /tdm-|content-usage|rsl/);
        assert.equal((await get(RESERVATIONS)).status, 404);
        replies[RESERVATIONS] = [200, HTML, PAGE];
        assert.ok((await get(RESERVATIONS)).text.includes(NOTICE));
        const [{ text: robots }, { text }] = [await get(ROBOTS), await get("/a.md")];
        assert.equal(options.purposes ? robots.replace(/^# .*\n/gm, "") : robots, OWN_FILES[0]);
        assert.match(text, /personal data/);
        assert.equal(/training/.test(text), !options.purposes);
      });
  });
}
