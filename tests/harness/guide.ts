// Follows a guide in docs/ as its reader would, in one shell, and compares each command's output.
//
// A `console` block holds commands after `$ `, each followed by its output, where `…` is any text.
// A block after the words "Save this as `NAME`" is a file. Other blocks are not run.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BINARY, folderWith, ROOT, until } from "./server.ts";

interface Step {
  command: string;
  output: string;
}

const END = "-- the command has ended --";

function stepsOf(guide: string): Step[] {
  const text = readFileSync(join(ROOT, guide), "utf8");
  const blocks = text.matchAll(/(?:Save this as `(.+)`:\n\n)?```(\w+)\n([\s\S]*?)```/g);
  return Array.from(blocks).flatMap(([, file, language, body = ""]) => {
    if (file)
      return { command: `mkdir -p ${dirname(file)}; cat >${file} <<'EOF'\n${body}EOF`, output: "" };
    const steps = language === "console" ? body.split(/^\$ /m).slice(1) : [];
    return steps.map((step) => {
      const [command = "", ...output] = step.split("\n");
      return { command, output: output.join("\n").trim() };
    });
  });
}

function patternOf(output: string): RegExp {
  const parts = output.split("…").map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return RegExp(`^${parts.join(".*")}$`, "s");
}

export interface Reader {
  env?: Record<string, string>;
  /** Puts what differs on this machine, such as a port, into a command or its expected output. */
  adapt(text: string, transcript: string): string;
  /** Waits for a command that went to the background. */
  started?(command: string): Promise<unknown>;
}

export async function follow(guide: string, { env, adapt, started }: Reader): Promise<number> {
  const [home, PATH] = [folderWith(), `${dirname(BINARY)}:${process.env.PATH}`];
  const shell = spawn("bash", { cwd: home, env: { PATH, HOME: home, ...env }, detached: true });
  let transcript = "";
  shell.stdout.setEncoding("utf8").on("data", (text) => {
    transcript += text;
  });
  shell.stdin.write("exec 2>&1\n");
  const steps = stepsOf(guide);
  try {
    for (const step of steps) {
      const [start, command] = [transcript.length, adapt(step.command, transcript)];
      const said = (): string => transcript.slice(start).replace(`${END}\n`, "").trim();
      const matches = (): boolean => patternOf(adapt(step.output, transcript)).test(said());
      shell.stdin.write(`{ ${command}\n} </dev/null; echo ${END}\n`);
      await until(() => transcript.includes(END, start), 120);
      if (command.endsWith("&")) {
        await started?.(command);
        await until(matches).catch(() => {});
      }
      assert.ok(matches(), `$ ${command}\n${said()}\n\nThe guide shows:\n${step.output}`);
    }
  } finally {
    process.kill(-Number(shell.pid));
    await once(shell, "close");
  }
  return steps.length;
}
