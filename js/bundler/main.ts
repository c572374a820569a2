// Writes pkg/. `cargo xtask pkg` runs this, with the folder of wasm-bindgen's output.

import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, rmSync } from "node:fs";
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
      plugin.onLoad({ filter: /./, namespace: "wasm" }, () => ({ contents }));
    },
  };
}

const common: BuildOptions = { outdir: "pkg", target: "es2022", bundle: true, minify: true };
const plugins = {
  script: [inlined(pageModule(`${folder}/script`))],
  npm: [inlined(pageModule(`${folder}/npm`))],
};
rmSync("pkg", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: {
    hedgerow: "js/script.ts",
    unveil: "js/unveil.ts",
    demo: "www/demo.ts",
    harvest: "www/harvest.ts",
  },
  format: "iife",
  plugins: plugins.script,
});
await build({ ...common, entryPoints: ["js/index.ts"], format: "esm", plugins: plugins.npm });
await build({
  ...common,
  entryPoints: { cli: "js/node/cli.ts", vite: "js/vite.ts" },
  format: "esm",
  platform: "node",
  alias: {
    "hedgerow:host": resolve("js/node/host.ts"),
    "hedgerow:rewriter": resolve(folder, "rewriter/hedgerow_npm.js"),
  },
});
chmodSync("pkg/cli.js", 0o755);
copyFileSync(`${folder}/rewriter/hedgerow_npm_bg.wasm`, "pkg/rewriter.wasm");

execSync(`npx tsc --noEmit false --declaration --emitDeclarationOnly --rootDir . --outDir ${folder}/types`, {
  stdio: "inherit",
});
for (const name of ["index", "types", "vite"])
  copyFileSync(`${folder}/types/js/${name}.d.ts`, `pkg/${name}.d.ts`);
