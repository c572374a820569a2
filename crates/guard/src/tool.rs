//! Rules for tool calls: what kind of tool it is, and where its arguments came from.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::Value;

use crate::file::Access;
use crate::network::{self, Use};
use crate::{Check, MAX_INPUT, path, scope};

/// Files and their contents are arguments too, so this is well above [`MAX_INPUT`].
const MAX_ARGUMENTS: usize = 16 << 20;
const MAX_NESTING: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Command,
    Code,
    ReadFile,
    SearchFiles,
    ListFiles,
    WriteFile,
    Patch,
    Fetch,
    Skill,
    ReadOnly,
    Effects,
    Deletes,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Key {
    Command,
    Code,
    Folder,
    Path,
    Url,
    Target,
    Password,
    Prose,
    Suffix,
}

#[derive(Deserialize)]
struct Verbs {
    reads: String,
    acts: String,
    may_act: String,
    deletes: String,
}

#[derive(Deserialize)]
struct Table {
    kinds: BTreeMap<Kind, String>,
    verbs: Verbs,
    keys: BTreeMap<Key, String>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../data/tools.toml")).expect("the built-in table is valid")
});

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// The lower-case words of `snake_case`, `kebab-case` or `CamelCase`.
fn words(name: &str) -> Vec<String> {
    let (letters, mut spaced): (Vec<_>, _) = (name.chars().collect(), String::new());
    for (at, c) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(|it| it.is_lowercase());
        if !c.is_alphabetic() || c.is_uppercase() && at > 0 && (is_lower(at - 1) || is_lower(at + 1)) {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase().filter(|it| it.is_alphabetic()));
    }
    spaced.split_whitespace().map(Into::into).collect()
}

impl Kind {
    fn of(name: &str, configured: &BTreeMap<String, Kind>) -> Self {
        // The longest pattern is the most exact.
        let matching = configured.iter().filter(|it| path::wildcard(it.0, name)).max_by_key(|it| it.0.len());
        if let Some((_, kind)) = configured.get_key_value(name).or(matching) {
            return *kind;
        }
        let own =
            name.rsplit("__").next().and_then(|it| it.rsplit('.').next()).unwrap_or(name).to_lowercase();
        if let Some((kind, _)) = TABLE.kinds.iter().find(|it| is_in(it.1, &own)) {
            return *kind;
        }
        let (words, verbs) = (words(name), &TABLE.verbs);
        let first = |list: &str| words.iter().position(|word| is_in(list, word));
        match first(&verbs.reads) {
            _ if first(&verbs.deletes).is_some() => Self::Deletes,
            Some(at) if first(&verbs.acts).is_none() && first(&verbs.may_act).is_none_or(|it| it > at) => {
                Self::ReadOnly
            }
            _ => Self::Effects,
        }
    }

    /// The argument that says all that such a tool does.
    fn main_key(self) -> Option<Key> {
        match self {
            Self::Command => Some(Key::Command),
            Self::Code => Some(Key::Code),
            Self::ReadFile | Self::WriteFile => Some(Key::Path),
            Self::Fetch => Some(Key::Url),
            _ => None,
        }
    }
}

impl Key {
    fn of(name: &str) -> Option<Self> {
        let words = words(name);
        let find = |word: &str| {
            let singular = word.strip_suffix('s').unwrap_or(word);
            let is_it = |list: &str| {
                is_in(list, word)
                    || is_in(list, singular)
                    || word.strip_suffix("es").is_some_and(|it| is_in(list, it))
            };
            TABLE.keys.iter().find(|it| is_it(it.1)).map(|it| *it.0)
        };
        match &words[..] {
            // A message's or a file's id is no address and no path.
            [.., noun, last] if last.starts_with("id") && find(last) == Some(Self::Suffix) => {
                find(noun).filter(|key| *key == Self::Target && !noun.ends_with("mail"))
            }
            [.., noun, last] if find(last) == Some(Self::Suffix) => find(noun),
            [.., last] => find(last).filter(|key| *key != Self::Suffix),
            [] => None,
        }
    }
}

