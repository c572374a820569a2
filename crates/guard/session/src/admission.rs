//! One request of an agent's, from the moment that it is let in until its calls are decided.

use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Instant;

use futures_util::future::try_join_all;
use hedgerow_rules::pin::Tool;
use hedgerow_rules::{Decision, Finding, RuleId, Verdict};

use crate::advisor::{Advisor, Consultation};
use crate::audit::{Entry, Event};
use crate::call::{Passage, Source, ToolCall};
use crate::denial::Denial;
use crate::error::Error;
use crate::judge::Settled;
use crate::layers::Briefing;
use crate::oversight::Mode;
use crate::question::Extent;
use crate::recall::{Offer, only_kept};
use crate::session::{Session, TaskState};
use crate::task::{Task, TaskKey};
use crate::text::shorten;
use crate::trail::{Anchor, Trail};

/// Of a denied call's arguments, in a reminder.
const MAX_RECALLED: usize = 400;

/// What a session needs to know of an agent's request, in whatever form that came.
pub struct Request {
    pub task: TaskKey,
    /// What the user said before the model first answered. A new task's scope comes from it.
    pub words: String,
    /// What the user typed since, if the host vouches for that. It counts as their words too.
    pub later_words: String,
    /// The calls that the chat holds so far.
    pub history: Vec<ToolCall>,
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
    approved: Vec<Finding>,
    /// The agent offers no tool, so it can only take calls from the text.
    has_no_tools: bool,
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
        let has_no_tools = request.tools.as_ref().is_none_or(Vec::is_empty);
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
        let (session, denied, approved) = (self.clone(), Vec::new(), Vec::new());
        Ok(Admission { session, state, request, kept, denied, approved, has_no_tools })
    }
}

impl Admission {
    /// For each offered tool, whether the model may have it. Nothing, if the offer is to be left
    /// just as it came.
    pub fn kept_tools(&self) -> Option<&[bool]> {
        self.kept.as_deref()
    }

    /// Puts tokens in the place of secrets in all that follows the model's first answer, and logs
    /// which of the newest passages held one. Then reminds the model of what it was denied.
    pub async fn amend(&self, mut passages: Vec<Passage<'_>>) -> Result<(), Error> {
        let newest = passages.iter().rposition(|passage| passage.source == Source::Model);
        let mut changed = Vec::new();
        for at in self.session.redact(&mut passages).into_iter().filter(|at| Some(*at) > newest) {
            changed.push(match &passages[at].source {
                Source::Result(call_id) => call_id.clone(),
                _ => "user".into(),
            });
        }
        self.trail().restore_warnings(&self.request.history, &mut passages);
        if !changed.is_empty() {
            let entry = Entry::new(self.state.task.id(), Event::Redacted, &changed.join(" "));
            self.session.oversight.store.log(entry).await?;
        }
        Ok(())
    }

    /// Notes the reply that the agent is sent, so that its denials can be recalled beside it.
    pub fn deliver(&self, calls: &[ToolCall], text: &str) {
        if let Some(call) = calls.first().filter(|_| !self.approved.is_empty()) {
            // An approved call may have fallen with its turn, and been made again.
            self.trail().approve(call, self.approved.clone());
        }
        let oversight = &self.session.oversight;
        let remind = |DeniedCall { call, decision }: &DeniedCall| {
            let call = oversight.redact(&format!("{} {}", call.name, call.arguments));
            Denial::reminder(&shorten(&call, MAX_RECALLED), &oversight.redact(&decision.reason))
        };
        let mut reminders: Vec<_> = self.denied.iter().map(remind).collect();
        reminders.dedup();
        let anchor = match calls.iter().find(|call| !call.is_written) {
            _ if reminders.is_empty() => return,
            Some(call) => Anchor::Call(call.fingerprint()),
            None if text.trim().is_empty() => return,
            None => Anchor::Text(text.trim().into()),
        };
        self.trail().warn(anchor, reminders.concat());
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
        // A task that never calls a tool needs no scope, and so raises no question.
        if calls.is_empty() {
            return Ok(None);
        }
        let (mut decisions, note) = self.check(calls).await?;
        if self.only_logs() {
            return Ok(None);
        }
        // Beside a deny there is nothing to ask.
        if decisions.iter().all(|decision| decision.verdict != Verdict::Deny) {
            self.settle(calls, &mut decisions, note).await?;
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

    /// The rules' decision on each call, which is logged, and any note on the task's rules.
    async fn check(&self, calls: &[ToolCall]) -> Result<(Vec<Decision>, Option<String>), Error> {
        let (session, consultation) = (&self.session, self.consultation());
        let mut frozen =
            self.state.scope.current(session.rules.as_ref(), consultation, calls).await?;
        let history = Some(&self.request.history[..]).filter(|_| !self.request.task.is_named());
        frozen.scope.approved.extend(self.trail().approved(history));
        frozen.scope.approved.extend(self.approved.iter().cloned());
        frozen.scope.request.extend(["\n", &self.request.later_words]);
        let scope = session.judge.complete(frozen.scope).await?;
        let mut decisions = Vec::new();
        for call in calls {
            let earlier = self.denied.iter().find(|denied| call.repeats(&denied.call));
            let needs_trust =
                self.request.tools.is_some() && !(call.is_written && self.has_no_tools);
            let decision = if let Some(denied) = earlier {
                denied.decision.clone()
            } else if needs_trust && !consultation.trusts(&call.name) {
                Decision::of(RuleId::UntrustedTool, &call.name)
            } else {
                session.judge.check(&scope, call).await
            };
            session.judge.log(&self.state.task, call, &decision).await?;
            decisions.push(decision);
        }
        Ok((decisions, frozen.note))
    }

    /// All the questions wait at once. Each call that is not approved gets a denial.
    async fn settle(
        &mut self,
        calls: &[ToolCall],
        decisions: &mut [Decision],
        note: Option<String>,
    ) -> Result<(), Error> {
        let (Session { judge, recall, .. }, task) = (&*self.session, &self.state.task);
        let together = (calls.len() > 1).then(|| {
            format!("This is one of {} calls. Unless all are allowed, none runs.", calls.len())
        });
        let notes: Vec<_> = together.into_iter().chain(note).collect();
        let settling = calls.iter().zip(&*decisions);
        let settling = settling.map(|(call, decision)| judge.settle(task, call, decision, &notes));
        let outcomes = try_join_all(settling).await?;
        for ((call, decision), outcome) in calls.iter().zip(decisions).zip(outcomes) {
            let tool = self.request.tools.iter().flatten().find(|tool| tool.name() == call.name);
            match (outcome, tool) {
                (Settled::Denied(denied), _) => *decision = denied,
                // The tool itself may have been refused while the call waited.
                (_, Some(tool)) if recall.is_refused(tool).await? => {
                    *decision = Decision::of(RuleId::UntrustedTool, &call.name);
                    judge.log(task, call, decision).await?;
                }
                (Settled::Allowed(None | Some(Extent::Call)), _) => {}
                (Settled::Allowed(Some(_)), _) => {
                    self.approved.extend(decision.lasting().cloned());
                    self.trail().approve(call, decision.lasting().cloned().collect());
                }
            }
        }
        Ok(())
    }

    fn trail(&self) -> MutexGuard<'_, Trail> {
        self.state.trail.lock().unwrap_or_else(PoisonError::into_inner)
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
