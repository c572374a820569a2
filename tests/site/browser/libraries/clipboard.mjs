// Copy buttons. Each copies another address than the one before, so a stale clipboard shows.

import { ALEX, addressOf, DANA, mail } from "./markup.mjs";
import { click, pastes, waitFor } from "./steps.mjs";

const OWEN = addressOf("Owen");
const CONTACTS = `<p class="staff"><span id="dana">${DANA}</span> ${mail(ALEX)} <b id="owen">${OWEN}</b></p>`;
const copies = (id, address) => [
  click(`#${id}`),
  waitFor(`window.done === "${id}"`),
  pastes(address),
];

export default [
  {
    name: "clipboard.js",
    scripts: ["clipboard/dist/clipboard.js"],
    body: `${CONTACTS}<button id="text" data-clipboard-target="#dana">Copy text</button>
      <button id="link" data-clipboard-target=".staff a">Copy link</button>`,
    start: 'new ClipboardJS("button").on("success", ({ trigger }) => { window.done = trigger.id })',
    steps: [...copies("text", DANA), ...copies("link", ALEX)],
  },
  {
    name: "plain copy buttons",
    body: `${CONTACTS}<button id="content">textContent</button> <button id="target">href</button>
      <button id="rendered">innerText</button> <button id="selected">Selection</button>`,
    start: `const reads = {
        content: () => dana.textContent,
        target: () => document.querySelector(".staff a").href.slice("mailto:".length),
        rendered: () => owen.innerText,
        selected: () => (getSelection().selectAllChildren(dana), String(getSelection())),
      };
      for (const [id, read] of Object.entries(reads))
        document.getElementById(id).onclick = () =>
          navigator.clipboard.writeText(read()).then(() => { window.done = id });`,
    steps: [
      ...copies("content", DANA),
      ...copies("target", ALEX),
      ...copies("rendered", OWEN),
      ...copies("selected", DANA),
    ],
  },
];
