// Serves one case with or without Hedgerow, and takes a person through its steps.
//
// A case has:
//   name     what the tests are called
//   core     whether Firefox and WebKit run it too
//   body     its markup. Regions have the class "staff". What a script copies out of one goes in an
//            <aside>, where the veil need not hold
//   head     more markup for <head>
//   next     the body of next.html
//   reloaded the body that the server gives from the second request on
//   scripts  files in node_modules
//   start    the page's own script, which is bundled if it begins with an import
//   prepare  gives any of the above that take time to make
//   notice   whether it is about the paragraph that holds the notice
//   code     whether it is about code, in which only contacts are veiled
//   steps    from steps.mjs. Each states a result that only comes about if the script has worked

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { ROOT, until } from "../../../harness/server.ts";
import { bundle, ENGINE, html, parents } from "../fixture.mjs";
import { PATIENCE, serialized } from "./steps.mjs";

const tag = (attributes, file = "hedgerow.js") =>
  `<script defer src="/${file}" ${attributes}></script>`;
const ADDRESS = /.{0,60}@larkspur\.test/gi;
/** In a sealed region no text is clear, so an address that a script has cut up counts too. */
const DOMAIN = /.{0,60}larkspur/gi;
/** On every page, so that there is something to veil before its script has run. */
const FOOTER = '<footer><p class="staff">Office: front.desk@larkspur.test</p></footer>';

export const OFF = { name: "off", tag: "", late: false };

/** A `late` script loads once Hedgerow has done its work. Any other runs before Hedgerow loads. */
export function variantsOf(scene) {
  const flags = scene.code ? "data-veil-contacts" : "";
  const variants = ["sealed", "spans"].flatMap((mode) =>
    [false, true].map((late) => ({
      name: `${mode}, started ${late ? "after" : "before"}`,
      tag: tag(`data-veil=".staff" data-veil-mode="${mode}" ${flags}`),
      secret: scene.code || mode === "spans" ? ADDRESS : DOMAIN,
      late,
    })),
  );
  const contacts = tag(scene.code ? flags : `data-veil-contacts ${flags}`);
  variants.push({ name: "contacts", tag: contacts, secret: ADDRESS, late: true });
  if (scene.notice) {
    for (const file of ["hedgerow.js", "hedgerow.notice.js"])
      variants.push({ name: `no veil, ${file}`, tag: tag(flags, file), late: true });
  }
  return variants;
}

/** What a harvester finds in the text and the mail links of the serialized document. */
async function leaks(page, secret) {
  const markup = (await serialized(page))
    .replace(/<aside\b.*?<\/aside>/gs, "")
    .replace(/ (?!href="mailto:)[^\s"<>=]+="[^"]*"/g, "");
  return markup.match(secret) ?? [];
}

async function assertVeiled(page, { secret }, moment) {
  if (!secret) return;
  const veiled = async () => (await leaks(page, secret)).length === 0;
  await until(veiled, PATIENCE).catch(async () =>
    assert.fail(`in the clear ${moment}: ${(await leaks(page, secret)).join("\n")}`),
  );
}

const prepared = new Map();

/** The whole case, with the URLs of its scripts. */
async function prepare(site, scene) {
  const whole = { head: "", scripts: [], start: "", ...scene, ...(await scene.prepare?.()) };
  const sources = whole.scripts.map((path) => readFileSync(`${ROOT}/node_modules/${path}`));
  sources.push(/^\s*import /.test(whole.start) ? await bundle(whole.start) : whole.start);
  const headers = { "content-type": "text/javascript; charset=utf-8" };
  return { ...whole, urls: sources.map((source) => site.add(source, headers, "js")) };
}

function serve(site, scene, variant) {
  const head = [
    ENGINE === "webkit" ? '<script data-hedgerow src="/console.js"></script>' : "",
    scene.head,
    ...(variant.late ? [] : scene.urls).map((url) => `<script defer src="${url}"></script>`),
    variant.tag,
  ].join("");
  const reply = (body) => ({ body: html(`<h1>Hedge layers</h1>${body}${FOOTER}`, head) });
  const folder = `/${site.routes.size}`;
  let requests = 0;
  site.routes.set(`${folder}/index.html`, () =>
    reply(requests++ ? (scene.reloaded ?? scene.body) : scene.body),
  );
  if (scene.next) site.routes.set(`${folder}/next.html`, reply(scene.next));
  return `${site.origin}${folder}/index.html`;
}

/** Runs a case, and returns what each of its steps gave the person. */
export async function play(world, outline, variant) {
  if (!prepared.has(outline)) prepared.set(outline, await prepare(world.site, outline));
  const scene = prepared.get(outline);
  const page = await world.visit(serve(world.site, scene, variant));
  page.setDefaultTimeout?.(PATIENCE * 1000);

  async function start() {
    if (!variant.late) return;
    await assertVeiled(page, variant, "before the script started");
    if (scene.notice) await until(async () => (await parents(page)).includes("p"), PATIENCE);
    for (const url of scene.urls) await page.addScriptTag({ url });
  }

  const results = [];
  try {
    await start();
    for (const step of scene.steps) results.push(await step(page, start));
    await page.click("h1");
    await assertVeiled(page, variant, "at the end");
  } catch (cause) {
    const console = page.logs.map((line) => `\nconsole: ${line}`).join("");
    throw new Error(`after ${results.length} steps: ${cause.message}${console}`, { cause });
  }
  if (variant === OFF) assert.notDeepEqual(await leaks(page, ADDRESS), []);
  assert.deepEqual(page.logs, []);
  return results;
}
