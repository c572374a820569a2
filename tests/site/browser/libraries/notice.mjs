// Scripts that read the paragraph that holds the notice.

import { ARTICLE, PROSE } from "../fixture.mjs";
import { click, sees } from "./steps.mjs";

const WORDS = 1 + 4 * PROSE.split(" ").length;

export default [
  {
    name: "plain read more",
    core: true,
    notice: true,
    body: `${ARTICLE}<button id="toggle">Shorten</button>`,
    start: `let short = false;
      toggle.onclick = () => {
        short = !short;
        for (const paragraph of document.querySelectorAll("main p")) {
          const full = (paragraph.dataset.full ??= paragraph.textContent);
          paragraph.textContent = short ? full.slice(0, 14) + "…" : full;
        }
      };`,
    steps: [
      click("#toggle"),
      sees(/Hedges (Hawthorn takes… ){4}/),
      click("#toggle"),
      sees(new RegExp(`Hedges (${PROSE} ){4}`)),
    ],
  },
  {
    name: "plain word count",
    notice: true,
    body: `${ARTICLE}<p id="count"></p>`,
    start: `const main = document.querySelector("main");
      const words = (text) => text.trim().split(/\\s+/).length;
      const parts = [...main.children].map((child) => child.textContent).join(" ");
      count.textContent = [main.innerText, parts].map(words).join(" or ") + " words";`,
    steps: [sees(new RegExp(`${WORDS} or ${WORDS} words`))],
  },
];
