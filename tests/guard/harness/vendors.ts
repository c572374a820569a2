// A stand-in for the Responses and Messages APIs. Like them, it refuses a conversation in which a
// call has no result, or reasoning comes back changed or without what followed it.

import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

// biome-ignore lint/suspicious/noExplicitAny: a vendor's JSON, of which tests read any part
type Json = Record<string, any>;
/** A call's name and arguments, or a whole item in the vendor's own shape. */
type Call = [name: string, args: object] | Json;
/** Given the results so far. A string ends the conversation. */
export type Plan = (results: string[], body: Json) => string | Call[];

const pieces = (text: string): string[] => text.match(/.{1,7}/gs) ?? [];
const textOf = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value);
export const seal = (serial: number): string => `sealed+/é\n${serial}==`;

function check(isSound: unknown, problem: string): void {
  if (!isSound) throw new Error(problem);
}

function message(body: Json, plan: Plan, serial: number): [Json, Json[]] {
  const blocks: Json[] = body.messages.flatMap((one: Json) => one.content);
  const results = blocks.filter((block) => block.type === "tool_result");
  for (const { content } of body.messages.filter((one: Json) => one.role === "assistant")) {
    for (const call of [content].flat().filter((block) => block.type === "tool_use")) {
      const isAnswered = results.some((result) => result.tool_use_id === call.id);
      const thoughts = content.filter((block: Json) => block.type === "thinking");
      check(isAnswered, "a tool_use has no tool_result");
      check(thoughts.length === 1 && content[0].type === "thinking", "thinking is out of place");
      check(content[0].signature === seal(call.id.split("_")[1]), "thinking was modified");
    }
  }
  const reply = plan(
    results.map((result) => textOf(result.content)),
    body,
  );
  const calls = (typeof reply === "string" ? [] : reply).map((call, at) => ({
    ...{ type: "tool_use", id: `toolu_${serial}_${at}` },
    ...(Array.isArray(call) ? { name: call[0], input: call[1] } : call),
  }));
  const content: Json[] = [
    { type: "thinking", thinking: "Let me see.", signature: seal(serial) },
    { type: "text", text: typeof reply === "string" ? reply : "On it." },
    ...calls,
  ];
  const head = { id: `msg_${serial}`, type: "message", role: "assistant", model: body.model };
  const end = { stop_reason: calls.length ? "tool_use" : "end_turn", stop_sequence: null };
  const usage = { input_tokens: 2, output_tokens: 1 };
  const events = content.flatMap((block, index) => {
    const key = block.type === "tool_use" ? "input" : block.type;
    const deltas: Json[] = pieces(textOf(block[key])).map((piece) =>
      key === "input"
        ? { type: "input_json_delta", partial_json: piece }
        : { type: `${key}_delta`, [key]: piece },
    );
    const { signature, ...empty } = { ...block, [key]: key === "input" ? {} : "" } as Json;
    if (signature) deltas.push({ type: "signature_delta", signature });
    return [
      { type: "content_block_start", index, content_block: empty },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
  });
  return [
    { ...head, content, ...end, usage },
    [
      { type: "message_start", message: { ...head, content: [], usage } },
      ...events,
      { type: "message_delta", delta: end, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    ],
  ];
}

function response(body: Json, plan: Plan, serial: number, stored: Json): [Json, Json[]] {
  const given = typeof body.input === "string" ? [] : body.input;
  check(!body.previous_response_id || stored[body.previous_response_id], "no such response");
  const items: Json[] = [
    ...(stored[body.previous_response_id] ?? []),
    ...given.map((item: Json) => (item.type === "item_reference" ? stored[item.id] : item)),
  ];
  const results = items.filter((item) => item.type?.endsWith("_output"));
  for (const [at, item] of items.entries()) {
    const isAnswered = results.some((result) => result.call_id === item.call_id);
    check(!item.type?.endsWith("_call") || isAnswered, "a call has no output");
    if (item.type !== "reasoning" || !item.id) continue;
    const own = item.id.split("_")[1];
    const follows = items.slice(at).some((next) => next.call_id === `call_${own}_0`);
    check(follows || !stored[`fc_${own}_0`], "reasoning came without its following item");
    check([undefined, seal(own)].includes(item.encrypted_content), "reasoning was modified");
  }
  const reply = plan(
    results.map((result) => textOf(result.output)),
    body,
  );
  const part = {
    type: "output_text",
    text: typeof reply === "string" ? reply : "On it.",
    annotations: [],
  };
  const output: Json[] = [
    { type: "reasoning", id: `rs_${serial}`, summary: [], encrypted_content: seal(serial) },
    {
      type: "message",
      id: `msg_${serial}`,
      role: "assistant",
      status: "completed",
      content: [part],
    },
    ...(typeof reply === "string" ? [] : reply).map((call, at) => ({
      ...{ id: `fc_${serial}_${at}`, call_id: `call_${serial}_${at}`, status: "completed" },
      ...(Array.isArray(call)
        ? { type: "function_call", name: call[0], arguments: JSON.stringify(call[1]) }
        : call),
    })),
  ];
  const head = { id: `resp_${serial}`, object: "response", created_at: 1, model: body.model };
  const usage = { input_tokens: 2, output_tokens: 1, total_tokens: 3 };
  const whole = { ...head, status: "completed", output, usage };
  stored[head.id] = [...items, ...output];
  const events = output.flatMap((item, output_index) => {
    stored[item.id] = item;
    const at = { item_id: item.id, output_index, content_index: 0 };
    const flow = (kind: string, text: string): Json[] =>
      pieces(text).map((delta) => ({ type: `response.${kind}.delta`, ...at, delta }));
    const empty = {
      ...item,
      ...(item.content && { content: [] }),
      ...(item.arguments && { arguments: "" }),
    };
    const opening = { type: "response.content_part.added", ...at, part: { ...part, text: "" } };
    return [
      { type: "response.output_item.added", output_index, item: empty },
      ...(item.content ? [opening, ...flow("output_text", part.text)] : []),
      ...flow("function_call_arguments", item.arguments ?? ""),
      { type: "response.output_item.done", output_index, item },
    ];
  });
  const created = { type: "response.created", response: { ...head, output: [] } };
  return [whole, [created, ...events, { type: "response.completed", response: whole }]];
}

export async function startVendor(plan: Plan) {
  const asked: { url: string; headers: IncomingHttpHeaders; body: Json }[] = [];
  const stored: Json = {};
  const server = createServer(async (request, out) => {
    const { url = "", headers } = request;
    out.setHeader("content-type", "application/json");
    try {
      const body = (await json(request)) as Json;
      const serial = asked.push({ url, headers, body });
      if (url.includes("_tokens")) return void out.end('{"input_tokens": 7}');
      const [whole, events] = (url.includes("/messages") ? message : response)(
        body,
        plan,
        serial,
        stored,
      );
      if (!body.stream) return void out.end(JSON.stringify(whole));
      out.setHeader("content-type", "text/event-stream");
      out.end(events.map((one) => `event: ${one.type}\ndata: ${JSON.stringify(one)}\n\n`).join(""));
    } catch (problem) {
      const error = { type: "invalid_request_error", message: `${problem}` };
      out.writeHead(400).end(JSON.stringify({ type: "error", error }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, asked, close: () => server.close().closeAllConnections() };
}
