// Writes pkg/. `cargo xtask pkg` runs this, with the folder of wasm-bindgen's output.

import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { minify } from "terser";
import { pageModule } from "./module.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: main.ts WASM_BINDGEN_FOLDER");

function inlined(contents: string, name = "hedgerow:wasm"): Plugin {
  return {
    name,
    setup(plugin) {
      plugin.onResolve({ filter: RegExp(`^${name}$`) }, ({ path }) => ({ path, namespace: name }));
      plugin.onLoad({ filter: /./, namespace: name }, () => ({
        contents,
        resolveDir: "js/bundler",
      }));
    },
  };
}

/** Leaves an import for the runtime, which finds it beside the bundle. */
const beside = (filter: RegExp, path: string): Plugin => ({
  name: path,
  setup: (plugin) => plugin.onResolve({ filter }, () => ({ path, external: true })),
});

const common: BuildOptions = {
  outdir: "pkg",
  target: "es2022",
  bundle: true,
  minify: true,
  // `sideEffects` in package.json speaks of pkg/, not of these sources.
  ignoreAnnotations: true,
};
/** Has Chromium compile a script as it downloads, off the main thread. */
const HINT = "//# allFunctionsCalledOnLoad";
const classic: BuildOptions = { ...common, format: "iife", banner: { js: HINT } };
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
    lift: "js/site/lift.ts",
    doctor: "js/site/doctor.ts",
    approvals: "js/guard/approvals/index.ts",
    demo: "www/demo.ts",
    harvest: "www/harvest.ts",
  },
  plugins: plugins.script,
});
// Terser finds a further 1% in the two files that every visitor downloads.
for (const file of ["pkg/hedgerow.js", "pkg/hedgerow.notice.js"]) {
  const { code } = await minify(readFileSync(file, "utf8"), {
    ecma: 2020,
    compress: { passes: 2 },
    format: { preamble: HINT, ascii_only: true },
  });
  writeFileSync(file, `${code}\n`);
}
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
// The demo loads the guard as a site with no bundler would.
await build({
  ...common,
  entryPoints: ["www/tools.ts"],
  format: "esm",
  plugins: [beside(/guard\/index\.ts$/, "./guard.js")],
});
const scripts = Object.entries({
  full: "hedgerow",
  notice: "hedgerow.notice",
  unveil: "unveil",
  lift: "lift",
}).map(
  ([name, file]) =>
    `export const ${name} = ${JSON.stringify(readFileSync(`pkg/${file}.js`, "utf8"))};`,
);
await build({
  ...common,
  entryPoints: ["js/site/server.ts", "js/site/server.workerd.ts"],
  format: "esm",
  platform: "node",
  splitting: true,
  chunkNames: "server.shared",
  alias: {
    "hedgerow:host": resolve("js/site/server/no-files.ts"),
    "hedgerow:rewriter": resolve(folder, "rewriter/hedgerow_site_wasm.js"),
  },
  plugins: [
    inlined(scripts.join(""), "hedgerow:scripts"),
    beside(/^hedgerow:compiled$/, "./rewriter.wasm"),
  ],
});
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
for (const name of [
  "site/index",
  "site/server",
  "site/server.types",
  "site/crawlers",
  "site/types",
  "site/vite",
  "guard/index",
  "guard/types",
])
  copyFileSync(`${folder}/types/js/${name}.d.ts`, `pkg/${name.replace("site/", "")}.d.ts`);
writeFileSync("pkg/guard.d.ts", 'export * from "./guard/index.js";\n');
