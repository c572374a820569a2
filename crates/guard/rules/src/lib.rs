//! Decides whether an agent's tool call may run: allow, ask or deny.
//!
//! A check gathers findings, each a rule of `data/rules.toml` and what met it, and the strongest wins.
//! Nothing here runs, requests or stores anything, and files are seen only through a [`Disk`].

mod command;
mod disk;
mod file;
mod network;
mod path;
pub mod pin;
mod policy;
mod rule;
mod rule_id;
mod scope;
pub mod secret;
mod shell;
pub mod skill;
mod tool;
mod verdict;
mod words;

use std::collections::BTreeSet;

pub use disk::{Disk, LocalDisk};
pub use policy::{Policy, TaskRules};
use regex::bytes::{Regex, RegexBuilder};
pub use rule_id::RuleId;
pub use scope::{Rules, Scope};
use serde::Deserialize;
use serde_json::Value;
pub use tool::hide_passwords;
pub use verdict::{Decision, Finding, Verdict};

use crate::file::Access;
use crate::network::Use;
use crate::words::Words;

/// The longest command or script.
const MAX_INPUT: usize = 1 << 20;
/// The work that one check may do, in about bytes handled. Loops and variables can multiply a short text.
const FUEL: usize = 24 << 20;
/// With this many secrets in a call, its reasons quote nothing.
const MAX_HIDDEN: usize = 16;
/// Stands for text that cannot be known before the call runs. No argument or path can hold it.
const UNKNOWN: char = '\0';

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Call {
    Command {
        input: String,
    },
    Read {
        input: String,
    },
    Write {
        input: String,
    },
    Url {
        input: String,
    },
    Tool {
        tool: String,
        #[serde(default)]
        args: Value,
    },
}

pub struct Guard {
    workspace: String,
    home: String,
    lower_home: String,
    policy: Policy,
    /// In lower case.
    own_files: Vec<String>,
    own_address: Option<(String, u16)>,
    own_token: Option<String>,
}

impl Guard {
    /// The paths are absolute, with their links resolved.
    pub fn new(workspace: &str, home: &str, policy: Policy) -> Self {
        let [workspace, home] =
            [workspace, home].map(|it| path::resolve(it, None).unwrap_or_default());
        let lower_home = home.to_lowercase();
        Self {
            workspace,
            home,
            lower_home,
            policy,
            own_files: Vec::new(),
            own_address: None,
            own_token: None,
        }
    }

    /// Denies every use of a file or folder of the guard's.
    pub fn protect_file(&mut self, path: &str) {
        self.own_files.push(path.to_lowercase());
    }

    /// Denies calls that are aimed at the gateway, or that hold its token.
    pub fn protect_gateway(&mut self, host: &str, port: u16, token: &str) {
        (self.own_address, self.own_token) = (Some((host.into(), port)), Some(token.into()));
    }

    /// With no disk, whatever depends on one asks.
    pub fn check(&self, call: &Call, scope: &Scope, disk: Option<&dyn Disk>) -> Decision {
        let mut check = Check::new(self, scope, disk);
        match call {
            Call::Tool { tool, args } => check.tool(tool, args),
            Call::Command { input }
            | Call::Read { input }
            | Call::Write { input }
            | Call::Url { input }
                if !check.admit(input) => {}
            Call::Command { input } => check.command(input, &self.workspace),
            Call::Read { input } => check.file(input, &self.workspace, Access::Read, false),
            Call::Write { input } => check.file(input, &self.workspace, Access::Write, false),
            Call::Url { input } => check.url(input, Use::Fetch),
        }
        check.decide()
    }

    /// Takes a call and its `scope` as one JSON object. What is not such an object is an error.
    pub fn check_json(
        &self,
        json: &str,
        disk: Option<&dyn Disk>,
    ) -> Result<Decision, serde_json::Error> {
        #[derive(Deserialize)]
        struct Request {
            #[serde(flatten)]
            call: Call,
            scope: Option<Scope>,
        }
        let request: Request = serde_json::from_str(json)?;
        Ok(self.check(&request.call, &request.scope.unwrap_or_default(), disk))
    }
}

/// Compiles one of the guard's own patterns, whose classes are ASCII.
fn pattern(text: &str) -> Regex {
    RegexBuilder::new(text).unicode(false).build().expect("a valid pattern")
}

/// One check in progress. Each kind of rule adds its methods in its own module.
struct Check<'a> {
    guard: &'a Guard,
    scope: &'a Scope,
    disk: Option<&'a dyn Disk>,
    request: std::cell::OnceCell<Words>,
    findings: Vec<Finding>,
    seen: BTreeSet<Finding>,
    /// The call's secrets. A finding may quote one without the quotes or the letter case that show what it is.
    hidden: Vec<String>,
    fuel: usize,
    /// Drops what would only ask.
    denies_only: bool,
    is_denied: bool,
}

impl<'a> Check<'a> {
    fn new(guard: &'a Guard, scope: &'a Scope, disk: Option<&'a dyn Disk>) -> Self {
        Self {
            guard,
            scope,
            disk,
            request: Default::default(),
            findings: Vec::new(),
            seen: BTreeSet::new(),
            hidden: Vec::new(),
            fuel: FUEL,
            denies_only: false,
            is_denied: false,
        }
    }

    fn flag(&mut self, id: RuleId, subject: &str) {
        let rule = id.rule();
        if !self.spend(subject.len()) || self.denies_only && rule.verdict != Verdict::Deny {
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
    fn spend(&mut self, cost: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(cost);
        self.fuel > 0
    }

    fn admit(&mut self, input: &str) -> bool {
        if input.len() > MAX_INPUT {
            self.flag(RuleId::Limit, "the input is over 1 MiB");
            return false;
        }
        self.secrets(input);
        true
    }

    fn secrets(&mut self, text: &str) {
        if self.guard.own_token.as_ref().is_some_and(|token| text.contains(token)) {
            self.flag(RuleId::OwnControl, "its token");
        }
        for (kind, secret) in secret::all(text).take(MAX_HIDDEN - self.hidden.len()) {
            self.flag(RuleId::HoldsSecret, kind);
            self.hidden.push(secret.into());
        }
    }

    /// Such a write would replace a real secret with the token that stood for it.
    fn written(&mut self, text: &str) {
        if let Some(token) = secret::token_in(text) {
            self.flag(RuleId::WritesToken, &token);
        }
    }

    fn allows(&self) -> impl Iterator<Item = &'a Rules> + use<'a> {
        [&self.guard.policy.allow, &self.scope.allow].into_iter()
    }

    fn denies(&self) -> impl Iterator<Item = &'a Rules> + use<'a> {
        [&self.guard.policy.deny, &self.scope.deny].into_iter()
    }

    fn user_said(&mut self, value: &str) -> bool {
        if self.fuel == 0 {
            return false;
        }
        let (is_said, work) =
            self.request.get_or_init(|| Words::new(&self.scope.request)).mention(value);
        self.spend(work) && is_said
    }

    fn decide(mut self) -> Decision {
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
