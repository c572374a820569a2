// Server-renders the apps. Each page hydrates when the test calls `window.hydrate()`.

import { text } from "node:stream/consumers";
import { createElement } from "react";
import { prerenderToNodeStream } from "react-dom/static";
import { renderToString } from "vue/server-renderer";
import { bundle, html } from "../fixture.mjs";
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

const APPS = {
  React: async (head) => [
    (script) => prerender(App).then((app) => html(`<div id="root">${app}</div>`, head + script)),
    reactClient("App", 'document.getElementById("root")'),
  ],
  "React on the whole document": async (head) => [
    (script) =>
      prerender(Document).then((page) => page.replace("<head>", `<head>${head}${script}`)),
    reactClient("Document", "document"),
  ],
  Vue: async (head) => [
    (script) =>
      renderToString(createApp()).then((app) => html(`<div id="app">${app}</div>`, head + script)),
    'import { createApp } from "./vue.mjs"; window.hydrate = () => void createApp().mount("#app");',
  ],
};

export const APP_NAMES = Object.keys(APPS);

export async function appPage(site, name, head) {
  const [render, client] = await APPS[name](head);
  return render(`<script defer src="${site.add(await bundle(client), {}, "js")}"></script>`);
}
