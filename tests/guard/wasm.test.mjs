// hedgerow/guard in Node.js, beside the native command. No command here is run, and no URL
// requested.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check, guardTools, redact } from "hedgerow/guard";
import { ROOT } from "../harness/server.ts";
import { guard, newHome } from "./harness/gateway.ts";

const linesOf = (text) => text.trim().split("\n");
const samples = (name) =>
  linesOf(readFileSync(join(ROOT, "crates/guard/rules/tests", name), "utf8"));

test("native and wasm give the same verdicts, rules and reasons", async () => {
  const policy = 'deny.hosts = ["example.org"]';
  const home = newHome({
    ".ssh/id_rsa": "key",
    "work/evil.sh": "rm -rf ~\n",
    "elsewhere/policy.toml": policy,
  });
  symlinkSync(join(home, ".ssh"), join(home, "work/keys"));
  process.env.HOME = home;
  const commands = [
    ...samples("spellings.txt").map((it) => it.replaceAll("⏎", "\n")),
    ...["cat keys/id_rsa", "sh evil.sh", "cat k*/*", "curl example.org"],
    ...[30, 60, 5000].flatMap((n) => [
      `${"echo $(".repeat(n)}ls${")".repeat(n)}`,
      `${"{ ".repeat(n)}ls;${" };".repeat(n)}`,
    ]),
  ];
  const calls = [
    ...samples("cases.jsonl").map(JSON.parse),
    ...commands.map((input) => ({ kind: "command", input })),
    { kind: "other" },
  ];
  const input = calls.map((it) => JSON.stringify(it)).join("\n");
  const native = linesOf(
    guard(home, ["check", "--policy", "../elsewhere/policy.toml"], input).stdout,
  ).map(JSON.parse);
  assert.deepEqual(
    [native.length, new Set(native.map((it) => it.verdict)).size],
    [calls.length, 3],
  );
  for (const [at, call] of calls.entries()) {
    assert.deepEqual(
      await check(call, { policy, workspace: join(home, "work") }),
      native[at],
      call.input,
    );
  }
});

test("redact agrees with the command, a bad policy throws, and a server has no tools", async () => {
  const text = `é ghp_${randomBytes(18).toString("hex")}\r\n`;
  assert.deepEqual(
    [await redact(text), guard(newHome(), ["redact"], text).stdout],
    Array(2).fill("é GITHUB_TOKEN_REDACTED\r\n"),
  );
  await assert.rejects(
    check({ kind: "command", input: "ls" }, { policy: "alow = 1" }),
    /policy is wrong.*alow/s,
  );
  assert.equal(await guardTools({ tools: [] }), false);
});
