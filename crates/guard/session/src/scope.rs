//! How a task gets its scope. It is frozen once it is set, and only an approval widens it.

use std::sync::{Mutex, PoisonError};

use hedgerow_rules::pin::Tool;
use hedgerow_rules::{Decision, Scope, TaskRules};
use serde_json::json;
use tokio::sync::OnceCell;

use crate::advisor::{Consultation, object_in};
use crate::audit::{Entry, Event};
use crate::error::Error;
use crate::oversight::Mode;
use crate::queue::{Answer, Draft, Topic};

const MAX_TOOL_NAME: usize = 128;

#[derive(Default)]
pub(crate) struct TaskScope(OnceCell<Mutex<Scope>>);

impl TaskScope {
    /// The scope as it stands. The first use sets it, from the `given` rules or else by asking.
    pub async fn current(
        &self,
        given: Option<&TaskRules>,
        consultation: Consultation<'_>,
    ) -> Result<Scope, Error> {
        let frozen = self.0.get_or_try_init(|| first_scope(given, consultation)).await?;
        let mut scope = frozen.lock().unwrap_or_else(PoisonError::into_inner).clone();
        scope.skills = consultation.oversight.store.skills().await?;
        Ok(scope)
    }

    pub fn approve(&self, decision: &Decision) {
        if let Some(scope) = self.0.get() {
            scope.lock().unwrap_or_else(PoisonError::into_inner).approve(decision);
        }
    }
}

/// A task's rules, and for the log where they came from.
struct Choice {
    rules: TaskRules,
    source: String,
}

impl Choice {
    fn none(why: &str) -> Self {
        Self { rules: TaskRules::default(), source: format!("none, {why}") }
    }
}

async fn first_scope(
    given: Option<&TaskRules>,
    consultation: Consultation<'_>,
) -> Result<Mutex<Scope>, Error> {
    let Consultation { oversight, task, .. } = consultation;
    let Choice { rules, source } = match given {
        Some(rules) => Choice { rules: rules.clone(), source: "from the file".into() },
        None if oversight.mode == Mode::LogOnly => Choice::none("in log-only mode"),
        None => derive_and_confirm(consultation).await?,
    };
    let entry = Entry::new(task.id(), Event::Rules, &source);
    oversight.store.log(entry.detail(oversight.redact(&rules.to_string()))).await?;
    Ok(Mutex::new(Scope::new(task.request(), rules)))
}

async fn derive_and_confirm(consultation: Consultation<'_>) -> Result<Choice, Error> {
    let Consultation { oversight, task, .. } = consultation;
    let rules = match derive(consultation).await {
        Ok(rules) => rules,
        Err(problem) => {
            let warning = format!("Task {} has only the baseline rules: {problem}", task.id());
            oversight.console.warn(&warning);
            return Ok(Choice::none(&format!("since {problem}")));
        }
    };
    let reason = "A model drew these from your request alone. What they do not cover will ask.";
    let draft = Draft {
        topic: Topic::Rules,
        title: "Use these rules for the task?".into(),
        reasons: vec![reason.into()],
        detail: oversight.redact(&rules.to_string()),
    };
    Ok(match oversight.ask(task, draft).await? {
        Answer::Approved => Choice { rules, source: "derived and confirmed".into() },
        other => Choice::none(&format!("since {}", other.describe())),
    })
}

/// The model sees the user's words and the tools' names. It sees no description and no result.
async fn derive(consultation: Consultation<'_>) -> Result<TaskRules, String> {
    let names: Vec<_> =
        consultation.tools.iter().map(Tool::name).filter(|name| is_plain_name(name)).collect();
    let facts = json!({"request": consultation.task.request(), "tools": names});
    let reply = consultation.consult(include_str!("../prompts/rules.txt"), facts).await?;
    object_in(&reply).ok_or_else(|| "the model's reply held no valid rules".into())
}

/// Any other name could carry instructions to the model.
fn is_plain_name(name: &str) -> bool {
    name.len() <= MAX_TOOL_NAME
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}
