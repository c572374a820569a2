// The same app in Solid.

import { For, onMount, Show } from "solid-js";
import { createStore } from "solid-js/store";
import { PROSE, START } from "./state.mjs";

export function App() {
  const [state, update] = createStore({ ...START });
  onMount(() => Object.assign(window, { update, hydrated: true }));
  return (
    <main>
      <p>{PROSE}</p>
      <p>{PROSE}</p>
      <input aria-label="Name" />
      <p>{PROSE}</p>
      <Show when={state.shown}>
        <section class="staff">
          <p id="owner">{state.owner}</p>
          <p>
            Write to {state.owner}
            {state.people.length > 2 && <b> today</b>}.
          </p>
          <ul>
            <For each={state.people}>
              {(name) => (
                <li>
                  {name} <a href={`mailto:${name}@larkspur.test`}>{name}@larkspur.test</a>
                </li>
              )}
            </For>
          </ul>
        </section>
      </Show>
    </main>
  );
}
