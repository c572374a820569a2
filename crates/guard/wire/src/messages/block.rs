//! The blocks of a message: which are calls, and which no client runs.

use hedgerow_session::ToolCall;
use serde_json::Value;

use crate::json::text;

/// Whether a block is known to be nothing that a client runs.
pub fn is_inert(block: &Value) -> bool {
    let kind = text(&block["type"]);
    matches!(kind, "text" | "thinking" | "redacted_thinking" | "compaction" | "container_upload")
        || matches!(kind, "server_tool_use" | "mcp_tool_use")
        || kind.ends_with("_tool_result")
}

/// In a stream, `input` is still the text that the model wrote.
pub fn read_call(block: &Value) -> Option<ToolCall> {
    let input = &block["input"];
    let arguments = input.as_str().map_or_else(|| input.to_string(), Into::into);
    Some(ToolCall::new(text(&block["id"]), block["name"].as_str()?, arguments))
}
