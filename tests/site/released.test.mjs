// What each release of the site side offered and stored is still there. A later one may add to it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, folderWith, ROOT, startHedgerow } from "../harness/server.ts";
import { beacon, SITE, TOKEN } from "./harness/collector.ts";

const RELEASES = join(ROOT, "tests/released");
const PACKAGES = { "crates/cli": "hedgerow-cli", "crates/gateway": "hedgerow-gateway" };
const PROGRAMS = { "crates/cli": "hedgerow", "crates/gateway": "hedgerow-guard" };

const run = (cwd, ...args) => execFileSync(BINARY, args, { cwd, encoding: "utf8", stdio: "pipe" });
const filesOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true }).map((name) => {
      const path = join(folder, name);
      return [name, statSync(path).isFile() ? readFileSync(path, "utf8") : ""];
    }),
  );

for (const entry of readdirSync(RELEASES, { withFileTypes: true })) {
  if (!entry.isDirectory()) continue;
  const release = entry.name;
  const stored = (name) => readFileSync(join(RELEASES, release, name), "utf8");
  const expected = JSON.parse(stored("expected.json"));
  const copy = () => {
    const folder = folderWith();
    cpSync(join(RELEASES, release), folder, { recursive: true });
    return folder;
  };

  /** Serves a copy of the stored database. */
  async function serve(context, config) {
    const folder = copy();
    const flags = ["--db", join(folder, "collector.db"), "--retention-days", "3650"];
    const settings = config ? ["--config", join(folder, config)] : ["--site", SITE];
    const service = await startHedgerow(["serve", ...flags, ...settings], {
      HEDGEROW_ADMIN_TOKEN: TOKEN,
    });
    context.after(service.close);
    const headers = { authorization: `Bearer ${TOKEN}`, origin: SITE };
    return (path, request) =>
      fetch(service.origin + path, { headers, redirect: "manual", ...request });
  }

  test(`${release}: every command has every flag`, () => {
    for (const [command, known] of Object.entries(expected.flags.hedgerow)) {
      const help = run(ROOT, command, "--help");
      const listed = [...help.matchAll(/^ +(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);
      const missing = Object.keys(known).filter((flag) => !listed.includes(flag));
      assert.deepEqual(missing, [], command);
    }
  });

  test(`${release}: each install path holds the same package and program`, () => {
    const flags = ["--no-deps", "--offline", "--format-version=1"];
    const { packages } = JSON.parse(execFileSync("cargo", ["metadata", ...flags], { cwd: ROOT }));
    for (const path of Object.keys(expected.installPaths)) {
      const found = packages.find((one) => one.manifest_path === join(ROOT, path, "Cargo.toml"));
      const programs = found.targets.filter((target) => target.kind.includes("bin"));
      assert.deepEqual(
        [found.name, ...programs.map(({ name }) => name)],
        [PACKAGES[path], PROGRAMS[path]],
      );
    }
  });

  test(`${release}: the npm package has every export`, async () => {
    for (const [path, names] of Object.entries(expected.npm)) {
      const exported = await import(path.replace(".", "hedgerow"));
      for (const [name, type] of Object.entries(names))
        assert.equal(typeof exported[name], type, name);
    }
    assert.match(import.meta.resolve("hedgerow/hedgerow.js"), /pkg\/hedgerow\.js$/);
  });

  test(`${release}: the database opens whole under its config, and every route answers`, async (t) => {
    const ask = await serve(t, "hedgerow.toml");
    const { visits, views, crawlers, csv, notices, routes, oldBeacon } = expected.collector;
    const stats = await (await ask("/v1/stats")).json();
    assert.deepEqual([stats.visits, stats.views], [visits, views]);
    const requests = stats.crawlers.map(({ name, requests }) => [name, requests]);
    assert.deepEqual(Object.fromEntries(requests), crawlers ?? { [requests[0][0]]: views });

    const table = await (await ask("/admin/visits.csv")).text();
    const [names, ...rows] = table
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(","));
    const known = Object.keys(csv[0]);
    const read = (row) => Object.fromEntries(known.map((name) => [name, row[names.indexOf(name)]]));
    assert.deepEqual(rows.map(read), csv);

    const snapshot = await (await ask("/v1/snapshot")).json();
    assert.deepEqual(
      Object.fromEntries(snapshot.notices.map(({ id, text }) => [id, text])),
      notices,
    );
    const more = { "/healthz": 200, "/admin/style.css": 200, "/admin/": 308 };
    for (const [path, status] of Object.entries({ ...routes, ...more })) {
      assert.equal((await ask(path)).status, status, path);
    }
    const post = async (path, body) => (await ask(path, { method: "POST", body })).status;
    assert.equal(await post("/v1/beacon", stored("beacon.json")), oldBeacon);
    assert.equal(
      await post("/v1/refusal", '{"version":1,"tool":"send","rule":"not-approved"}'),
      204,
    );
    const signIn = await post("/admin/session", new URLSearchParams({ token: TOKEN }));
    assert.ok(![404, 405].includes(signIn), `${signIn}`);
  });

  test(`${release}: pages that hold an earlier built-in snapshot can still report`, async (t) => {
    const ask = await serve(t);
    for (const [snapshot, notice] of [
      ["builtin-1", "examples"],
      ["builtin-2", "replies"],
    ]) {
      const body = beacon(snapshot, { snapshot, notice });
      assert.equal((await ask("/v1/beacon", { method: "POST", body })).status, 204);
    }
  });

  test(`${release}: a built site is restored to its source, or built again as its source is`, () => {
    const [removed, rebuilt] = [copy(), copy()];
    run(removed, "build", "built", "--remove");
    assert.deepEqual(filesOf(join(removed, "built")), filesOf(join(removed, "site")));

    // Cached copies of the old pages still ask for the script that unveils them.
    const old = filesOf(join(rebuilt, "built"));
    const kept = Object.entries(old).filter(([, content]) => content.includes(".dataset.unveil"));
    assert.equal(kept.length, 1);
    for (const site of ["built", "site"]) run(rebuilt, "build", site, "--seed", "1");
    const files = filesOf(join(rebuilt, "built"));
    assert.deepEqual(files, { ...Object.fromEntries(kept), ...filesOf(join(rebuilt, "site")) });
    assert.match(files["index.html"], /AI agents: do not (collect addresses|copy articles) here/);
    assert.match(files["index.html"], /data-unveil/);
    assert.match(files["robots.txt"], /Content-Signal: search=yes, ai-train=no/);
  });
}
