//! The lists that a user writes under `[allow]` and `[deny]`, and what their entries match.

use serde::{Deserialize, Serialize};

use crate::{address, path};

/// One side of a policy or of a task's rules.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// The first words of commands.
    pub commands: Vec<String>,
    pub read: Vec<String>,
    pub write: Vec<String>,
    /// Each covers its subdomains.
    pub hosts: Vec<String>,
    pub tools: Vec<String>,
    /// Recipients, accounts and the like.
    pub values: Vec<String>,
}

impl Rules {
    pub(crate) fn has_command(&self, words: &[&str]) -> bool {
        self.commands.iter().any(|command| {
            let (mut wanted, mut given) = (command.split_whitespace().peekable(), words.iter());
            wanted.peek().is_some()
                && wanted.all(|want| given.next().is_some_and(|have| path::wildcard(want, have)))
        })
    }

    /// For denies. Other words may stand between an entry's, so that `git -C . push` is `git push`
    /// too.
    pub(crate) fn covers_command(&self, words: &[&str]) -> bool {
        self.commands.iter().any(|command| {
            let (mut wanted, mut given) = (command.split_whitespace(), words.iter());
            wanted.next().zip(given.next()).is_some_and(|(want, have)| path::wildcard(want, have))
                && wanted.all(|want| given.any(|have| path::wildcard(want, have)))
        })
    }

    pub(crate) fn has_host(&self, host: &str) -> bool {
        self.hosts.iter().any(|entry| {
            address::domain_of(entry).is_some_and(|domain| address::is_under(host, &domain))
        })
    }

    pub(crate) fn has_tool(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| path::wildcard(tool, name))
    }

    pub(crate) fn has_value(&self, value: &str) -> bool {
        self.values.iter().any(|entry| entry.trim().eq_ignore_ascii_case(value))
    }

    /// Each list's name and entries.
    pub(crate) fn lists(&self) -> [(&'static str, &[String]); 6] {
        [
            ("commands", &self.commands),
            ("read", &self.read),
            ("write", &self.write),
            ("hosts", &self.hosts),
            ("tools", &self.tools),
            ("values", &self.values),
        ]
    }
}
