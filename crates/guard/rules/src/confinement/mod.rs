//! The policy, in the terms that a kernel can enforce: which paths a process may write or see, and
//! where it may connect. The sandbox builds what this decides, and asks it about each attempt so
//! that a refusal can name its rule.

mod layout;
mod refusal;
mod survey;
mod table;

use std::collections::BTreeMap;

pub use self::refusal::{Act, Refusal};
use self::table::TABLE;
use crate::check::Check;
use crate::file::{Access, Worktrees, is_ignored};
pub use crate::path::resolve as real_path;
use crate::path::{self, Pattern, Subject};
use crate::rule::RULES;
use crate::secret::VALUES;
use crate::setup::Setup;
use crate::{Disk, RuleId, Scope, Verdict, address};

/// What a process can do with a path, and with all under it that has no layer of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    Writable,
    ReadOnly(RuleId),
    Hidden(RuleId),
    /// Hidden, with this text in its place.
    Replaced(&'static str),
}

/// What the process that starts a sandbox knows of the machine.
pub struct Machine<'a> {
    pub disk: &'static (dyn Disk + Sync),
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    pub has_program: &'a dyn Fn(&str) -> bool,
    /// The paths of the unix sockets that programs have bound.
    pub sockets: &'a [String],
    /// Folders to write in, whatever the policy says.
    pub scratch: &'a [String],
    /// The guard's own program.
    pub program: &'a str,
}

pub struct Confinement {
    setup: Setup,
    disk: &'static (dyn Disk + Sync),
    worktrees: Worktrees,
    /// By real path, so a folder comes before what it holds. All else is read-only.
    pub layers: BTreeMap<String, Layer>,
    /// Caches among the layers that do not exist yet.
    pub new_caches: Vec<String>,
    /// Folders among the layers that must exist while the process runs.
    pub reserved: Vec<String>,
    /// Files that do not exist, and must not outlast the process.
    pub strays: Vec<String>,
    /// Where the process may connect to a unix socket that is not its own.
    pub socket_places: Vec<String>,
}

impl Confinement {
    /// The layer that holds for a real path.
    pub fn layer(&self, real: &str) -> Layer {
        let folders = real.rmatch_indices('/').map(|(at, _)| &real[..at.max(1)]);
        let nearest = [real].into_iter().chain(folders).find_map(|path| self.layers.get(path));
        nearest.copied().unwrap_or(Layer::ReadOnly(RuleId::WriteOutside))
    }

    pub fn read(&self, real: &str) -> Result<(), Refusal> {
        self.unless_hidden(Act::Read, real)
    }

    /// A writable layer can hold a path that is refused, since no layer covers what is not there.
    pub fn write(&self, real: &str) -> Result<(), Refusal> {
        let rule = match self.layer(real) {
            Layer::Writable => self.rule_against(real),
            Layer::ReadOnly(RuleId::WriteOutside) => {
                self.rule_against(real).or(Some(RuleId::WriteOutside))
            }
            Layer::ReadOnly(rule) | Layer::Hidden(rule) => Some(rule),
            Layer::Replaced(_) => Some(RuleId::Credentials),
        };
        rule.map_or(Ok(()), |rule| Err(self.refusal(Act::Write, rule, real)))
    }

    /// To move a folder is to write all that it holds.
    pub fn remove(&self, real: &str) -> Result<(), Refusal> {
        self.write(real)?;
        let below = self.layers.range(format!("{real}/")..);
        let mut held = below.take_while(|(path, _)| path::is_inside(path, real));
        held.try_for_each(|(path, _)| self.write(path))
    }

    pub fn socket(&self, real: &str) -> Result<(), Refusal> {
        self.unless_hidden(Act::ConnectToSocket, real)
    }

    /// `host` is a name or an address, as a URL spells it.
    pub fn connect(&self, host: &str, port: u16) -> Result<(), Refusal> {
        let policy = &self.setup.policy;
        let refuse = |rule| Err(Refusal::new(Act::Connect, rule, &format!("{host}:{port}")));
        let Some(url) = address::parse(&format!("http://{host}")) else {
            return refuse(RuleId::Unreadable);
        };
        let (name, ip) = (url.host_str().unwrap_or("").trim_end_matches('.'), address::ip(&url));
        let is_private = ip.is_some_and(address::is_private);
        let is_loopback = name == "localhost" || ip.is_some_and(|ip| ip.is_loopback());
        let mut denials = RULES.iter().filter(|rule| rule.verdict == Verdict::Deny);
        let denial = denials.find(|rule| rule.hosts.iter().any(|it| address::is_under(name, it)));
        match denial {
            _ if policy.deny.has_host(name) => refuse(RuleId::DeniedByRule),
            _ if is_loopback || policy.has_local_service(name, port) => Ok(()),
            _ if is_private || ip.is_none() && !name.contains('.') => {
                refuse(RuleId::PrivateAddress)
            }
            Some(rule) => refuse(rule.id),
            None if policy.allow.has_host(name) => Ok(()),
            None if port == 443 && TABLE.registries.iter().any(|it| it == name) => Ok(()),
            None => refuse(RuleId::UnknownHost),
        }
    }

