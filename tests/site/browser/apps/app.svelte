<!-- The same app in Svelte. -->
<script>
import { onMount } from "svelte";
import { PROSE, START } from "./state.mjs";

const app = $state({ ...START, prose: PROSE });
onMount(() => {
  window.update = (change) => Object.assign(app, change);
  window.hydrated = true;
});
</script>

<main>
  <p>{app.prose}</p>
  <p>{app.prose}</p>
  <input aria-label="Name" />
  <p>{app.prose}</p>
  {#if app.shown}
    <section class="staff">
      <p id="owner">{app.owner}</p>
      <p>Write to {app.owner}{#if app.people.length > 2}<b>{" today"}</b>{/if}.</p>
      <ul>
        {#each app.people as name (name)}
          <li>{name} <a href="mailto:{name}@larkspur.test">{name}@larkspur.test</a></li>
        {/each}
      </ul>
    </section>
  {/if}
</main>
