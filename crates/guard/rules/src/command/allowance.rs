//! Whether a command is one that the user has allowed.

use super::text::Text;
use super::walker::Shell;
use crate::lists::{any_covers, longest_prefix};
use crate::{RuleId, Verdict, path};

/// A program in any other folder is a script of unknown content, whatever its name.
pub const SYSTEM_PROGRAMS: [&str; 6] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

#[derive(Clone, Copy, PartialEq)]
pub enum Allowance {
    /// A rule names this many of its first words.
    Named(usize),
    /// It is everyday work, so long as it stays in the workspace.
    Confined,
}

/// As a rule would spell it: with no system folder, and without git's flags that change nothing.
fn plain_words(words: &[Text]) -> Vec<&str> {
    let mut words: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
    if let Some((folder, name)) = words.first().and_then(|first| first.rsplit_once('/'))
        && SYSTEM_PROGRAMS.contains(&folder)
    {
        words[0] = name;
    }
    loop {
        match words[..] {
            ["git", "-C", _, ..] => drop(words.drain(1..3)),
            ["git", "--no-pager", ..] => drop(words.remove(1)),
            _ => return words,
        }
    }
}

impl Shell<'_, '_> {
    pub(super) fn allowance(&self, words: &[Text]) -> Option<Allowance> {
        let same = |vouched: &&Vec<String>| vouched.iter().eq(words.iter().map(|word| &word.text));
        if self.vouched.iter().any(|vouched| same(&vouched)) {
            return Some(Allowance::Named(1));
        }
        let typed: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        let plain = plain_words(words);
        let in_rules = |words: &[&str]| {
            self.check.allows().filter_map(|rules| longest_prefix(&rules.commands, words)).max()
        };
        let named = in_rules(&typed).or_else(|| in_rules(&plain));
        named.map(Allowance::Named).or(self.is_everyday(plain).then_some(Allowance::Confined))
    }

    pub(super) fn is_in_workspace(&self) -> bool {
        let is_within = |folder: &String| {
            path::resolve(folder, self.check.disk).is_some_and(|real| self.check.is_within(&real))
        };
        self.state.folders.iter().all(is_within)
    }

    fn is_everyday(&self, mut words: Vec<&str>) -> bool {
        let rules = &self.check.setup.policy.workspace;
        if rules.commands.is_empty() || words.is_empty() {
            return false;
        }
        // Such as `.venv/bin/pytest`, whose file is judged as a script.
        words[0] = path::file_name(words[0]);
        let words = &words[longest_prefix(&rules.runners, &words).unwrap_or(0)..];
        // To git these are the names of files and branches.
        let is_outward = || words[0] != "git" && words.iter().any(|word| rules.is_outward(word));
        longest_prefix(&rules.commands, words).is_some()
            && !any_covers(&rules.except, words)
            && !is_outward()
            && self.is_in_workspace()
    }

    /// An allowed command needs no question about itself. Its paths and URLs still may.
    pub(super) fn flag_command(&mut self, rule: RuleId, words: &[Text]) {
        if rule.rule().verdict == Verdict::Deny || self.allowance(words).is_none() {
            self.check.flag(rule, &Text::join(words).text);
        }
    }

    /// Walks `words` as allowed, because the rule for the command around them names them too.
    pub(super) fn vouch(
        &mut self,
        words: &[Text],
        is_named: bool,
        walk: impl FnOnce(&mut Self) -> Text,
    ) -> Text {
        let before = self.vouched.len();
        self.vouched.extend(is_named.then(|| words.iter().map(|word| word.text.clone()).collect()));
        let output = walk(self);
        self.vouched.truncate(before);
        output
    }

    /// Whether a rule spells out the variables that stand before a command.
    pub(super) fn allows_whole(&self, assignments: &[String], words: &[Text]) -> bool {
        let words = words.iter().map(|word| word.text.as_str());
        let whole: Vec<_> = assignments.iter().map(String::as_str).chain(words).collect();
        let lengths =
            self.check.allows().filter_map(|rules| longest_prefix(&rules.commands, &whole));
        lengths.max().is_some_and(|length| length > assignments.len())
    }
}
