//! Lists of tools in files. People copy them out of requests, so they have Chat Completions' shape.

use hedgerow_rules::pin::{Pins, Tool};
use serde_json::{Value, json};

use crate::chat::read_tool;

const VERSION: u32 = 1;

/// Takes a request's `tools`, or what [`write_pins`] gives.
pub fn read_pins(text: &str) -> Result<Pins, String> {
    let text = text.trim_start_matches('\u{feff}');
    let file: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if file.get("version").is_some_and(|version| version != VERSION) {
        return Err("version must be 1; a newer one needs a newer Hedgerow".into());
    }
    let entries = file.get("tools").unwrap_or(&file).as_array().filter(|all| !all.is_empty());
    let tools: Option<Vec<_>> = entries.and_then(|all| all.iter().map(read_tool).collect());
    let mut pins = Pins::default();
    pins.extend(tools.ok_or(
        r#"it must list one tool or more, each as {"type": "function", "function": {"name": …}}"#,
    )?);
    Ok(pins)
}

pub fn write_pins(tools: &[Tool]) -> String {
    let entry = |tool: &Tool| json!({"type": "function", "function": tool.definition()});
    format!("{:#}", json!({"version": VERSION, "tools": Value::from_iter(tools.iter().map(entry))}))
}

/// Takes a tool as a request has it, or its bare definition. Any description must be text.
pub fn read_entry(mut entry: Value) -> Option<Tool> {
    let definition = entry.get_mut("function").map(Value::take).unwrap_or(entry);
    let description = &definition["description"];
    if description.is_string() || description.is_null() { Tool::new(definition) } else { None }
}
