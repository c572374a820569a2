// Nothing of Hedgerow's may reach what an editor shows or saves, and no typing may be lost.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { built, ROOT, TAG, until } from "../../harness/server.ts";
import { bundle, html, PROSE, parents, setUp } from "./fixture.mjs";
import { ADDRESS } from "./veiled.mjs";

const world = setUp();
const CONTACT = `<p>Write to <a href="mailto:${ADDRESS}">Ada</a>, at ${ADDRESS} today.</p>`;
const TEXT = `${`<p>${PROSE}</p>`.repeat(4)}${CONTACT}`;

/** Each gives a page's URL, from its body. */
const WAYS = {
  "no Hedgerow": (body) => world.site.add(html(body, "")),
  sealed: (body) => world.site.add(html(body, TAG.replace("defer", "defer data-veil-contacts"))),
  spans: (body) =>
    world.site.add(
      html(body, TAG.replace("defer", "defer data-veil-contacts data-veil-mode=spans")),
    ),
  "a build": (body) =>
    `${world.site.mount(built({ "a.html": html(body, "") }, ["--static", "--veil-contacts"]))}a.html`,
};

async function type(page, text) {
  for (const key of text) await page.keyboard.press(key);
}

/** `act` must give the same with Hedgerow as without it. */
function alike(name, body, act, expected) {
  let plain;
  for (const [way, serve] of Object.entries(WAYS)) {
    test(`${name}: ${way}`, async () => {
      const got = await act(await world.visit(serve(await body())), way !== "no Hedgerow");
      assert.match(got, expected);
      plain ??= got;
      assert.equal(got, plain);
    });
  }
}

const script = (source) =>
  world.site.add(source, { "content-type": "text/javascript; charset=utf-8" }, "js");
const library = (path) => readFileSync(`${ROOT}/node_modules/${path}`, "utf8");

/** Each defines `start()` on #box, which resolves to a function that saves. */
const EDITORS = {
  Quill: async () => `${library("quill/dist/quill.js")}
    window.start = async () => { const quill = new Quill("#box"); return () => quill.getSemanticHTML() }`,
  TinyMCE:
    async () => `${["tinymce", "models/dom/model", "icons/default/icons"].map((it) => library(`tinymce/${it}.min.js`)).join("\n")}
    window.start = async () => {
      const [editor] = await tinymce.init({ selector: "#box", inline: true, theme: false, skin: false });
      return () => editor.getContent() }`,
  ProseMirror: () =>
    bundle(`import { DOMParser } from "prosemirror-model";
      import { schema } from "prosemirror-schema-basic";
      import { EditorState } from "prosemirror-state";
      import { EditorView } from "prosemirror-view";
      window.start = async () => {
        const state = EditorState.create({ doc: DOMParser.fromSchema(schema).parse(box) });
        box.style.whiteSpace = "pre-wrap";
        const view = new EditorView({ mount: box }, { state });
        return () => JSON.stringify(view.state.doc) }`),
};

for (const [name, source] of Object.entries(EDITORS)) {
  for (const isLate of [false, true]) {
    const begin = "start().then((save) => { window.save = save })";
    alike(
      `${name}, started ${isLate ? "later" : "as the page loads"}`,
      async () =>
        `<main><div id="box">${TEXT}</div></main><script src="${script(await source())}"></script>${isLate ? "" : `<script>${begin}</script>`}`,
      async (page, isProtected) => {
        if (isLate && isProtected) await until(async () => (await parents(page)).includes("p"));
        if (isLate) await page.evaluate(begin);
        await until(() => page.evaluate("!!window.save"));
        await page.click("#box p:last-of-type");
        await page.keyboard.press("End");
        await type(page, "xyz");
        await until(() => page.evaluate("save().includes('xyz')"));
        await until(async () => !(await page.locator("#box [data-nosnippet]").count()));
        return page.evaluate("save()");
      },
      /ada\.lovelace@larkspur\.test.*ada\.lovelace@larkspur\.test(&nbsp;| )today\.xyz/,
    );
  }
}

const CLICK_TO_EDIT = () => `<p id="note" style="display:inline-block">Ask ${ADDRESS} <b>now</b></p>
  <script>note.onclick = () => { note.contentEditable = "true"; note.focus() }</script>`;

alike(
  "typing goes where the click was",
  CLICK_TO_EDIT,
  async (page) => {
    await page.click("#note");
    await type(page, "xyz");
    return page.evaluate("note.innerHTML");
  },
  /^Ask ada\.\S*xyz\S*\.test <b>now<\/b>$/,
);

alike(
  "typing follows the deletion of everything",
  CLICK_TO_EDIT,
  async (page) => {
    await page.click("#note");
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.press("Backspace");
    await type(page, "xyz");
    return page.evaluate("note.textContent");
  },
  /^xyz$/,
);

alike(
  "a paste has none of the veil's markup",
  () =>
    `<p id="first">Before.</p>${CONTACT}<p id="last">After.</p><div id="box" contenteditable style="min-height:2em"></div>`,
  async (page) => {
    await page.evaluate("getSelection().setBaseAndExtent(first.firstChild, 2, last.firstChild, 2)");
    await page.keyboard.press("ControlOrMeta+c");
    await page.click("#box");
    await page.keyboard.press("ControlOrMeta+v");
    return until(() => page.evaluate("box.textContent && box.innerHTML"));
  },
  /mailto:ada.*at ada\.lovelace@larkspur\.test today/,
);

alike(
  "a body that is editable is saved as written",
  () =>
    `${TEXT}<script>document.body.contentEditable = true; document.currentScript.remove()</script>`,
  async (page) => {
    await until(async () => !(await parents(page)).length);
    return page.evaluate("document.body.innerHTML");
  },
  /today\.<\/p>$/,
);

for (const way of Object.keys(WAYS).slice(1)) {
  test(`a frame in designMode is saved as written: ${way}`, async () => {
    const page = await world.open(
      html(`<iframe id="frame" src="${WAYS[way](TEXT)}"></iframe>`, ""),
    );
    const saved = "frame.contentDocument.body.innerHTML";
    await until(async () => (await page.evaluate(saved)).includes("hedgerow-veil"));
    assert.equal(await page.evaluate(`frame.contentDocument.designMode = "on", ${saved}`), TEXT);
    assert.equal(await page.evaluate("frame.contentDocument.designMode"), "on");
  });
}
