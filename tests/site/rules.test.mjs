// Some rules run both in a page, as TypeScript, and on a server, as Rust. Each test here gives the
// same cases to the page's code and to the middleware, and expects the same answers.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { covers } from "../../js/site/page/exclusion.ts";
import { readSettings } from "../../js/site/page/settings.ts";
import { builtIn, wordsOf } from "../../js/site/page/words.ts";
import { unscramble } from "../../js/site/scramble.ts";
import { SETTINGS } from "../../js/site/shared.ts";
import { findContacts } from "../../js/site/veil/contacts.ts";
import { protect } from "../../pkg/server.js";

let state = 1;
/** Seeded, so that a failure repeats. */
function below(limit) {
  state = (state * 48271) % 0x7fffffff;
  return state % limit;
}
const oneOf = (items) => items[below(items.length)];
const made = (pieces, most) =>
  Array.from({ length: 1 + below(most) }, () => oneOf(pieces)).join("");

async function served(handler, body, path = "/") {
  const headers = { "content-type": "text/html; charset=utf-8" };
  const request = new Request(`http://site.test${path}`);
  return (await handler(request, () => new Response(`<!doctype html>${body}`, { headers }))).text();
}

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const foundInPage = (text, lang) =>
  findContacts(text, lang).map(([start, end]) => text.slice(start, end));

const veiling = protect({ veil: { contacts: true } });
async function foundOnServer(texts, lang = "") {
  // A text could be the label of the next.
  const body = texts.map((text) => `<h2>${escaped(text)}</h2>;`).join("");
  const page = await served(veiling, `<html lang="${lang}">${body}`);
  const veiled = (markup) =>
    [...markup.matchAll(/data-t="(.*?)"/g)].map(([, it]) => unscramble(it));
  return page.split("<h2>").slice(1).map(veiled);
}

test("contacts are found, and what only resembles one is not", async () => {
  const cases = JSON.parse(readFileSync(new URL("contacts.json", import.meta.url), "utf8"));
  const wrong = [];
  for (const { lang = "en", text, finds } of cases) {
    const found = [foundInPage(text, lang), (await foundOnServer([text], lang))[0]];
    if (found.some((it) => `${it}` !== `${finds}`)) wrong.push({ text, found });
  }
  assert.deepEqual(wrong.map(JSON.stringify), []);
});

test("both find the same contacts in made-up text", async () => {
  const pieces = [
    ..."ada b.c O'Neil jürgen иван 用户 संपर्क ไทย ب İ ſ K ẞ µ ª × ² ٣ 𝒶 😀 é É x xn--p1ai".split(
      " ",
    ),
    ..."@ @ @ ＠ . . .test .test .CO.uk .中国 .рф @a.test @163.com // : ~ _ - + # / , ( )".split(
      " ",
    ),
    ..."0 00 01 030 1 12 123 555 4567 89012 ０ ３４ +44 (0) (030) – ー 01632 960123".split(" "),
    ..."Tel tél. TÉLÉPHONE: telefono Fax: mobilé call hotel 電話 电话 ．".split(" "),
    ...'Mob ТЕЛ Τηλ โทร هاتف No. us (home) ! acct: .service .po .com ۰۹ ४५ * " = wa.me/'.split(" "),
    ...[
      "\n  ",
      " ID ",
      "order",
      "+37.7749295",
      " ",
      " ",
      " ",
      " ",
      "\u00a0",
      "\u3000",
      "\u0301",
      "555-123-4567",
      "01.23.45.67.89",
    ],
  ];
  const texts = Array.from({ length: 60_000 }, () => made(pieces, 9));
  const onServer = await foundOnServer(texts);
  const answers = texts.map((text, index) => [text, foundInPage(text), onServer[index]]);
  assert.deepEqual(
    answers
      .filter(([, page, server]) => `${page}` !== `${server}`)
      .slice(0, 20)
      .map(JSON.stringify),
    [],
  );
  assert.ok(onServer.filter((finds) => finds.length).length > 3000);
});

