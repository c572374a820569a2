// The demo's errand: one page as a fetch tool gets it, without Hedgerow and after a build.

import { byId, showAsText } from "./pane.ts";

const ADDRESS = /[\w.]+@[\w.]+\.example/g;
const errand = byId<HTMLSelectElement>("errand");

/** Counts in the whole HTML, so that an address in a link would show too. */
function result(pane: HTMLElement, html: string): string {
  const terms = pane.querySelector("mark") ? "the terms, marked below" : "no terms";
  if (errand.value !== "staff.html") return `The agent gets the text, and ${terms}.`;
  return `The agent gets ${new Set(html.match(ADDRESS)).size} addresses, and ${terms}.`;
}

async function show(side: string): Promise<void> {
  const page = errand.value;
  const path = `/${side}/${page}`;
  const html = await fetch(path)
    .then((reply) => (reply.ok ? reply.text() : ""))
    .catch(() => "");
  // A later choice may have overtaken this one.
  if (errand.value !== page) return;
  const pane = byId(side);
  showAsText(pane, html);
  byId<HTMLAnchorElement>(`${side}-link`).href = path;
  byId(`${side}-result`).textContent = html ? result(pane, html) : "The demo is not answering.";
}

function showBoth(): void {
  byId("errand-url").textContent = `${location.origin}/with/${errand.value}`;
  show("without");
  show("with");
}

export function followErrand(): void {
  errand.addEventListener("change", showBoth);
  // This runs at the first load too. After Back, the browser may have reset the menu.
  addEventListener("pageshow", showBoth);
}
