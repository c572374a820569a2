// A person reaches each contact of a page that a build or a server has veiled, wherever it stands
// and whether or not the veil's script runs.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Generator } from "@angular/service-worker/config";
import { changedPixels, pixels, spoken } from "../../harness/person.ts";
import { built, folderWith, ROOT, startSite, until } from "../../harness/server.ts";
import { startNginx, startProxy } from "../harness/front.ts";
import { ARTICLE, html, NOTICE, setUp } from "./fixture.mjs";
import { ADDRESS } from "./veiled.mjs";

const world = setUp();
const NO_SCRIPT = { javaScriptEnabled: false };
const CONTACT = `<p id="contact">Write to <a href="mailto:${ADDRESS}">${ADDRESS}</a>, or <a href="tel:+442079460123">ring</a>.</p>`;
const PAGE = html(ARTICLE + CONTACT, "");
const READ = `Write to ${ADDRESS}, or ring +442079460123.`;
const build = (files) => built(files, ["--veil-contacts"]);

async function proxied(t, routes, flags = []) {
  const site = await startSite();
  for (const [path, reply] of Object.entries(routes)) site.routes.set(path, reply);
  const proxy = await startProxy(site.origin, ["--veil-contacts", ...flags]);
  t.after(() => [site.close(), proxy.close()]);
  return proxy;
}

test("with JavaScript off, under any policy, a contact is read and spoken", async () => {
  const folder = build({ "a.html": PAGE });
  for (const headers of [{}, { "content-security-policy": "default-src 'none'" }]) {
    const page = await world.visit(`${world.site.mount(folder, headers)}a.html`, NO_SCRIPT);
    assert.equal(await page.innerText("#contact"), READ);
    assert.ok((await spoken(page)).includes(`link: ${ADDRESS}`));
    assert.doesNotMatch(await spoken(page), /withheld/);
  }
});

test("so it is in a sandboxed frame, and in a saved copy", async () => {
  const folder = build({ "a.html": PAGE });
  const framed = await world.open(
    html(`<iframe sandbox src="${world.site.mount(folder)}a.html"></iframe>`, ""),
  );
  assert.equal(await framed.frameLocator("iframe").locator("#contact").innerText(), READ);
  const copy = folderWith({ "a.html": readFileSync(`${folder}/a.html`) });
  const saved = await world.visit(pathToFileURL(`${copy}/a.html`).href);
  assert.equal(await saved.innerText("#contact"), READ);
});

test("the site's own script parses a page, and inserts a fragment, as they were written", async () => {
  const row = `<tr><td title="${ADDRESS}">${ADDRESS}</td></tr>`;
  const root = world.site.mount(
    build({ "a.html": PAGE, "b.html": html("<table id=rows></table>", ""), "row.html": row }),
  );
  const page = await world.visit(`${root}b.html`);
  const text = (name) => `await (await fetch("${name}")).text()`;
  assert.deepEqual(
    await page.evaluate(`(async () => {
      rows.createTBody().innerHTML = ${text("row.html")};
      const parsed = [new DOMParser().parseFromString(${text("a.html")}, "text/html"), Document.parseHTMLUnsafe(${text("a.html")})];
      return [rows.tBodies[0].innerHTML, ...parsed.map(({ body }) => body.innerHTML)] })()`),
    [row, ARTICLE + CONTACT, ARTICLE + CONTACT],
  );
});

const PLACES = `<label><input type="checkbox"> Copy to ${ADDRESS}</label>
<form><select name="to"><option>${ADDRESS}<option value="2">Ben, 020 7946 0123</select>
<input name="from" value="${ADDRESS}"><textarea name="text">Ask ${ADDRESS} &amp; Ben</textarea></form>
<a href="/?to=ada%40larkspur.test" title=${ADDRESS} aria-label="Write to ${ADDRESS}" onclick="return said('${ADDRESS}')">Ada</a>
<svg height="30"><text y="20">${ADDRESS}</text></svg><template id="card"><p title="${ADDRESS}">${ADDRESS}</p></template>
<script type="application/json" id="data">{"to": "${ADDRESS}", "phone": 2015550123}</script>
<script>window.seen = ["${ADDRESS}", JSON.parse(data.text), card.innerHTML, document.querySelector("a").outerHTML.split("onclick")[0], [...new FormData(document.forms[0])], early];
window.said = (text) => { seen.push(text); return false }</script>`;
const EVERYWHERE = html(PLACES, "<script>window.early = document.title</script>").replace(
  "Test",
  ADDRESS,
);

