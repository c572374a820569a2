// What every browser test file starts from.

import { after, afterEach, before } from "node:test";
import { build } from "esbuild";
import { launchChromium, launchFirefox, newPage } from "../../harness/browser.ts";
import { ROOT, startSite, TAG, until } from "../../harness/server.ts";
import { CONSOLE, launchWebKit } from "../../harness/webkit.ts";

/** `cargo xtask test engines` runs the page's own tests with each of the other two. */
export const ENGINE = process.env.ENGINE ?? "chromium";
const LAUNCH = { chromium: launchChromium, firefox: launchFirefox, webkit: launchWebKit };
/** Only Chromium's driver gives the accessibility tree, and WebKit's cannot print. */
export const CAN = { speak: ENGINE === "chromium", print: ENGINE !== "webkit" };

export const NOTICE = "span[data-nosnippet][data-pagefind-ignore]";
export const PROSE =
  "Hawthorn takes laying best, though hazel, blackthorn and field maple all come back well.";
export const ARTICLE = `<main><h1>Hedges</h1>${`<p>${PROSE}</p>`.repeat(4)}</main>`;

/** More than an agent is sure to read, with no place for the notice. */
export const MENU = `<nav><a href="#">${PROSE.repeat(30)}</a></nav>`;

export const configTag = (config) =>
  `<script type="application/json" id="hedgerow-config">${JSON.stringify(config).replaceAll("<", "\\u003c")}</script>`;
export const html = (body, head = TAG) =>
  `<!doctype html><html lang="en"><head><title>Test</title>${head}</head><body>${body}</body></html>`;
export const oneNotice = (text) => ({
  version: 1,
  id: "s1",
  notices: [{ id: "a", text, weight: 1 }],
});

/** The tag of each notice's parent. */
export const parents = (page) =>
  page.$$eval(NOTICE, (all) => all.map((it) => it.parentNode.localName));

/** Waits for a line in `page.logs`. WebKit's lines arrive only with the answer to a command. */
export const logged = (page) => until(() => page.evaluate("0").then(() => page.logs.length));

/** Starts a site and a browser for the tests of one file or suite. */
export function setUp(launch = LAUNCH[ENGINE]) {
  // Firefox takes longer to open a window than most tests run, so there a window serves again.
  const [inUse, spare] = [[], []];
  async function takePage(options) {
    if (ENGINE !== "firefox" || options) return newPage(world.browser, options);
    const page = spare.pop() ?? (await newPage(world.browser));
    inUse.push(page);
    page.logs.length = 0;
    await page.bringToFront();
    return page;
  }
  const world = {
    async visit(url, options) {
      const page = await takePage(options);
      await page.goto(url);
      return page;
    },
    open(markup, headers, options) {
      const hook = ENGINE === "webkit" ? '<script data-hedgerow src="/console.js"></script>' : "";
      return world.visit(
        world.site.add(markup.replace("<head>", `<head>${hook}`), headers),
        options,
      );
    },
    async closePages() {
      for (const page of inUse.splice(0)) {
        await page.goto("about:blank");
        await page.mouse.move(999, 699);
        spare.push(page);
      }
      const isKept = (context) => spare.some((page) => page.context() === context);
      const others = world.browser.contexts().filter((context) => !isKept(context));
      await Promise.all(others.map((context) => context.close()));
    },
  };
  before(async () => {
    [world.site, world.browser] = await Promise.all([startSite(), launch()]);
    world.site.routes.set("/console.js", { body: CONSOLE });
  });
  afterEach(world.closePages);
  after(async () => {
    await world.browser.close();
    world.site.close();
  });
  return world;
}

/** Bundles browser code, with the development builds of frameworks: only those report every mismatch. */
export async function bundle(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: `${ROOT}/tests/site/browser/apps` },
    bundle: true,
    write: false,
    define: {
      "process.env.NODE_ENV": '"development"',
      __VUE_OPTIONS_API__: "true",
      __VUE_PROD_DEVTOOLS__: "false",
      __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "true",
    },
  });
  return outputFiles[0].text;
}
