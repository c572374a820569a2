// Turns wasm-bindgen's output into the `hedgerow:wasm` module: optimized, inlined and synchronous.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { matches, replace, shrinkGlue } from "./glue.ts";
import { numberImports } from "./instructions.ts";
import { pack } from "./pack.ts";

interface ShortNames {
  imports: [module: string, long: string, short: string][];
  exports: [long: string, short: string][];
}

const FEATURES = ["bulk-memory", "nontrapping-float-to-int", "sign-ext", "mutable-globals"];
const UNUSED_EXPORTS = [
  "__wbindgen_realloc",
  "__wbindgen_free",
  "__abort_handler",
  "__instance_terminated",
];
/**
 * Never add `--traps-never-happen`: it lets the optimizer delete panics and bounds checks, and the
 * loader counts on a trap to give the page its text back.
 */
const SHRINK = [
  // Inlining every function that has one caller gzips worse.
  "--one-caller-inline-max-function-size=30",
  "--skip-pass=reorder-functions",
  "--skip-pass=local-cse",
  "--zero-filled-memory",
  "--closed-world",
  // The linker leaves the first KiB unused.
  "--low-memory-unused",
  ...["-Oz", "--flatten", "--rereloop", "-Oz", "--gufa", "-Oz", "--converge"],
];

/** Runs wasm-opt, and returns what it prints. */
export function optimize(input: string, output: string, flags: string[]): string {
  const wasmOpt = createRequire(import.meta.url).resolve("binaryen/bin/wasm-opt");
  const features = FEATURES.map((feature) => `--enable-${feature}`);
  return execFileSync(process.execPath, [wasmOpt, input, "-o", output, ...features, ...flags], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
}

/** Where the module's static data ends. */
function constantsEnd(file: string): number {
  const listing = optimize(file, `${file}.copy`, ["--print"]);
  const segments = matches(listing, /^ \(data \S+ \(i32\.const (\d+)\) "(.*)"\)$/gm);
  const bytes = (escaped: string): number => escaped.replace(/\\([\da-f]{2}|.)/g, ".").length;
  return Math.max(...segments.map(([, at, text = ""]) => Number(at) + bytes(text)));
}

/** `folder` holds what `wasm-bindgen --target web` wrote for the page module. */
export function pageModule(folder: string): string {
  const small = join(folder, "small.wasm");
  optimize(join(folder, "hedgerow_bg.wasm"), small, [
    ...UNUSED_EXPORTS.map((name) => `--remove-exports=${name}`),
    ...SHRINK,
  ]);
  const names: ShortNames = JSON.parse(
    optimize(small, small, ["--minify-imports-and-exports-and-modules", "--strip-target-features"]),
  );
  const longNames = new Map(names.imports.map(([, long, short]) => [short, long]));
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(small)));
  const { code, functions } = shrinkGlue(
    readFileSync(join(folder, "hedgerow.js"), "utf8"),
    imports.map(({ name }) => longNames.get(name) ?? name),
  );
  const helpers = transformSync(readFileSync(new URL("helpers.ts", import.meta.url), "utf8"), {
    loader: "ts",
    define: { CONSTANTS_END: `${constantsEnd(small)}` },
  });
  const exports = new Map(names.exports);
  const instance = replace(
    `${replace(helpers.code, /^export /gm, "")}\n${code}`,
    /\bwasm\.(\w+)/g,
    (_, long) => `wasm.${exports.get(long) ?? assert.fail(`the module does not export ${long}`)}`,
  );

  const unpacker = join(folder, "unpack.wasm");
  optimize("js/bundler/unpack.wat", unpacker, ["-Oz"]);
  const packed = pack(numberImports(readFileSync(small)), readFileSync(unpacker));
  return `import { unpack } from "./unpack.ts";
    const packed = ${JSON.stringify(packed)};
    let compiled;
    export default function instantiate() {
      ${instance}
      compiled ??= new WebAssembly.Module(unpack(...packed));
      const wasm = new WebAssembly.Instance(compiled, [imports]).exports;
      return { ${functions} };
    }`;
}
