// The demo's directory: what a scraper gets from each card, the choice of veil, and the form.

import { byId } from "./pane.ts";

/** The page's own scripts read real text. A scraper serializes the document, so this does too. */
function showHarvest(): void {
  const scraped = new DOMParser().parseFromString(document.documentElement.outerHTML, "text/html");
  const entries = [...scraped.querySelectorAll(".staff li")].map((card) =>
    [
      card.querySelector("h2")?.textContent.trim(),
      card.querySelector("a")?.textContent.trim(),
      card.querySelector("a[href^=tel]")?.getAttribute("href") ?? "(no number)",
    ].join("\n  "),
  );
  // The veil knows a stand-in by the unseen marks around it, and would show people the real text.
  byId("harvest").textContent = entries
    .join("\n")
    .replace(/[\p{Cf}\p{Variation_Selector}\u205f]/gu, "");
}

/** Marks the veil that the address asks for. The first choice stands for any that is unknown. */
function showChoice(): void {
  const veil = new URLSearchParams(location.search).get("veil");
  const links = [...byId("modes").querySelectorAll("a")];
  const current = links.find((link) => link.search === `?veil=${veil}`) ?? links[0];
  current?.setAttribute("aria-current", "true");
  for (const note of document.querySelectorAll<HTMLElement>("[data-choice]"))
    note.hidden = note.dataset.choice !== current?.search;
}

/** Answers in place. The topic stays in its field, so a second click says the same again. */
function acknowledge(event: SubmitEvent): void {
  event.preventDefault();
  const topic = byId<HTMLInputElement>("topic").value.trim();
  const thanks = byId("thanks");
  thanks.textContent = `Thank you for suggesting “${topic}”. This is a demo, so nothing was sent.`;
  thanks.scrollIntoView({ block: "nearest" });
}

showChoice();
showHarvest();
// Cards that are off screen are veiled a little later.
for (const cards of document.querySelectorAll(".staff")) {
  new MutationObserver(showHarvest).observe(cards, {
    subtree: true,
    childList: true,
    characterData: true,
  });
}
byId("suggestion").addEventListener("submit", acknowledge);
