//! What one task may do: the user's words, and the rules that the user confirmed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Decision, Finding, Rules, TaskRules, UNKNOWN, Verdict};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Scope {
    /// The user's own words.
    pub request: String,
    /// The tools that the task needs.
    pub tools: Option<Vec<String>>,
    pub allow: Rules,
    pub deny: Rules,
    /// The hashes of approved skills.
    #[serde(skip)]
    pub skills: BTreeSet<String>,
    #[serde(skip)]
    pub(crate) approved: BTreeSet<Finding>,
}

impl Scope {
    /// Rules that name tools name all of the task's tools.
    pub fn new(request: &str, TaskRules { allow, deny, .. }: TaskRules) -> Self {
        Self {
            request: request.into(),
            tools: (!allow.tools.is_empty()).then(Vec::new),
            allow,
            deny,
            ..Self::default()
        }
    }

    /// Stops the same questions from being asked again in this task.
    pub fn approve(&mut self, decision: &Decision) {
        let lasts = |finding: &&Finding| {
            !finding.rule.rule().every_time && !finding.subject.contains(UNKNOWN)
        };
        if decision.verdict == Verdict::Ask {
            self.approved.extend(decision.findings.iter().filter(lasts).cloned());
        }
    }
}
