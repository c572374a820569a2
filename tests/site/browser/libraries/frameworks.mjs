// Frameworks that take their template from the page, render into it, or hydrate it.

import { COMPILED_NAMES, compiledApp } from "../apps/compiled.mjs";
import { ALEX, DANA } from "./markup.mjs";
import { click, gets, pointsTo, run, sees, waitFor } from "./steps.mjs";

const SWITCHES = [
  sees(/Write to dana\.whitlock@larkspur\.test today, dana/),
  click("#team button"),
  sees(/Write to alex\.fairburn@larkspur\.test today, alex/),
  pointsTo("#team a", `mailto:${ALEX}`),
];

/** A late start hydrates veiled markup, with the notice in it. */
const hydrating = (name) => ({
  name: `${name} hydration`,
  async prepare() {
    const { head, markup, client } = await compiledApp(name);
    return {
      head,
      body: `<div id="team">${markup}</div>`,
      start: `window.served = [...team.querySelectorAll("p, li, a")]; ${client}; hydrate(team)`,
    };
  },
  steps: [
    waitFor("window.hydrated"),
    gets("served.every((element) => element.isConnected)", true),
    sees(/Write to ada@larkspur\.test today\. Ada Ada@\S+ Ben Ben@\S+ Cy Cy@/),
    run('update({ owner: "zed@larkspur.test", people: ["Cy", "Ada", "Di", "Ben"] })'),
    sees(/Write to zed@larkspur\.test today\. Cy Cy@\S+ Ada Ada@\S+ Di Di@\S+ Ben Ben@/),
    pointsTo("#team a", "mailto:Cy@larkspur.test"),
    run('update({ people: ["Ben"] })'),
    sees(/Write to zed@larkspur\.test\. Ben Ben@\S+ Office/),
    run("update({ shown: false })"),
    sees(/^(?!.*Write to)/),
    run('update({ shown: true, owner: "eve@larkspur.test" })'),
    sees(/Write to eve@larkspur\.test\. Ben/),
  ],
});

export default [
  {
    name: "Vue in-DOM template",
    scripts: ["vue/dist/vue.global.prod.js"],
    body: `<div id="team"><p class="staff">Write to {{ mail }} <b v-if="mail">today</b>,
      <a :href="'mailto:' + mail">{{ mail }}</a> or ${DANA}</p>
      <button @click="next">Next</button></div>`,
    start: `Vue.createApp({
      data: () => ({ mail: "${DANA}" }),
      methods: { next() { this.mail = "${ALEX}" } },
    }).mount("#team")`,
    steps: SWITCHES,
  },
  {
    name: "Alpine",
    body: `<div id="team" x-data="team"><p class="staff">Write to <span x-text="mail">nobody</span>
      <template x-if="mail"><b>today,</b></template> <a :href="'mailto:' + mail" x-text="mail"></a></p>
      <button @click="next">Next</button></div>`,
    start: `import Alpine from "alpinejs";
      Alpine.data("team", () => ({ mail: "${DANA}", next() { this.mail = "${ALEX}" } }));
      Alpine.start();`,
    steps: SWITCHES,
  },
  {
    name: "lit-html",
    body: '<div id="team"></div>',
    start: `import { html, render } from "lit-html";
      const show = (mail) => render(html\`<p class="staff">Write to \${mail} <b>today</b>,
        <a href="mailto:\${mail}">\${mail}</a></p>
        <button @click=\${() => show("${ALEX}")}>Next</button>\`, team);
      show("${DANA}");`,
    steps: SWITCHES,
  },
  ...COMPILED_NAMES.map(hydrating),
];
