// The proxy, and real nginx and Caddy set up by the recipes in the docs.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { BINARY, folderWith, freePort, ROOT, type Service, until } from "../../harness/server.ts";
import { sqliteFile, TOKEN } from "./collector.ts";

/** Debian keeps servers off an ordinary user's PATH. */
const PATH = `${process.env.PATH}:/usr/sbin`;

/** A code block of a page in docs/site. */
export function recipe(page: string, start: string): string {
  const blocks = readFileSync(join(ROOT, "docs/site", page), "utf8").split("```");
  const block = blocks.find((text, index) => index % 2 && text.startsWith(start));
  if (!block) throw new Error(`${page} has no recipe that starts with ${start}`);
  return block.replace(/.*\n/, "");
}

function service(child: ChildProcess, origin: string): Service {
  const exited = once(child, "exit");
  async function close(): Promise<void> {
    child.kill();
    await exited;
  }
  return { origin, child, close };
}

const isListening = (port: number): Promise<boolean> =>
  new Promise((done) => {
    const socket = connect(port, "127.0.0.1", () => done(!!socket.destroy()));
    socket.on("error", () => done(false));
  });

/** Runs a program until it listens on `port`. */
export async function startOn(
  port: number,
  program: string,
  args: string[],
  env = {},
): Promise<Service> {
  const child = spawn(program, args, {
    env: { ...process.env, PATH, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors = (errors + chunk).slice(-4000);
  });
  const started = service(child, `http://127.0.0.1:${port}`);
  await until(async () => child.exitCode !== null || (await isListening(port)));
  if (child.exitCode !== null) throw new Error(`${program} did not start: ${errors}`);
  return started;
}

/** `location` is the inside of a `server` block, and `more` goes ahead of that block. */
export async function startNginx(location: string, more = ""): Promise<Service> {
  const port = await freePort();
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const folder = folderWith({
    "nginx.conf": `daemon off; pid pid; worker_processes auto; events { worker_connections 4096; }
      http { access_log off; ${paths.join(" ")} ${more} server { listen 127.0.0.1:${port}; ${location} } }`,
  });
  chmodSync(folder, 0o755);
  return startOn(port, process.env.NGINX ?? "nginx", [
    "-p",
    folder,
    "-c",
    "nginx.conf",
    "-e",
    "stderr",
  ]);
}

const hostOf = (origin: string): string => new URL(origin).host;

export const nginxBefore = (origin: string): Promise<Service> =>
  startNginx(recipe("proxy.md", "nginx").replace("127.0.0.1:8788", hostOf(origin)));

export async function caddyBefore(origin: string): Promise<Service> {
  const port = await freePort();
  const site = recipe("proxy.md", "caddy")
    .replace("www.example.com", `http://127.0.0.1:${port}`)
    .replace("127.0.0.1:8788", hostOf(origin));
  const folder = folderWith({
    Caddyfile: `{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\n}\n${site}`,
  });
  const home = { HOME: folder, XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder };
  return startOn(
    port,
    process.env.CADDY ?? "caddy",
    ["run", "--config", join(folder, "Caddyfile")],
    home,
  );
}

export interface ProxyService extends Service {
  admin: string;
  /** Its warnings and errors. */
  logs: string[];
  get(path: string): Promise<Response>;
  /** Sends SIGHUP, and gives the line that says how that went. */
  reload(): Promise<string>;
}

export async function startProxy(
  upstream: string | undefined,
  flags: string[] = [],
  program = process.env.HEDGEROW ?? BINARY,
): Promise<ProxyService> {
  const db = flags.includes("--db") ? [] : ["--db", sqliteFile()];
  const site = upstream ? ["--upstream", upstream] : [];
  const addresses = ["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"];
  const child = spawn(program, ["proxy", ...site, ...addresses, ...db, ...flags], {
    env: { ...process.env, RUST_LOG: "warn,hedgerow::service=info", HEDGEROW_ADMIN_TOKEN: TOKEN },
  });
  const [logs, origins]: [string[], string[]] = [[], []];
  const reloads: string[] = [];
  createInterface(child.stderr).on("line", (line) => {
    if (/were read again|old settings stay/.test(line)) reloads.push(line);
    if (!line.includes('"INFO"')) logs.push(line);
  });
  createInterface(child.stdout).on("line", (line) =>
    origins.push(...(line.match(/http:\/\/[\d.:]+/) ?? [])),
  );
  await until(() => child.exitCode !== null || origins.length === 2);
  const [origin, admin] = origins;
  if (!origin || !admin) throw new Error(`the proxy did not start: ${logs.join("\n")}`);
  const get = (path: string) =>
    fetch(admin + path, { headers: { authorization: `Bearer ${TOKEN}` } });
  async function reload(): Promise<string> {
    child.kill("SIGHUP");
    return until(() => reloads.shift() ?? "");
  }
  return { ...service(child, origin), admin, logs, get, reload };
}