test("a select that was laid out with a stand-in gets its own width, and keeps its choice", async () => {
  const select = `<select><option>Ben<option>${ADDRESS}</select>`;
  const url = world.site.mount(build({ "a.html": PAGE, "part.html": select }));
  const veiled = await (await fetch(`${url}part.html`)).text();
  assert.doesNotMatch(veiled, /larkspur/);
  const page = await world.visit(`${url}a.html`);
  const insert = async ([markup, choice]) => {
    document.body.insertAdjacentHTML("beforeend", markup);
    const added = document.body.lastElementChild;
    added.selectedIndex = choice;
    added.getBoundingClientRect();
    await new Promise(requestAnimationFrame);
    return [added.offsetWidth, added.selectedIndex, added.innerHTML];
  };
  for (const choice of [-1, 0, 1]) {
    const expected = await page.evaluate(insert, [select, choice]);
    assert.deepEqual(await page.evaluate(insert, [veiled, choice]), expected);
  }
});

test("each place has its contact back before a script of the page reads it", async () => {
  const url = `${world.site.mount(build({ "a.html": EVERYWHERE }))}a.html`;
  assert.doesNotMatch(await (await fetch(url)).text(), /larkspur|7946|2015550123/);
  const [bare, page] = [await world.open(EVERYWHERE), await world.visit(url)];
  assert.equal(changedPixels(await pixels(bare), await pixels(page)), 0);
  assert.equal(await spoken(page), await spoken(bare));
  for (const tab of [bare, page]) await tab.click("a");
  assert.deepEqual(await page.evaluate("seen"), await bare.evaluate("seen"));
  assert.deepEqual(page.logs, []);
  const plain = await world.visit(url, NO_SCRIPT);
  assert.match(await plain.innerText("form"), /larkspur\.test 020 7946 0123.*larkspur\.test/s);
});

test("with JavaScript off, a form behind the proxy sends what the owner wrote", async (t) => {
  const { origin } = await proxied(t, {
    "/": { body: EVERYWHERE.replace("</form>", "<button>Send</button></form>") },
  });
  const page = await world.visit(origin, NO_SCRIPT);
  await page.click("button");
  await page.waitForURL(/to=/);
  assert.deepEqual(
    [...new URL(page.url()).searchParams.values()],
    [ADDRESS, ADDRESS, `Ask ${ADDRESS} & Ben`],
  );
  assert.doesNotMatch(await (await fetch(origin)).text(), /larkspur/);
});

test("XHTML and a page with no doctype are veiled, and read as before", async (t) => {
  const xhtml = `<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="/a.js"/></head><body>${ARTICLE}<div/>${CONTACT}</body></html>`;
  const { origin } = await proxied(t, {
    "/x": { body: xhtml, headers: { "content-type": "application/xhtml+xml" } },
    "/bare": { body: ARTICLE.replace(/<h1>.*<\/h1>/, "") + CONTACT },
    "/a.js": { body: "" },
  });
  for (const path of ["/x", "/bare"]) {
    const page = await world.visit(origin + path);
    assert.equal(
      await page.evaluate("document.querySelector('#contact').textContent"),
      `Write to ${ADDRESS}, or ring.`,
    );
    assert.ok(
      !(await page.content()).includes(ADDRESS) && (await page.locator(NOTICE).count()),
      path,
    );
    assert.deepEqual(page.logs, []);
  }
});

test("a page in UTF-16 gets its contacts back", async () => {
  const url = `${world.site.mount(build({ "a.html": Buffer.from(`\ufeff${PAGE}`, "utf16le") }))}a.html`;
  const page = await world.visit(url);
  assert.equal(await page.evaluate("contact.textContent"), `Write to ${ADDRESS}, or ring.`);
  assert.deepEqual(page.logs, []);
});

