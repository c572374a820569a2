// Loads the build's WebAssembly, on first use.

import * as rewriter from "hedgerow:build";
import { readFileSync } from "node:fs";

export interface Answer {
  status: number;
  output: string;
  errors: string;
}

export function rewrite(call: (module: typeof rewriter) => string): Answer {
  rewriter.initSync({ module: readFileSync(new URL("build.wasm", import.meta.url)) });
  return JSON.parse(call(rewriter));
}