    /// Whether the user has allowed any place that only the proxy leads to.
    pub fn has_own_hosts(&self) -> bool {
        let policy = &self.setup.policy;
        !policy.allow.hosts.is_empty()
            || policy.local_services.iter().any(|it| !it.starts_with("localhost:"))
    }

    fn unless_hidden(&self, act: Act, real: &str) -> Result<(), Refusal> {
        match self.layer(real) {
            Layer::Hidden(rule) => Err(self.refusal(act, rule, real)),
            _ => Ok(()),
        }
    }

    fn refusal(&self, act: Act, rule: RuleId, real: &str) -> Refusal {
        let is_routine = self.meets(real, &TABLE.optional);
        Refusal { is_routine, ..Refusal::new(act, rule, real) }
    }

    fn meets<'p>(&self, path: &str, patterns: impl IntoIterator<Item = &'p Pattern>) -> bool {
        let lower = path.to_lowercase();
        let subject = Subject::new(&lower, &self.setup.lower_home, false, false);
        patterns.into_iter().any(|pattern| subject.meets(pattern))
    }

    fn top_of(&self, real: &str) -> Option<&str> {
        let workspace = Some(&*self.setup.workspace).filter(|top| path::is_inside(real, top));
        self.worktrees.top_of(real).or(workspace)
    }

    /// The rule that forbids writing a path, wherever its layer would let that happen.
    fn rule_against(&self, real: &str) -> Option<RuleId> {
        let (Setup { policy, own_files, .. }, scope) = (&self.setup, Scope::default());
        let check = Check::new(&self.setup, &scope, None);
        let lower = real.to_lowercase();
        if own_files.iter().any(|own| path::is_inside(&lower, &own.to_lowercase())) {
            return Some(RuleId::OwnControl);
        }
        if check.covers(&policy.deny, real, Access::Write, false) {
            return Some(RuleId::DeniedByRule);
        }
        // Tests make repositories of their own in scratch space, and packages ship their settings.
        let named = match self.top_of(real) {
            Some(top) => format!("/project{}", &real[top.len()..]),
            None if self.layer(real) == Layer::Writable && !self.is_at_home(real) => return None,
            None => real.into(),
        };
        let is_theirs = |part| part != ".git" && VALUES.other_folders.iter().any(|it| it == part);
        if path::parts(&named).any(is_theirs) {
            return None;
        }
        let mut rules = [RuleId::OwnControl, RuleId::Persistence, RuleId::AgentConfig].into_iter();
        let rule = rules.find(|rule| self.meets(&named, table::locked_by(*rule)))?;
        let is_lifted = rule == RuleId::AgentConfig && self.is_named_writable(real);
        (!is_lifted && !self.is_in_output(real, rule)).then_some(rule)
    }

    /// Whether a folder that git ignores holds the whole of what a rule names, as it holds the
    /// projects that a test makes.
    fn is_in_output(&self, real: &str, rule: RuleId) -> bool {
        let Some(top) = self.top_of(real) else { return false };
        let folders = real.match_indices('/').map(|(at, _)| at).filter(|at| *at > top.len());
        folders.into_iter().any(|at| {
            self.meets(&format!("/project{}", &real[at..]), table::locked_by(rule))
                && is_ignored(&real[..at], top, self.disk)
        })
    }

    fn is_at_home(&self, real: &str) -> bool {
        path::is_inside(real, &self.setup.home)
    }

    /// Whether the policy names a path, or the folder of settings that it is in, for writing.
    fn is_named_writable(&self, real: &str) -> bool {
        let Setup { policy, workspace, home, .. } = &self.setup;
        policy.allow.write.iter().any(|entry| {
            let entry = path::resolve(&path::of_entry(entry, workspace, home), None);
            entry.is_some_and(|entry| {
                path::is_inside(real, &entry)
                    && !path::is_inside(workspace, &entry)
                    && self.meets(&entry, table::locked_by(RuleId::AgentConfig))
            })
        })
    }
}
