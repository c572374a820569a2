// The demo's directory: what a scraper gets from the text and links of each card.

const lines = [...document.querySelectorAll(".staff li")].map((card) => {
  const text = (selector: string): string =>
    card.querySelector(selector)?.textContent?.trim() ?? "";
  const address = text("a").match(/[\w.]+@[\w.]+/)?.[0];
  return `${text("h2")}\n  ${address}\n  ${card.querySelector<HTMLAnchorElement>("a[href^=tel]")?.href}`;
});
document.getElementById("harvest")?.replaceChildren(lines.join("\n"));

for (const link of document.querySelectorAll<HTMLAnchorElement>("#modes a")) {
  if (link.search === location.search) link.ariaCurrent = "true";
}
