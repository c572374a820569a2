//! What every part of a session shares: the log, the panic stop, redaction and a way to ask.

use std::sync::Arc;

use hedgerow_rules::{Verdict, secret};
use serde_json::Value;

use crate::audit::{Entry, Event};
use crate::call::strings_in;
use crate::error::Error;
use crate::queue::{Answer, Console, Draft, Queue};
use crate::store::Store;
use crate::task::Task;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// A call that would ask is denied.
    Strict,
    /// A call that asks waits for a person.
    Supervised,
    /// Verdicts are logged, and nothing is blocked or changed, except by a panic stop.
    LogOnly,
}

pub(crate) struct Oversight {
    pub mode: Mode,
    pub token: Option<String>,
    pub store: Store,
    pub queue: Queue,
    pub console: Arc<dyn Console>,
}

impl Oversight {
    /// Text as the model, the log and a question may have it.
    pub fn redact(&self, text: &str) -> String {
        match &self.token {
            Some(token) => secret::redact(&text.replace(token, "GUARD_TOKEN_REDACTED")),
            None => secret::redact(text),
        }
    }

    /// Redacts each string on its own, since quoting would hide some secrets.
    pub fn redact_all(&self, value: &mut Value) {
        for text in strings_in(value) {
            *text = self.redact(text);
        }
    }

    pub async fn ensure_running(&self) -> Result<(), Error> {
        if self.store.is_stopped().await? { Err(Error::Stopped) } else { Ok(()) }
    }

    /// Asks a person, and logs the answer.
    pub async fn ask(&self, task: &Task, draft: Draft) -> Result<Answer, Error> {
        let entry = Entry::new(task.id(), Event::Answer, &draft.title);
        let request = self.redact(task.request());
        let answer = self.queue.ask(&*self.console, task.id(), &request, draft).await;
        let verdict = if answer == Answer::Approved { Verdict::Allow } else { Verdict::Deny };
        self.store.log(entry.verdict(verdict).detail(answer.describe())).await?;
        if answer == Answer::Stopped { Err(Error::Stopped) } else { Ok(answer) }
    }
}
