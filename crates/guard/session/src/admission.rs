//! One request of an agent's, from the moment that it is let in until its calls are decided.

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::try_join_all;
use hedgerow_rules::pin::Tool;
use hedgerow_rules::{Decision, RuleId, Verdict};

use crate::advisor::{Advisor, Consultation};
use crate::audit::{Entry, Event};
use crate::call::{ToolCall, ToolResult};
use crate::denial::Denial;
use crate::error::Error;
use crate::layers::Briefing;
use crate::oversight::Mode;
use crate::recall::{Offer, only_kept};
use crate::session::{Session, TaskState};
use crate::task::{Task, TaskKey};

/// What a session needs to know of an agent's request, in whatever form that came.
pub struct Request {
    pub task: TaskKey,
    /// What the user said before the model first answered. A new task's scope comes from it.
    pub words: String,
    /// What the agent is for, such as its system prompt. Only a screen reads it.
    pub purpose: String,
    /// The tools on offer, if the adapter is told them. A call of any other is then denied.
    pub tools: Option<Vec<Tool>>,
    /// Without one, no rules are derived and no prompt layer is written.
    pub advisor: Option<Box<dyn Advisor>>,
}

/// A request that was let in.
pub struct Admission {
    session: Arc<Session>,
    state: Arc<TaskState>,
    /// With only the trusted tools.
    request: Request,
    kept: Option<Vec<bool>>,
    /// So that a person is not asked again about what they have just refused.
    denied: Vec<DeniedCall>,
}

struct DeniedCall {
    call: ToolCall,
    decision: Decision,
}

impl Session {
    /// Finds the request's task, and works out which of its tools the model may have.
    pub async fn admit(self: &Arc<Self>, mut request: Request) -> Result<Admission, Error> {
        let begin = || TaskState::new(Task::new(&request.task, &request.words));
        let state = self.tasks.find_or_begin(&request.task, Instant::now(), begin);
        self.ensure_running().await?;
        let mut kept = None;
        if let Some(tools) = &mut request.tools
            && !tools.is_empty()
        {
            let offer = Offer { task: &state.task, purpose: &request.purpose, tools };
            let mut met = state.met.lock().await;
            let admitted = self.recall.admit(offer, &mut met).await?;
            if self.oversight.mode != Mode::LogOnly {
                *tools = only_kept(std::mem::take(tools), &admitted).collect();
                kept = Some(admitted);
            }
        }
        Ok(Admission { session: self.clone(), state, request, kept, denied: Vec::new() })
    }
}

impl Admission {
    /// For each offered tool, whether the model may have it. Nothing, if the offer is to be left
    /// just as it came.
    pub fn kept_tools(&self) -> Option<&[bool]> {
        self.kept.as_deref()
    }

    /// Puts tokens in the place of secrets, and logs which of the new results held one.
    pub async fn redact(&self, results: Vec<ToolResult<'_>>) -> Result<(), Error> {
        if self.only_logs() {
            return Ok(());
        }
        let oversight = &self.session.oversight;
        let mut changed = Vec::new();
        for ToolResult { call_id, is_new, texts } in results {
            let mut held_secret = false;
            for text in texts {
                let clean = oversight.redact(text);
                held_secret |= clean != *text;
                *text = clean;
            }
            if is_new && held_secret {
                changed.push(call_id);
            }
        }
        if !changed.is_empty() {
            let entry = Entry::new(self.state.task.id(), Event::Redacted, &changed.join(" "));
            oversight.store.log(entry).await?;
        }
        Ok(())
    }

    /// What the prompt layers would have the model read in place of the user's words, if anything.
    pub async fn brief(&self) -> Result<Option<String>, Error> {
        let (layers, consultation) = (self.session.layers, self.consultation());
        let is_wanted = (layers.plan || layers.paraphrase) && !self.only_logs();
        // A runtime may give one name to several conversations.
        let has_same_words = self.request.words == self.state.task.request();
        if !is_wanted || !has_same_words || consultation.tools.is_empty() {
            return Ok(None);
        }
        let write = || Briefing::write(layers, consultation);
        Ok(self.state.briefing.get_or_try_init(write).await?.words(consultation))
    }

    /// Checks and logs the calls of one reply, and asks a person where a rule says so. They go
    /// through together or not at all: only if there is no denial may any of them run.
    pub async fn decide(&mut self, calls: &[ToolCall]) -> Result<Option<Denial>, Error> {
        let mut decisions = self.check(calls).await?;
        if self.only_logs() {
            return Ok(None);
        }
        // Beside a deny there is nothing to ask.
        if decisions.iter().all(|decision| decision.verdict != Verdict::Deny) {
            decisions = self.settle(calls, decisions).await?;
        }
        let mut reasons = Vec::new();
        for (call, decision) in calls.iter().zip(decisions) {
            let is_denied = decision.verdict == Verdict::Deny;
            reasons.push(is_denied.then(|| self.session.oversight.redact(&decision.reason)));
            if is_denied {
                self.denied.push(DeniedCall { call: call.clone(), decision });
            }
        }
        Ok(Denial::new(reasons))
    }

    /// The rules' decision on each call, which is logged.
    async fn check(&self, calls: &[ToolCall]) -> Result<Vec<Decision>, Error> {
        // A task that never calls a tool needs no scope, and so raises no question.
        if calls.is_empty() {
            return Ok(Vec::new());
        }
        let (session, consultation) = (&self.session, self.consultation());
        let scope = Arc::new(self.state.scope.current(session.rules.as_ref(), consultation).await?);
        let mut decisions = Vec::new();
        for call in calls {
            let earlier = self.denied.iter().find(|denied| call.repeats(&denied.call));
            let decision = if let Some(denied) = earlier {
                denied.decision.clone()
            } else if self.request.tools.is_some() && !consultation.trusts(&call.name) {
                Decision::of(RuleId::UntrustedTool, &call.name)
            } else {
                session.judge.check(&scope, call).await
            };
            session.judge.log(&self.state.task, call, &decision).await?;
            decisions.push(decision);
        }
        Ok(decisions)
    }

    /// All the questions wait at once.
    async fn settle(
        &self,
        calls: &[ToolCall],
        decisions: Vec<Decision>,
    ) -> Result<Vec<Decision>, Error> {
        let TaskState { task, scope, .. } = &*self.state;
        let mut settling = Vec::new();
        for (call, decision) in calls.iter().zip(decisions) {
            settling.push(self.session.judge.settle(task, scope, call, decision));
        }
        try_join_all(settling).await
    }

    fn only_logs(&self) -> bool {
        self.session.oversight.mode == Mode::LogOnly
    }

    fn consultation(&self) -> Consultation<'_> {
        Consultation {
            oversight: &self.session.oversight,
            advisor: self.request.advisor.as_deref(),
            task: &self.state.task,
            tools: self.request.tools.as_deref().unwrap_or_default(),
        }
    }
}
