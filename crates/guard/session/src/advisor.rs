//! The session's own questions to a model. They hold the user's words, and never a tool's result.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use hedgerow_rules::pin::Tool;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::Error;
use crate::oversight::Oversight;
use crate::task::Task;

/// A model that derives a task's rules and writes the prompt layers.
pub trait Advisor: Send + Sync {
    /// The model's whole reply, or in a few words why there is none. `prompt` is the system
    /// prompt, and `facts` the only message, already redacted.
    fn consult<'a>(
        &'a self,
        prompt: &'a str,
        facts: &'a str,
    ) -> BoxFuture<'a, Result<String, String>>;
}

/// An advisor, and all that it may be told about one task.
#[derive(Clone, Copy)]
pub(crate) struct Consultation<'a> {
    pub oversight: &'a Arc<Oversight>,
    pub advisor: Option<&'a dyn Advisor>,
    pub task: &'a Task,
    /// Trusted ones only.
    pub tools: &'a [Tool],
}

impl Consultation<'_> {
    pub async fn consult(&self, prompt: &str, mut facts: Value) -> Result<String, String> {
        let advisor = self.advisor.ok_or("there is no model to ask")?;
        self.oversight.ensure_running().await.map_err(|_| Error::Stopped.to_string())?;
        self.oversight.redact_all(&mut facts);
        advisor.consult(prompt, &facts.to_string()).await
    }

    pub fn trusts(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name() == name)
    }
}

/// Models put words and fences around the JSON that they are asked for.
pub(crate) fn object_in<T: DeserializeOwned>(reply: &str) -> Option<T> {
    serde_json::Deserializer::from_str(&reply[reply.find('{')?..]).into_iter().next()?.ok()
}
