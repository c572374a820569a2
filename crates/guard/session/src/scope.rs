//! How a task gets its scope. It is frozen once it is set, and only an approval widens it.

use std::collections::HashSet;

use hedgerow_rules::pin::Tool;
use hedgerow_rules::{Scope, TaskRules};
use serde_json::json;
use tokio::sync::Mutex;

use crate::advisor::{Consultation, object_in};
use crate::audit::{Entry, Event};
use crate::call::ToolCall;
use crate::error::Error;
use crate::oversight::Mode;
use crate::question::{Answer, Question, Topic};

const MAX_TOOL_NAME: usize = 128;

#[derive(Clone)]
pub(crate) struct Frozen {
    pub scope: Scope,
    /// Why the task has no rules, if deriving them failed.
    pub note: Option<String>,
    /// The tools that the rules were chosen for.
    tools: HashSet<String>,
}

#[derive(Default)]
pub(crate) struct TaskScope(Mutex<Option<Frozen>>);

impl TaskScope {
    /// The first use sets the scope, from the `given` rules or else by asking. A call of a trusted
    /// tool that came later, as after a handoff, has rules derived and confirmed once more.
    pub async fn current(
        &self,
        given: Option<&TaskRules>,
        consultation: Consultation<'_>,
        calls: &[ToolCall],
    ) -> Result<Frozen, Error> {
        let names = || consultation.tools.iter().map(|tool| tool.name().to_owned());
        let mut slot = self.0.lock().await;
        let Some(frozen) = &mut *slot else {
            let Choice { rules, note, .. } = choose(given, consultation).await?;
            let scope = Scope::new(consultation.task.request(), rules);
            return Ok(slot.insert(Frozen { scope, note, tools: names().collect() }).clone());
        };
        let is_new =
            |call: &ToolCall| consultation.trusts(&call.name) && !frozen.tools.contains(&call.name);
        if given.is_none() && calls.iter().any(is_new) {
            let Choice { rules, note, .. } = choose(None, consultation).await?;
            frozen.scope.extend(rules);
            frozen.tools.extend(names());
            frozen.note = note;
        }
        Ok(frozen.clone())
    }
}

/// A task's rules, and for the log where they came from.
struct Choice {
    rules: TaskRules,
    source: String,
    note: Option<String>,
}

impl Choice {
    fn new(rules: TaskRules, source: &str) -> Self {
        Self { rules, source: source.into(), note: None }
    }

    fn none(why: &str) -> Self {
        Self::new(TaskRules::default(), &format!("none, {why}"))
    }
}

async fn choose(
    given: Option<&TaskRules>,
    consultation: Consultation<'_>,
) -> Result<Choice, Error> {
    let Consultation { oversight, task, .. } = consultation;
    let choice = match given {
        Some(rules) => Choice::new(rules.clone(), "from the file"),
        None if oversight.mode == Mode::LogOnly => Choice::none("in log-only mode"),
        None => derive_and_confirm(consultation).await?,
    };
    let entry = Entry::new(task.id(), Event::Rules, &choice.source);
    oversight.store.log(entry.detail(oversight.redact(&choice.rules.to_string()))).await?;
    Ok(choice)
}

async fn derive_and_confirm(consultation: Consultation<'_>) -> Result<Choice, Error> {
    let Consultation { oversight, task, .. } = consultation;
    let rules = match derive(consultation).await {
        Ok(rules) => rules,
        Err(problem) => {
            let warning = format!("Task {} has only the baseline rules: {problem}", task.id());
            oversight.console.warn(&warning);
            let note = Some(format!("No rules could be derived for this task: {problem}."));
            return Ok(Choice { note, ..Choice::none(&format!("since {problem}")) });
        }
    };
    let reason = "A model drew these from your request alone. What they do not cover will ask.";
    let draft = Question {
        kind: Topic::Rules,
        title: "Use these rules for the task?".into(),
        reasons: vec![reason.into()],
        detail: oversight.redact(&rules.to_string()),
        ..Question::default()
    };
    Ok(match oversight.ask(task, draft).await? {
        Answer::Approved(_) => Choice::new(rules, "derived and confirmed"),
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
