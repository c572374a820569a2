//! An agent's request.

use hedgerow_rules::pin::Tool;
use hedgerow_session::{ToolResult, strings_in};
use serde_json::{Value, json};

/// Each lets the upstream act, or answer, in a way that the gateway would not see.
const UNCHECKED: [&str; 4] = ["functions", "function_call", "web_search_options", "mcp_servers"];

const MAX_TOOLS: usize = 1024;

/// An object whose `messages` is a list of objects, and whose `tools` are all named functions.
pub(super) struct Request(Value);

/// One entry of `tools`. Only its `function` is pinned, because clients move fields such as
/// `cache_control` about.
pub(crate) fn read_tool(entry: &Value) -> Option<Tool> {
    Tool::new(entry["function"].clone())
}

impl Request {
    /// Fails with what cannot be checked.
    pub fn read(body: &[u8]) -> Result<Self, String> {
        let body: Value = serde_json::from_slice(body)
            .map_err(|error| format!("the body is not JSON ({error})"))?;
        if !is_list_of(&body["messages"], |message| message["role"].is_string()) {
            return Err("`messages` is not a list of messages".into());
        }
        if let Some(key) = UNCHECKED.into_iter().find(|key| !body[*key].is_null()) {
            return Err(format!("`{key}` cannot be checked"));
        }
        if !body["n"].is_null() && body["n"] != 1 {
            return Err("only one choice can be checked, and `n` is not 1".into());
        }
        let is_function =
            |tool: &Value| tool["type"] == "function" && tool["function"]["name"].is_string();
        if !body["tools"].is_null() && !is_list_of(&body["tools"], is_function) {
            return Err("only tools of the type `function` can be checked".into());
        }
        if items(&body["tools"]).len() > MAX_TOOLS {
            return Err("there are over 1,024 tools".into());
        }
        Ok(Self(body))
    }

    pub fn to_json(&self) -> String {
        self.0.to_string()
    }

    pub fn model(&self) -> Option<&str> {
        self.0["model"].as_str()
    }

    pub fn is_streamed(&self) -> bool {
        self.0["stream"] == true
    }

    /// In a chunk of its own, at the end of the stream.
    pub fn wants_usage(&self) -> bool {
        self.0["stream_options"]["include_usage"] == true
    }

    pub fn tools(&self) -> &[Value] {
        items(&self.0["tools"])
    }

    pub fn keep_tools(&mut self, kept: &[bool]) {
        let mut kept = kept.iter();
        if let Some(Value::Array(tools)) = self.0.get_mut("tools") {
            tools.retain(|_| kept.next() == Some(&true));
        }
        let names: Vec<_> =
            self.tools().iter().map(|tool| tool["function"]["name"].clone()).collect();
        let is_kept = |tool: &Value| names.contains(&tool["function"]["name"]);
        let keeps_choice = match self.0.pointer_mut("/tool_choice/allowed_tools/tools") {
            Some(Value::Array(allowed)) => {
                allowed.retain(is_kept);
                if allowed.is_empty() {
                    self.0["tool_choice"] = "none".into();
                }
                true
            }
            _ => !self.0["tool_choice"].is_object() || is_kept(&self.0["tool_choice"]),
        };
        let fields = self.0.as_object_mut().expect("checked when it was read");
        fields.retain(|key, _| match key.as_str() {
            "tools" | "parallel_tool_calls" => !names.is_empty(),
            "tool_choice" => !names.is_empty() && keeps_choice,
            _ => true,
        });
    }

    fn messages(&self) -> &[Value] {
        items(&self.0["messages"])
    }

    pub fn messages_mut(&mut self) -> &mut Vec<Value> {
        self.0["messages"].as_array_mut().expect("checked when it was read")
    }

    pub fn results(&mut self) -> Vec<ToolResult<'_>> {
        let messages = self.messages_mut();
        let last_reply =
            messages.iter().rposition(|message| message["role"] == "assistant").unwrap_or(0);
        let results = messages.iter_mut().enumerate().filter(|(_, message)| is_result(message));
        results
            .map(|(at, message)| ToolResult {
                call_id: message["tool_call_id"].as_str().unwrap_or("").into(),
                is_new: at > last_reply,
                texts: texts_in(&mut message["content"]),
            })
            .collect()
    }

    /// Where the user spoke before the model first answered them. Later messages in the user's role
    /// do not count, because some runtimes put tool results there.
    fn opening(&self) -> Vec<usize> {
        let messages = self.messages().iter().enumerate();
        messages
            .take_while(|(_, message)| !is_result(message) && message["tool_calls"][0].is_null())
            .skip_while(|(_, message)| message["role"] != "user")
            .take_while(|(_, message)| message["role"] != "assistant")
            .filter_map(|(at, message)| (message["role"] == "user").then_some(at))
            .collect()
    }

    pub fn user_words(&self) -> String {
        text_of(self.opening().into_iter().map(|at| &self.messages()[at]))
    }

    /// The words go into the last of the user's opening messages. The others lose their text, and
    /// go if they had nothing else.
    pub fn set_user_words(&mut self, words: String) {
        let mut words = Some(words);
        for at in self.opening().into_iter().rev() {
            let content = &mut self.messages_mut()[at]["content"];
            let mut parts = items(content).to_vec();
            parts.retain(|part| part["text"].is_null());
            match words.take() {
                None if parts.is_empty() => drop(self.messages_mut().remove(at)),
                None => *content = parts.into(),
                Some(text) if parts.is_empty() => *content = text.into(),
                Some(text) => {
                    parts.insert(0, json!({"type": "text", "text": text}));
                    *content = parts.into();
                }
            }
        }
    }

    pub fn system_prompt(&self) -> String {
        let is_system =
            |message: &&Value| matches!(message["role"].as_str(), Some("system" | "developer"));
        text_of(self.messages().iter().take_while(is_system))
    }
}

/// None, of what is not a list.
fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn is_list_of(list: &Value, is_item: impl Fn(&Value) -> bool) -> bool {
    list.is_array() && items(list).iter().all(is_item)
}

fn is_result(message: &Value) -> bool {
    message["role"] == "tool" || message["role"] == "function"
}

/// Of a list of parts only the text counts, so that redaction leaves an image's data alone.
fn texts_in(content: &mut Value) -> Vec<&mut String> {
    match content {
        Value::Array(parts) => {
            parts.iter_mut().filter_map(|part| part.get_mut("text")).flat_map(strings_in).collect()
        }
        whole => strings_in(whole),
    }
}

fn text_of<'a>(messages: impl Iterator<Item = &'a Value>) -> String {
    let texts = messages.flat_map(|message| {
        let parts = items(&message["content"]).iter().filter_map(|part| part["text"].as_str());
        message["content"].as_str().into_iter().chain(parts)
    });
    texts.collect::<Vec<_>>().join("\n")
}
