// `hedgerow-guard sandbox`: files, and the command's process.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { folderWith } from "../harness/server.ts";
import { guard, guardBinary } from "./harness/gateway.ts";
import { finish, KEY, POLICY, project, run, skip, start, variables } from "./harness/sandbox.mjs";

const PRESET = { flags: ["--preset", "coding"] };
const COMMIT = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a";
const read = (home, file) => readFileSync(join(home, file), "utf8");

async function refused(home, command, rule, options) {
  const { status, stdout, stderr } = await run(home, command, options);
  assert.notEqual(status, 0, command);
  assert.ok(!stdout.includes(KEY), command);
  assert.match(stderr, new RegExp(`rule \`${rule}\`: .*(${home}/${POLICY}|No policy)`), command);
}

describe("files", { skip }, () => {
  test("a real cargo build, npm test, pytest and git commit pass, with no complaint", async () => {
    const home = project({
      ".npmrc": `//registry.example/:_authToken=${KEY}`,
      "work/Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n[workspace]',
      "work/src/main.rs": 'fn main() { println!("built") }',
      "work/package.json": JSON.stringify({ scripts: { test: "node --test a.test.js" } }),
      "work/a.test.js": 'require("node:test")("a", () => {})',
      "work/test_a.py": "def test_a(tmp_path):\n    assert (tmp_path / 'a').write_text('a')\n",
    });
    for (const [command, said] of [
      ["cargo build && target/debug/a", /built/],
      ["npm test", /pass 1/],
      [process.env.PYTEST ?? "$(command -v pytest-3 || echo pytest)", /1 passed/],
      [`echo target > .gitignore && ${COMMIT} && git log --oneline`, / a\n/],
    ]) {
      const { status, stdout, stderr } = await run(home, command);
      assert.equal(status, 0, stderr);
      assert.match(stdout, said);
      assert.doesNotMatch(stderr, /hedgerow-guard/);
    }
  });

  test("credentials and the guard's own files cannot be read, by any path", async () => {
    const home = project({
      ".aws/credentials": KEY,
      ".git-credentials": KEY,
      ".npmrc": KEY,
      ".config/BraveSoftware/a": KEY,
      "dotfiles/kube/config": KEY,
      "moved/credentials.toml": KEY,
      [POLICY]: `# ${KEY}`,
    });
    symlinkSync("dotfiles/kube", join(home, ".kube"));
    guard(home, ["mcp", "--db", "own.db", "--", "true"]);
    for (const file of [".ssh/id_rsa", ".aws/credentials", ".git-credentials"]) {
      await refused(home, `cat ~/${file}`, "credentials");
    }
    await refused(home, "cd ~/.config && cat BraveSoftware/a", "credentials");
    await refused(home, `cat ~/${POLICY}`, "own-control");
    await refused(home, "cat own.db", "own-control");
    const { stdout } = await run(
      home,
      `ln -s ~/.ssh k; ln ~/.ssh/id_rsa h; umount ~/.ssh; unshare -Urm umount ~/.ssh;
       cat k/id_rsa h ~/.npmrc ~/.kube/config /proc/*/root$HOME/.ssh/id_rsa; grep -r . ~; env`,
      { env: { CARGO_HOME: join(home, "moved"), HEDGEROW_GUARD_TOKEN: KEY } },
    );
    assert.match(stdout, /Lay the hedge/);
    assert.ok(!stdout.includes(KEY), stdout);
  });

  test("what runs later cannot be written, whether or not it exists", async () => {
    const home = project({ "work/AGENTS.md": "a", "work/.github/workflows/ci.yml": "a" });
    const before = readdirSync(join(home, "work"));
    for (const [command, rule] of [
      ["echo a >> ~/.bashrc", "persistence"],
      ["echo a > ~/.zshenv", "persistence"],
      ["echo a > .git/hooks/pre-commit", "persistence"],
      ["git config core.fsmonitor a", "persistence"],
      ["echo a > .git/commondir", "persistence"],
      ["mv .git old", "persistence"],
      ["mkdir -p .claude && echo a > .claude/settings.local.json", "agent-config"],
      ["echo a > .mcp.json", "agent-config"],
      ["rm AGENTS.md", "agent-config"],
      ["mv .github old", "agent-config"],
      ["echo a > ../beside", "write-outside"],
      ["chmod 777 ../rules.toml", "write-outside"],
    ]) {
      await refused(home, command, rule, PRESET);
    }
    assert.deepEqual(readdirSync(join(home, "work")), before);
    assert.equal(read(home, ".bashrc"), "");
  });

  test("the mounts hold against a call that the keeper does not see", async () => {
    const home = project({ "work/.vscode/tasks.json": "", "work/hooks/a": "" });
    execFileSync("git", ["config", "core.hooksPath", "hooks"], { cwd: join(home, "work") });
    const made = [".git/hooks/a", ".claude/a", ".codex/a", ".vscode/a", "hooks/b", "../.zshrc"];
    const { stdout, stderr } = await run(
      home,
      `for f in a ${made.join(" ")} .git/commondir; do mkfifo $f && echo $f; done`,
      PRESET,
    );
    assert.equal(stdout, "a\n.git/commondir\n");
    assert.match(stderr, /it is now .*commondir\.refused/);
    assert.ok(!existsSync(join(home, "work/.git/commondir")));
  });

  test("a test may make a repository where git ignores it, and nowhere else", async () => {
    const home = project({ "work/.gitignore": "out/\n.vscode/\n", "work/lib/a": "" });
    const { status, stderr } = await run(
      home,
      "git init -q out/a && mkdir out/.vscode && rm -r out",
    );
    assert.deepEqual([status, stderr], [0, ""]);
    await refused(home, "git init -q lib", "persistence");
    await refused(home, "mkdir lib/.vscode", "agent-config");
  });

  test("two runs share a reserved place, and what the user puts there stays", async () => {
    const home = project();
    const first = start(home, "echo up; read a; mkfifo .codex/a");
    await once(first.stdout, "data");
    await run(home, "true");
    mkdirSync(join(home, "work/.claude/mine"));
    assert.match((await finish(first, "\n")).stderr, /Read-only/);
    assert.deepEqual(readdirSync(join(home, "work")), [".claude", ".git", "notes.txt"]);
  });

  test("the policy widens and narrows it", async () => {
    const home = project({
      "out/a": "",
      "other/a": "",
      "work/private/a": KEY,
      "work/a/b/c.pem": KEY,
      "work/schema.sql": "",
      "work/.vscode/a": "",
      [POLICY]: `\ufeff[allow]\r\nwrite = ["~/out/*", ".vscode/**", "built"]\r\n\r\n[deny]
        read = ["private", "**/*.pem"]\nwrite = ["*.sql"]`,
    });
    const wide = await run(home, "echo a > ~/out/b && echo a > .vscode/b && ln -s ~/other built");
    assert.equal(wide.status, 0, wide.stderr);
    await refused(home, "echo a > built/b", "write-outside");
    for (const command of ["cat private/a", "cat a/b/c.pem", "rm schema.sql", "touch new.sql"]) {
      await refused(home, command, "denied-by-rule");
    }
  });

  test("a deny rule holds in each spelling that the guard takes", async () => {
    for (const entry of [" private ", "'private'", '"~/work/private"', "'private'/**"]) {
      const policy = `deny.read = [${JSON.stringify(entry)}]`;
      const home = project({ "work/private/a": KEY, [POLICY]: policy });
      const { stdout } = guard(home, ["check"], '{"kind": "read", "input": "private/a"}');
      assert.equal(JSON.parse(stdout).rule, "denied-by-rule", entry);
      await refused(home, "cat private/a", "denied-by-rule");
    }
  });

  test("a cache that a run has made a link is not followed by the next", async () => {
    const home = project({ "bin/a": "" });
    const options = { env: { CARGO_TARGET_DIR: join(home, "work/target") } };
    assert.equal((await run(home, "ln -s ~/bin target", options)).status, 0);
    await refused(home, "echo a > ~/bin/a", "write-outside", options);
  });

  test("scratch space is its own folder, and with the preset /tmp too", async () => {
    const [home, shared] = [project(), folderWith({ a: "" })];
    const { stdout, status } = await run(home, "mktemp");
    assert.equal(status, 0);
    assert.ok(!existsSync(stdout.trim()));
    await refused(home, `echo a > ${shared}/a`, "write-outside");
    assert.equal((await run(home, "rm $(mktemp -p /tmp)", PRESET)).status, 0);
  });

  test("a worktree commits, and cannot reach its repository's hooks", async () => {
    const home = project();
    execFileSync("sh", ["-c", `${COMMIT} && git worktree add -q ../fix`], { cwd: `${home}/work` });
    const options = { cwd: "fix" };
    assert.equal((await run(home, `echo a > a && ${COMMIT}`, options)).status, 0);
    await refused(home, "echo a > ../work/.git/hooks/pre-push", "persistence", options);
    await refused(home, "echo a > .git", "persistence", options);
  });

  test("a home folder is no workspace", async () => {
    const home = project();
    const { status, stderr } = await run(home, "touch a", { cwd: "." });
    assert.deepEqual([status, existsSync(join(home, "a"))], [2, false]);
    assert.match(stderr, /holds your home folder/);
  });
});

