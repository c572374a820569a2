// The demo's home page: an agent's view of the framed page, and the visits that the collector has seen.

interface Stats {
  visits: number;
  recent: { time: number; path: string; notice: string; signs: string[]; actions: number }[];
}

const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const frame = byId<HTMLIFrameElement>("person");
const choice = byId<HTMLSelectElement>("page");

/** Reads the DOM as an HTML-to-text converter does, marking the notice. */
function* read(node: Node): Generator<string | HTMLElement> {
  if (node.nodeType === Node.TEXT_NODE) yield (node.nodeValue ?? "").replace(/\s+/g, " ");
  if (node.nodeType !== Node.ELEMENT_NODE) return;
  const element = node as Element;
  if (element.matches("span[data-nosnippet]")) {
    yield Object.assign(document.createElement("mark"), { textContent: element.textContent });
  } else if (!element.matches("script, style")) {
    for (const child of element.childNodes) yield* read(child);
  }
  if (element.matches("p, h1, h2, li, header, body > span")) yield "\n\n";
}

function showAgentView(): void {
  const body = frame.contentDocument?.body;
  if (!body) return;
  const pane = byId("agent");
  pane.replaceChildren(...read(body));
  pane.normalize();
  for (const node of pane.childNodes) {
    if (node.nodeValue)
      node.nodeValue = node.nodeValue.replace(/\s*\n\s*/g, "\n\n").replace(/^ +$| +(?= )/g, "");
  }
}

async function showVisits(): Promise<void> {
  const stats: Stats = await (await fetch("/v1/stats")).json();
  byId("count").textContent = `${stats.visits}`;
  const table = byId<HTMLTableSectionElement>("visits");
  table.replaceChildren();
  for (const { time, path, notice, signs, actions } of stats.recent.slice(0, 12)) {
    const row = table.insertRow();
    for (const text of [
      new Date(time * 1000).toLocaleTimeString(),
      path,
      notice,
      signs.join(", "),
      actions,
    ]) {
      row.insertCell().textContent = `${text}`;
    }
  }
  setTimeout(showVisits, 1000);
}

for (const [control, event] of [
  [choice, "change"],
  [byId("again"), "click"],
] as const) {
  control.addEventListener(event, () => {
    frame.src = choice.value;
  });
}
frame.addEventListener("load", showAgentView);
showAgentView();
byId("command").textContent = `chromium --headless --dump-dom ${location.origin}/article.html`;
showVisits();
