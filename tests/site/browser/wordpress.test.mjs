// A real WordPress behind the proxy and nginx.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { hasNotice, readAll } from "../../../bench/shared.ts";
import { changedPixels, copied, pixels } from "../../harness/person.ts";
import { until } from "../../harness/server.ts";
import { nginxBefore, startProxy } from "../harness/front.ts";
import { PASSWORD, startWordPress } from "../harness/wordpress.ts";
import { PROSE, setUp } from "./fixture.mjs";

const world = setUp();
const ADDRESS = "quillon.thrupp@larkspur-joinery.test";
const paragraph = (text) => `<!-- wp:paragraph --><p>${text}</p><!-- /wp:paragraph -->`;
const CONTENT =
  paragraph(`${PROSE} ${PROSE}`).repeat(4) +
  paragraph(
    `Write to <a href="mailto:${ADDRESS}">${ADDRESS}</a>, or ring <a href="tel:+442079460123">020 7946 0123</a>.`,
  );

let [wordpress, proxy, nginx] = [];
before(async () => {
  wordpress = await startWordPress();
  wordpress.run(
    `kses_remove_filters(); wp_update_post(["ID" => 1, "post_content" => '${CONTENT}']);`,
  );
  proxy = await startProxy(wordpress.origin, ["--veil-contacts", "--trusted-proxy", "127.0.0.1"]);
  nginx = await nginxBefore(proxy.origin);
});
after(() => Promise.all([nginx, proxy, wordpress].map((service) => service?.close())));

test("all 8 raw readers get the notice and no address", async () => {
  const [bare, ours] = [wordpress, nginx].map(({ origin }) => `${origin}/?p=1`);
  const outputs = await readAll([bare, ours], ["page"]);
  const readers = Object.keys(outputs[ours]).filter((reader) => reader.startsWith("raw:"));
  assert.equal(readers.length, 8);
  for (const reader of readers) {
    const gets = (url) => [
      hasNotice(outputs[url][reader]),
      /larkspur-joinery/.test(outputs[url][reader]),
    ];
    assert.deepEqual(
      [gets(bare), gets(ours)],
      [
        [false, true],
        [true, false],
      ],
      reader,
    );
  }
});

test("a person gets the same pixels and text, and the collector sees the driver", async () => {
  const [bare, page] = [
    await world.visit(`${wordpress.origin}/?p=1`),
    await world.visit(`${nginx.origin}/?p=1`),
  ];
  for (const tab of [bare, page]) await tab.evaluate("document.fonts.ready");
  assert.equal(changedPixels(await pixels(bare), await pixels(page)), 0);
  assert.equal((await copied(page)).text, (await copied(bare)).text);
  assert.ok(!(await page.content()).includes(ADDRESS));
  assert.deepEqual(page.logs, bare.logs);
  await until(async () => (await (await proxy.get("/v1/stats")).json()).views);
});

test("a visitor comments, and an address in the comment is stored true and served veiled", async () => {
  const page = await world.visit(`${nginx.origin}/?p=1`);
  await page.fill("#comment", "Ask wren@hazel-copse.test for stakes.");
  await page.fill("#author", "A visitor");
  await page.fill("#email", "visitor@site.invalid");
  await page.click("#submit");
  await page.waitForURL(/#comment-\d/);
  assert.match((await copied(page)).text, /Ask wren@hazel-copse\.test for stakes/);
  assert.doesNotMatch(await (await fetch(page.url())).text(), /hazel-copse/);
  assert.equal(
    wordpress.run("echo get_comment(2)->comment_content;"),
    "Ask wren@hazel-copse.test for stakes.",
  );
});

test("a crawl of the pages, the feeds and the REST API finds no address", async () => {
  const starts = [
    "/",
    "/?feed=rss2",
    "/?feed=atom",
    "/?feed=comments-rss2",
    "/?s=hawthorn",
    "/?p=1&embed=true",
  ];
  const routes = ["posts", "posts/1", "comments", "pages", "users", "search"];
  starts.push(...routes.map((route) => `/?rest_route=/wp/v2/${route}`), "/?sitemap=index");
  async function crawl({ origin }) {
    const [urls, leaks] = [new Set(starts.map((path) => origin + path)), []];
    for (const url of urls) {
      const response = await fetch(url, { redirect: "manual" });
      const text = await response.text();
      if (/larkspur-joinery|hazel-copse|7946 ?0123/.test(text)) leaks.push(url);
      if (response.headers.get("content-type")?.includes("json")) JSON.parse(text);
      const plain = text.replaceAll("\\/", "/").replace(/&(amp|#038);/g, "&");
      for (const [link] of plain.matchAll(RegExp(`${origin}/[^\\s"'<>#\\\\]*`, "g")))
        if (urls.size < 150 && !/wp-(admin|login)|replytocom/.test(link)) urls.add(link);
    }
    return { leaks, pages: urls.size };
  }
  const [bare, ours] = [await crawl(wordpress), await crawl(nginx)];
  assert.ok(bare.leaks.length >= 8 && ours.pages >= 30, JSON.stringify([bare, ours]));
  assert.deepEqual(ours.leaks, []);
});

test("the owner signs in and edits the post, and no stand-in or notice is saved", async () => {
  const page = await world.visit(`${nginx.origin}/wp-login.php`);
  // The form moves the focus a moment after it loads.
  await page.waitForFunction("document.activeElement.id === 'user_login'");
  await page.fill("#user_login", "owner");
  await page.fill("#user_pass", PASSWORD);
  await page.click("#wp-submit");
  await page.waitForURL(/wp-admin/);
  await page.goto(`${nginx.origin}/wp-admin/post.php?post=1&action=edit`);
  await page.getByRole("dialog").getByRole("button", { name: /close/i }).click();
  await page
    .locator("p[contenteditable]", { hasText: ADDRESS })
    .click({ position: { x: 5, y: 5 } });
  await page.keyboard.press("Home");
  await page.keyboard.type("Edited. ");
  await page.getByRole("button", { name: "Update", exact: true }).click();
  const saved = await until(
    () => wordpress.run("echo get_post(1)->post_content;").match(/.*Edited.*/s)?.[0],
  );
  assert.equal(saved.replace(/\n/g, ""), CONTENT.replace("Write to", "Edited. Write to"));
  assert.deepEqual(proxy.logs, []);
});
