//! One check in progress: what it has found, and how much more work it may do.

use std::collections::BTreeSet;

use crate::focus::Focus;
use crate::secret::Found;
use crate::setup::Setup;
use crate::void::Void;
use crate::words::{Mention, Words};
use crate::{
    Decision, Disk, Finding, List, MAX_INPUT, RuleId, Rules, Scope, UNKNOWN, Verdict, secret,
};

/// The work that one check may do, in about bytes handled. Loops and variables can multiply a short
/// text.
const FUEL: usize = 24 << 20;
/// What one look at the disk costs, beside a byte of text.
pub const LOOK: usize = 40;
/// With this many secrets in a call, its reasons quote nothing.
const MAX_HIDDEN: usize = 16;

/// One check in progress. Each kind of rule adds its methods in its own module.
pub struct Check<'a> {
    pub setup: &'a Setup,
    pub scope: &'a Scope,
    pub disk: Option<&'a dyn Disk>,
    request: std::cell::OnceCell<Words>,
    pub findings: Vec<Finding>,
    seen: BTreeSet<Finding>,
    /// The call's secrets. A finding may quote one without the quotes or the letter case that show
    /// what it is.
    hidden: Vec<String>,
    fuel: usize,
    /// Among the task's rules.
    void: Vec<Void>,
    pub focus: Focus,
    /// The command that is being walked is allowed, and deleting is what it does.
    pub deletes_freely: bool,
    /// Some finding denies, so nothing that is found later can change the verdict.
    pub is_denied: bool,
}

impl<'a> Check<'a> {
    pub fn new(setup: &'a Setup, scope: &'a Scope, disk: Option<&'a dyn Disk>) -> Self {
        Self {
            setup,
            scope,
            disk,
            request: Default::default(),
            findings: Vec::new(),
            seen: BTreeSet::new(),
            hidden: Vec::new(),
            fuel: FUEL,
            void: scope.deny.void(),
            focus: Focus::All,
            deletes_freely: false,
            is_denied: false,
        }
    }

    /// Notes that `subject` meets a rule, unless a person has approved just that.
    pub fn flag(&mut self, id: RuleId, subject: &str) {
        let rule = id.rule();
        if !self.spend(subject.len()) || !self.focus.keeps(id) {
            return;
        }
        self.is_denied |= rule.verdict == Verdict::Deny;
        let mut subject =
            if self.hidden.len() < MAX_HIDDEN { subject.to_owned() } else { UNKNOWN.into() };
        for secret in &self.hidden {
            subject = subject.replace(secret, "\0").replace(&secret.to_lowercase(), "\0");
        }
        let finding = Finding { rule: id, subject };
        if !self.scope.approved.contains(&finding) && self.seen.insert(finding.clone()) {
            self.findings.push(finding);
        }
    }

    /// False once the fuel is gone. The call is then denied, since the part not looked at could be.
    pub fn spend(&mut self, cost: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(cost);
        self.fuel > 0
    }

    /// Whether an input is small enough to check. Its secrets are noted first, so that no finding
    /// quotes one.
    pub fn admit(&mut self, input: &str) -> bool {
        if input.len() > MAX_INPUT {
            self.flag(RuleId::Limit, "the input is over 1 MiB");
            return false;
        }
        self.secrets(input);
        true
    }

    pub fn secrets(&mut self, text: &str) {
        if self.setup.own_token.as_ref().is_some_and(|token| text.contains(token)) {
            self.flag(RuleId::OwnControl, "its token");
        }
        for Found { kind, text: secret } in secret::all(text).take(MAX_HIDDEN - self.hidden.len()) {
            self.flag(RuleId::HoldsSecret, kind);
            self.hidden.push(secret.into());
        }
    }

    /// Such a write would replace a real secret with the token that stood for it.
    pub fn written(&mut self, text: &str) {
        if let Some(token) = secret::token_in(text) {
            self.flag(RuleId::WritesToken, &token);
        }
    }

    /// Where the call's relative paths start.
    pub fn folder(&self) -> &'a str {
        self.scope.folder.as_deref().unwrap_or(&self.setup.workspace)
    }

    /// The lists of the policy, and those of the task.
    pub fn allows(&self) -> impl Iterator<Item = &'a Rules> + use<'a> {
        [&self.setup.policy.allow, &self.scope.allow].into_iter()
    }

    pub fn denies(&self) -> impl Iterator<Item = &'a Rules> + use<'a> {
        [&self.setup.policy.deny, &self.scope.deny].into_iter()
    }

    /// Asks, if a deny rule of this list can match nothing. It may have been meant for this.
    pub fn heed_void(&mut self, list: List) {
        for Void { list: own, entry } in
            self.setup.void.iter().chain(&self.void).cloned().collect::<Vec<_>>()
        {
            if own == list {
                self.flag(RuleId::VoidRule, &entry);
            }
        }
    }

    /// Whether the user's own words hold this value.
    pub fn user_said(&mut self, value: &str) -> bool {
        if self.fuel == 0 {
            return false;
        }
        let Mention { is_said, work } =
            self.request.get_or_init(|| Words::new(&self.scope.request)).mention(value);
        self.spend(work) && is_said
    }

    /// The strongest verdict, named for the first finding that has it.
    pub fn decide(mut self) -> Decision {
        let verdict_of = |finding: &Finding| finding.rule.rule().verdict;
        let verdict = self.findings.iter().map(verdict_of).max();
        if self.fuel == 0 && verdict != Some(Verdict::Deny) {
            return Decision::of(RuleId::Limit, "it takes too much work to check");
        }
        let Some(verdict) = verdict else { return Decision::of(RuleId::Allowed, "") };
        self.findings.retain(|finding| verdict_of(finding) == verdict);
        let first = &self.findings[0];
        Decision { verdict, rule: first.rule, reason: first.explain(), findings: self.findings }
    }
}
