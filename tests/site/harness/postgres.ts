// A real PostgreSQL server on loopback, in a scratch folder.

import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { chownSync, existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderWith, freePort } from "../../harness/server.ts";

const DEBIAN = "/usr/lib/postgresql";

export interface Postgres {
  /** Makes an empty database, and returns its URL. */
  create(): string;
  /** A session that reads SQL from its input, and writes bare values. */
  psql(url: string): ChildProcessWithoutNullStreams;
  start(): void;
  /** With no shutdown, as in a crash. */
  stop(): void;
}

export async function startPostgres(): Promise<Postgres> {
  const newest = existsSync(DEBIAN) && readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a))[0];
  const programs = process.env.INITDB
    ? dirname(process.env.INITDB)
    : newest
      ? join(DEBIAN, newest, "bin")
      : "";
  const folder = folderWith();
  // The server refuses to run as root.
  const id = (flag: string): number => Number(execFileSync("id", [flag, "postgres"]));
  const user = process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program: string, ...args: string[]): void =>
    void execFileSync(join(programs, program), args, { ...user, cwd: folder, stdio: "pipe" });

  const port = `${await freePort()}`;

  let databases = 0;
  const server: Postgres = {
    create() {
      run("createdb", "-h", "127.0.0.1", "-p", port, "-U", "test", `test${++databases}`);
      return `postgres://test@127.0.0.1:${port}/test${databases}`;
    },
    psql: (url) => spawn(join(programs, "psql"), ["-XAtq", url]),
    start: () =>
      run("pg_ctl", "start", "-wD", "data", "-l", "log", "-o", `-h 127.0.0.1 -p ${port} -k ''`),
    stop: () => run("pg_ctl", "stop", "-wD", "data", "-m", "immediate"),
  };
  run(
    "initdb",
    "-D",
    "data",
    "-U",
    "test",
    "-A",
    "trust",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
  );
  server.start();
  return server;
}
