//! The allow rule that would answer a question for good.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Decision, Finding, List, RuleId, Scope, UNKNOWN, path, secret};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Grant {
    pub list: List,
    pub entry: String,
}

impl fmt::Display for Grant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let side = if self.list == List::LocalServices { "" } else { "allow." };
        write!(out, "{side}{} = [{}]", self.list.into_str(), serde_json::Value::from(&*self.entry))
    }
}

/// What a program is told to do, less the files and flags of this one time: `npm run build`,
/// `python -m pytest`, `node server.js`. `None` if that would leave a bare interpreter or runner.
fn task_of(command: &str) -> Option<String> {
    const OPEN_ENDED: [&str; 16] = [
        "python", "node", "perl", "ruby", "php", "sh", "bash", "zsh", "deno", "bun", "tsx", "npx",
        "uvx", "sed", "awk", "-m",
    ];
    let is_word = |word: &&str| {
        word.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-:".contains(letter))
    };
    let needs_more = |word: &str| {
        let stem = path::file_name(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        OPEN_ENDED.contains(&stem) || matches!(word, "run" | "exec")
    };
    let mut words = command.split(' ').peekable();
    let mut task = vec![words.next()?];
    while needs_more(task[task.len() - 1]) && task != ["cargo", "run"] {
        task.push(words.next().filter(|word| *word == "-m" || !word.starts_with('-'))?);
    }
    if task.len() == 1 {
        task.extend(words.next_if(is_word));
        if task.last().is_some_and(|word| matches!(*word, "run" | "exec")) && task[0] != "cargo" {
            task.push(words.next_if(is_word)?);
        }
    }
    Some(task.join(" "))
}

impl Finding {
    fn grant(&self) -> Option<Grant> {
        use RuleId::*;
        let subject = self.subject.as_str();
        let (list, entry) = match self.rule {
            RunsCode | UnknownCommand => (List::Commands, task_of(subject)?),
            LocalScript => (List::Commands, subject.split(' ').next()?.into()),
            Changes
                if let ["git", verb @ ("add" | "commit"), ..] =
                    subject.split(' ').collect::<Vec<_>>()[..] =>
            {
                (List::Commands, format!("git {verb}"))
            }
            // With all its words, since they say what is installed, or where it is pushed.
            Changes | Installs if subject.len() <= 120 => (List::Commands, subject.into()),
            ReadOutside => (List::Read, subject.into()),
            WriteOutside => (List::Write, subject.into()),
            UnknownHost => (List::Hosts, subject.into()),
            LocalServer => (List::LocalServices, subject.into()),
            OutsideTask => (List::Tools, subject.into()),
            UnnamedTarget => (List::Values, subject.into()),
            _ => return None,
        };
        // A wildcard of the agent's would make the rule wider than it reads.
        let is_plain = !entry.contains(['*', '?', '[', '"', '\'', UNKNOWN])
            && !entry.contains(char::is_control)
            && entry.is_ascii()
            && secret::redact(&entry) == entry;
        (is_plain && !entry.trim().is_empty()).then_some(Grant { list, entry })
    }
}

impl Decision {
    /// The rules that together answer this question. None, if any part of it can have no rule.
    pub fn grants(&self) -> Vec<Grant> {
        let all: Option<Vec<_>> = self.findings.iter().map(Finding::grant).collect();
        let mut grants = all.unwrap_or_default();
        grants.sort();
        grants.dedup();
        grants
    }
}

impl Scope {
    pub fn grant(&mut self, Grant { list, entry }: Grant) {
        let allow = &mut self.allow;
        match list {
            List::Commands => allow.commands.push(entry),
            List::Read => allow.read.push(entry),
            List::Write => allow.write.push(entry),
            List::Hosts => allow.hosts.push(entry),
            List::Tools => allow.tools.push(entry),
            List::Values => allow.values.push(entry),
            List::LocalServices => self.local_services.push(entry),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::task_of;

    #[test]
    fn a_rule_names_the_task_and_never_a_bare_interpreter() {
        for (command, task) in [
            ("cargo test -q parser", Some("cargo test")),
            ("cargo run -- a", Some("cargo run")),
            ("pytest tests/a.py", Some("pytest")),
            ("npm run build -- --watch", Some("npm run build")),
            ("python3.12 -m pytest a.py", Some("python3.12 -m pytest")),
            ("node server.js 80", Some("node server.js")),
            ("python -c print(1)", None),
            ("uv run --with x y", None),
            ("bash", None),
        ] {
            assert_eq!(task_of(command).as_deref(), task);
        }
    }
}