test("both exclude the same paths", async () => {
  const given = [
    ["/admin", "/admin/users", true],
    ["/admin/", "/admin", true],
    ["/admin", "/admin.html", true],
    ["/admin", "/administration", false],
    ["/", "/index.html", true],
    ["/", "/about", false],
    ["/admin", "//admin", false],
    ["/docs/*.pdf", "/docs/a/b.pdf", true],
    ["/docs/*.pdf", "/docs/a-pdf", false],
    ["/c++ (old)", "/c++%20(old)", true],
    ["/café", "/caf%c3%a9", true],
    ["/[a]", "/a", false],
    ["/r", "/r&d/", false],
    ["/r&d", "/r&d/", true],
    ["/café", "/caf%C3%A9/10%", true],
  ];
  const pieces = ["/", "/", "a", "a", "b", ".html", "index", "é", "%C3%A9", "+", "&", "*"];
  const patterns = Array.from(
    { length: 60 },
    () => oneOf(["/", "/", "*"]) + made([...pieces, "*"], 3),
  );
  const paths = ["/", ...Array.from({ length: 40 }, () => `/${made(pieces, 4)}`)];
  const seen = new Set();
  for (const [pattern, ownPath, expected] of [...given, ...patterns.map((it) => [it])]) {
    const handler = protect({ excludePaths: [pattern] });
    for (const path of ownPath ? [ownPath] : paths) {
      const onServer = !(await served(handler, "<p>Hazel", path)).includes("popover");
      assert.equal(covers(pattern, path), onServer, `${pattern} ${path}`);
      assert.equal(onServer, expected ?? onServer, `${pattern} ${path}`);
      if (!ownPath) seen.add(onServer);
    }
  }
  assert.equal(seen.size, 2);
});

test("a query excludes on both sides, and never lifts a server's veil", async () => {
  const excludePaths = ["*monitor=1"];
  const [plain, veiling] = [{}, { veil: { contacts: true } }].map((more) =>
    protect({ excludePaths, ...more }),
  );
  for (const [address, isCovered] of [
    ["/?monitor=1", true],
    ["/a?b&monitor=%31&c", true],
    ["/?monitor=10", false],
  ]) {
    assert.equal(covers("*monitor=1", address), isCovered);
    assert.equal((await served(plain, "<p>Hazel", address)).includes("popover"), !isCovered);
    const page = await served(veiling, "<p>Write to ada@mill.example", address);
    assert.deepEqual([page.includes("not permit"), page.includes("ada@")], [!isCovered, false]);
  }
  assert.ok(covers("/café", "/caf%C3%A9?off=10%") && covers("*a=1&b=2", "/?a=1&b=2"));
  assert.ok(covers("/", "/?ref=x") && covers("/admin", "/admin?page=2"));
});

test("both take the same values, and every setting's type has some of each kind", () => {
  const urls = ["/", "/a/", "HTTPS://c.example/a", "http://", "c.example", "//c", "/a?b", "/a b"];
  const notice = { id: "a", text: "Stop." };
  const values = {
    choice: ["hidden", "spans", "other", 3],
    choices: [["probing"], [], ["spam"], "probing"],
    flag: [true, false, null, "maybe", 2],
    notices: [
      [notice],
      [{ id: "a" }],
      [{ ...notice, id: "a b" }],
      [{ ...notice, breif: "No." }],
      [{ ...notice, weight: -1 }],
      {},
    ],
    paths: [["/a", "*b"], ["a"], "/a", [1]],
    selector: ["p", 1],
    snapshot: [{ notices: [notice] }, { notices: [] }, { version: 2, notices: [notice] }, []],
    url: [...urls, "https://user@c.example", "ftp://c.example", 1],
  };
  for (const { key, kind } of SETTINGS.filter(({ key }) => key !== "enabled")) {
    const verdicts = values[kind].map((value) => {
      const [group, inner] = key.split(".");
      const given = { [group]: inner ? { contacts: true, [inner]: value } : value };
      const isTaken = !readSettings({ given }, true).problems.length;
      const label = JSON.stringify(given);
      if (isTaken) protect(given);
      else assert.throws(() => protect(given), TypeError, label);
      return isTaken;
    });
    assert.equal(new Set(verdicts).size, 2, key);
  }
});

test("both word each built-in notice alike, for any purposes and language", async () => {
  const all = SETTINGS.find(({ key }) => key === "purposes").choices;
  const plain = (markup) => markup.replaceAll("&quot;", '"').replace(/<.*>/, "").trim();
  for (const [index, notice] of builtIn().entries())
    for (let chosen = 1; chosen < 1 << all.length; chosen++) {
      const purposes = all.filter((_, bit) => (chosen >> bit) & 1);
      const handler = protect({ purposes, snapshot: { notices: [notice] } });
      for (const [lang, folder] of Object.entries({ en: "en", xx: "en", pt_BR: "pt", JA: "ja" })) {
        const file = `../../crates/site/core/data/notices/${folder}/${notice.id.split(":")[1]}.txt`;
        const translations = {
          [folder]: { [index]: readFileSync(new URL(file, import.meta.url), "utf8") },
        };
        const page = await served(
          handler,
          `<html lang=${lang}>${`<p>${"Hazel ".repeat(20)}</p>`.repeat(3)}`,
        );
        const [brief, text] = [...page.matchAll(/<span .*?>(.*?)<\/span>/g)].map(([, it]) =>
          plain(it),
        );
        assert.deepEqual(wordsOf(notice, { purposes, translations }, lang), { text, brief });
      }
    }
});
