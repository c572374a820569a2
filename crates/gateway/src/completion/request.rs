//! An agent's request.

use axum::http::{HeaderMap, HeaderValue};
use serde_json::Value;

use crate::refusal::Refusal;

/// Each lets the upstream act, or answer, in a way that the gateway would not see.
const UNCHECKED: [&str; 4] = ["functions", "function_call", "web_search_options", "mcp_servers"];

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
        let is_function = |tool: &Value| tool["type"] == "function" && tool["function"]["name"].is_string();
        if !body["messages"].as_array().is_some_and(|all| all.iter().all(|it| it["role"].is_string())) {
            return Err(Refusal::unchecked("`messages` is not a list of messages"));
        } else if let Some(key) = UNCHECKED.iter().find(|key| !body[**key].is_null()) {
            return Err(Refusal::unchecked(&format!("`{key}` cannot be checked")));
        } else if !body["n"].is_null() && body["n"] != 1 {
            return Err(Refusal::unchecked("only one choice can be checked, and `n` is not 1"));
        } else if !body["tools"].is_null()
            && !body["tools"].as_array().is_some_and(|all| all.iter().all(is_function))
        {
            return Err(Refusal::unchecked("only tools of the type `function` can be checked"));
        }
        Ok(Self { body, task: headers.remove("x-hedgerow-task"), headers })
    }

    pub fn is_streamed(&self) -> bool {
        self.body["stream"] == true
    }

    pub fn messages(&mut self) -> &mut Vec<Value> {
        self.body["messages"].as_array_mut().expect("checked when it was read")
    }

    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        self.body["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|tool| tool["function"]["name"].as_str())
    }

    /// What the user said before the model first answered them. Later messages in the user's role do not
    /// count, because some runtimes put tool results there.
    pub fn user_words(&self) -> String {
        let messages = self.body["messages"].as_array().into_iter().flatten();
        let before_tools = messages.take_while(|it| {
            it["role"] != "tool" && it["role"] != "function" && it["tool_calls"][0].is_null()
        });
        let first =
            before_tools.skip_while(|it| it["role"] != "user").take_while(|it| it["role"] != "assistant");
        let texts = first.filter(|it| it["role"] == "user").flat_map(|it| {
            let parts =
                it["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
            it["content"].as_str().into_iter().chain(parts)
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}