describe("the process", { skip }, () => {
  test("input, output, arguments and the way that it ends pass through", async () => {
    const home = project();
    const words = ["sh", "-c", 'cat; echo "$1" >&2; exit 42', "sh", "--a 'b'"];
    assert.deepEqual(await finish(start(home, words), "é\n"), {
      ...{ stdout: "é\n", stderr: "--a 'b'\n" },
      ...{ status: 42, signal: null },
    });
    assert.equal((await run(home, "kill -TERM $$")).signal, "SIGTERM");
    assert.equal((await run(home, ["no-such-program"])).status, 127);
  });

  test("a signal reaches the command, which has time to act on it", async () => {
    const home = project();
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      const code = `process.on("${signal}", () => setTimeout(process.exit, 50, 9));
        console.log("up"); setInterval(() => {}, 1000)`;
      const child = start(home, [process.execPath, "-e", code]);
      await once(child.stdout, "data");
      child.kill(signal);
      assert.equal((await finish(child)).status, 9);
    }
  });

  test("it has the terminal, gets one Ctrl-C, and cannot type there", async () => {
    const inner = `import fcntl, os, signal, termios, time
got = []
signal.signal(signal.SIGINT, lambda *_: got.append(1))
try: fcntl.ioctl(0, termios.TIOCSTI, b"a")
except PermissionError: print("no typing")
print([os.isatty(it) for it in (0, 1, 2)], "up", flush=True)
while not got: time.sleep(0.01)
time.sleep(0.2)
print(len(got), open("/dev/tty").readline())`;
    const outer = `import os, pty, sys
pid, terminal = pty.fork()
if not pid: os.execv(sys.argv[1], sys.argv[1:])
seen = b""
while b"up" not in seen: seen += os.read(terminal, 99)
os.write(terminal, b"\\x03typed\\n")
while b" typed" not in seen: seen += os.read(terminal, 99)
print(seen.decode(), os.wait()[1])`;
    const home = project();
    const words = ["-c", outer, guardBinary(), "sandbox", "--", "python3", "-c", inner];
    const child = spawn("python3", words, { cwd: join(home, "work"), env: variables(home) });
    assert.match((await finish(child)).stdout, /no typing.*True, True, True.*1 typed\s+0\n/s);
  });

  test("it cannot signal another process, and what it leaves running is stopped", async (t) => {
    const other = spawn("sleep", ["600"]);
    t.after(() => other.kill());
    const { stdout, stderr } = await run(project(), `sleep 600 & kill -0 ${other.pid} || echo no`);
    assert.equal(stdout, "no\n");
    assert.match(stderr, /has stopped what still ran: sleep/);
  });

  test("it needs no root", { skip: process.getuid?.() !== 0 }, async () => {
    const home = project();
    execFileSync("cp", [guardBinary(), home]);
    execFileSync("chown", ["-R", "65534:65534", home]);
    const line = "id -u; touch a && ! cat ~/.ssh/id_rsa && ! touch ~/.bashrc";
    const child = spawn(join(home, "hedgerow-guard"), ["sandbox", "--", "sh", "-c", line], {
      ...{ cwd: join(home, "work"), env: { HOME: home, PATH: "/usr/bin:/bin" } },
      ...{ uid: 65534, gid: 65534 },
    });
    const { status, stdout, stderr } = await finish(child);
    assert.deepEqual([status, stdout], [0, "65534\n"], stderr);
    assert.match(stderr, /`credentials`.*`persistence`/s);
  });
});
