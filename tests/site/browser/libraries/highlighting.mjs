// Scripts that cut text up to mark parts of it.

import { ALEX, DANA, mail } from "./markup.mjs";
import { counts, gets, pointsTo, run, sees } from "./steps.mjs";

const NOTES = `<div class="staff" id="notes"><p>Ask ${DANA} about hazel, or ${mail(ALEX)}.</p>
<ul><li>Hazel and hawthorn: ${DANA}</li></ul></div>`;
const NOTES_READ = /Ask dana\.whitlock@larkspur\.test about hazel, or alex\S+ Hazel and hawthorn/;
const CODE = `<pre class="staff"><code class="language-javascript">// Ask ${DANA}
const owner = "${ALEX}";
if (hours &lt; 40) send(owner);</code></pre>`;
const CODE_READ = /Ask dana\S+ const owner = "alex\.fairburn@larkspur\.test"; if \(hours < 40\)/;

export default [
  {
    name: "mark.js",
    core: true,
    scripts: ["mark.js/dist/mark.js"],
    body: NOTES,
    start: 'window.marker = new Mark(notes); marker.mark("hazel")',
    steps: [
      counts("mark", 2),
      sees(NOTES_READ),
      run("marker.unmark()"),
      counts("mark", 0),
      sees(NOTES_READ),
      run('marker.mark("whitlock@lark")'),
      counts("mark", 2),
      sees(NOTES_READ),
      run('marker.unmark().mark("or alex", { acrossElements: true, separateWordSearch: false })'),
      counts("mark", 2),
      sees(NOTES_READ),
      pointsTo("#notes a", `mailto:${ALEX}`),
    ],
  },
  {
    name: "highlight.js",
    scripts: ["@highlightjs/cdn-assets/highlight.min.js"],
    code: true,
    body: CODE,
    start: 'hljs.highlightElement(document.querySelector("code"))',
    steps: [counts(".hljs-keyword", 2), counts(".hljs-string", 1), sees(CODE_READ)],
  },
  {
    name: "Prism",
    head: "<script>window.Prism = { manual: true }</script>",
    scripts: ["prismjs/prism.js"],
    code: true,
    body: CODE,
    start: "Prism.highlightAll()",
    steps: [counts(".token.keyword", 2), counts(".token.string", 1), sees(CODE_READ)],
  },
  {
    name: "plain replace in innerHTML",
    body: NOTES,
    start: 'notes.innerHTML = notes.innerHTML.replace(/hazel/gi, "<mark>$&</mark>")',
    steps: [counts("mark", 2), sees(NOTES_READ), pointsTo("#notes a", `mailto:${ALEX}`)],
  },
  {
    name: "plain Range around a match",
    body: NOTES,
    start: `const text = notes.querySelector("li").firstChild;
      const [range, at] = [new Range(), text.data.indexOf("hawthorn")];
      range.setStart(text, at);
      range.setEnd(text, at + "hawthorn".length);
      window.found = String(range);
      range.surroundContents(document.createElement("mark"));`,
    steps: [gets("found", "hawthorn"), counts("mark", 1), sees(NOTES_READ)],
  },
];
