// Turns wasm-bindgen's output into the `hedgerow:wasm` module: optimized, inlined and synchronous.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { inline } from "./inline.ts";

interface ShortNames {
  imports: [module: string, long: string, short: string][];
  exports: [long: string, short: string][];
}

const FEATURES = ["bulk-memory", "nontrapping-float-to-int", "sign-ext", "mutable-globals"];
/** Inlining every function that has one caller gzips worse. The linker leaves the first KiB unused. */
const SHRINK =
  "--one-caller-inline-max-function-size=30 --low-memory-unused -tnh -Oz --flatten --rereloop -Oz --gufa -Oz";

/** Runs wasm-opt, and returns what it prints. */
export function optimize(input: string, output: string, flags: string[]): string {
  const wasmOpt = createRequire(import.meta.url).resolve("binaryen/bin/wasm-opt");
  const features = FEATURES.map((feature) => `--enable-${feature}`);
  return execFileSync(process.execPath, [wasmOpt, input, "-o", output, ...features, ...flags], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
}

function constantsEnd(file: string): number {
  const segments = optimize(file, `${file}.copy`, ["--print"]).matchAll(
    /^ \(data \S+ \(i32\.const (\d+)\) "(.*)"\)$/gm,
  );
  return Math.max(
    0,
    ...Array.from(
      segments,
      ([, at, text = ""]) => Number(at) + text.replace(/\\([\da-f]{2}|.)/g, ".").length,
    ),
  );
}

/** `folder` holds what `wasm-bindgen --target web` wrote for the page module. */
export function pageModule(folder: string): string {
  const small = join(folder, "small.wasm");
  optimize(join(folder, "hedgerow_bg.wasm"), small, SHRINK.split(" "));
  const names: ShortNames = JSON.parse(
    optimize(small, small, ["--minify-imports-and-exports-and-modules", "--strip-target-features"]),
  );

  let glue = readFileSync(join(folder, "hedgerow.js"), "utf8");
  const edit = (pattern: RegExp, replacement: string): void => {
    if (!pattern.test(glue)) throw new Error(`wasm-bindgen's output no longer matches ${pattern}`);
    glue = glue.replace(pattern, replacement);
  };
  // Each import's name holds a hash, which gzip cannot shrink.
  const imports = new Map(names.imports.map(([, long, short]) => [long, short]));
  glue = glue.replace(/^ {8}(__wb\w+): function.*\n(?: {12}.*\n)* {8}\}.*\n/gm, (shim, long: string) =>
    imports.has(long) ? shim.replace(long, `"${imports.get(long)}"`) : "",
  );
  edit(/"\.\/hedgerow_bg\.js"/, "a");
  const functions = Array.from(glue.matchAll(/^export function (\w+)/gm), ([, name]) => name);
  edit(/^export function/gm, "function");
  edit(/^function addHeapObject[\s\S]*/m, "");
  glue = glue.replaceAll(", wasm.__wbindgen_realloc", "");
  const helpers = transformSync(readFileSync(new URL("helpers.ts", import.meta.url), "utf8"), {
    loader: "ts",
    define: { CONSTANTS_END: `${constantsEnd(small)}` },
  });

  const source = `let compiled;
    function decode() ${inline(readFileSync(small))}
    export default function instantiate() {
      ${glue}
      ${helpers.code.replace(/^export /gm, "")}
      compiled ??= new WebAssembly.Module(decode());
      const wasm = new WebAssembly.Instance(compiled, __wbg_get_imports()).exports;
      return { ${functions} };
    }`;
  const exports = new Map(names.exports);
  return source.replace(/\bwasm\.(\w+)/g, (use, long: string) =>
    exports.has(long) ? `wasm.${exports.get(long)}` : use,
  );
}
