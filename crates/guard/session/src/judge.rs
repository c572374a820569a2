//! The path of one call: check, log, and perhaps ask.

use std::sync::Arc;

use hedgerow_rules::skill::Skill;
use hedgerow_rules::{Call, Decision, Disk, Guard, LocalDisk, RuleId, Scope, Verdict};

use crate::audit::{Entry, Event};
use crate::call::ToolCall;
use crate::error::Error;
use crate::oversight::{Mode, Oversight};
use crate::queue::{Answer, Draft, Topic};
use crate::scope::TaskScope;
use crate::task::Task;

pub(crate) struct Judge {
    oversight: Arc<Oversight>,
    guard: Arc<Guard>,
    has_disk: bool,
}

impl Judge {
    pub fn new(oversight: Arc<Oversight>, guard: Guard, has_disk: bool) -> Self {
        Self { oversight, guard: Arc::new(guard), has_disk }
    }

    /// What the rules say. A check may read files, so it runs on a thread that may block.
    pub async fn check(&self, scope: &Arc<Scope>, call: &ToolCall) -> Decision {
        let parsed = call.parsed();
        let problem = parsed.as_ref().err().copied();
        // Unreadable arguments only ask, so whatever can be made of them is checked for a deny.
        let args = parsed
            .or_else(|_| serde_json::from_str(&call.arguments))
            .unwrap_or_else(|_| call.arguments.clone().into());
        let call = Call::Tool { tool: call.name.clone(), args };
        let (guard, scope, has_disk) = (self.guard.clone(), scope.clone(), self.has_disk);
        let work = tokio::task::spawn_blocking(move || {
            guard.check(&call, &scope, has_disk.then_some(&LocalDisk as &dyn Disk))
        });
        let decision =
            work.await.unwrap_or_else(|_| Decision::of(RuleId::Limit, "the check failed"));
        match problem {
            Some(problem) => decision.and(Decision::of(RuleId::Unreadable, problem)),
            None => decision,
        }
    }

    pub async fn log(&self, task: &Task, call: &ToolCall, decision: &Decision) -> sqlx::Result<()> {
        let oversight = &self.oversight;
        let event = if oversight.mode == Mode::LogOnly { Event::Observed } else { Event::Call };
        // Without their keys, passwords cannot be told from the rest, so nothing is logged.
        let arguments = self.shown_arguments(call).unwrap_or_default();
        let entry = Entry::new(task.id(), event, &oversight.redact(&call.name))
            .verdict(decision.verdict)
            .rule(decision.rule)
            .detail(format!("{}\n{arguments}", oversight.redact(&decision.reason)));
        oversight.store.log(entry).await
    }

    /// Turns an ask into an allow or a deny.
    pub async fn settle(
        &self,
        task: &Task,
        scope: &TaskScope,
        call: &ToolCall,
        decision: Decision,
    ) -> Result<Decision, Error> {
        if decision.verdict != Verdict::Ask {
            return Ok(decision);
        }
        if self.oversight.mode == Mode::Strict {
            return Ok(not_approved(&decision, "strict mode asks nobody"));
        }
        let answer = self.oversight.ask(task, self.draft(call, &decision)).await?;
        if answer != Answer::Approved {
            return Ok(not_approved(&decision, answer.describe()));
        }
        for hash in decision.findings.iter().filter_map(Skill::hash_in) {
            self.oversight.store.approve_skill(hash, &format!("in task {}", task.id())).await?;
        }
        scope.approve(&decision);
        Ok(Decision::of(RuleId::Allowed, ""))
    }

    fn draft(&self, call: &ToolCall, decision: &Decision) -> Draft {
        let redact = |text: &str| self.oversight.redact(text);
        Draft {
            topic: Topic::Call,
            title: format!("Run {}?", redact(&call.name)),
            reasons: decision.findings.iter().map(|finding| redact(&finding.explain())).collect(),
            detail: self.shown_arguments(call).unwrap_or_else(|| redact(&call.arguments)),
        }
    }

    /// Without secrets and passwords. Nothing, if they cannot be read.
    fn shown_arguments(&self, call: &ToolCall) -> Option<String> {
        let mut arguments = call.parsed().ok()?;
        self.oversight.redact_all(&mut arguments);
        hedgerow_rules::hide_passwords(&mut arguments);
        Some(self.oversight.redact(&format!("{arguments:#}")))
    }
}

fn not_approved(asked: &Decision, why: &str) -> Decision {
    let mut denied = Decision::of(RuleId::NotApproved, why);
    denied.reason += &format!(". {}", asked.reason);
    denied
}
