// With JavaScript on, nothing may leave a person reading a build's fallback line.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { copied } from "../../harness/person.ts";
import { BINARY, built, folderWith, ROOT, until } from "../../harness/server.ts";
import { APP_NAMES, appPage } from "./apps/render.mjs";
import { html, setUp } from "./fixture.mjs";

const world = setUp();
const ADDRESS = "dana.whitlock@larkspur.test";
const LINE = `Write to ${ADDRESS} or call today.`;
const STAFF = `<h1>Team</h1><p class="staff">Write to <a href="mailto:${ADDRESS}">${ADDRESS}</a> or <b>call</b> today.</p>`;
const ROUTER = `<button onclick="fetch('team.html').then((reply) => reply.text()).then((text) =>
  document.body.replaceWith(new DOMParser().parseFromString(text, 'text/html').body))">Team</button><script>0</script>`;
const reads = (page) => until(async () => (await copied(page)).text.includes(LINE), 10);

for (const mode of ["sealed", "spans"]) {
  const flags = ["--veil", ".staff", "--veil-mode", mode];

  test(`${mode}: a router on an excluded page fetches a veiled one, even from a later build`, async () => {
    const files = { "guide.html": html(ROUTER, ""), "team.html": html(STAFF, "") };
    const root = world.site.mount(built(files, [...flags, "--exclude", "guide.html"]));
    const tabs = [await world.visit(`${root}guide.html`), await world.visit(`${root}guide.html`)];
    for (const page of tabs) {
      await page.click("button");
      await reads(page);
      world.site.mount(built(files, flags), {}, new URL(root).pathname);
    }
  });

  test(`${mode}: a cached page outlives a rebuild, in place or from a clean folder`, async () => {
    const folder = built({ "index.html": html(STAFF, "") }, flags);
    const cached = readFileSync(`${folder}/index.html`);
    execFileSync(BINARY, ["build", folder, "--endpoint", "/elsewhere"], { stdio: "pipe" });
    for (const now of [folder, built({ "index.html": html(STAFF, "") }, ["--veil-contacts"])]) {
      const root = world.site.mount(now);
      world.site.routes.set(`${new URL(root).pathname}index.html`, { body: cached });
      await reads(await world.visit(`${root}index.html`));
    }
  });

  test(`${mode}: the tags take the page's nonce, from its policy or from its script`, async () => {
    const policy =
      "script-src 'nonce-abc' 'strict-dynamic' 'wasm-unsafe-eval'; style-src 'nonce-abc'";
    const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
    for (const [head, headers] of [
      [meta, {}],
      ['<script nonce="abc">0</script>', { "content-security-policy": policy }],
    ]) {
      const page = await world.visit(
        `${world.site.mount(built({ "a.html": html(STAFF, head) }, flags), headers)}a.html`,
      );
      await reads(page);
      assert.deepEqual(page.logs, []);
    }
  });

  test(`${mode}: a library that an inline script starts gets the real text`, async () => {
    const rows = ["Dana", "Alex", "Casey"].map(
      (name) => `<tr><td>${name}<td>${name}@larkspur.test`,
    );
    const body = `<table id="rota"><thead><tr><th>Name<th>Email<tbody class="staff">${rows.join("")}</table>
      <script>window.table = new DataTable("#rota")</script>`;
    const library = readFileSync(`${ROOT}/node_modules/datatables.net/js/dataTables.js`);
    const files = {
      "a.html": html(body, '<script src="tables.js"></script>'),
      "tables.js": library,
    };
    const page = await world.visit(`${world.site.mount(built(files, flags))}a.html`);
    assert.match((await copied(page)).text, /Alex.*Casey.*Dana/s);
    assert.deepEqual(
      await page.evaluate(`table.search("casey@").rows({ search: "applied" }).data().toArray()`),
      [["Casey", "Casey@larkspur.test"]],
    );
  });

  for (const name of APP_NAMES) {
    test(`${mode}: ${name} hydrates a page that was built with a veil`, async () => {
      const markup = await appPage(world.site, name, "");
      const folder = built({ "a.html": markup }, ["--veil-contacts", "--veil-mode", mode]);
      assert.doesNotMatch(readFileSync(`${folder}/a.html`, "utf8"), /@larkspur/);
      const page = await world.visit(`${world.site.mount(folder)}a.html`);
      await page.evaluate("window.served = [...document.querySelectorAll('p, li')]; hydrate()");
      await page.waitForFunction("window.hydrated");
      assert.ok(await page.evaluate("served.every((element) => element.isConnected)"));
      assert.match((await copied(page)).text, /ada@larkspur/);
      assert.deepEqual(page.logs, []);
    });
  }
}

test("a page that the released build veiled still reads after this one has run", async () => {
  const released = `${ROOT}/tests/released/386ea90/built`;
  const folder = folderWith();
  execFileSync("cp", ["-r", `${released}/.`, folder]);
  execFileSync(BINARY, ["build", folder, "--veil-contacts"], { stdio: "pipe" });
  const root = world.site.mount(folder);
  world.site.routes.set(`${new URL(root).pathname}index.html`, {
    body: readFileSync(`${released}/index.html`),
  });
  assert.doesNotMatch(
    (await copied(await world.visit(`${root}index.html`))).text,
    /Turn on JavaScript/,
  );
});
