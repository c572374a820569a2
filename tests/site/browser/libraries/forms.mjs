// Forms that are filled from a region, or stand in one.

import { ALEX, PEOPLE, TABLE } from "./markup.mjs";
import { click, gets, sees } from "./steps.mjs";

const SUBMIT = `document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  window.sent = Object.fromEntries(new FormData(event.target));
};`;

export default [
  {
    name: "plain form filled from a row",
    core: true,
    body: `${TABLE}<aside><form><input name="to" id="to"><select name="who" id="who"></select>
      <button id="send">Send</button></form><p id="status-line"></p><p id="total"></p></aside>`,
    start: `const rows = [...rota.tBodies[0].rows];
      for (const row of rows) {
        who.add(new Option(row.cells[0].textContent));
        row.onclick = () => {
          to.value = row.cells[1].textContent;
          document.getElementById("status-line").textContent =
            "Writing to " + row.cells[0].textContent.trim();
        };
      }
      total.textContent =
        "Total: " + rows.reduce((sum, row) => sum + parseInt(row.cells[2].textContent), 0);
      ${SUBMIT}`,
    steps: [
      click("tbody tr:nth-child(3) td"),
      click("#send"),
      gets("sent", { to: "priya@larkspur.test", who: "Marian" }),
      gets(
        "[...who.options].map(({ label }) => label)",
        PEOPLE.map(([name]) => name),
      ),
      sees(/Writing to Priya Total: 222/),
    ],
  },
  {
    name: "plain form inside a region",
    body: `<form class="staff"><label id="choice"><input type="checkbox" name="copy"> Copy to Dana</label>
      <select name="crew"><option>Hazel crew</option></select><textarea name="note">Two stakes</textarea>
      <p>Replies go to <span id="reply">${ALEX}</span></p><input type="hidden" name="reply">
      <button id="send">Send</button></form>`,
    start: `choice.control.onchange = ({ target }) => {
        target.value = target.labels[0].innerText.trim();
        target.form.elements.reply.value = document.getElementById("reply").firstChild.nodeValue;
      };
      ${SUBMIT}`,
    steps: [
      click("#choice"),
      click("#send"),
      gets("sent", {
        copy: "Copy to Dana",
        crew: "Hazel crew",
        note: "Two stakes",
        reply: ALEX,
      }),
      sees(/Copy to Dana.*Replies go to alex/),
    ],
  },
];
