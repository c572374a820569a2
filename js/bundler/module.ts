// Turns wasm-bindgen's output into the `hedgerow:wasm` module: optimized, inlined and synchronous.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { transformSync } from "esbuild";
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
/** Inlining every function that has one caller gzips worse. The linker leaves the first KiB unused. */
const SHRINK =
  "--one-caller-inline-max-function-size=30 --skip-pass=reorder-functions --skip-pass=local-cse --zero-filled-memory --closed-world --low-memory-unused -tnh -Oz --flatten --rereloop -Oz --gufa -Oz --converge";

/** Runs wasm-opt, and returns what it prints. */
function optimize(input: string, output: string, flags: string[]): string {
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

const SHIM = /^ {8}(__wb\w+): function.*\n(?: {12}.*\n)* {8}\}.*\n/gm;

/** Spells every shim alike, so that gzip finds little in each but the name of the DOM's method. */
function arrow(shim: string): string {
  const body = shim
    .replace(/^.*\n|.*\n$|\/\/.*/g, "")
    .replace(
      /const ret = (.*);\s*return isLikeNone\(ret\) \? 0 : addHeapObject\(ret\);/,
      "return addOrNone($1);",
    )
    .replace(
      /const ret = (.*);\s*return (ret|addHeapObject\(ret\));/,
      (_, value, use) => `return ${use.replace("ret", value)};`,
    )
    .replace(/^\s*(?!return|throw)(\S.*;)\s*$/, "return $1");
  const made = `(arg0, arg1, arg2, arg3, arg4) => {${body}}`;
  assert.doesNotMatch(body, /arg[5-9]/);
  return shim.includes("handleError") ? `catching(${made})` : made;
}

/** `folder` holds what `wasm-bindgen --target web` wrote for the page module. */
export function pageModule(folder: string): string {
  const small = join(folder, "small.wasm");
  optimize(join(folder, "hedgerow_bg.wasm"), small, [
    ...UNUSED_EXPORTS.map((it) => `--remove-exports=${it}`),
    ...SHRINK.split(" "),
  ]);
  const names: ShortNames = JSON.parse(
    optimize(small, small, ["--minify-imports-and-exports-and-modules", "--strip-target-features"]),
  );

  let glue = readFileSync(join(folder, "hedgerow.js"), "utf8");
  const edit = (pattern: RegExp, replacement: string): void => {
    if (!pattern.test(glue)) throw new Error(`wasm-bindgen's output no longer matches ${pattern}`);
    glue = glue.replace(pattern, replacement);
  };
  const shims = new Map(Array.from(glue.matchAll(SHIM), ([shim, long]) => [long, arrow(shim)]));
  const longNames = new Map(names.imports.map(([, long, short]) => [short, long]));
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(small))).map(
    ({ name }) => shims.get(longNames.get(name)) ?? assert.fail(`no shim for ${name}`),
  );
  edit(/^function __wbg_get_imports[\s\S]*?^\}/m, `const imports = [${imports}];`);
  const functions = Array.from(glue.matchAll(/^export function (\w+)/gm), ([, name]) => name);
  edit(/^export function/gm, "function");
  edit(/^function addHeapObject[\s\S]*/m, "");
  glue = glue.replaceAll(", wasm.__wbindgen_realloc", "");
  const helpers = transformSync(readFileSync(new URL("helpers.ts", import.meta.url), "utf8"), {
    loader: "ts",
    define: { CONSTANTS_END: `${constantsEnd(small)}` },
  });

  const unpacker = join(folder, "unpack.wasm");
  optimize("js/bundler/unpack.wat", unpacker, ["-Oz"]);
  const packed = pack(numberImports(readFileSync(small)), readFileSync(unpacker)).map((it) =>
    JSON.stringify(it),
  );
  const source = `import { unpack } from "./unpack.ts";
    const packed = [${packed}];
    let compiled;
    export default function instantiate() {
      ${helpers.code.replace(/^export /gm, "")}
      ${glue}
      compiled ??= new WebAssembly.Module(unpack(...packed));
      const wasm = new WebAssembly.Instance(compiled, [imports]).exports;
      return { ${functions} };
    }`;
  const exports = new Map(names.exports);
  return source.replace(/\bwasm\.(\w+)/g, (use, long: string) =>
    exports.has(long) ? `wasm.${exports.get(long)}` : use,
  );
}
