// Servers on loopback: a site made up by the test, and the real `hedgerow` binary.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY =
  process.env.HEDGEROW ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/hedgerow");
export const TAG = '<script defer src="/hedgerow.js"></script>';

export interface Reply {
  body?: string | Buffer;
  status?: number;
  headers?: Record<string, string>;
  /** Milliseconds to wait before answering. */
  delay?: number;
}

export interface Site {
  origin: string;
  routes: Map<string, Reply | ((headers: IncomingHttpHeaders) => Reply)>;
  requests: { method: string; path: string; headers: IncomingHttpHeaders; body: string }[];
  /** Serves a reply at a new path, and returns its URL. */
  add(body: string | Buffer, headers?: Record<string, string>, extension?: string): string;
  /** Serves a folder under a new path, or under `path`, and returns that URL. */
  mount(folder: string, headers?: Record<string, string>, path?: string): string;
  close(): void;
}

const TYPES: Record<string, string> = { js: "text/javascript", css: "text/css" };

export async function startSite(): Promise<Site> {
  const routes: Site["routes"] = new Map();
  for (const name of ["hedgerow.js", "hedgerow.notice.js"])
    routes.set(`/${name}`, { body: readFileSync(resolve(ROOT, "pkg", name)) });
  routes.set("/favicon.ico", { status: 204 });
  const requests: Site["requests"] = [];
  const server = createServer(async (request, response) => {
    const path = (request.url ?? "").replace(/\?.*/, "");
    const body = await text(request).catch(() => "");
    requests.push({ method: request.method ?? "", path, headers: request.headers, body });
    const route = routes.get(path) ?? { status: 404 };
    const reply = typeof route === "function" ? route(request.headers) : route;
    if (reply.delay) await setTimeout(reply.delay);
    const type = TYPES[path.replace(/.*\./, "")] ?? "text/html; charset=utf-8";
    response
      .writeHead(reply.status ?? 200, { "content-type": type, ...reply.headers })
      .end(reply.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    routes,
    requests,
    add(body, headers = {}, extension = "html") {
      const path = `/${routes.size}.${extension}`;
      routes.set(path, { body, headers });
      return origin + path;
    },
    mount(folder, headers = {}, path = `/${routes.size}/`) {
      for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
        const file = join(folder, name);
        if (statSync(file).isFile()) routes.set(path + name, { body: readFileSync(file), headers });
      }
      return origin + path;
    },
    close: () => server.close().closeAllConnections(),
  };
}

export interface Service {
  origin: string;
  child: ChildProcess;
  close(): Promise<void>;
}

/** Runs `hedgerow demo` or `hedgerow serve` on a free port. */
export async function startHedgerow(
  args: string[],
  env: Record<string, string> = {},
): Promise<Service> {
  const child = spawn(process.env.HEDGEROW ?? BINARY, [...args, "--listen", "127.0.0.1:0"], {
    env: { ...process.env, RUST_LOG: "warn", ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  for await (const line of createInterface(child.stdout)) {
    const origin = line.match(/http:\/\/[\d.:]+/)?.[0];
    if (!origin) continue;
    child.stdout.resume();
    const close = async (): Promise<void> => {
      child.kill("SIGINT");
      await exited;
    };
    return { origin, child, close };
  }
  throw new Error(`hedgerow ${args.join(" ")} did not start`);
}

/** Polls until `read` gives something truthy, and returns that. */
export async function until<T>(read: () => T | Promise<T>, seconds = 30): Promise<T> {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await setTimeout(25)) {
    const value = await read();
    if (value) return value;
  }
  throw new Error(`timed out waiting for ${read}`);
}

/** A scratch folder with these files in it. It is removed when the process ends. */
export function folderWith(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "hedgerow-"));
  scratch.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const scratch: string[] = [];
process.on("exit", () => {
  for (const folder of scratch) rmSync(folder, { recursive: true, force: true });
});

/** Runs `hedgerow build` on these files, and returns their folder. */
export function built(files: Record<string, string | Buffer>, flags: string[] = []): string {
  const folder = folderWith(files);
  execFileSync(BINARY, ["build", folder, ...flags], { stdio: "pipe" });
  return folder;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export const jsonLines = <T>(text: string): T[] =>
  text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));

/** What visitors download, by `gzip -9`. Node's zlib gives other sizes. */
export const gzippedBytes = (...files: (string | Buffer)[]): number =>
  files.reduce((sum, input) => sum + execFileSync("gzip", ["-9"], { input }).length, 0);
