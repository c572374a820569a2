// What crates/site/wasm-build imports: the file system, and the rest of the outside world.

import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";

const lockFile = (folder: string): string =>
  join(tmpdir(), `hedgerow-${createHash("sha256").update(folder).digest("hex")}.lock`);

function isHeld(file: string): boolean {
  try {
    return process.kill(Number(fs.readFileSync(file, "utf8")), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

/** Node.js has no file locks, so a file names the process that holds the folder. */
export function lock(folder: string): void {
  for (const file = lockFile(folder); ; ) {
    try {
      fs.writeFileSync(file, `${process.pid}`, { flag: "wx" });
      return;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      if (isHeld(file)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
      else fs.rmSync(file, { force: true });
    }
  }
}

export const unlock = (folder: string): void => fs.rmSync(lockFile(folder), { force: true });

export function list(folder: string): string {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isFile()) return [[entry.name, fs.statSync(join(folder, entry.name)).size]];
    return entry.isDirectory()
      ? [[entry.name, -1]]
      : entry.isSymbolicLink()
        ? [[entry.name, -2]]
        : [];
  });
  return JSON.stringify(entries);
}

/** Has `make` create a file beside `file`, then moves it into place. */
function replace(file: string, make: (path: string) => void): void {
  const path = join(dirname(file), `.hedgerow-${randomBytes(6).toString("hex")}`);
  try {
    make(path);
    fs.renameSync(path, file);
  } catch (error) {
    fs.rmSync(path, { force: true });
    throw error;
  }
}

/** Only root can give a file away. Anyone else can still keep a group that they are in. */
function makeLike(path: string, like: string): void {
  const { uid, gid, mode } = fs.statSync(like);
  try {
    fs.chownSync(path, -1, gid);
    fs.chownSync(path, uid, -1);
  } catch {}
  fs.chmodSync(path, mode);
}

export const write = (file: string, bytes: Uint8Array, like?: string): void =>
  replace(file, (path) => {
    fs.writeFileSync(path, bytes, { flag: "wx" });
    if (like) makeLike(path, like);
  });

export const copy = (from: string, to: string): void =>
  replace(to, (path) => {
    if (fs.lstatSync(from).isSymbolicLink()) return fs.symlinkSync(fs.readlinkSync(from), path);
    fs.copyFileSync(from, path);
    makeLike(path, from);
  });

export const read = (file: string): Uint8Array => fs.readFileSync(file);
export const makeFolder = (folder: string): void => void fs.mkdirSync(folder, { recursive: true });
export const remove = (file: string): void => fs.unlinkSync(file);
export const removeFolder = (folder: string): void => fs.rmdirSync(folder);
/** Rust's WebAssembly target knows only the forward slash. */
export const resolve = (path: string): string => fs.realpathSync(path).replaceAll(sep, "/");
export const asset = (name: string): string =>
  fs.readFileSync(new URL(name, import.meta.url), "utf8");
export const random = (): bigint => randomBytes(8).readBigUInt64LE();

export function progress(done: number, pages: number): void {
  if (!process.stderr.isTTY || (done % 20 && done < pages)) return;
  const bar = "█".repeat((30 * done) / pages).padEnd(30, "░");
  process.stderr.write(done < pages ? `\r${bar} ${done}/${pages}` : "\r\x1b[K");
}
