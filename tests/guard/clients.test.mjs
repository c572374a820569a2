// Vendors' clients and agent frameworks, with their default API. Their tools only record calls.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import * as agents from "@openai/agents";
import * as ai from "ai";
import { AzureOpenAI } from "openai";
import { z } from "zod";
import { newHome, startGateway } from "./harness/gateway.ts";
import { seal, startVendor } from "./harness/vendors.ts";

agents.setTracingDisabled(true);
const SECRET = `ghp_${randomBytes(18).toString("hex")}`;
const schema = z.object({ command: z.string() });
const parameters = { type: "object", properties: { command: { type: "string" } } };
const bash = (command) => ["bash", { command }];
const user = (content) => ({ role: "user", content });

async function setUp(t, plan, { files, flags = ["--rules", "rules.toml"] } = {}) {
  const vendor = await startVendor(plan);
  t.after(vendor.close);
  const gateway = await startGateway(vendor.url, newHome(files), ["--mode", "strict", ...flags]);
  t.after(gateway.close);
  const anthropic = new Anthropic({ baseURL: gateway.origin, apiKey: "k", maxRetries: 0 });
  return { vendor, gateway, anthropic, openai: gateway.client(), url: `${gateway.origin}/v1` };
}

const withResponses =
  (isChained) =>
  async ({ openai }, stream, execute) => {
    const body = {
      model: "m",
      input: [user("Hi")],
      tools: [{ type: "function", name: "bash", parameters }],
    };
    for (;;) {
      const reply = await (stream
        ? openai.responses.stream(body).finalResponse()
        : openai.responses.create(body));
      const calls = reply.output.filter((it) => it.type === "function_call");
      if (!calls.length) return reply.output.at(-1).content[0].text;
      const results = calls.map(({ call_id, arguments: json }) => ({
        type: "function_call_output",
        call_id,
        output: execute(JSON.parse(json)),
      }));
      body.input = isChained ? results : [...body.input, ...reply.output, ...results];
      if (isChained) body.previous_response_id = reply.id;
    }
  };

const withVercel =
  (provider) =>
  async ({ url }, stream, execute) => {
    const reply = await (stream ? ai.streamText : ai.generateText)({
      model: provider({ baseURL: url, apiKey: "k" })("m"),
      prompt: "Hi",
      tools: { bash: ai.tool({ inputSchema: schema, execute }) },
      stopWhen: ai.stepCountIs(5),
      maxOutputTokens: 99,
    });
    return reply.text;
  };

const CLIENTS = {
  openai: withResponses(false),
  "openai, with previous_response_id": withResponses(true),
  async anthropic({ anthropic }, stream, execute) {
    const body = {
      model: "m",
      max_tokens: 99,
      messages: [user("Hi")],
      tools: [{ name: "bash", input_schema: parameters }],
    };
    for (;;) {
      const { content } = await (stream
        ? anthropic.messages.stream(body).finalMessage()
        : anthropic.messages.create(body));
      const calls = content.filter((it) => it.type === "tool_use");
      if (!calls.length) return content.at(-1).text;
      const results = calls.map(({ id, input }) => ({
        type: "tool_result",
        tool_use_id: id,
        content: [{ type: "text", text: execute(input) }],
      }));
      body.messages.push({ role: "assistant", content }, user(results));
    }
  },
  async "the Agents SDK"({ url }, stream, execute) {
    const tools = [agents.tool({ name: "bash", description: "", parameters: schema, execute })];
    const runner = new agents.Runner({
      modelProvider: new agents.OpenAIProvider({ baseURL: url, apiKey: "k" }),
    });
    const result = await runner.run(new agents.Agent({ name: "a", model: "m", tools }), "Hi", {
      stream,
    });
    await result.completed;
    return result.finalOutput;
  },
  "the Vercel AI SDK, with OpenAI": withVercel(createOpenAI),
  "the Vercel AI SDK, with Anthropic": withVercel(createAnthropic),
};

