// The same app in Preact.

import { h } from "preact";
import { useEffect, useState } from "preact/hooks";
import { PROSE, START } from "./state.mjs";

export function App() {
  const [state, setState] = useState(START);
  useEffect(() => {
    window.update = (change) => setState((old) => ({ ...old, ...change }));
    window.hydrated = true;
  }, []);
  const person = (name) =>
    h(
      "li",
      { key: name },
      name,
      " ",
      h("a", { href: `mailto:${name}@larkspur.test` }, name, "@larkspur.test"),
    );
  const staff = h(
    "section",
    { class: "staff" },
    h("p", { id: "owner" }, state.owner),
    h("p", null, "Write to ", state.owner, state.people.length > 2 && h("b", null, " today"), "."),
    h("ul", null, state.people.map(person)),
  );
  return h(
    "main",
    null,
    h("p", null, PROSE),
    h("p", null, PROSE),
    h("input", { "aria-label": "Name" }),
    h("p", null, PROSE),
    state.shown && staff,
  );
}
