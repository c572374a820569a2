// Asks the person about a call, in a modal dialog that the page's styles do not reach.

import { element } from "./element.ts";
import type { Question } from "./types.ts";

const STYLE = `
  :host { all: initial !important }
  dialog { color-scheme: light dark; font: 1rem/1.5 system-ui; inline-size: 32rem; padding: 1.25rem;
    border: 1px solid; border-radius: .5rem; overflow-wrap: anywhere }
  ::backdrop { background: #0008 }
  h2 { font-size: 1.15rem; margin: 0 }
  pre { white-space: pre-wrap; background: #8882; padding: .75rem; border-radius: .25rem }
  button { font: inherit; padding: .5rem 1rem; margin-inline-end: .75rem; cursor: pointer }`;

function show({ tool, input, reasons, signal }: Question): Promise<boolean> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve(false);
    const answer = (approves: boolean): void => {
      resolve(approves);
      // Closing gives the focus back.
      dialog.close();
      host.remove();
    };
    const dialog = element(
      "dialog",
      { lang: "en", role: "alertdialog", onclose: () => answer(false) },
      element("h2", { id: "title" }, `Let the agent run ${tool}?`),
      element(
        "div",
        { id: "why" },
        element("ul", {}, ...reasons.map((reason) => element("li", {}, reason))),
        element("pre", {}, JSON.stringify(input, null, 2)),
      ),
      // It has the focus, so that a key meant for the page approves nothing.
      element("button", { autofocus: true, onclick: () => answer(false) }, "Refuse"),
      // The second half of a double click was aimed at whatever stood here before.
      element(
        "button",
        { onclick: (event) => event.isTrusted && event.detail < 2 && answer(true) },
        "Approve",
      ),
    );
    dialog.setAttribute("aria-labelledby", "title");
    dialog.setAttribute("aria-describedby", "why");
    const [host, sheet] = [element("div", {}), new CSSStyleSheet()];
    sheet.replaceSync(STYLE);
    Object.assign(host.attachShadow({ mode: "open" }), { adoptedStyleSheets: [sheet] }).append(
      dialog,
    );
    signal.addEventListener("abort", () => answer(false));
    document.body.append(host);
    dialog.showModal();
    // The focus has scrolled it to the buttons.
    dialog.scrollTop = 0;
  });
}

let last: Promise<unknown> = Promise.resolve();

/** One at a time, so that no dialog covers another. */
export function askPerson(question: Question): Promise<boolean> {
  const answered = last.then(() => show(question));
  last = answered.catch(() => {});
  return answered;
}
