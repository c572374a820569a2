// Writes the JavaScript of pkg/. `cargo xtask pkg` runs this, with the folder of wasm-bindgen's output.

import { build, type Plugin } from "esbuild";
import { pageModule } from "./module.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: main.ts WASM_BINDGEN_FOLDER");

const contents = pageModule(folder);
const wasm: Plugin = {
  name: "hedgerow:wasm",
  setup(plugin) {
    plugin.onResolve({ filter: /^hedgerow:wasm$/ }, ({ path }) => ({ path, namespace: "wasm" }));
    plugin.onLoad({ filter: /./, namespace: "wasm" }, () => ({ contents }));
  },
};

await build({
  entryPoints: { hedgerow: "js/script.ts", demo: "www/demo.ts", harvest: "www/harvest.ts" },
  outdir: "pkg",
  format: "iife",
  target: "es2022",
  bundle: true,
  minify: true,
  plugins: [wasm],
});
