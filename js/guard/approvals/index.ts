// The approval page. A question's buttons belong to its id, and its text never changes.

import { element } from "../element.ts";
import { card, type Question } from "./card.ts";

interface State {
  stop: number | null;
  waiting: string[];
  questions: Question[];
  outcomes: { id: string; title: string; outcome: string }[];
}

const POLL_MS = 500;
/** After anything moves, a click was aimed at what stood there before. */
const SETTLE_MS = 800;
const UNREACHABLE = "The gateway does not answer, so this page may be out of date.";
const RESTARTED = "The gateway has a new token. Open the address that it printed.";

const part = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const token = new URLSearchParams(location.search).get("token");
const shown = new Map<string, { section: HTMLElement; deadline: number }>();
let stop: number | null = null;
let newest: string | undefined;
let arming: number | undefined;

const send = (route: string, method: string): Promise<Response> =>
  fetch(`/guard/${route}`, { method, headers: { authorization: `Bearer ${token}` } });

function say(text: string): void {
  if (part("status").textContent === text) return;
  part("status").textContent = text;
}

async function post(route: string): Promise<void> {
  const response = await send(route, "POST").catch(() => undefined);
  say(response ? await response.text() : UNREACHABLE);
}

/** Not `disabled`, which would drop the keyboard's focus. */
function settle(): void {
  const mark = (value: string): void => {
    for (const button of document.querySelectorAll("main button")) button.ariaDisabled = value;
  };
  mark("true");
  clearTimeout(arming);
  // A tab that comes to the front settles again.
  if (!document.hidden) arming = window.setTimeout(mark, SETTLE_MS, "false");
}

function guarded(button: HTMLElement, route: () => string): HTMLElement {
  button.onclick = (event) => {
    if (button.ariaDisabled !== "false" || event.detail > 1) return;
    settle();
    void post(route());
  };
  button.onkeydown = (event) => !event.repeat;
  return button;
}

function show(state: State): void {
  const gone = [...shown].filter(([id]) => !state.waiting.includes(id));
  for (const [id, { section }] of gone) {
    section.remove();
    shown.delete(id);
  }
  for (const question of state.questions) {
    const section = card(question, (label, route) =>
      guarded(element("button", {}, label), () => `questions/${question.id}/${route}`),
    );
    shown.set(question.id, { section, deadline: question.deadline });
    part("questions").append(section);
  }
  if (gone.length || state.questions.length || stop !== state.stop) settle();
  stop = state.stop;
  part("stopped").hidden = stop === null;
  part("idle").hidden = stop !== null || shown.size > 0;
  document.title = `${shown.size ? `(${shown.size}) ` : ""}Hedgerow guard`;
  for (const { section, deadline } of shown.values()) {
    const left = Math.max(0, Math.round((deadline - Date.now()) / 1000));
    const clock = `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`;
    section.querySelector("time")?.replaceChildren(`Lapses in ${clock}`);
  }
  if (newest === state.outcomes[0]?.id) return;
  newest = state.outcomes[0]?.id;
  part("past").hidden = false;
  part("outcomes").replaceChildren(
    ...state.outcomes.map(({ id, title, outcome }) =>
      element("li", {}, `${title} (${id}): ${outcome}.`),
    ),
  );
}

async function poll(): Promise<void> {
  try {
    const response = await send(`state?known=${[...shown.keys()]}`, "GET");
    if (response.status === 401) return say(RESTARTED);
    show(await response.json());
    if (part("status").textContent === UNREACHABLE) say("");
  } catch {
    say(UNREACHABLE);
  }
  setTimeout(poll, POLL_MS);
}

part("panic").onclick = () => post("panic");
guarded(part("resume"), () => `resume?stop=${stop}`);
document.addEventListener("visibilitychange", settle);
void poll();
