// The jQuery calls that read, copy and rearrange content.

import { ALEX, DANA, sentence, TABLE } from "./markup.mjs";
import { click, counts, gets, pointsTo, sees } from "./steps.mjs";

const scripts = ["jquery/dist/jquery.js"];

export default [
  {
    name: "text, html and attr",
    scripts,
    body: `${sentence(DANA)}<p class="staff" id="other">  Or ${ALEX} </p>`,
    start: `window.read = [$("#line").text(), $("#line").html(), $("#line a").attr("href")];
      $("#line").html((_, markup) => markup.replace("today", "<i>soon</i>"));
      $("#other").text((_, text) => text.trim().replace("Or", "Else"));`,
    steps: [
      gets("read", [
        `Write to ${DANA} or call today.`,
        `Write to <a href="mailto:${DANA}">${DANA}</a> or <b>call</b> today.`,
        `mailto:${DANA}`,
      ]),
      sees(/Write to dana\S+ or call soon\. Else alex\.fairburn@larkspur\.test/),
      pointsTo("#line a", `mailto:${DANA}`),
    ],
  },
  {
    name: "clone, into a region and out of it",
    scripts,
    body: `${sentence(DANA)}<aside></aside>`,
    start: `$("#line").clone().attr("id", "twin").insertAfter("#line");
      $("#line").clone().removeAttr("id class").appendTo("aside");`,
    steps: [
      sees(/(Write to dana\.whitlock@larkspur\.test or call today\. ){3}/),
      pointsTo("#twin a", `mailto:${DANA}`),
      pointsTo("aside a", `mailto:${DANA}`),
    ],
  },
  {
    name: "wrapInner, contents and unwrap",
    scripts,
    body: sentence(DANA),
    start: `window.kinds = $("#line").contents().toArray().map(({ nodeName }) => nodeName);
      $("#line").contents().filter((_, node) => node.nodeType === 3).wrap("<u></u>");
      $("#line").wrapInner("<em></em>");
      $("#line b").contents().unwrap();`,
    steps: [
      gets("kinds", ["#text", "A", "#text", "B", "#text"]),
      counts("#line > em > u", 3),
      counts("#line b", 0),
      sees(/Write to dana\.whitlock@larkspur\.test or call today\./),
    ],
  },
  {
    name: "delegated clicks and :contains",
    scripts,
    body: `${TABLE}<aside></aside>`,
    start: `$("#rota").on("click", "td", ({ target }) => {
      $("aside").text(target.nodeName + " beside " + $(target).next().text());
      $("tr:contains('tobias@larkspur')").remove();
    })`,
    steps: [click("tbody td"), sees(/30 Priya.*TD beside marian@larkspur\.test/)],
  },
];
