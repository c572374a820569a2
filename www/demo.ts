// The demo's home page: an agent's view of the framed page, and the visits that the collector has seen.

import { followErrand } from "./errand.ts";
import { byId, showAsText } from "./pane.ts";

interface Visit {
  /** Unix seconds. */
  time: number;
  path: string;
  notice: string;
  signs: string[];
  actions: number;
}

interface Stats {
  visits: number;
  recent: Visit[];
}

const POLL_MS = 1000;
const PATIENCE_MS = 5000;
const LISTED_VISITS = 12;

const frame = byId<HTMLIFrameElement>("person");
const choice = byId<HTMLSelectElement>("page");

/** A page's own scripts read real text. A scraper serializes the document, so this does too. */
const showAgentView = (page: Document): void =>
  showAsText(byId("agent"), page.documentElement.outerHTML);

/** Names the page in the menu, or none if the menu does not have it. */
function showChoice({ pathname, searchParams }: URL): void {
  choice.value = `${pathname}?veil=${searchParams.get("veil")}`;
  if (!choice.value) choice.value = pathname;
}

let changes: MutationObserver | undefined;

/** Links and Back move the frame too, so the frame says which page is shown, and the rest follows. */
function followFrame(): void {
  const page = frame.contentDocument;
  if (page?.readyState !== "complete" || page.URL === "about:blank") return;
  showChoice(new URL(page.URL));
  showAgentView(page);
  // Text that is off screen is veiled a little later.
  changes?.disconnect();
  changes = new MutationObserver(() => showAgentView(page));
  changes.observe(page, { subtree: true, childList: true, characterData: true });
}

function visitRow({ time, path, notice, signs, actions }: Visit): HTMLTableRowElement {
  const row = document.createElement("tr");
  row.insertCell().textContent = new Date(time * 1000).toLocaleTimeString();
  row.insertCell().textContent = path;
  const labelled = { Notice: notice, Actions: actions, Signs: signs.join(", ") };
  for (const [label, value] of Object.entries(labelled)) {
    const cell = row.insertCell();
    cell.textContent = `${value}` || "none";
    cell.dataset.label = label;
  }
  return row;
}

function emptyRow(): HTMLTableRowElement {
  const row = document.createElement("tr");
  Object.assign(row.insertCell(), { colSpan: 5, textContent: "None yet." });
  return row;
}

function showVisits({ visits, recent }: Stats): void {
  const rows = recent.slice(0, LISTED_VISITS).map(visitRow);
  byId("count").textContent = `${visits}`;
  byId("visits").replaceChildren(...(rows.length ? rows : [emptyRow()]));
}

/** Writes only what changed: a rewrite drops a person's selection, and is announced again. */
async function followVisits(): Promise<never> {
  const status = byId("trouble");
  for (let shown = ""; ; await new Promise((done) => setTimeout(done, POLL_MS))) {
    let trouble = "";
    try {
      // The dashboard's made-up visits all lie before today.
      const reply = await fetch("/v1/stats?days=1", { signal: AbortSignal.timeout(PATIENCE_MS) });
      if (!reply.ok) throw new Error(`status ${reply.status}`);
      const latest = await reply.text();
      if (latest !== shown) showVisits(JSON.parse(latest));
      shown = latest;
    } catch {
      trouble = "The collector is not answering, so this list may be out of date. Trying again.";
    }
    if (status.textContent !== trouble) status.textContent = trouble;
  }
}

choice.addEventListener("change", () => {
  frame.src = choice.value;
});
byId("again").addEventListener("click", () => {
  // After a load that failed, the frame holds the browser's error page, which is out of reach.
  if (frame.contentDocument) frame.contentDocument.location.reload();
  else frame.src = choice.value;
});
frame.addEventListener("load", followFrame);
addEventListener("pageshow", followFrame);
followFrame();
followErrand();
byId("command").textContent = `chromium --headless --dump-dom ${location.origin}/article.html`;
followVisits();
