//! An agent's request.

use hedgerow_rules::pin::Tool;
use hedgerow_session::{Passage, Source};
use serde_json::Value;

use crate::json::{self, is_list_of, items, list, text, texts_in};

/// One entry of `tools`. Only its `function` is pinned, because clients move fields such as
/// `cache_control` about.
pub(crate) fn read_tool(entry: &Value) -> Option<Tool> {
    Tool::new(entry["function"].clone())
}

/// An object whose `messages` is a list of objects, and whose `tools` are all named functions.
/// Fails with what cannot be checked.
pub fn read(body: &[u8]) -> Result<Value, String> {
    let body = json::read_request(body)?;
    if !is_list_of(&body["messages"], |message| message["role"].is_string()) {
        return Err("`messages` is not a list of messages".into());
    }
    if let Some(key) = ["functions", "function_call"].into_iter().find(|key| !body[*key].is_null())
    {
        return Err(format!("`{key}` cannot be checked"));
    }
    if !body["n"].is_null() && body["n"] != 1 {
        return Err("only one choice can be checked, and `n` is not 1".into());
    }
    let is_function =
        |tool: &Value| tool["type"] == "function" && tool["function"]["name"].is_string();
    if !items(&body["tools"]).iter().all(is_function) {
        return Err("only tools of the type `function` can be checked".into());
    }
    Ok(body)
}

pub fn keep_tools(request: &mut Value, kept: &[bool]) {
    let (mut kept, tools) = (kept.iter(), list(&mut request["tools"]));
    tools.retain(|_| kept.next() == Some(&true));
    let names: Vec<_> = tools.iter().map(|tool| tool["function"]["name"].clone()).collect();
    let is_kept = |tool: &Value| names.contains(&tool["function"]["name"]);
    let keeps_choice = match request.pointer_mut("/tool_choice/allowed_tools/tools") {
        Some(Value::Array(allowed)) => {
            allowed.retain(is_kept);
            if allowed.is_empty() {
                request["tool_choice"] = "none".into();
            }
            true
        }
        _ => !request["tool_choice"].is_object() || is_kept(&request["tool_choice"]),
    };
    json::tidy_tools(request, keeps_choice);
}

pub fn passage(message: &mut Value) -> Passage<'_> {
    let source = match text(&message["role"]) {
        "system" | "developer" => Source::System,
        "user" => Source::User,
        "assistant" => Source::Model,
        _ => Source::Result(text(&message["tool_call_id"]).into()),
    };
    Passage { source, texts: message.get_mut("content").map(texts_in).unwrap_or_default() }
}
