// A React app with a Suspense boundary. `window.update` changes its state.

import { createElement as h, Suspense, use, useEffect, useState } from "react";

const PROSE =
  "Hawthorn takes laying best, though hazel, blackthorn and field maple all come back well.";
export const START = { owner: "ada@larkspur.example", people: ["Ada", "Ben", "Cy"], shown: true };

function Late({ ready }) {
  use(ready);
  useEffect(() => {
    window.hydrated = true;
  }, []);
  return h("p", null, PROSE);
}

export function App({ ready }) {
  const [state, setState] = useState(START);
  useEffect(() => {
    window.update = (change) => setState((old) => ({ ...old, ...change }));
  }, []);
  const staff = h(
    "section",
    { className: "staff" },
    h("p", { id: "owner" }, state.owner),
    h("p", null, "Write to ", state.owner, state.people.length > 2 && h("b", null, " today"), "."),
    h(
      "ul",
      null,
      state.people.map((name) =>
        h(
          "li",
          { key: name },
          name,
          " ",
          h("a", { href: `mailto:${name}@larkspur.example` }, `${name}@larkspur.example`),
        ),
      ),
    ),
  );
  return h(
    "main",
    null,
    h("p", null, PROSE),
    h("p", null, PROSE),
    h("input", { "aria-label": "Name" }),
    h(Suspense, { fallback: "Loading" }, h(Late, { ready })),
    state.shown && staff,
  );
}

/** The same app, owning the whole document as Next.js does. Its menu calls for a copy at the top. */
export const Document = (props) =>
  h(
    "html",
    { lang: "en" },
    h("head"),
    h("body", null, h("nav", null, h("a", { href: "#" }, PROSE.repeat(30))), h(App, props)),
  );
