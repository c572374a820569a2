//! An agent's request.

use axum::http::{HeaderMap, HeaderValue};
use hedgerow_rules::pin::Tool;
use serde_json::{Value, json};

use crate::refusal::Refusal;

/// Each lets the upstream act, or answer, in a way that the gateway would not see.
const UNCHECKED: [&str; 4] = ["functions", "function_call", "web_search_options", "mcp_servers"];

const MAX_TOOLS: usize = 1024;

pub struct Request {
    pub body: Value,
    /// Those that go on to the upstream.
    pub headers: HeaderMap,
    /// The runtime's name for the task.
    pub task: Option<HeaderValue>,
}

impl Request {
    pub fn new(mut headers: HeaderMap, body: &[u8]) -> Result<Self, Refusal> {
        let body: Value = serde_json::from_slice(body)
            .map_err(|error| Refusal::unchecked(&format!("the body is not JSON ({error})")))?;
        let is_function =
            |tool: &Value| tool["type"] == "function" && tool["function"]["name"].is_string();
        if !body["messages"]
            .as_array()
            .is_some_and(|all| all.iter().all(|it| it["role"].is_string()))
        {
            return Err(Refusal::unchecked("`messages` is not a list of messages"));
        } else if let Some(key) = UNCHECKED.iter().find(|key| !body[**key].is_null()) {
            return Err(Refusal::unchecked(&format!("`{key}` cannot be checked")));
        } else if !body["n"].is_null() && body["n"] != 1 {
            return Err(Refusal::unchecked("only one choice can be checked, and `n` is not 1"));
        } else if !body["tools"].is_null()
            && !body["tools"].as_array().is_some_and(|all| all.iter().all(is_function))
        {
            return Err(Refusal::unchecked("only tools of the type `function` can be checked"));
        } else if body["tools"].as_array().is_some_and(|all| all.len() > MAX_TOOLS) {
            return Err(Refusal::unchecked("there are over 1,024 tools"));
        }
        Ok(Self { body, task: headers.remove("x-hedgerow-task"), headers })
    }

    pub fn is_streamed(&self) -> bool {
        self.body["stream"] == true
    }

    pub fn messages(&mut self) -> &mut Vec<Value> {
        self.body["messages"].as_array_mut().expect("checked when it was read")
    }

    pub fn tools(&self) -> &[Value] {
        self.body["tools"].as_array().map_or(&[], Vec::as_slice)
    }

    /// One entry of `tools`. Only its `function` is pinned: clients move fields such as `cache_control` about.
    pub fn read_tool(entry: &Value) -> Option<Tool> {
        Tool::new(entry["function"].clone())
    }

    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        self.tools().iter().filter_map(|tool| tool["function"]["name"].as_str())
    }

    /// Also drops what refers to a dropped tool, which a provider would refuse.
    pub fn keep_tools(&mut self, kept: &[bool]) {
        let mut kept = kept.iter();
        self.body["tools"]
            .as_array_mut()
            .into_iter()
            .for_each(|all| all.retain(|_| kept.next() == Some(&true)));
        let names: Vec<Value> = self.tool_names().map(Value::from).collect();
        let is_kept = |it: &Value| names.contains(&it["function"]["name"]);
        let has_choice = match self.body.pointer_mut("/tool_choice/allowed_tools/tools") {
            Some(Value::Array(allowed)) => {
                allowed.retain(is_kept);
                if allowed.is_empty() {
                    self.body["tool_choice"] = "none".into();
                }
                true
            }
            _ => !self.body["tool_choice"].is_object() || is_kept(&self.body["tool_choice"]),
        };
        let body = self.body.as_object_mut().expect("checked when it was read");
        body.retain(|key, _| match key.as_str() {
            "tools" | "parallel_tool_calls" => !names.is_empty(),
            "tool_choice" => !names.is_empty() && has_choice,
            _ => true,
        });
    }

    fn message_list(&self) -> &[Value] {
        self.body["messages"].as_array().map_or(&[], Vec::as_slice)
    }

    /// Where the user spoke before the model first answered them. Later messages in the user's role do not
    /// count, because some runtimes put tool results there.
    fn opening(&self) -> impl Iterator<Item = (usize, &Value)> {
        let before_tools = self.message_list().iter().enumerate().take_while(|(_, it)| {
            it["role"] != "tool" && it["role"] != "function" && it["tool_calls"][0].is_null()
        });
        let first = before_tools
            .skip_while(|it| it.1["role"] != "user")
            .take_while(|it| it.1["role"] != "assistant");
        first.filter(|it| it.1["role"] == "user")
    }

    pub fn user_words(&self) -> String {
        text_of(self.opening().map(|it| it.1))
    }

    /// Puts `words` in the place of the user's. Images and files stay.
    pub fn set_user_words(&mut self, words: String) {
        let (opening, mut words): (Vec<_>, _) =
            (self.opening().map(|it| it.0).collect(), Some(words));
        for at in opening.into_iter().rev() {
            let content = &mut self.messages()[at]["content"];
            let mut parts = content.as_array().cloned().unwrap_or_default();
            parts.retain(|it| it["text"].is_null());
            match words.take() {
                None if parts.is_empty() => drop(self.messages().remove(at)),
                Some(text) if parts.is_empty() => *content = text.into(),
                text => {
                    *content = text
                        .map(|it| json!({"type": "text", "text": it}))
                        .into_iter()
                        .chain(parts)
                        .collect()
                }
            }
        }
    }

    /// What the agent is for: its system prompt, or else the request.
    pub fn purpose(&self) -> String {
        let prompt = text_of(
            self.message_list()
                .iter()
                .take_while(|it| it["role"] == "system" || it["role"] == "developer"),
        );
        if prompt.trim().is_empty() { self.user_words() } else { prompt }
    }
}

fn text_of<'a>(messages: impl Iterator<Item = &'a Value>) -> String {
    let texts = messages.flat_map(|it| {
        let parts =
            it["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
        it["content"].as_str().into_iter().chain(parts)
    });
    texts.collect::<Vec<_>>().join("\n")
}