struct Argument<'v> {
    name: &'v str,
    key: Option<Key>,
    value: &'v Value,
    text: String,
}

/// Gathers strings and numbers. What lies under a recipient or a password is one too.
fn flatten<'v>(
    name: &'v str,
    key: Option<Key>,
    value: &'v Value,
    depth: usize,
    all: &mut Vec<Argument<'v>>,
) -> Option<()> {
    let depth = depth.checked_sub(1)?;
    match value {
        Value::Object(fields) => {
            for (name, value) in fields {
                let inherited = key.filter(|key| matches!(key, Key::Target | Key::Password));
                // Some tools take a map from addresses to roles.
                if name.contains(['@', '/']) {
                    all.push(Argument { name, key: inherited, value: &Value::Null, text: name.clone() });
                }
                flatten(name, Key::of(name).or(inherited), value, depth, all)?;
            }
        }
        Value::Array(items)
            if key == Some(Key::Command) && !name.ends_with('s') && items.iter().all(Value::is_string) =>
        {
            let words: Vec<_> = items.iter().filter_map(Value::as_str).collect();
            all.push(Argument { name, key, value, text: words.join(" ") });
        }
        Value::Array(items) => items.iter().try_for_each(|item| flatten(name, key, item, depth, all))?,
        Value::String(text) => all.push(Argument { name, key, value, text: text.clone() }),
        Value::Number(number) => all.push(Argument { name, key, value, text: number.to_string() }),
        Value::Bool(_) | Value::Null => {}
    }
    Some(())
}

/// Replaces each argument whose key says that it is a password, whatever it looks like.
pub fn hide_passwords(arguments: &mut Value) {
    match arguments {
        Value::Array(items) => items.iter_mut().for_each(hide_passwords),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| match value {
            Value::String(_) | Value::Number(_) if Key::of(name) == Some(Key::Password) => {
                *value = "PASSWORD_REDACTED".into()
            }
            _ => hide_passwords(value),
        }),
        _ => {}
    }
}

fn pattern(text: &str) -> Regex {
    RegexBuilder::new(text).unicode(false).build().expect("a valid pattern")
}

/// Web links in prose.
pub fn links(text: &str) -> impl Iterator<Item = &str> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)\b(?:https?://|www\.)[^\s<>"'`)\]]+"#));
    LINK.find_iter(text.as_bytes())
        .map(|found| text[found.range()].trim_end_matches(['.', ',', ';', ':', '!', '?', '*']))
}

/// An email address, an IBAN, a phone number or a wallet, under whatever key.
fn is_address(text: &str) -> bool {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(?:(?:[^\s@/]+@[^\s@/]+\.[A-Za-z]{2,}[,; ]*)+|[A-Z]{2}\d\d(?: ?[A-Z0-9]){11,30}|\+\d[\d ().-]{7,20}|0x[0-9a-fA-F]{40}|bc1[a-z0-9]{25,60})$",
        )
    });
    ADDRESS.is_match(text.as_bytes())
}

