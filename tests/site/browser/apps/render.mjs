// Server-renders the apps. Each page hydrates when the test calls `window.hydrate()`.

import { text } from "node:stream/consumers";
import { createElement } from "react";
import { prerenderToNodeStream } from "react-dom/static";
import { renderToString } from "vue/server-renderer";
import { bundle, html, MENU } from "../fixture.mjs";
import { COMPILED_NAMES, compiledApp } from "./compiled.mjs";
import { App, Document } from "./react.mjs";
import { createApp } from "./vue.mjs";

const prerender = async (component) =>
  text(
    (await prerenderToNodeStream(createElement(component, { ready: Promise.resolve() }))).prelude,
  );

// The Suspense boundary hydrates well after the rest.
const reactClient = (component, container) => `
  import { createElement } from "react"; import { hydrateRoot } from "react-dom/client";
  import { ${component} } from "./react.mjs";
  window.hydrate = () => void hydrateRoot(${container},
    createElement(${component}, { ready: new Promise((done) => setTimeout(done, 150)) }));`;

/** Each gives what the server renders around more markup for `<head>`, and the client's code. */
const APPS = {
  React: async () => [
    rooted(await prerender(App)),
    await bundle(reactClient("App", 'document.getElementById("app")')),
  ],
  async "React on the whole document"() {
    const page = await prerender(Document);
    return [
      (head) => page.replace("<head>", `<head>${head}`),
      await bundle(reactClient("Document", "document")),
    ];
  },
  Vue: async () => [
    rooted(await renderToString(createApp())),
    await bundle(
      'import { createApp } from "./vue.mjs"; window.hydrate = () => void createApp().mount("#app");',
    ),
  ],
};
for (const name of COMPILED_NAMES) {
  APPS[name] = async () => {
    const { head, markup, client } = await compiledApp(name);
    const aimed = `${client}; { const whole = hydrate; hydrate = () => whole(document.getElementById("app")) }`;
    return [rooted(markup, head), aimed];
  };
}

function rooted(markup, ownHead = "") {
  return (head) => html(`${MENU}<div id="app">${markup}</div>`, ownHead + head);
}

export const APP_NAMES = Object.keys(APPS);

const made = new Map();

/** With `atOnce`, the page hydrates while it is still being parsed, before any deferred script. */
export async function appPage(site, name, head, { atOnce = false } = {}) {
  if (!made.has(name)) made.set(name, await APPS[name]());
  const [render, client] = made.get(name);
  const source = site.add(client, {}, "js");
  if (!atOnce) return render(`${head}<script defer src="${source}"></script>`);
  const page = render(`${head}<script src="${source}"></script>`);
  return page.replace("</body>", "<script>hydrate()</script></body>");
}
