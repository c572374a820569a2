//! The gateway's own questions to the model. They hold the user's words, and never a tool's result.

use std::time::Duration;

use hedgerow_llm_client::{Endpoint, Message};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::completion::Request;
use crate::gateway::Gateway;

impl Gateway {
    /// Asks with the agent's own key.
    pub async fn consult(
        &self,
        request: &Request,
        prompt: &str,
        mut facts: Value,
    ) -> Result<String, String> {
        self.refuse_if_stopped().await.map_err(|_| "a panic stop is on")?;
        let endpoint = Endpoint {
            client: self.client.clone(),
            url: self.url("chat/completions"),
            headers: request.headers.clone(),
            timeout: Duration::from_secs(300),
            retries: 1,
        };
        self.redact_all(&mut facts);
        let messages = [Message::new("system", prompt), Message::new("user", facts.to_string())];
        let model = self.rules_model.as_deref().or(request.body["model"].as_str());
        let reply =
            endpoint.complete(&json!({"model": model, "messages": messages}), || Ok(())).await;
        match reply.map_err(|error| error.message)? {
            reply if reply.cut_short => Err("the model's reply was cut short".into()),
            reply if reply.refused => Err("the model refused".into()),
            reply => Ok(reply.text),
        }
    }
}

/// Models put words and fences around the JSON that they are asked for.
pub fn object_in<T: DeserializeOwned>(reply: &str) -> Option<T> {
    serde_json::Deserializer::from_str(&reply[reply.find('{')?..]).into_iter().next()?.ok()
}
