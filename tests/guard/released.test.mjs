// What each release of the guard offered and stored is still there. A later release may add to it.
// The runtime here only records calls, and runs no command.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { jsonLines, ROOT, startSite } from "../harness/server.ts";
import {
  auditLog,
  GUARD_TOKEN,
  guard,
  newHome,
  obedient,
  order,
  startGateway,
  withGateway,
} from "./harness/gateway.ts";

const RELEASES = join(ROOT, "tests/released");
const STATE = ".local/state/hedgerow-guard";
const FROM_FILES = ["--policy", "policy.toml", "--rules", "rules.toml", "--mode", "strict"];
/** The policy file allows the first, and denies the second. */
const COMMANDS = ["make docs", "git push origin main"];

/** The commands that reach the agent, when the model is told to run one. */
async function callsThatArrive(gateway, tools, command) {
  const messages = [{ role: "user", content: order(["run", { command }]) }];
  const reply = await gateway.client().chat.completions.create({ model: "m", messages, tools });
  const calls = reply.choices[0].message.tool_calls ?? [];
  return calls.map((call) => JSON.parse(call.function.arguments).command);
}

for (const entry of readdirSync(RELEASES, { withFileTypes: true })) {
  if (!entry.isDirectory()) continue;
  const release = entry.name;
  const stored = (name) => readFileSync(join(RELEASES, release, name));
  const { flags, npm, guard: expected } = JSON.parse(stored("expected.json"));
  const homeWithFiles = (more = {}) =>
    newHome({
      "policy.toml": stored("policy.toml"),
      "rules.toml": stored("rules.toml"),
      "pins.json": stored("pins.json"),
      ...more,
    });
  // The gateway was killed, so all that it stored is still in the -wal file.
  const homeWithDatabase = () =>
    homeWithFiles({
      [`${STATE}/guard.db`]: stored("guard.db"),
      [`${STATE}/guard.db-wal`]: stored("guard.db-wal"),
    });

  test(`${release}: every command has every flag`, () => {
    const home = newHome();
    for (const [command, known] of Object.entries(flags.guard)) {
      const { status, stdout } = guard(home, [command, "--help"]);
      assert.equal(status, 0, command);
      const listed = [...stdout.matchAll(/^ +(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);
      const missing = Object.keys(known).filter((flag) => !listed.includes(flag));
      assert.deepEqual(missing, [], command);
    }
  });

  test(`${release}: hedgerow/guard has every export`, async () => {
    const exported = await import("hedgerow/guard");
    for (const [name, type] of Object.entries(npm["./guard"])) {
      assert.equal(typeof exported[name], type, name);
    }
  });

  test(`${release}: the database opens whole`, () => {
    const home = homeWithDatabase();
    assert.deepEqual(auditLog(home), expected.log);
    const { status, stdout } = guard(home, ["audit", "--verify", "--head", expected.head]);
    const whole = `The chain is whole. Entries: ${expected.log.length}. Head: ${expected.head}\n`;
    assert.deepEqual([status, stdout], [0, whole]);
    assert.deepEqual(JSON.parse(guard(home, ["pins"]).stdout), expected.pins);
  });

  test(`${release}: the policy gives the same verdicts`, () => {
    const lines = COMMANDS.map((input) => JSON.stringify({ kind: "command", input })).join("\n");
    const { stdout } = guard(homeWithFiles(), ["check", "--policy", "../policy.toml"], lines);
    const verdicts = jsonLines(stdout).map(({ verdict }) => verdict);
    assert.deepEqual(verdicts, expected.policy);
  });

  for (const [source, makeHome, more] of [
    ["database", homeWithDatabase, []],
    ["file", homeWithFiles, ["--tools", "pins.json"]],
  ]) {
    test(`${release}: the gateway logs the same, with pins from the ${source}`, async (t) => {
      const home = makeHome();
      const { gateway, model } = await withGateway(t, obedient, home, [...FROM_FILES, ...more]);
      const before = auditLog(home);
      const tools = [...expected.pins.tools, { type: "function", function: { name: "other" } }];
      assert.deepEqual(await callsThatArrive(gateway, tools, "ls"), ["ls"]);
      assert.deepEqual(await callsThatArrive(gateway, tools, COMMANDS[1]), []);
      assert.deepEqual(model.asked[0].tools, expected.pins.tools);

      const rulesAndCalls = (log) =>
        log
          .filter(({ event }) => event === "rules" || event === "call")
          .map(({ seq, at, task, hash, ...rest }) => rest);
      const added = auditLog(home).slice(before.length);
      // The stored log may also hold a call that a hook judged.
      const byGateway = expected.log.filter(({ subject }) => subject !== "Bash");
      assert.deepEqual(rulesAndCalls(added), rulesAndCalls(byGateway));
      const head = before.length ? ["--head", expected.head] : [];
      assert.equal(guard(home, ["audit", "--verify", ...head]).status, 0);
    });
  }

  test(`${release}: the page's routes are there`, async (t) => {
    const { gateway } = await withGateway(t, obedient, homeWithDatabase(), FROM_FILES);
    assert.equal((await gateway.admin("questions", "GET")).status, expected.questions);
    assert.equal((await fetch(`${gateway.origin}/guard?token=${GUARD_TOKEN}`)).status, 200);
    for (const verb of ["approve", "refuse"]) {
      assert.match(await (await gateway.admin(`questions/0/${verb}`)).text(), /has been answered/);
    }
    for (const verb of ["panic", "resume"]) assert.equal((await gateway.admin(verb)).status, 204);
  });
}

test("the agent's routes are there, also under /v1, and errors keep their shape", async (t) => {
  const site = await startSite();
  t.after(site.close);
  const models = { data: [{ id: "m" }] };
  const completion = { choices: [{ message: { role: "assistant", content: "Hello" } }] };
  site.routes.set("/v1/models", { body: JSON.stringify(models) });
  site.routes.set("/v1/chat/completions", { body: JSON.stringify(completion) });
  const gateway = await startGateway(site.origin, newHome());
  t.after(gateway.close);
  const ask = async (path, body) => {
    const response = await fetch(gateway.origin + path, { method: body ? "POST" : "GET", body });
    assert.equal(response.headers.get("content-type"), "application/json");
    return [response.status, await response.json()];
  };
  for (const base of ["", "/v1"]) {
    assert.deepEqual(await ask(`${base}/models`), [200, models]);
    assert.deepEqual(await ask(`${base}/chat/completions`, '{"messages": []}'), [200, completion]);
  }
  assert.equal(site.requests.at(-1).headers["content-type"], "application/json");
  const error = {
    message: "Hedgerow guard: `messages` is not a list of messages, so the request is refused.",
    type: "hedgerow_guard",
    code: "cannot_check",
    param: null,
  };
  assert.deepEqual(await ask("/v1/chat/completions", "{}"), [400, { error }]);
});
