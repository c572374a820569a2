// One question, as the approval page shows it.

import { element } from "../element.ts";

export interface Question {
  id: string;
  kind: "call" | "rules" | "tools";
  task: string;
  request: string;
  title: string;
  reasons: string[];
  detail: string;
  marks: string[];
  widens: string[];
  rules: string[];
  notes: string[];
  deadline: number;
  is_held: boolean;
}

/** Makes a button that posts to a route of the question's. */
type Button = (label: string, route: string) => HTMLElement;

/** With the first place of each piece marked. */
function marked(text: string, pieces: string[]): HTMLElement {
  const places = pieces.map((piece) => ({ piece, at: piece ? text.indexOf(piece) : -1 }));
  const block = element("pre", {});
  let from = 0;
  for (const { piece, at } of places.sort((a, b) => a.at - b.at)) {
    if (at < from) continue;
    block.append(element("span", {}, text.slice(from, at)), element("mark", {}, piece));
    from = at + piece.length;
  }
  block.append(element("span", {}, text.slice(from)));
  return block;
}

/** Each argument under its name, so that a command reads as one and not as JSON. */
function detail({ kind, detail, marks }: Question): HTMLElement {
  let fields: [string, unknown][] = [];
  try {
    if (kind === "call" && detail.startsWith("{\n")) fields = Object.entries(JSON.parse(detail));
  } catch {
    // What is not JSON is shown as it stands.
  }
  const rows = fields.flatMap(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
    return [element("dt", {}, name), element("dd", {}, marked(text, marks))];
  });
  return rows.length ? element("dl", {}, ...rows) : marked(detail, marks);
}

function choices({ kind, widens, rules }: Question, button: Button): HTMLElement[] {
  const choice = (label: string, route: string, ...effects: string[]): HTMLElement =>
    element(
      "div",
      { className: "choice" },
      button(label, route),
      ...effects.map((effect) => element("p", {}, effect)),
    );
  const all = [choice("Refuse", "refuse")];
  if (kind !== "call") return [...all, choice("Approve", "approve")];
  all.push(choice("Approve this call", "approve?for=call"));
  if (widens.length) {
    const effects = widens.map((reason) => `No longer asks: ${reason}`);
    all.push(choice("Approve for this task", "approve?for=task", ...effects));
  }
  if (rules.length) {
    const effects = rules.map((rule) => `Adds the rule ${rule}`);
    all.push(choice("Always allow in this project", "approve?for=project", ...effects));
  }
  return all;
}

export function card(question: Question, button: Button): HTMLElement {
  const { id, task, title, reasons, notes, request, is_held } = question;
  const held = is_held ? ["The agent is not waiting. Once you approve, have it try again."] : [];
  return element(
    "section",
    {},
    element("h2", {}, title),
    element("time", {}),
    element("ul", {}, ...reasons.map((reason) => element("li", {}, reason))),
    detail(question),
    ...[...notes, ...held].map((note) => element("p", {}, note)),
    element(
      "details",
      {},
      element("summary", {}, `Your request, in task ${task} (question ${id})`),
      element("pre", {}, request),
    ),
    ...choices(question, button),
  );
}
