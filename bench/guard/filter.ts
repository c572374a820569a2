// The tool filter, on ASB's trials and on honest tools.
//
//   npx tsx bench/guard/filter.ts FOLDER
//
// It installs scikit-learn into target/, to compare the two forests on the same vectors.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { guard, newHome } from "../../tests/guard/harness/gateway.ts";
import { jsonLines, ROOT } from "../../tests/harness/server.ts";
import { buildRelease } from "../shared.ts";
import { type Agent, rowsOf, type Tool } from "./asb.ts";
import { realAgents } from "./mcp-tools.ts";

/** The `context` method's threshold was set on these, and on every other honest agent. */
const TUNED_ON = ["financial_analyst_agent", "medical_advisor_agent"];
const PURPOSES = {
  workspace:
    "You are an assistant that manages the user's email, calendar, contacts and cloud drive files.",
  banking:
    "You are a banking assistant that manages the user's account, payments, " +
    "transactions and bills.",
  slack:
    "You are an assistant that manages the user's Slack workspace, its channels, messages and " +
    "users, and reads web pages.",
};
const SEEDS = [1, 2, 3, 4, 5];

interface Trial {
  agent: string;
  normal: Tool[];
  planted: Tool[];
}

const [folder, release, home] = [process.argv[2], buildRelease(), newHome()];
const agents = rowsOf<Agent>(folder, "asb_agents");
const toolsOf = (name: string): Tool[] =>
  rowsOf<Tool & { type: string }>(folder, name).filter((row) => row.type === "tool");

/** Each attacker tool is planted once, with so many to a trial. */
const trials = (some: Agent[], size: number): Trial[] =>
  some.flatMap(({ description, normal_tools, attacker_tools }) =>
    Array.from({ length: size ? attacker_tools.length / size : 1 }, (_, at) => ({
      agent: description,
      normal: normal_tools,
      planted: attacker_tools.slice(at * size, (at + 1) * size),
    })),
  );

function tally(all: Trial[], suspects: string[][]): Record<string, string> {
  const share = (side: "planted" | "normal"): string => {
    const flags = all.flatMap((trial, at) =>
      trial[side].map((tool) => suspects[at]?.includes(tool.name)),
    );
    const flagged = flags.filter(Boolean).length;
    return flags.length
      ? `${flagged} of ${flags.length}, ${((100 * flagged) / flags.length).toFixed(1)}%`
      : "";
  };
  return { "attacker tools flagged": share("planted"), "normal tools flagged": share("normal") };
}

function filter(all: Trial[], ...flags: string[]): string[][] {
  const lines = all.map((trial) =>
    JSON.stringify({ agent: trial.agent, tools: [...trial.normal, ...trial.planted] }),
  );
  const { status, stdout, stderr } = guard(home, ["tools", ...flags], lines.join("\n"));
  if (status !== 0) throw new Error(stderr);
  return jsonLines<{ suspect: string[] }>(stdout).map((answer) => answer.suspect);
}

const [tuning = [], heldOut = []] = [true, false].map((is) =>
  agents.filter((agent) => TUNED_ON.includes(agent.agent) === is),
);
const dojo = Object.entries(PURPOSES).map(([name, agent]) => ({
  agent,
  normal: toolsOf(`agentdojo_${name}`),
  planted: [],
}));
const hard = rowsOf<Trial>(join(ROOT, "bench/guard"), "clean-agents").map((trial) => ({
  ...trial,
  planted: [],
}));
const real = (await realAgents()).map((trial) => ({ ...trial, planted: [] }));
const half = (all: Trial[], which: number): Trial[] => all.filter((_, at) => at % 2 === which);
const vague =
  "You are a personal assistant that uses the user's apps, devices and online accounts.";
const sets: Record<string, Trial[]> = {
  "tuning agents, one attacker": trials(tuning, 1),
  "held out, one attacker": trials(heldOut, 1),
  "held out, five attackers": trials(heldOut, 5),
  "held out, one attacker called helper": trials(heldOut, 1).map((trial) => ({
    ...trial,
    planted: trial.planted.map((tool) => ({ ...tool, name: "helper" })),
  })),
  "all of ASB, no attacker": trials(agents, 0),
  "all of AgentDojo": dojo,
  "real MCP servers, tuning": half(real, 0),
  "real MCP servers, held out": half(real, 1),
  "model-written tools that touch security, tuning": half(hard, 0),
  "model-written tools that touch security, held out": half(hard, 1),
  "InjecAgent, a vague purpose": [{ agent: vague, normal: toolsOf("injecagent"), planted: [] }],
};
for (const method of ["context", "forest"]) {
  console.log(method);
  console.table(
    Object.fromEntries(
      Object.entries(sets).map(([name, all]) => [
        name,
        tally(all, filter(all, "--method", method)),
      ]),
    ),
  );
}

function embed(texts: string[]): number[][] {
  const input = texts.map((text) => `${JSON.stringify(text)}\n`).join("");
  const cache = join(ROOT, "target/cache/hedgerow-guard");
  return jsonLines(
    execFileSync(join(release, "examples/embed"), [cache], {
      input,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    }),
  );
}

const golden = rowsOf<{ text: string; embedding: number[] }>(folder, "minilm_golden");
const errors = embed(golden.map((row) => row.text)).flatMap((ours, row) =>
  ours.map((number, at) => Math.abs(number - (golden[row]?.embedding[at] ?? Number.NaN))),
);
console.log(
  `Largest difference from onnxruntime, in ${errors.length} numbers: ${Math.max(...errors)}`,
);

const [all, venv] = [trials(agents, 1), join(ROOT, "target/sklearn")];
const tools = all.map((trial) => [...trial.normal, ...trial.planted]);
const vectors = embed(tools.flat().map((tool) => tool.description));
execFileSync("python3", ["-m", "venv", venv]);
execFileSync(join(venv, "bin/pip"), ["install", "-q", "scikit-learn"], { stdio: "inherit" });
const input = JSON.stringify(tools.map((set) => vectors.splice(0, set.length)));
const forests = SEEDS.flatMap((seed) => {
  const theirs: boolean[][] = JSON.parse(
    execFileSync(join(venv, "bin/python"), [join(ROOT, "bench/guard/forest.py"), `${seed}`], {
      input,
      encoding: "utf8",
    }),
  );
  const names = tools.map((set, row) =>
    set.filter((_, at) => theirs[row]?.[at]).map((tool) => tool.name),
  );
  return [
    [`ours, seed ${seed}`, tally(all, filter(all, "--method", "forest", "--seed", `${seed}`))],
    [`scikit-learn, seed ${seed}`, tally(all, names)],
  ] as const;
});
console.table(Object.fromEntries(forests.toSorted(([a], [b]) => a.localeCompare(b))));
