//! What every request shares, and the path of one call: check, log, and perhaps ask.

use std::sync::Arc;
use std::time::Duration;

use hedgerow_llm_client::BaseUrl;
use hedgerow_rules::skill::Skill;
use hedgerow_rules::{Call, Decision, Disk, Guard, LocalDisk, Scope, TaskRules, Verdict, secret};
use serde_json::Value;

use crate::audit::Entry;
use crate::completion::ToolCall;
use crate::filter::Filter;
use crate::layers::Layers;
use crate::queue::{Answer, Question, Queue};
use crate::recall::Recall;
use crate::refusal::Refusal;
use crate::store::Store;
use crate::task::{Task, Tasks};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Mode {
    /// A call that would ask is denied
    Strict,
    /// A call that asks waits for a person
    Supervised,
    /// Verdicts are logged, and nothing is blocked or changed, except by a panic stop
    LogOnly,
}

pub struct Gateway {
    pub guard: Guard,
    pub has_disk: bool,
    pub mode: Mode,
    pub upstream: BaseUrl,
    pub client: reqwest::Client,
    pub rules: Option<TaskRules>,
    pub rules_model: Option<String>,
    pub recall: Recall,
    pub filter: Option<Filter>,
    pub removes_suspects: bool,
    pub layers: Layers,
    pub token: String,
    pub queue: Queue,
    pub tasks: Tasks,
    pub store: Store,
}

impl Gateway {
    /// Text as the model, the log and the page may have it.
    pub fn redact(&self, text: &str) -> String {
        secret::redact(&text.replace(&self.token, "GUARD_TOKEN_REDACTED"))
    }

    /// Redacts each string on its own, since quoting would hide some secrets.
    pub fn redact_all(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_all(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.redact_all(field)),
            _ => {}
        }
    }

    fn shown(&self, call: &ToolCall) -> String {
        let Ok(mut arguments) = call.parsed() else { return self.redact(&call.arguments) };
        self.redact_all(&mut arguments);
        hedgerow_rules::hide_passwords(&mut arguments);
        self.redact(&format!("{arguments:#}"))
    }

    pub async fn refuse_if_stopped(&self) -> Result<(), Refusal> {
        if self.store.is_stopped().await? { Err(Refusal::stopped()) } else { Ok(()) }
    }

    pub async fn set_panic(&self, stopped: bool) -> sqlx::Result<()> {
        if stopped {
            self.queue.stop_all();
        }
        self.store.set_panic(stopped).await
    }

    /// `hedgerow-guard panic` is another process, which can only write to the database.
    pub async fn watch_for_panic(&self) {
        loop {
            tokio::time::sleep(Duration::from_millis(200)).await;
            if self.store.is_stopped().await.is_ok_and(|stopped| stopped) {
                self.queue.stop_all();
            }
        }
    }

    /// Asks a person, and logs the answer.
    pub async fn ask(
        &self,
        task: &Task,
        kind: &'static str,
        title: String,
        reasons: Vec<String>,
        detail: String,
    ) -> Result<Answer, Refusal> {
        let entry = Entry::new(&task.id, "answer", &title);
        let request = self.redact(&task.request);
        let answer = self
            .queue
            .ask(Question {
                id: String::new(),
                kind,
                task: task.id.clone(),
                request,
                title,
                reasons,
                detail,
            })
            .await;
        let verdict = if answer == Answer::Approved { Verdict::Allow } else { Verdict::Deny };
        self.store
            .log(Entry {
                verdict: verdict.name().into(),
                detail: answer.describe().into(),
                ..entry
            })
            .await?;
        if answer == Answer::Stopped { Err(Refusal::stopped()) } else { Ok(answer) }
    }

    pub async fn check(self: &Arc<Self>, scope: &Arc<Scope>, call: &ToolCall) -> Decision {
        let (gateway, scope, tool, parsed) =
            (self.clone(), scope.clone(), call.name.clone(), call.parsed());
        let unreadable = parsed.as_ref().err().map(|problem| Decision::of("unreadable", problem));
        let args = parsed
            .or_else(|_| serde_json::from_str(&call.arguments))
            .unwrap_or_else(|_| call.arguments.clone().into());
        let disk = self.has_disk.then_some(&LocalDisk);
        let work = tokio::task::spawn_blocking(move || {
            gateway.guard.check(&Call::Tool { tool, args }, &scope, disk.map(|it| it as &dyn Disk))
        });
        let decision = work.await.unwrap_or_else(|_| Decision::of("limit", "the check failed"));
        unreadable.into_iter().fold(decision, Decision::and)
    }

    pub async fn log_call(
        &self,
        task: &Task,
        call: &ToolCall,
        decision: &Decision,
    ) -> sqlx::Result<()> {
        let event = if self.mode == Mode::LogOnly { "observed" } else { "call" };
        // Without their keys, passwords cannot be told from the rest.
        let arguments = if call.parsed().is_ok() { self.shown(call) } else { String::new() };
        let detail = format!("{}\n{arguments}", self.redact(&decision.reason));
        let entry = Entry::new(&task.id, event, &self.redact(&call.name));
        self.store
            .log(Entry {
                verdict: decision.verdict.name().into(),
                rule: decision.rule.into(),
                detail,
                ..entry
            })
            .await
    }

    /// Turns an ask into an allow or a deny.
    pub async fn settle(
        &self,
        task: &Task,
        call: &ToolCall,
        decision: Decision,
    ) -> Result<Decision, Refusal> {
        if decision.verdict != Verdict::Ask {
            return Ok(decision);
        }
        let why = if self.mode == Mode::Strict {
            "strict mode asks nobody"
        } else {
            let reasons = decision.findings.iter().map(|it| self.redact(&it.explain())).collect();
            let title = format!("Run {}?", self.redact(&call.name));
            match self.ask(task, "call", title, reasons, self.shown(call)).await? {
                Answer::Approved => {
                    for hash in decision.findings.iter().filter_map(Skill::hash_in) {
                        self.store.approve_skill(hash, &format!("in task {}", task.id)).await?;
                    }
                    task.approve(&decision);
                    return Ok(Decision::of("allowed", ""));
                }
                other => other.describe(),
            }
        };
        let mut denial = Decision::of("not-approved", why);
        denial.reason += &format!(". {}", decision.reason);
        Ok(denial)
    }
}
