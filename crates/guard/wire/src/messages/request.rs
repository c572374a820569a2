//! An agent's request.

use hedgerow_rules::pin::Tool;
use hedgerow_session::{Passage, Source};
use serde_json::Value;

use crate::json::{self, fields, is_list_of, items, list, text, texts_in, texts_of_part, without};
use crate::memory::Memory;

/// Anthropic defines these tools, and the client runs them. A date follows in their `type`.
const CLIENT_TYPES: [&str; 4] = ["bash_", "text_editor_", "computer_", "memory_"];

pub fn read(body: &[u8], memory: &Memory) -> Result<Value, String> {
    let mut body = json::read_request(body)?;
    if !is_list_of(&body["messages"], |message| message["role"].is_string()) {
        return Err("`messages` is not a list of messages".into());
    }
    if items(&body["tools"]).iter().any(|tool| is_own(tool) && !tool["name"].is_string()) {
        return Err("a tool has no name".into());
    }
    for message in list(&mut body["messages"]) {
        if let Some(Value::Array(blocks)) = message.get_mut("content") {
            forget_stale(blocks, memory);
        }
    }
    Ok(body)
}

/// What tells one block of thinking from all others.
pub fn seal(block: &Value) -> &Value {
    &block[if block["type"] == "redacted_thinking" { "data" } else { "signature" }]
}

/// Drops a denied try's thinking. A turn must begin with thinking, so its text goes too if more
/// thinking follows.
fn forget_stale(blocks: &mut Vec<Value>, memory: &Memory) {
    let is_stale = |block: &Value| memory.stale.get(seal(block)).is_some();
    if blocks.iter().any(is_stale) && !blocks.iter().all(is_stale) {
        let fresh = blocks.iter().position(|block| seal(block).is_string() && !is_stale(block));
        blocks.drain(..fresh.unwrap_or(0));
        blocks.retain(|block| !is_stale(block));
    }
}

fn is_own(tool: &Value) -> bool {
    let kind = text(&tool["type"]);
    matches!(kind, "" | "custom") || CLIENT_TYPES.iter().any(|start| kind.starts_with(start))
}

/// By their types, less the date, since a client may give any name.
pub fn provider_tools(request: &Value) -> Vec<String> {
    let hosted = items(&request["tools"]).iter().filter(|tool| !is_own(tool));
    let undated = |tool| text(tool).trim_end_matches(|c: char| c == '_' || c.is_ascii_digit());
    let servers = request["mcp_servers"].get(0).map(|_| "mcp_servers");
    hosted.map(|tool| undated(&tool["type"])).chain(servers).map(Into::into).collect()
}

/// In Chat Completions' shape, so that one pin holds in every format.
pub fn read_tool(entry: &Value) -> Option<Tool> {
    let moved = ["cache_control", "defer_loading", "eager_input_streaming", "input_schema"];
    let mut definition = without(Some(entry).filter(|entry| is_own(entry))?, &moved);
    fields(&mut definition).retain(|key, value| key != "type" || value != "custom");
    if let Some(schema) = entry.get("input_schema") {
        definition["parameters"] = schema.clone();
    }
    Tool::new(definition)
}

pub fn keep_tools(request: &mut Value, kept: &[bool]) {
    let (mut kept, chosen) = (kept.iter(), request["tool_choice"]["name"].clone());
    let tools = list(&mut request["tools"]);
    let marker = tools.last().and_then(|tool| tool.get("cache_control")).cloned();
    tools.retain(|tool| !is_own(tool) || kept.next() == Some(&true));
    // The marker on the last tool caches them all.
    if let Some((last, marker)) = tools.last_mut().zip(marker) {
        last["cache_control"] = marker;
    }
    let keeps_choice = chosen.is_null() || tools.iter().any(|tool| tool["name"] == chosen);
    json::tidy_tools(request, keeps_choice);
}

pub fn passages(request: &mut Value) -> Vec<Passage<'_>> {
    let mut all = Vec::new();
    for (key, value) in fields(request) {
        match key.as_str() {
            "system" => all.insert(0, Passage { source: Source::System, texts: texts_in(value) }),
            "messages" => all.extend(list(value).iter_mut().flat_map(passages_of)),
            _ => {}
        }
    }
    all
}

/// Results stand among the blocks of a message in the user's role.
fn passages_of(message: &mut Value) -> Vec<Passage<'_>> {
    let role = match text(&message["role"]) {
        "user" => Source::User,
        "assistant" => Source::Model,
        _ => Source::System,
    };
    let Some(content) = message.get_mut("content") else { return Vec::new() };
    let Value::Array(blocks) = content else {
        return vec![Passage { source: role, texts: texts_in(content) }];
    };
    if role != Source::User {
        let said = blocks.iter_mut().filter(|block| block["type"] == "text");
        return vec![Passage { source: role, texts: said.flat_map(texts_of_part).collect() }];
    }
    blocks
        .iter_mut()
        .map(|block| Passage { source: source_of(block), texts: texts_of_part(block) })
        .collect()
}

/// An attached document is neither the user's words nor a result.
fn source_of(block: &Value) -> Source {
    match text(&block["type"]) {
        "text" => Source::User,
        "tool_result" => Source::Result(text(&block["tool_use_id"]).into()),
        _ => Source::Attachment,
    }
}
