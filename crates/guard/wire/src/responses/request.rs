//! An agent's request.

use hedgerow_rules::pin::Tool;
use hedgerow_session::{Passage, Source};
use serde_json::{Value, json};

use super::item::full_name;
use crate::json::{self, fields, is_list_of, items, list, text, texts_in, without};
use crate::memory::Memory;

/// An object whose `input` is a list of objects. Fails with what cannot be checked.
pub fn read(body: &[u8], memory: &Memory) -> Result<Value, String> {
    let mut body = json::read_request(body)?;
    // Each keeps a reply, or the words and tools behind it, where the gateway cannot see them.
    let unseen = |key: &&str| !body[*key].is_null() && body[*key] != false;
    if let Some(key) = ["background", "conversation", "prompt"].into_iter().find(unseen) {
        return Err(format!("`{key}` cannot be checked"));
    }
    match &body["input"] {
        Value::String(words) => body["input"] = json!([{"role": "user", "content": words}]),
        input if input.is_null() || is_list_of(input, Value::is_object) => {}
        _ => return Err("`input` is neither text nor a list of items".into()),
    }
    for tool in items(&body["tools"]) {
        if text(&tool["type"]).starts_with("computer") {
            return Err("a computer tool's clicks cannot be checked".into());
        }
        let is_named = |tool: &Value| {
            matches!(text(&tool["type"]), "function" | "custom") && tool["name"].is_string()
        };
        let is_sound = match text(&tool["type"]) {
            "namespace" => is_list_of(&tool["tools"], is_named),
            "function" | "custom" => is_named(tool),
            _ => true,
        };
        if !is_sound {
            return Err("a tool has no name".into());
        }
    }
    list(&mut body["input"]).retain(|item| memory.stale.get(&item["id"]).is_none());
    Ok(body)
}

fn is_own(tool: &Value) -> bool {
    match text(&tool["type"]) {
        "function" | "custom" | "namespace" | "local_shell" | "apply_patch" => true,
        "shell" => matches!(text(&tool["environment"]["type"]), "" | "local"),
        _ => false,
    }
}

pub fn provider_tools(request: &Value) -> Vec<String> {
    let hosted = items(&request["tools"]).iter().filter(|tool| !is_own(tool));
    let name = |tool: &Value| match text(&tool["type"]) {
        "shell" => "hosted_shell".into(),
        kind if kind.starts_with("web_search") => "web_search".into(),
        kind => kind.into(),
    };
    hosted.map(name).collect()
}

/// A function has Chat Completions' shape, so that one pin holds in every format.
fn read_tool(entry: &Value, namespace: &Value) -> Option<Tool> {
    let mut definition = without(entry, &["defer_loading"]);
    let is_named = matches!(text(&entry["type"]), "function" | "custom");
    let name = text(&entry[if is_named { "name" } else { "type" }]);
    definition["name"] = full_name(text(&namespace["name"]), name).into();
    fields(&mut definition).retain(|key, value| key != "type" || value != "function");
    if let Some(about) = namespace.get("description") {
        definition["namespace"] = about.clone();
    }
    Tool::new(definition)
}

pub fn tools(request: &Value) -> Vec<Tool> {
    let own = items(&request["tools"]).iter().filter(|tool| is_own(tool));
    own.flat_map(|tool| match text(&tool["type"]) {
        "namespace" => items(&tool["tools"]).iter().map(|one| read_tool(one, tool)).collect(),
        _ => vec![read_tool(tool, &Value::Null)],
    })
    .flatten()
    .collect()
}

pub fn keep_tools(request: &mut Value, kept: &[bool]) {
    let (mut kept, mut dropped) = (kept.iter(), Vec::new());
    let mut keeps = |tool: &Value| {
        let is_kept = kept.next() == Some(&true);
        dropped.extend((!is_kept).then(|| (tool["type"].clone(), tool["name"].clone())));
        is_kept
    };
    list(&mut request["tools"]).retain_mut(|tool| match text(&tool["type"]) {
        "namespace" => {
            list(&mut tool["tools"]).retain(&mut keeps);
            !tool["tools"][0].is_null()
        }
        _ => !is_own(tool) || keeps(tool),
    });
    let is_kept = |tool: &Value| !dropped.contains(&(tool["type"].clone(), tool["name"].clone()));
    if let Some(Value::Array(allowed)) = request.pointer_mut("/tool_choice/tools") {
        allowed.retain(is_kept);
        if allowed.is_empty() {
            request["tool_choice"] = "none".into();
        }
    }
    let keeps_choice = is_kept(&request["tool_choice"]);
    json::tidy_tools(request, keeps_choice);
}

pub fn passages(request: &mut Value) -> Vec<Passage<'_>> {
    let mut all = Vec::new();
    // All of such a request is later than the opening, which the upstream holds.
    if !request["previous_response_id"].is_null() {
        all.push(Passage { source: Source::Result(String::new()), texts: Vec::new() });
    }
    for (key, value) in fields(request) {
        match key.as_str() {
            "instructions" => {
                all.insert(0, Passage { source: Source::System, texts: texts_in(value) })
            }
            "input" => all.extend(list(value).iter_mut().map(passage)),
            _ => {}
        }
    }
    all
}

fn passage(item: &mut Value) -> Passage<'_> {
    let (source, key) = match (text(&item["role"]), text(&item["type"])) {
        (_, kind) if kind.ends_with("_output") => {
            (Source::Result(text(&item["call_id"]).into()), "output")
        }
        ("system" | "developer", _) => (Source::System, "content"),
        ("user", _) => (Source::User, "content"),
        ("assistant", _) => (Source::Model, "content"),
        _ => return Passage { source: Source::Model, texts: Vec::new() },
    };
    Passage { source, texts: item.get_mut(key).map(texts_in).unwrap_or_default() }
}
