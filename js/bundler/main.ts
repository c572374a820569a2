// Writes pkg/. `cargo xtask pkg` runs this, with the folder of wasm-bindgen's output.

import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { pageModule } from "./module.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: main.ts WASM_BINDGEN_FOLDER");

function inlined(contents: string): Plugin {
  return {
    name: "hedgerow:wasm",
    setup(plugin) {
      plugin.onResolve({ filter: /^hedgerow:wasm$/ }, ({ path }) => ({ path, namespace: "wasm" }));
      plugin.onLoad({ filter: /./, namespace: "wasm" }, () => ({
        contents,
        resolveDir: "js/bundler",
      }));
    },
  };
}

/** The demo loads the guard as a site with no bundler would. */
const beside: Plugin = {
  name: "guard",
  setup: (plugin) =>
    plugin.onResolve({ filter: /guard\/index\.ts$/ }, () => ({
      path: "./guard.js",
      external: true,
    })),
};

const common: BuildOptions = {
  outdir: "pkg",
  target: "es2022",
  bundle: true,
  minify: true,
  // `sideEffects` in package.json speaks of pkg/, not of these sources.
  ignoreAnnotations: true,
};
const classic: BuildOptions = {
  ...common,
  format: "iife",
  // Has Chromium compile a script as it downloads, off the main thread.
  banner: { js: "//# allFunctionsCalledOnLoad" },
};
const plugins = {
  notice: [inlined(pageModule(`${folder}/notice`))],
  script: [inlined(pageModule(`${folder}/script`))],
  npm: [inlined(pageModule(`${folder}/npm`))],
};
rmSync("pkg", { recursive: true, force: true });
await build({
  ...classic,
  entryPoints: { "hedgerow.notice": "js/site/script.notice.ts" },
  plugins: plugins.notice,
});
await build({
  ...classic,
  entryPoints: {
    hedgerow: "js/site/script.ts",
    unveil: "js/site/unveil.ts",
    doctor: "js/site/doctor.ts",
    demo: "www/demo.ts",
    harvest: "www/harvest.ts",
  },
  plugins: plugins.script,
});
await build({ ...common, entryPoints: ["js/site/index.ts"], format: "esm", plugins: plugins.npm });
await build({
  ...common,
  entryPoints: { cli: "js/site/node/cli.ts", vite: "js/site/vite.ts" },
  format: "esm",
  platform: "node",
  alias: {
    "hedgerow:host": resolve("js/site/node/host.ts"),
    "hedgerow:rewriter": resolve(folder, "rewriter/hedgerow_site_wasm.js"),
  },
});
await build({
  ...common,
  entryPoints: { guard: "js/guard/index.ts" },
  format: "esm",
  alias: { "hedgerow:guard": resolve(folder, "guard/hedgerow_guard_wasm.js") },
});
await build({ ...common, entryPoints: ["www/tools.ts"], format: "esm", plugins: [beside] });
copyFileSync(`${folder}/guard/hedgerow_guard_wasm_bg.wasm`, "pkg/guard.wasm");
chmodSync("pkg/cli.js", 0o755);
copyFileSync(`${folder}/rewriter/hedgerow_site_wasm_bg.wasm`, "pkg/rewriter.wasm");

execSync(
  `npx tsc --noEmit false --declaration --emitDeclarationOnly --rootDir . --outDir ${folder}/types`,
  {
    stdio: "inherit",
  },
);
mkdirSync("pkg/guard");
for (const name of ["site/index", "site/types", "site/vite", "guard/index", "guard/types"])
  copyFileSync(`${folder}/types/js/${name}.d.ts`, `pkg/${name.replace("site/", "")}.d.ts`);
writeFileSync("pkg/guard.d.ts", 'export * from "./guard/index.js";\n');
