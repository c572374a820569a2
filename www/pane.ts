// Shows a page as the text that an agent reads.

export const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;

/** Reads markup as an HTML-to-text converter does, marking the notice. */
function* read(node: Node): Generator<string | HTMLElement> {
  if (node.nodeType === Node.TEXT_NODE) yield (node.nodeValue ?? "").replace(/\s+/g, " ");
  if (node.nodeType !== Node.ELEMENT_NODE) return;
  const element = node as Element;
  if (element.matches("span[data-nosnippet]")) {
    yield Object.assign(document.createElement("mark"), { textContent: element.textContent });
  } else if (!element.matches("script, style, [data-choice][hidden]")) {
    for (const child of element.childNodes) yield* read(child);
  }
  if (element.matches("p, h1, h2, li a, pre, header, body > span")) yield "\n";
}

export function showAsText(pane: HTMLElement, html: string): void {
  pane.replaceChildren(...read(new DOMParser().parseFromString(html, "text/html").body));
  pane.normalize();
  for (const node of pane.childNodes) {
    if (node.nodeValue)
      node.nodeValue = node.nodeValue.replace(/\s*\n\s*/g, "\n").replace(/^ +$| +(?= )/g, "");
  }
}
