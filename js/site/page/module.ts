// Starts the WebAssembly, which a Content Security Policy may forbid.

import instantiate, { type Module } from "hedgerow:wasm";
import { warn } from "./handle.ts";

/** `loss` says what the page goes without if it cannot start. */
export function startModule(loss: string): Module | undefined {
  try {
    return instantiate();
  } catch (error) {
    warn(`${loss}. Add 'wasm-unsafe-eval' to script-src, or else default-src. ${error}`);
  }
}
