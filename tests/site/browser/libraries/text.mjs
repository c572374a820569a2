// Scripts that read text and write something else in its place.

import { DANA, sentence } from "./markup.mjs";
import { click, counts, gets, pointsTo, run, sees } from "./steps.mjs";

const PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";

export default [
  {
    name: "KaTeX auto-render",
    scripts: ["katex/dist/katex.min.js", "katex/dist/contrib/auto-render.min.js"],
    body: `<p class="staff">Send \\(a^2 + b^2\\) to ${DANA}, then $$\\frac{1}{2}$$ of it.</p>`,
    start: 'renderMathInElement(document.body, { output: "html" })',
    steps: [
      counts(".katex", 2),
      sees(/Send a ?2 ?\+ ?b ?2 to dana\.whitlock@larkspur\.test, then/),
    ],
  },
  {
    name: "Twemoji",
    scripts: ["@twemoji/api/dist/twemoji.min.js"],
    body: `<p class="staff" id="line">Thank 🌳 ${DANA} 👍🏽 today.</p>`,
    start: `twemoji.parse(line, { callback: () => "${PIXEL}" })`,
    steps: [
      gets("[...document.images].map((image) => image.alt)", ["🌳", "👍🏽"]),
      sees(/Thank .*dana\.whitlock@larkspur\.test .*today/),
    ],
  },
  {
    name: "SplitType",
    scripts: ["split-type/umd/index.js"],
    body: sentence(DANA),
    start: 'window.split = new SplitType("#line", { types: "words" })',
    steps: [
      counts(".word", 6),
      sees(/Write to dana\.whitlock@larkspur\.test or call today/),
      run("split.revert()"),
      counts(".word", 0),
      sees(/Write to dana\.whitlock@larkspur\.test or call today/),
      pointsTo("#line a", `mailto:${DANA}`),
    ],
  },
  {
    name: "timeago.js",
    scripts: ["timeago.js/dist/timeago.min.js"],
    body: `<p class="staff">${DANA} wrote <time datetime="2020-03-01">in March</time>.</p>`,
    start:
      'timeago.render(document.querySelectorAll("time"), "en_US", { relativeDate: "2020-03-04" })',
    steps: [sees(/dana\.whitlock@larkspur\.test wrote 3 days ago\./)],
  },
  {
    name: "plain translator",
    core: true,
    body: `${sentence(DANA)}<button id="go">Translate</button>`,
    start: `go.onclick = () => {
      const [walker, nodes] = [document.createTreeWalker(line, NodeFilter.SHOW_TEXT), []];
      while (walker.nextNode()) nodes.push(walker.currentNode);
      for (const node of nodes.filter(({ data }) => data.trim())) {
        const font = document.createElement("font");
        font.textContent = node.data.trim().toUpperCase() + " ";
        node.replaceWith(font);
      }
    }`,
    steps: [
      click("#go"),
      sees(/WRITE TO DANA\.WHITLOCK@LARKSPUR\.TEST OR CALL TODAY\./),
      pointsTo("#line a", `mailto:${DANA}`),
    ],
  },
  {
    name: "plain edits of a text node",
    body: `<ul class="staff"><li id="item">Dear NAME, write to ${DANA}</li></ul>`,
    start: `const text = item.firstChild;
      text.replaceData(text.nodeValue.indexOf("NAME"), 4, "Owen");
      text.appendData(" soon");
      text.splitText(text.data.indexOf(",")).before("!");
      item.normalize();
      window.sizes = [item.childNodes.length, item.children.length, text.length];`,
    steps: [gets("sizes", [1, 0, 53]), sees(/Dear Owen!, write to dana\S+@larkspur\.test soon/)],
  },
];
