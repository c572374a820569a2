// Scripts that make links out of text, or read the links that are there.

import { ALEX, DANA, sentence } from "./markup.mjs";
import { counts, gets, pointsTo, sees } from "./steps.mjs";

/** Both libraries link an address only if its top-level domain is a real one. */
const KNOWN = `${DANA}.example.org`;
const BARE = `<p class="staff" id="line">Write to ${KNOWN} or see https://example.org/team today.</p>`;
const LINKED = [
  counts("#line a", 2),
  pointsTo("#line a", `mailto:${KNOWN}`),
  pointsTo('#line a[href^="https:"]', "https://example.org/team"),
  sees(/Write to dana\.whitlock@larkspur\.test\S* or see \S*example\.org\/team today\./),
];

export default [
  {
    name: "linkify-element",
    core: true,
    scripts: ["linkifyjs/dist/linkify.js", "linkify-element/dist/linkify-element.js"],
    body: BARE,
    start: "linkifyElement(line)",
    steps: LINKED,
  },
  {
    name: "Autolinker",
    scripts: ["autolinker/dist/autolinker.js"],
    body: BARE,
    start: "line.innerHTML = Autolinker.link(line.innerHTML)",
    steps: LINKED,
  },
  {
    name: "AnchorJS",
    scripts: ["anchor-js/anchor.js"],
    body: `<main class="staff"><h2>Winter work</h2><p>${DANA}</p><h2>Tools</h2></main>`,
    start: 'anchors.add("h2")',
    steps: [
      gets('[...document.querySelectorAll("h2")].map(({ id }) => id)', ["winter-work", "tools"]),
      sees(/Winter work dana\.whitlock@larkspur\.test Tools/),
    ],
  },
  {
    name: "Tocbot",
    scripts: ["tocbot/dist/tocbot.js"],
    body: `<aside id="contents"></aside><main class="staff"><h2 id="winter">Winter work</h2>
      <p>Hazel first.</p><h2 id="ask">Ask ${DANA}</h2></main>`,
    start: 'tocbot.init({ tocSelector: "#contents", contentSelector: "main" })',
    steps: [counts("#contents a", 2), sees(/Winter work Ask dana\S+@larkspur\.test Winter work/)],
  },
  {
    name: "plain subject added to each mail link",
    body: sentence(ALEX),
    start: `for (const link of document.querySelectorAll('a[href^="mailto:"]')) {
      window.read = [link.getAttribute("href"), link.pathname, link.text];
      link.href += "?subject=Hedges";
    }`,
    steps: [
      gets("read", [`mailto:${ALEX}`, ALEX, ALEX]),
      pointsTo("#line a", `mailto:${ALEX}?subject=Hedges`),
      sees(/Write to alex\.fairburn@larkspur\.test or/),
    ],
  },
];
