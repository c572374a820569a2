// Sorting, filtering and adding up.

import { addressOf, BY_HOURS, BY_NAME, ONLY_PRIYA, PEOPLE, TABLE } from "./markup.mjs";
import { click, sees, type, waitFor } from "./steps.mjs";

const rows = (count) => waitFor(`rota.tBodies[0].rows.length === ${count}`);
const card = ([name]) =>
  `<li><b class="name">${name}</b> <span class="mail">${addressOf(name)}</span></li>`;

export default [
  {
    name: "DataTables",
    core: true,
    scripts: ["datatables.net/js/dataTables.js"],
    body: TABLE,
    start: 'window.table = new DataTable("#rota")',
    steps: [
      sees(BY_NAME),
      click("th:nth-child(3)"),
      // `order()` changes at the click, but the rows move only on a timer.
      waitFor('!!document.querySelector("th:nth-child(3)[aria-sort]")'),
      sees(BY_HOURS),
      type("input[type=search]", "priya@lark"),
      rows(1),
      sees(ONLY_PRIYA),
    ],
  },
  {
    name: "Tablesort",
    scripts: ["tablesort/dist/tablesort.min.js", "tablesort/dist/sorts/tablesort.number.min.js"],
    body: TABLE,
    start: "new Tablesort(rota)",
    steps: [click("th:nth-child(2)"), sees(BY_NAME), click("th:nth-child(3)"), sees(BY_HOURS)],
  },
  {
    name: "List.js",
    scripts: ["list.js/dist/list.js"],
    body: `<div id="people"><input class="search"><button class="sort" data-sort="mail">Sort</button>
      <ul class="list staff">${PEOPLE.map(card).join("")}</ul></div>`,
    start: 'new List("people", { valueNames: ["name", "mail"] })',
    steps: [click(".sort"), sees(BY_NAME), type(".search", "priya@lark"), sees(ONLY_PRIYA)],
  },
  {
    name: "simple-datatables",
    scripts: ["simple-datatables/dist/umd/simple-datatables.js"],
    body: TABLE,
    start: 'new simpleDatatables.DataTable("#rota")',
    steps: [
      click("th:nth-child(2) button"),
      sees(BY_NAME),
      type("input[type=search]", "priya"),
      rows(1),
      sees(ONLY_PRIYA),
    ],
  },
  {
    name: "plain sort and filter",
    core: true,
    body: `<input id="query">${TABLE}`,
    start: `const [body] = rota.tBodies;
      for (const heading of rota.tHead.rows[0].cells) {
        const key = (row) => row.cells[heading.cellIndex].textContent;
        heading.onclick = () => body.append(
          ...[...body.rows].sort((a, b) => key(a).localeCompare(key(b), "en", { numeric: true })));
      }
      query.oninput = () => {
        for (const row of body.rows) row.hidden = !row.textContent.includes(query.value);
      };`,
    steps: [
      click("th"),
      sees(BY_NAME),
      click("th:nth-child(3)"),
      sees(BY_HOURS),
      type("#query", "priya@lark"),
      sees(ONLY_PRIYA),
    ],
  },
  {
    name: "plain export by innerText",
    body: `${TABLE}<button id="save">Export</button><aside><pre id="csv"></pre></aside>`,
    start: 'save.onclick = () => { csv.textContent = rota.innerText.replaceAll("\\t", ",") }',
    steps: [click("#save"), sees(/Name,Email,Hours Marian,marian@larkspur\.test,30 Tobias,/)],
  },
  {
    name: "plain delegation by event.target",
    core: true,
    body: `<table id="rota" class="staff"><thead><tr><th data-key="name">Name</th></tr></thead>
      <tbody>${PEOPLE.map(
        ([name]) => `<tr data-name="${name}"><td>${name}</td>
          <td><button class="remove">Remove</button></td></tr>`,
      ).join("")}</tbody></table>`,
    start: `const [body] = rota.tBodies;
      rota.addEventListener("click", ({ target }) => {
        const { key } = target.dataset;
        if (key)
          body.append(...[...body.rows].sort((a, b) => a.dataset[key].localeCompare(b.dataset[key])));
        if (target.matches("button.remove")) target.closest("tr").remove();
      });`,
    steps: [click("th"), sees(BY_NAME), click(".remove"), sees(/Name Ingrid/)],
  },
];
