// Libraries that patch the page to match fresh markup, and strip whatever that markup lacks.

import { ALEX, DANA, mail, sentence } from "./markup.mjs";
import { click, gets, pointsTo, run, sees, waitFor } from "./steps.mjs";

const card = (address, verb) =>
  `<div id="card">${sentence(address, verb)}<ul class="staff"><li>Ask ${address}</li>
    <li>Or ${mail(DANA)} instead</li></ul></div>`;
const [FIRST, SECOND] = [card(DANA, "call"), card(ALEX, "visit")];
const FIRST_READS = /Write to dana\S+ or call today\. Ask dana\S+ Or dana\S+ instead/;
const SECOND_READS = /Write to alex\S+ or visit today\. Ask alex\S+ Or dana\S+ instead/;

/** Morphs to the same markup, to other markup and back. `start` must define `morph(markup)`. */
const morphing = (library) => {
  const morph = (markup) => `morph(${JSON.stringify(markup)})`;
  return {
    ...library,
    body: FIRST,
    start: `${library.start}; window.kept = line; ${morph(FIRST)}`,
    steps: [
      sees(FIRST_READS),
      run(morph(SECOND)),
      sees(SECOND_READS),
      pointsTo("#line a", `mailto:${ALEX}`),
      run(morph(FIRST)),
      sees(FIRST_READS),
      gets("kept.isConnected", true),
    ],
  };
};

export default [
  {
    name: "Turbo refresh",
    core: true,
    head: '<meta name="turbo-refresh-method" content="morph">',
    scripts: ["@hotwired/turbo/dist/turbo.es2017-umd.js"],
    body: `${FIRST}<button id="go">Refresh</button>`,
    reloaded: `${SECOND}<button id="go">Refresh</button>`,
    start: `window.morphs = 0;
      addEventListener("turbo:morph", () => morphs++);
      go.onclick = () => Turbo.visit(location.href, { action: "replace" });`,
    steps: [1, 2].flatMap((count) => [
      click("#go"),
      waitFor(`morphs === ${count} && !document.documentElement.ariaBusy`),
      sees(SECOND_READS),
      pointsTo("#line a", `mailto:${ALEX}`),
    ]),
  },
  morphing({
    name: "Idiomorph",
    scripts: ["idiomorph/dist/idiomorph.js"],
    start: "window.morph = (markup) => Idiomorph.morph(card, markup)",
  }),
  morphing({
    name: "morphdom",
    scripts: ["morphdom/dist/morphdom-umd.js"],
    start: "window.morph = (markup) => morphdom(card, markup)",
  }),
  morphing({
    name: "Alpine morph",
    start: `import Alpine from "alpinejs"; import plugin from "@alpinejs/morph";
      window.Alpine = Alpine;
      Alpine.plugin(plugin);
      Alpine.start();
      window.morph = (markup) => Alpine.morph(card, markup)`,
  }),
];
