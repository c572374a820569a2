// Builds the Svelte, Solid and Preact apps twice, as their own tools do: for a server and a browser.

import { readFile } from "node:fs/promises";
import { build } from "esbuild";
import { ROOT } from "../../../harness/server.ts";

const APPS = {
  Svelte: {
    server: `import { render } from "svelte/server"; import App from "./app.svelte";
      export const markup = render(App).body;`,
    client: `import { hydrate } from "svelte"; import App from "./app.svelte";
      window.hydrate = (target) => void hydrate(App, { target });`,
  },
  Solid: {
    server: `import { createComponent, generateHydrationScript, renderToString } from "solid-js/web";
      import { App } from "./solid.jsx";
      export const head = generateHydrationScript();
      export const markup = renderToString(() => createComponent(App, {}));`,
    client: `import { createComponent, hydrate } from "solid-js/web"; import { App } from "./solid.jsx";
      window.hydrate = (target) => void hydrate(() => createComponent(App, {}), target);`,
  },
  Preact: {
    server: `import { h } from "preact"; import { render } from "preact-render-to-string";
      import { App } from "./preact.mjs";
      export const markup = render(h(App));`,
    client: `import "preact/debug"; import { h, hydrate } from "preact"; import { App } from "./preact.mjs";
      window.hydrate = (target) => void hydrate(h(App), target);`,
  },
};

export const COMPILED_NAMES = Object.keys(APPS);

const compilers = (forServer) => ({
  name: "compilers",
  setup({ onLoad }) {
    onLoad({ filter: /\.svelte$/ }, async ({ path }) => {
      const { compile } = await import("svelte/compiler");
      const options = { filename: path, generate: forServer ? "server" : "client" };
      return { contents: compile(await readFile(path, "utf8"), options).js.code };
    });
    onLoad({ filter: /\.jsx$/ }, async ({ path }) => {
      const { transformFileAsync } = await import("@babel/core");
      const presets = [["solid", { generate: forServer ? "ssr" : "dom", hydratable: true }]];
      return { contents: (await transformFileAsync(path, { cwd: ROOT, presets })).code };
    });
  },
});

async function compile(contents, forServer) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: `${ROOT}/tests/site/browser/apps` },
    bundle: true,
    write: false,
    plugins: [compilers(forServer)],
    // Only development builds report every mismatch.
    ...(forServer ? { platform: "node", format: "esm" } : { conditions: ["development"] }),
  });
  return outputFiles[0].text;
}

/** What the server renders, and a script that defines `hydrate(target)`. */
export async function compiledApp(name) {
  const server = Buffer.from(await compile(APPS[name].server, true)).toString("base64");
  const { head = "", markup } = await import(`data:text/javascript;base64,${server}`);
  return { head, markup, client: await compile(APPS[name].client, false) };
}
