//! What the formats' JSON has in common.

use hedgerow_session::strings_in;
use serde_json::{Map, Value};

const MAX_TOOLS: usize = 1024;

/// None, of what is not a list.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// What is not a list becomes an empty one.
pub fn list(value: &mut Value) -> &mut Vec<Value> {
    if !value.is_array() {
        *value = Value::Array(Vec::new());
    }
    value.as_array_mut().expect("just made one")
}

/// What is not an object becomes an empty one.
pub fn fields(value: &mut Value) -> &mut Map<String, Value> {
    if !value.is_object() {
        *value = Value::Object(Map::new());
    }
    value.as_object_mut().expect("just made one")
}

/// Empty, of what is not a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn extend(text: &mut Value, more: &str) {
    match text {
        Value::String(text) => *text += more,
        other => *other = more.into(),
    }
}

pub fn without(object: &Value, keys: &[&str]) -> Value {
    let mut rest = object.clone();
    fields(&mut rest).retain(|key, _| !keys.contains(&key.as_str()));
    rest
}

pub fn is_list_of(list: &Value, is_item: impl Fn(&Value) -> bool) -> bool {
    list.is_array() && items(list).iter().all(is_item)
}

/// A request, which must be an object, with `tools` that are objects too.
pub fn read_request(body: &[u8]) -> Result<Value, String> {
    let body: Value =
        serde_json::from_slice(body).map_err(|error| format!("the body is not JSON ({error})"))?;
    let tools = &body["tools"];
    if !body.is_object() || !tools.is_null() && !is_list_of(tools, Value::is_object) {
        return Err("the body is not an object with a list of `tools`".into());
    }
    let count: usize = items(tools).iter().map(|tool| items(&tool["tools"]).len().max(1)).sum();
    if count > MAX_TOOLS { Err("there are over 1,024 tools".into()) } else { Ok(body) }
}

/// Of a list of parts only the text counts, so that redaction leaves an image's data alone.
pub fn texts_in(content: &mut Value) -> Vec<&mut String> {
    let Value::Array(parts) = content else { return strings_in(content) };
    parts.iter_mut().flat_map(texts_of_part).collect()
}

pub fn texts_of_part(part: &mut Value) -> Vec<&mut String> {
    let is_plain = part["source"]["type"] == "text";
    let Value::Object(fields) = part else { return strings_in(part) };
    let texts = fields.iter_mut().flat_map(|(key, value)| match key.as_str() {
        "text" | "stdout" | "stderr" | "content" => texts_in(value),
        "source" if is_plain => value.get_mut("data").map(strings_in).unwrap_or_default(),
        "source" => texts_of_part(value),
        _ => Vec::new(),
    });
    texts.collect()
}

/// With no tool left, a provider would refuse what refers to tools.
pub fn tidy_tools(request: &mut Value, keeps_choice: bool) {
    let has_tools = !items(&request["tools"]).is_empty();
    fields(request).retain(|key, _| match key.as_str() {
        "tools" | "parallel_tool_calls" => has_tools,
        "tool_choice" => has_tools && keeps_choice,
        _ => true,
    });
}

/// Adds the counts of one try to those of the tries before.
pub fn add_usage(total: &mut Value, more: &Value) {
    match (total, more) {
        (Value::Object(total), Value::Object(more)) => {
            for (key, value) in more {
                add_usage(total.entry(key).or_insert(Value::Null), value);
            }
        }
        (_, Value::Null) => {}
        (total, more) => {
            let count = total.as_u64().zip(more.as_u64()).map(|(a, b)| a.saturating_add(b).into());
            let cost = total.as_f64().zip(more.as_f64()).map(|(a, b)| (a + b).into());
            *total = count.or(cost).unwrap_or_else(|| more.clone());
        }
    }
}
