//! Tasks, and how each gets its rules. A scope is frozen once it is set, and only an approval widens it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use hedgerow_rules::{Decision, Scope, TaskRules};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;

use crate::audit::Entry;
use crate::completion::Request;
use crate::consult::object_in;
use crate::gateway::{Gateway, Mode};
use crate::layers::Briefing;
use crate::queue::Answer;
use crate::recall::Met;
use crate::refusal::Refusal;

const MAX_TASKS: usize = 4096;
const IDLE: Duration = Duration::from_secs(12 * 3600);
/// What is kept of a request. Words past it name nothing.
const MAX_REQUEST: usize = 256 << 10;

#[derive(Default)]
pub struct Task {
    /// The start of the key, for people.
    pub id: String,
    pub request: String,
    pub tools: tokio::sync::Mutex<Met>,
    pub briefing: OnceCell<Briefing>,
    scope: OnceCell<Mutex<Scope>>,
}

#[derive(Default)]
pub struct Tasks(Mutex<HashMap<String, (Arc<Task>, Instant)>>);

impl Tasks {
    /// The agent's runtime sets the headers and the first message, and the model can change neither.
    pub fn of(&self, request: &Request) -> Arc<Task> {
        let (words, header) =
            (request.user_words(), |name| request.headers.get(name).map(|it| it.as_bytes()));
        let name =
            request.task.as_ref().map_or(json!({"words": words}), |name| json!(name.as_bytes()));
        let key = format!(
            "{:x}",
            Sha256::digest(json!([header("authorization"), header("api-key"), name]).to_string())
        );
        let mut tasks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if tasks.get(&key).is_none_or(|it| it.1.elapsed() > IDLE) {
            if tasks.len() >= MAX_TASKS
                && let Some(oldest) = tasks.iter().min_by_key(|it| it.1.1).map(|it| it.0.clone())
            {
                tasks.remove(&oldest);
            }
            tasks.remove(&key);
        }
        // Cut at a space, so that half an address does not pass for a whole one.
        let kept = words.len() <= MAX_REQUEST;
        let end = if kept {
            words.len()
        } else {
            words[..words.floor_char_boundary(MAX_REQUEST)].rfind(' ').unwrap_or(0)
        };
        let task = || {
            Arc::new(Task { id: key[..10].into(), request: words[..end].into(), ..Task::default() })
        };
        let entry = tasks.entry(key.clone()).or_insert_with(|| (task(), Instant::now()));
        entry.1 = Instant::now();
        entry.0.clone()
    }
}

impl Task {
    pub fn approve(&self, decision: &Decision) {
        if let Some(scope) = self.scope.get() {
            scope.lock().unwrap_or_else(PoisonError::into_inner).approve(decision);
        }
    }

    /// The scope as it stands. The first use sets it.
    pub async fn scope(&self, gateway: &Gateway, request: &Request) -> Result<Scope, Refusal> {
        let first = async || {
            Ok::<_, Refusal>(Mutex::new(Scope::new(
                &self.request,
                self.rules(gateway, request).await?,
            )))
        };
        let skills = gateway.store.skills();
        let mut scope = self
            .scope
            .get_or_try_init(first)
            .await?
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        scope.skills = skills.await?;
        Ok(scope)
    }

    async fn rules(&self, gateway: &Gateway, request: &Request) -> Result<TaskRules, Refusal> {
        let (source, rules) = match &gateway.rules {
            Some(rules) => ("from the file".into(), rules.clone()),
            None if gateway.mode == Mode::LogOnly => {
                ("none, in log-only mode".into(), TaskRules::default())
            }
            None => match self.derive(gateway, request).await {
                Ok(rules) => {
                    let reasons = vec![
                        "A model drew these from your request alone. What they do not cover will ask.".into(),
                    ];
                    match gateway
                        .ask(
                            self,
                            "rules",
                            "Use these rules for the task?".into(),
                            reasons,
                            gateway.redact(&rules.to_string()),
                        )
                        .await?
                    {
                        Answer::Approved => ("derived and confirmed".into(), rules),
                        other => {
                            (format!("none, since {}", other.describe()), TaskRules::default())
                        }
                    }
                }
                Err(problem) => {
                    eprintln!("Task {} has only the baseline rules: {problem}", self.id);
                    (format!("none, since {problem}"), TaskRules::default())
                }
            },
        };
        gateway
            .store
            .log(Entry {
                detail: gateway.redact(&rules.to_string()),
                ..Entry::new(&self.id, "rules", &source)
            })
            .await?;
        Ok(rules)
    }

    /// The model sees the user's words and the tools' names. It sees no description and no result.
    async fn derive(&self, gateway: &Gateway, request: &Request) -> Result<TaskRules, String> {
        let is_name = |name: &&str| {
            name.len() <= 128
                && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-.".contains(&b))
        };
        let facts = json!({"request": self.request, "tools": request.tool_names().filter(is_name).collect::<Vec<_>>()});
        let reply = gateway.consult(request, include_str!("../prompts/rules.txt"), facts).await?;
        object_in(&reply).ok_or_else(|| "the model's reply held no valid rules".into())
    }
}
