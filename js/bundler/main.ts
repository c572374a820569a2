// Writes pkg/. `cargo xtask pkg` runs this, with the folder of wasm-bindgen's output.

import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { minify } from "terser";
import { instantiable } from "./glue.ts";
import { optimize, pageModule } from "./module.ts";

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
const modules = Object.fromEntries(
  ["place", "spans", "place,spans", "render"].map((name) => [
    name,
    pageModule(`${folder}/${name}`),
  ]),
);
const withModule = (name: string): Plugin[] => [
  inlined(modules[name] as string),
  inlined(modules.render as string, "hedgerow:render"),
];

/** The script of a written page, with these of its parts. */
const rest = (...parts: string[]): BuildOptions => ({
  entryPoints: ["js/site/entries/rest.ts"],
  define: Object.fromEntries(
    ["PATHS", "VEILS", "SPANS", "REPORTS"].map((part) => [part, `${parts.includes(part)}`]),
  ),
  plugins: withModule("spans"),
});
/** What visitors download. Each starts at the entry of its name, unless it says otherwise. */
const FOR_VISITORS: Record<string, BuildOptions> = {
  "hedgerow.js": { plugins: withModule("place,spans") },
  "hedgerow.notice.js": { plugins: withModule("place") },
  "module.js": { plugins: withModule("place"), format: "esm" },
  "rest.js": rest(),
  "rest.paths.js": rest("PATHS"),
  "rest.veil.js": rest("PATHS", "VEILS"),
  "rest.report.js": rest("PATHS", "REPORTS"),
  "rest.veil.report.js": rest("PATHS", "VEILS", "REPORTS"),
  "rest.spans.js": rest("PATHS", "VEILS", "SPANS"),
  "rest.spans.report.js": rest("PATHS", "VEILS", "SPANS", "REPORTS"),
  "lift.js": {},
  "unveil.js": {},
};

rmSync("pkg", { recursive: true, force: true });
mkdirSync("pkg/guard", { recursive: true });
const scripts: Record<string, string> = {};
for (const [name, options] of Object.entries(FOR_VISITORS)) {
  const entryPoints = [`js/site/entries/${name.replace(/js$/, "ts")}`];
  const { outputFiles } = await build({ ...classic, entryPoints, ...options, write: false });
  const text = outputFiles[0]?.text ?? "";
  const hasModule = text.includes("WebAssembly");
  // Terser finds a further 1%.
  const { code } = await minify(text, {
    ecma: 2020,
    // Also drops "use strict", which means nothing to the two smallest.
    module: options.format === "esm" || !options.plugins,
    compress: { passes: 2, hoist_funs: !hasModule, unsafe_arrows: true },
    // A build declares this ahead of the module's code.
    mangle: { reserved: ["hedgerowServed"] },
    // Those with no module are too small to gain by the hint.
    format: { preamble: hasModule ? HINT : undefined, ascii_only: true },
  });
  scripts[name] = `${code}\n`;
  writeFileSync(`pkg/${name}`, scripts[name]);
}
await build({
  ...classic,
  entryPoints: {
    doctor: "js/site/entries/doctor.ts",
    approvals: "js/guard/approvals/index.ts",
    demo: "www/demo.ts",
    harvest: "www/harvest.ts",
  },
  plugins: withModule("place,spans"),
});
await build({
  ...common,
  entryPoints: ["js/site/index.ts"],
  format: "esm",
  plugins: withModule("place,spans"),
});
await build({
  ...common,
  entryPoints: { cli: "js/site/node/cli.ts", vite: "js/site/vite.ts" },
  format: "esm",
  platform: "node",
  alias: {
    "hedgerow:host": resolve("js/site/node/host.ts"),
    "hedgerow:build": resolve(folder, "build/hedgerow_wasm_build.js"),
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
await build({
  ...common,
  entryPoints: ["js/site/server.ts", "js/site/server.workerd.ts"],
  format: "esm",
  platform: "node",
  splitting: true,
  chunkNames: "server.shared",
  plugins: [
    inlined(`export default ${JSON.stringify(scripts)}`, "hedgerow:scripts"),
    inlined(
      instantiable(readFileSync(`${folder}/server/hedgerow_wasm_server.js`, "utf8")),
      "hedgerow:server",
    ),
    beside(/^hedgerow:compiled$/, "./rewriter.wasm"),
  ],
});
copyFileSync(`${folder}/guard/hedgerow_guard_wasm_bg.wasm`, "pkg/guard.wasm");
chmodSync("pkg/cli.js", 0o755);
copyFileSync(`${folder}/build/hedgerow_wasm_build_bg.wasm`, "pkg/build.wasm");
optimize(`${folder}/server/hedgerow_wasm_server_bg.wasm`, "pkg/rewriter.wasm", ["-Os"]);

execSync(
  `npx tsc --noEmit false --declaration --emitDeclarationOnly --rootDir . --outDir ${folder}/types`,
  {
    stdio: "inherit",
  },
);
for (const name of [
  "site/config",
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
