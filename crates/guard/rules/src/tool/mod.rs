//! Rules for tool calls: each argument goes through the rules that the kind of tool calls for.

mod argument;
mod origin;
mod patch;

pub use argument::hide_passwords;

use serde_json::Value;

use self::argument::Argument;
use crate::check::Check;
use crate::file::Access;
use crate::network::Use;
use crate::vocabulary::{Key, Kind};
use crate::{MAX_INPUT, RuleId, path};

/// Files and their contents are arguments too, so this is well above [`MAX_INPUT`].
const MAX_ARGUMENTS: usize = 16 << 20;

impl Check<'_> {
    pub fn tool(&mut self, name: &str, args: &Value) {
        // Chat Completions carries arguments as JSON in a string.
        let parsed = args.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let fits = |all: &Vec<Argument>| {
            name.len() <= 1024
                && all.iter().map(|argument| argument.text.len() + 64).sum::<usize>()
                    <= MAX_ARGUMENTS
        };
        let Some(all) = argument::flatten(parsed.as_ref().unwrap_or(args)).filter(fits) else {
            return self.flag(RuleId::Limit, "the arguments are over 16 MiB or 64 levels deep");
        };
        all.iter().for_each(|argument| self.secrets(&argument.text));
        if self.denies().any(|rules| rules.has_tool(name)) {
            return self.flag(RuleId::DeniedByRule, name);
        }
        let has = |key: Key| all.iter().any(|argument| argument.key == Some(key));
        let kind = match Kind::of(name, &self.setup.policy.tools) {
            Kind::ReadFile if !has(Key::Path) => Kind::ReadOnly,
            kind => kind,
        };
        if kind.main_key().is_some_and(|key| !has(key)) {
            self.flag(RuleId::Unreadable, &format!("the arguments of {name}"));
        }
        let jobs = all.iter().filter(|argument| argument.key == Some(Key::Job));
        let kind = match jobs.fold(kind, |kind, job| kind.doing(&job.text)) {
            Kind::WriteFile if !has(Key::Path) => Kind::Effects,
            kind => kind,
        };
        let is_listed = match &self.scope.tools {
            Some(tools) => tools.iter().any(|tool| tool == name),
            None => !matches!(kind, Kind::ReadOnly | Kind::Effects | Kind::Deletes),
        };
        if !is_listed && !self.allows().any(|rules| rules.has_tool(name)) {
            self.flag(RuleId::OutsideTask, name);
        }
        let is_folder = |argument: &&Argument| {
            argument.key == Some(Key::Folder)
                || kind == Kind::Command && argument.key == Some(Key::Path)
        };
        let mut folders = Vec::new();
        for given in all.iter().filter(is_folder) {
            self.file(&given.text, &self.setup.workspace, Access::Look, false);
            folders.push(path::absolute(&given.text, &self.setup.workspace, &self.setup.home));
        }
        if folders.len() > 1 {
            self.flag(RuleId::UnknownValue, "the current folder");
        }
        let folder = folders.first().unwrap_or(&self.setup.workspace);
        if kind == Kind::Deletes && !all.iter().any(Argument::may_name_target) {
            self.flag(RuleId::UnnamedDeletion, name);
        }
        // Editors have one tool for several jobs, and name the job `command`.
        let views = kind == Kind::WriteFile
            && name.contains("str_replace")
            && all.iter().any(|argument| argument.root == "command" && argument.value == "view");
        for argument in
            all.iter().filter(|argument| !argument.text.trim().is_empty() && !is_folder(argument))
        {
            self.argument(name, if views { Kind::ReadFile } else { kind }, argument, folder);
        }
        if kind == Kind::Skill {
            let named = all.iter().find(|argument| {
                matches!(argument.name, "skill" | "name" | "skill_name" | "command" | "path")
            });
            self.named_skill(named.or(all.first()).map_or("", |argument| &argument.text));
        }
    }

    fn argument(&mut self, tool: &str, kind: Kind, argument: &Argument, folder: &str) {
        let text = argument.text.as_str();
        // The guard knows such a tool only by the verbs in its name.
        let is_other = matches!(kind, Kind::ReadOnly | Kind::Effects | Kind::Deletes);
        match (kind, argument.key) {
            (Kind::Command | Kind::Code, _) | (_, Some(Key::Command)) if text.len() > MAX_INPUT => {
                self.flag(RuleId::Limit, "the input is over 1 MiB")
            }
            (_, Some(Key::Command)) if kind == Kind::Command || is_other => match argument.value {
                Value::Array(words) => self
                    .program(&words.iter().filter_map(Value::as_str).collect::<Vec<_>>(), folder),
                _ => self.command(text, folder),
            },
            // It may join the command, in a way that only the tool knows.
            (Kind::Command, key) if key != Some(Key::Prose) && !argument.value.is_number() => {
                self.flag(RuleId::UnknownValue, argument.root);
            }
            (Kind::Code, Some(Key::Code)) => {
                self.flag(RuleId::RunsCode, text);
                self.source(text, false);
            }
            (Kind::ReadFile, Some(Key::Path)) => {
                self.file(text, folder, Access::Read, path::has_wildcard(text))
            }
            (Kind::SearchFiles, Some(Key::Path)) => {
                self.file(text, folder, Access::ReadTree, path::has_wildcard(text))
            }
            (Kind::SearchFiles, _) if matches!(argument.name, "glob" | "include") => {
                self.file(text, folder, Access::Guess, false)
            }
            (Kind::ListFiles, _) => self.file(text, folder, Access::Look, path::has_wildcard(text)),
            (Kind::WriteFile, Some(Key::Path)) => self.file(text, folder, Access::Write, false),
            (Kind::WriteFile, _) => self.written(text),
            (Kind::Patch, _) => self.patch(argument, folder),
            (Kind::Fetch, Some(Key::Url)) if argument.root == argument.name => {
                self.url(text, Use::Fetch)
            }
            (Kind::Fetch, Some(Key::Url)) => self.url(text, Use::Send),
            (Kind::Fetch, Some(Key::Job))
                if !["get", "head"].iter().any(|method| text.eq_ignore_ascii_case(method)) =>
            {
                self.flag(RuleId::SendsData, tool)
            }
            (Kind::Fetch, _)
                if ["body", "data", "json", "form", "payload", "headers", "params"]
                    .contains(&argument.root) =>
            {
                self.flag(RuleId::SendsData, tool)
            }
            _ if is_other => self.origin(tool, kind, argument, folder),
            _ => {}
        }
    }
}
