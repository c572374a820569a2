// Pages that are saved as markup or as clones, and put back later.

import { ALEX, DANA, sentence } from "./markup.mjs";
import { appears, click, gets, pointsTo, reload, run, sees, waitFor } from "./steps.mjs";

const NEXT = `<main id="second">${sentence(ALEX, "visit")}</main>`;
const AT_NEXT = [appears("#second"), sees(/Write to alex\.fairburn@larkspur\.test or visit today/)];
const RESTORED = [
  sees(/Write to dana\.whitlock@larkspur\.test or call today/),
  pointsTo("#line a", `mailto:${DANA}`),
];
/** The server's first page changes, so only a saved copy can give the old one back. */
const CHANGED = '<p id="go">Not from the cache</p>';

export default [
  {
    name: "htmx across a reload",
    core: true,
    scripts: ["htmx.org/dist/htmx.js"],
    body: `${sentence(DANA)}<a id="go" hx-boost="true" href="next.html">Next</a>`,
    next: NEXT,
    reloaded: CHANGED,
    start: "htmx.process(document.body)",
    steps: [click("#go"), ...AT_NEXT, reload(), run("history.back()"), appears("#go"), ...RESTORED],
  },
  {
    name: "Turbo cache and Back",
    scripts: ["@hotwired/turbo/dist/turbo.es2017-umd.js"],
    body: `${sentence(DANA)}<a id="go" href="next.html">Next</a>`,
    next: NEXT,
    reloaded: CHANGED,
    steps: [
      click("#go"),
      ...AT_NEXT,
      waitFor("!document.documentElement.ariaBusy"),
      run("history.back()"),
      appears("#go"),
      ...RESTORED,
    ],
  },
  {
    name: "plain markup kept in sessionStorage",
    body: `<main id="view">${sentence(DANA)}</main>`,
    reloaded: '<main id="view"></main>',
    start: `window.restored = "view" in sessionStorage;
      if (restored) view.innerHTML = sessionStorage.view;`,
    steps: [
      run("sessionStorage.view = view.innerHTML"),
      reload(),
      gets("restored", true),
      ...RESTORED,
    ],
  },
];