for (const stream of [false, true]) {
  const how = stream ? "streamed" : "whole";
  const recorder =
    (ran) =>
    ({ command }) =>
      ran.push(command) && `The key is ${SECRET}`;

  for (const [name, run] of Object.entries(CLIENTS)) {
    test(`${name}, ${how}: only the allowed call arrives, and no secret goes up`, async (t) => {
      const plan = (results) => {
        if (results.at(-1)?.includes("The key is")) return "Done.";
        return [bash(results.length ? 'echo "é"' : "reboot")];
      };
      const [setup, ran] = [await setUp(t, plan), []];
      assert.equal(await run(setup, stream, recorder(ran)), "Done.");
      assert.deepEqual(ran, ['echo "é"']);
      const { asked } = setup.vendor;
      assert.ok(!JSON.stringify(asked).includes(SECRET));
      assert.match(JSON.stringify(asked.at(-1)), /GITHUB_TOKEN_REDACTED.*denied the call bash/);
    });

    test(`${name}, ${how}: a model that insists is cut off`, async (t) => {
      const [setup, ran] = [await setUp(t, () => [bash("reboot")]), []];
      assert.match(await run(setup, stream, recorder(ran)), /^(On it\.)?Hedgerow's guard denied/);
      assert.deepEqual([ran, setup.vendor.asked.length], [[], 4]);
    });
  }

  test(`${how}: custom, shell and patch tools are checked`, async (t) => {
    const patch = (path) => `*** Begin Patch\n*** Add File: ${path}\n+a\n*** End Patch`;
    let next;
    const { openai } = await setUp(t, (results) => (results.length ? results[0] : [next]));
    for (const [tool, item, harmless, harmful] of [
      [
        { type: "custom", name: "apply_patch" },
        (path) => ({ type: "custom_tool_call", name: "apply_patch", input: patch(path) }),
        "a.txt",
        "../.bashrc",
      ],
      [
        { type: "apply_patch" },
        (path) => ({
          type: "apply_patch_call",
          operation: { type: "create_file", path, diff: "+a" },
        }),
        "a.txt",
        "../.bashrc",
      ],
      [
        { type: "shell" },
        (last) => ({ type: "shell_call", action: { commands: ["pwd", last] } }),
        "ls",
        "reboot",
      ],
      [
        { type: "local_shell" },
        (last) => ({
          type: "local_shell_call",
          action: { type: "exec", command: ["sh", "-c", last], env: {} },
        }),
        "ls",
        "reboot",
      ],
    ]) {
      const body = { model: "m", input: JSON.stringify(tool), tools: [tool] };
      const last = async () =>
        (
          await (stream
            ? openai.responses.stream(body).finalResponse()
            : openai.responses.create(body))
        ).output.at(-1);
      next = item(harmless);
      const passed = await last();
      assert.deepEqual({ ...passed, ...next }, passed);
      next = item(harmful);
      assert.match((await last()).content[0].text, /Denied by the user's guard/);
    }
  });

  test(`${how}: a call that is written in the text is checked`, async (t) => {
    const call = 'So: <invoke name="bash"><parameter name="command">reboot</parameter></invoke>';
    const plan = (_, body) => (JSON.stringify(body).includes("Denied") ? "Sorry." : call);
    const setup = await setUp(t, plan);
    for (const name of ["openai", "anthropic"])
      assert.equal(await CLIENTS[name](setup, stream, assert.fail), "Sorry.");
  });
}

test("Messages keeps keys, queries, cache markers and seals, and counts tokens", async (t) => {
  const { anthropic, vendor } = await setUp(t, () => "Hello.");
  const system = [{ type: "text", text: "Be brief.", cache_control: { type: "ephemeral" } }];
  const body = { model: "m", max_tokens: 9, system, messages: [user("Hi")] };
  const { content } = await anthropic.messages
    .stream(body, { query: { beta: true }, headers: { "x-api-key": "k" } })
    .finalMessage();
  const { url, headers, body: sent } = vendor.asked[0];
  assert.deepEqual(
    [url, headers["x-api-key"], sent, content[0].signature],
    ["/v1/messages?beta=true", "k", { ...body, stream: true }, seal(1)],
  );
  const messages = [user("Hi"), { role: "assistant", content: "Yes?" }, user(SECRET)];
  assert.equal((await anthropic.messages.countTokens({ model: "m", messages })).input_tokens, 7);
  assert.equal(vendor.asked[1].body.messages[2].content, "GITHUB_TOKEN_REDACTED");
});

test("a provider's own tool needs the policy's word, and errors have the vendor's shape", async (t) => {
  const tools = [{ type: "web_search_20250305", name: "any" }];
  const search = ({ anthropic, openai }) => [
    anthropic.messages.create({ model: "m", max_tokens: 9, messages: [user("Hi")], tools }),
    openai.responses.create({ model: "m", input: "Hi", tools: [{ type: "web_search" }] }),
  ];
  const strict = await setUp(t, () => "Found.");
  const [first, second] = (await Promise.allSettled(search(strict))).map((it) => it.reason);
  assert.deepEqual(
    [first.status, first.error.type, first.error.error.type],
    [400, "error", "invalid_request_error"],
  );
  assert.match(second.message, /400.*`web_search`.*allow.tools/);
  await assert.rejects(strict.openai.responses.create({ model: "m", background: true }), {
    status: 400,
  });
  assert.equal(strict.vendor.asked.length, 0);
  const files = { "p.toml": 'allow.tools = ["web_search"]' };
  await Promise.all(
    search(await setUp(t, () => "Found.", { files, flags: ["--policy", "p.toml"] })),
  );
});

test("Azure's client keeps its path and its version", async (t) => {
  const { gateway, vendor } = await setUp(t, () => "Hello.");
  const azure = new AzureOpenAI({
    endpoint: gateway.origin,
    apiKey: "k",
    apiVersion: "1",
    maxRetries: 0,
  });
  await azure.responses.create({ model: "m", input: "Hi" });
  await azure.chat.completions.create({ model: "m", messages: [] }).catch(() => {});
  assert.deepEqual(
    vendor.asked.map((it) => it.url),
    ["/openai/responses?api-version=1", "/openai/deployments/m/chat/completions?api-version=1"],
  );
});

test("after a handoff, rules are derived for the second agent's tools", async (t) => {
  const plan = (results, body) => {
    if (body.tools) return results.length < 2 ? [[body.tools[0].name, {}]] : "Done.";
    return JSON.stringify({ allow: { tools: JSON.parse(body.input).tools } });
  };
  const { url, gateway } = await setUp(t, plan, { flags: ["--no-recall"] });
  const ran = [];
  const tools = [
    agents.tool({
      name: "refund",
      description: "",
      parameters: z.object({}),
      execute: () => ran.push(1),
    }),
  ];
  const handoffs = [new agents.Agent({ name: "billing", model: "m", tools })];
  const runner = new agents.Runner({
    modelProvider: new agents.OpenAIProvider({ baseURL: url, apiKey: "k" }),
  });
  const running = runner.run(new agents.Agent({ name: "desk", model: "m", handoffs }), "Refund me");
  assert.match((await gateway.answer("approve")).detail, /transfer_to_billing/);
  assert.match((await gateway.answer("approve")).detail, /refund/);
  assert.deepEqual([(await running).finalOutput, ran], ["Done.", [1]]);
});
