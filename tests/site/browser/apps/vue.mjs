// The same app in Vue.

import { createSSRApp, h, onMounted, reactive } from "vue";

const PROSE =
  "Hawthorn takes laying best, though hazel, blackthorn and field maple all come back well.";

export const createApp = () =>
  createSSRApp({
    setup() {
      const state = reactive({
        owner: "ada@larkspur.example",
        people: ["Ada", "Ben", "Cy"],
        shown: true,
      });
      onMounted(() => {
        window.update = (change) => Object.assign(state, change);
        window.hydrated = true;
      });
      const staff = () =>
        h("section", { class: "staff" }, [
          h("p", { id: "owner" }, state.owner),
          h("p", ["Write to ", state.owner, state.people.length > 2 && h("b", " today"), "."]),
          h(
            "ul",
            state.people.map((name) =>
              h("li", { key: name }, [
                name,
                " ",
                h("a", { href: `mailto:${name}@larkspur.example` }, `${name}@larkspur.example`),
              ]),
            ),
          ),
        ]);
      return () =>
        h("main", [
          h("p", PROSE),
          h("p", PROSE),
          h("input", { "aria-label": "Name" }),
          h("p", PROSE),
          state.shown && staff(),
        ]);
    },
  });
