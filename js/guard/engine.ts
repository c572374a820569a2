// Loads the guard's WebAssembly, and in Node.js lends it the disk.

import load, * as wasm from "hedgerow:guard";
import type { Call, CheckOptions, Decision } from "./types.ts";

// Not imported, so that a bundler for browsers finds nothing to resolve.
const fs = globalThis.process?.getBuiltinModule?.("node:fs");

function orNothing<A extends unknown[], T>(
  work: (...given: A) => T,
): (...given: A) => T | undefined {
  return (...given) => {
    try {
      return work(...given);
    } catch {
      return undefined;
    }
  };
}

const files = fs && {
  link: orNothing((path: string) => fs.readlinkSync(path)),
  isFolder: orNothing((path: string) => fs.statSync(path).isDirectory()),
  list: orNothing((path: string) => fs.readdirSync(path)),
  read: orNothing((path: string, limit: number) => {
    // Opening a pipe would block.
    const facts = fs.statSync(path);
    if (!facts.isFile()) return undefined;
    const [file, bytes] = [fs.openSync(path, "r"), new Uint8Array(Math.min(limit, facts.size))];
    try {
      return bytes.subarray(0, fs.readSync(file, bytes));
    } finally {
      fs.closeSync(file);
    }
  }),
};

let loading: Promise<unknown> | undefined;

export async function engine(): Promise<typeof wasm> {
  const url = new URL("./guard.wasm", import.meta.url);
  loading ??= load({ module_or_path: fs && url.protocol === "file:" ? fs.readFileSync(url) : url });
  await loading.catch((error) => {
    loading = undefined;
    throw error;
  });
  return wasm;
}

/** The decision, and every reason for it. */
export async function decide(call: Call, options: CheckOptions): Promise<[Decision, string[]]> {
  const { policy = "", workspace = "." } = options;
  if (typeof policy !== "string")
    throw new TypeError("Hedgerow: policy must be the text of a policy file");
  // Before any wait, so that the call which is checked is the one that was given.
  const line = JSON.stringify(call) ?? "";
  const home = fs && process.getBuiltinModule("node:os").homedir();
  const folders: [string, string] =
    fs && home
      ? [fs.realpathSync(workspace), orNothing(() => fs.realpathSync(home))() ?? home]
      : ["/page", "/home"];
  return JSON.parse((await engine()).check(line, policy, ...folders, files));
}