test("a number that only the server knows stays veiled in the page", async (t) => {
  const { origin } = await proxied(t, {
    "/": { body: html("<p id=line>Ask Ada on 81234 56789.</p>", "").replace('"en"', '"en-IN"') },
  });
  const page = await world.visit(origin);
  assert.equal(await page.evaluate("line.textContent"), "Ask Ada on 81234 56789.");
  assert.doesNotMatch(await page.content(), /81234/);
});

test("the site's own fetch and a person's download get every byte", async (t) => {
  const files = { "/a.json": `{"to": "${ADDRESS}"}`, "/row": `<td>${ADDRESS}</td>`, "/file": PAGE };
  const { origin } = await proxied(t, {
    "/": { body: html('<a href="/file">Save</a>', "") },
    "/a.json": { body: files["/a.json"], headers: { "content-type": "application/json" } },
    "/row": { body: files["/row"] },
    "/file": { body: PAGE, headers: { "content-disposition": "attachment" } },
  });
  const page = await world.visit(origin);
  for (const [path, body] of Object.entries(files))
    assert.equal(await page.evaluate(`fetch("${path}").then((it) => it.text())`), body);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
  assert.equal(readFileSync(await download.path(), "utf8"), PAGE);
});

test("with its prefix moved, the proxy works under a sub-path of a server that denies dot paths", async (t) => {
  const proxy = await proxied(t, { "/": { body: PAGE } }, ["--prefix", "/shop/hedgerow"]);
  const nginx =
    await startNginx(`location ~ /\\. { deny all; } location = /favicon.ico { return 204; }
    location /shop/ { proxy_pass ${proxy.origin}/; proxy_set_header Host $http_host; }`);
  t.after(nginx.close);
  const page = await world.visit(`${nginx.origin}/shop/`);
  assert.equal(await page.evaluate("contact.firstElementChild.href"), `mailto:${ADDRESS}`);
  await until(async () => (await (await proxy.get("/v1/stats")).json()).views);
  assert.deepEqual(page.logs, []);
});

/** A site with Angular's real service worker, and the list of hashes that its build writes. */
async function angularSite() {
  const files = {
    "index.html": html(`${ARTICLE}${CONTACT}<script src="/main.js"></script>`, ""),
    "main.js": 'navigator.serviceWorker.register("/ngsw-worker.js")',
  };
  const disk = {
    list: async () => Object.keys(files).map((name) => `/${name}`),
    hash: async (path) => createHash("sha1").update(files[path.slice(1)]).digest("hex"),
  };
  const assetGroups = [{ name: "app", installMode: "prefetch", resources: { files: ["/**"] } }];
  const list = await new Generator(disk, "/").process({ index: "/index.html", assetGroups });
  const worker = readFileSync(`${ROOT}/node_modules/@angular/service-worker/ngsw-worker.js`);
  return { ...files, "ngsw.json": JSON.stringify(list, null, 2), "ngsw-worker.js": worker };
}

for (const way of ["a build", "the proxy"]) {
  test(`Angular's service worker keeps a page of ${way}, and serves it once the site is away`, async (t) => {
    const [files, site] = [await angularSite(), await startSite()];
    site.mount(
      way === "a build" ? build(files) : folderWith(files),
      { "cache-control": "max-age=600" },
      "/",
    );
    site.routes.get("/ngsw.json").headers = { "content-type": "application/json" };
    const front = way === "a build" ? site : await startProxy(site.origin, ["--veil-contacts"]);
    t.after(() => [site.close(), front.close()]);
    const page = await world.visit(`${front.origin}/index.html`);
    await until(() => page.evaluate("!!navigator.serviceWorker.controller"));
    await page.reload();
    const isKept = `Promise.all(["/index.html", "/main.js"].map((it) => caches.match(it))).then((all) => all.every(Boolean))`;
    await until(() => page.evaluate(isKept));
    assert.match(
      await page.evaluate(`fetch("/ngsw/state").then((it) => it.text())`),
      /state: NORMAL/,
    );
    site.close();
    await page.goto(`${front.origin}/elsewhere`);
    assert.equal(await page.locator("h1").innerText(), "Hedges");
  });
}