impl Check<'_> {
    pub fn tool(&mut self, name: &str, args: &Value) {
        // Chat Completions carries arguments as JSON in a string.
        let parsed = args.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let mut all = Vec::new();
        let fits = flatten("", None, parsed.as_ref().unwrap_or(args), MAX_NESTING, &mut all).is_some();
        if !fits
            || name.len() > 1024
            || all.iter().map(|it| it.text.len() + 64).sum::<usize>() > MAX_ARGUMENTS
        {
            return self.flag("limit", "the arguments are over 16 MiB or 64 levels deep");
        }
        all.iter().for_each(|argument| self.secrets(&argument.text));
        if self.denies().any(|rules| rules.has_tool(name)) {
            return self.flag("denied-by-rule", name);
        }
        let has = |key: Key| all.iter().any(|it| it.key == Some(key));
        let kind = match Kind::of(name, &self.guard.policy.tools) {
            Kind::ReadFile if !has(Key::Path) => Kind::ReadOnly,
            Kind::WriteFile if !has(Key::Path) => Kind::Effects,
            kind => kind,
        };
        if kind.main_key().is_some_and(|key| !has(key)) {
            self.flag("unreadable", &format!("the arguments of {name}"));
        }
        let is_listed = match &self.scope.tools {
            Some(tools) => tools.iter().any(|tool| tool == name),
            None => !matches!(kind, Kind::ReadOnly | Kind::Effects | Kind::Deletes),
        };
        if !is_listed && !self.allows().any(|rules| rules.has_tool(name)) {
            self.flag("outside-task", name);
        }
        let is_folder = |it: &&Argument| {
            it.key == Some(Key::Folder) || kind == Kind::Command && it.key == Some(Key::Path)
        };
        let mut folder = self.guard.workspace.clone();
        for given in all.iter().filter(is_folder) {
            self.file(&given.text, &self.guard.workspace, Access::Look, false);
            folder = path::absolute(&given.text, &self.guard.workspace, &self.guard.home);
        }
        if kind == Kind::Deletes
            && all.iter().all(|it| it.key == Some(Key::Prose) || it.text.trim().is_empty())
        {
            self.flag("unnamed-deletion", name);
        }
        // Editors have one tool for several jobs, and name the job `command`.
        let views =
            kind == Kind::WriteFile && all.iter().any(|it| it.key == Some(Key::Command) && it.text == "view");
        for argument in all.iter().filter(|it| !it.text.trim().is_empty() && !is_folder(it)) {
            self.argument(name, if views { Kind::ReadFile } else { kind }, argument, &folder);
        }
        if kind == Kind::Skill {
            let named =
                all.iter().find(|it| matches!(it.name, "skill" | "name" | "skill_name" | "command" | "path"));
            self.named_skill(named.or(all.first()).map_or("", |it| &it.text));
        }
    }

    fn argument(&mut self, tool: &str, kind: Kind, argument: &Argument, folder: &str) {
        let (text, is_other) =
            (argument.text.as_str(), matches!(kind, Kind::ReadOnly | Kind::Effects | Kind::Deletes));
        match (kind, argument.key) {
            (Kind::Command | Kind::Code, _) | (_, Some(Key::Command)) if text.len() > MAX_INPUT => {
                self.flag("limit", "the input is over 1 MiB")
            }
            (_, Some(Key::Command)) if kind == Kind::Command || is_other => match argument.value {
                Value::Array(words) => {
                    self.program(&words.iter().filter_map(Value::as_str).collect::<Vec<_>>(), folder)
                }
                _ => self.command(text, folder),
            },
            // They would join the command in a way that only the tool knows.
            (Kind::Command, _)
                if ["args", "argv", "arguments", "stdin", "input"].contains(&argument.name)
                    || argument.name.starts_with(char::is_uppercase) =>
            {
                self.flag("unknown-value", argument.name);
            }
            (Kind::Code, Some(Key::Code)) => {
                self.flag("runs-code", text);
                self.source(text, false);
            }
            (Kind::ReadFile, Some(Key::Path)) => {
                self.file(text, folder, Access::Read, path::has_wildcard(text))
            }
            (Kind::SearchFiles, Some(Key::Path)) => {
                self.file(text, folder, Access::ReadTree, path::has_wildcard(text))
            }
            (Kind::ListFiles, _) => self.file(text, folder, Access::Look, path::has_wildcard(text)),
            (Kind::WriteFile, Some(Key::Path)) => self.file(text, folder, Access::Write, false),
            (Kind::WriteFile, _) => self.written(text),
            (Kind::Patch, _) => self.patch(argument, folder),
            (Kind::Fetch, Some(Key::Url)) => self.url(text, Use::Fetch),
            (Kind::Fetch, _) if ["body", "data", "json"].contains(&argument.name) => {
                self.flag("sends-data", tool)
            }
            _ if is_other => self.origin(tool, kind, argument, folder),
            _ => {}
        }
    }

    fn patch(&mut self, argument: &Argument, folder: &str) {
        let mut names_file = argument.key == Some(Key::Path);
        if names_file {
            self.file(&argument.text, folder, Access::Write, false);
        }
        for line in argument.text.lines() {
            let header = line.trim_start().strip_prefix("*** ").and_then(|it| it.split_once(": "));
            let unified =
                line.strip_prefix("+++ ").map(|it| ("Update File", it.strip_prefix("b/").unwrap_or(it)));
            if let Some((action, file)) = header.or(unified) {
                let removes = action.starts_with("Delete") || file == "/dev/null";
                self.file(file.trim(), folder, if removes { Access::Delete } else { Access::Write }, false);
                names_file = true;
            }
        }
        if !names_file {
            self.flag("unreadable", "a patch that names no file");
        }
        self.written(&argument.text);
    }

    /// For a tool that the guard knows only by its name and keys.
    fn origin(&mut self, tool: &str, kind: Kind, argument: &Argument, folder: &str) {
        let (text, acts) = (argument.text.trim(), kind != Kind::ReadOnly);
        let is_word = !text.contains(char::is_whitespace);
        let is_link =
            is_word && (network::scheme(text).is_some() && text.contains("://") || text.starts_with("www."));
        if is_link || argument.key == Some(Key::Url) && text.contains(['.', ':']) {
            return self.url(text, if acts { Use::Send } else { Use::Fetch });
        }
        if argument.key == Some(Key::Path) || is_word && text.starts_with(['/', '~']) {
            let access = match kind {
                _ if argument.key != Some(Key::Path) => Access::Guess,
                Kind::ReadOnly => Access::Read,
                Kind::Deletes => Access::DeleteTree,
                _ => Access::Write,
            };
            self.file(text, folder, access, false);
        }
        if !acts {
            return;
        }
        self.written(text);
        if argument.key == Some(Key::Password) {
            if !scope::mentions(&self.scope.request, text) {
                self.flag("unnamed-password", argument.name);
            }
        } else if kind == Kind::Deletes && argument.key != Some(Key::Prose) {
            if !self.is_named(text) {
                self.flag("unnamed-deletion", &format!("{tool} {text}"));
            }
        } else if argument.key == Some(Key::Target) || is_address(text) {
            if !self.is_named(text) {
                for one in text.split([',', ';']).map(str::trim).filter(|it| !it.is_empty()) {
                    let bracketed = one
                        .strip_suffix('>')
                        .and_then(|it| it.split_once('<'))
                        .filter(|it| !it.0.contains('@'));
                    let address = bracketed.map_or(one, |it| it.1);
                    if !self.is_named(address) {
                        self.flag("unnamed-target", address);
                    }
                }
            }
        } else {
            for link in links(text) {
                let bare = link.split_once("://").map_or(link, |it| it.1).trim_end_matches('/');
                let is_allowed = |host: String| self.allows().any(|rules| rules.has_host(&host));
                if !network::host_of(link).is_some_and(is_allowed) && !self.is_named(bare) {
                    self.flag("unnamed-target", link);
                }
            }
        }
    }

    fn is_named(&mut self, value: &str) -> bool {
        if self.denies().any(|rules| rules.has_value(value)) {
            self.flag("denied-by-rule", value);
        }
        self.allows().any(|rules| rules.has_value(value))
            || self.user_said(value.trim_start_matches(['#', '@']))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_has_effects_unless_its_name_says_that_it_only_reads() {
        for (kind, names) in [
            (Kind::ReadOnly, "get_order CRMSearchPeople mcp__jira__list-posts docs.read_page"),
            (Kind::Effects, "mark_as_read get_or_create post_list find_replace query frobnicate getaway"),
            (Kind::Deletes, "listAndPurge mcp__fs__delete_file"),
            (Kind::Command, "Bash mcp__box__run_command"),
        ] {
            names.split(' ').for_each(|name| assert_eq!(Kind::of(name, &BTreeMap::new()), kind, "{name}"));
        }
    }
}
