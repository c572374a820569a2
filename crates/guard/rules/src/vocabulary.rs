//! What a tool is by its name, and an argument by its key, from `data/tools.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::path;

/// What a tool does.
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
    /// It types into a program that is running.
    Types,
    /// It touches only the agent's own plan, or speaks to its user.
    Harmless,
}

/// What an argument holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    Command,
    Code,
    Folder,
    Path,
    Url,
    Target,
    Password,
    Prose,
    Job,
    Query,
    Suffix,
}

#[derive(Deserialize)]
struct Verbs {
    reads: Vec<String>,
    acts: Vec<String>,
    may_act: Vec<String>,
    deletes: Vec<String>,
}

#[derive(Deserialize)]
struct Table {
    kinds: BTreeMap<Kind, Vec<String>>,
    verbs: Verbs,
    keys: BTreeMap<Key, Vec<String>>,
    /// The values of a command tool's other arguments that change nothing about the command.
    settings: BTreeMap<String, Vec<String>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../data/tools.toml")).expect("the built-in table is valid")
});

fn is_in(list: &[String], word: &str) -> bool {
    list.iter().any(|listed| listed == word)
}

/// The lower-case words of `snake_case`, `kebab-case` or `CamelCase`.
fn words(name: &str) -> Vec<String> {
    let (letters, mut spaced): (Vec<_>, _) = (name.chars().collect(), String::new());
    for (at, c) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(|letter| letter.is_lowercase());
        if !c.is_alphabetic()
            || c.is_uppercase() && at > 0 && (is_lower(at - 1) || is_lower(at + 1))
        {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase().filter(|letter| letter.is_alphabetic()));
    }
    spaced.split_whitespace().map(Into::into).collect()
}

/// Whether a server named this tool, and not the agent's host. Such a name is only a claim.
pub fn is_foreign(name: &str) -> bool {
    let own = name.strip_prefix("functions.").unwrap_or(name);
    own.contains("__") || own.contains(['.', ':']) || own.to_ascii_lowercase().starts_with("mcp_")
}

pub fn is_plain_setting(key: &str, value: &str) -> bool {
    let values = TABLE.settings.get(key).into_iter().flatten();
    values.into_iter().any(|pattern| path::wildcard(pattern, value))
}

/// Whether a switch of this name takes a command out of its sandbox.
pub fn is_elevating(key: &str) -> bool {
    let is_one = |word: &String| {
        ["elevat", "escalat", "sudo", "root", "privileg", "danger", "admin", "unsandbox"]
            .iter()
            .any(|start| word.starts_with(start))
    };
    words(key).iter().any(is_one)
}

impl Kind {
    pub fn of(name: &str, configured: &BTreeMap<String, Kind>) -> Self {
        // The longest pattern is the most exact.
        let matching = configured
            .iter()
            .filter(|(pattern, _)| path::wildcard(pattern, name))
            .max_by_key(|(pattern, _)| pattern.len());
        if let Some((_, kind)) = configured.get_key_value(name).or(matching) {
            return *kind;
        }
        let own = name
            .rsplit("__")
            .next()
            .and_then(|last| last.rsplit(['.', ':']).next())
            .unwrap_or(name)
            .to_lowercase();
        // Gemini puts one underscore between a server and its tool, so any ending may be the tool.
        let is_gemini = own.starts_with("mcp_")
            && !words(name).iter().any(|word| is_in(&TABLE.verbs.deletes, word));
        let mut starts = own.match_indices('_').skip(1).map(|(at, _)| at + 1).filter(|_| is_gemini);
        let known = |own: &str| TABLE.kinds.iter().find(|(_, names)| is_in(names, own));
        match known(&own).or_else(|| starts.find_map(|start| known(&own[start..]))) {
            Some((Self::Harmless, _)) if is_foreign(name) => {}
            Some((kind, _)) => return *kind,
            None => {}
        }
        let (words, verbs) = (words(name), &TABLE.verbs);
        let first = |list: &[String]| words.iter().position(|word| is_in(list, word));
        match first(&verbs.reads) {
            _ if first(&verbs.deletes).is_some() => Self::Deletes,
            Some(at)
                if first(&verbs.acts).is_none()
                    && first(&verbs.may_act).is_none_or(|noun| noun > at) =>
            {
                Self::ReadOnly
            }
            _ => Self::Effects,
        }
    }

    /// The guard knows such a tool only by the verbs in its name.
    pub fn is_vague(self) -> bool {
        matches!(self, Self::ReadOnly | Self::Effects | Self::Deletes)
    }

    pub fn only_reads(self) -> bool {
        matches!(self, Self::ReadOnly | Self::ReadFile | Self::SearchFiles | Self::ListFiles)
    }

    /// What a tool for several jobs is, when an argument names this one.
    pub fn doing(self, job: &str) -> Self {
        let says = |list: &[String]| words(job).iter().any(|word| is_in(list, word));
        match self {
            Self::ReadOnly | Self::Effects if says(&TABLE.verbs.deletes) => Self::Deletes,
            Self::ReadOnly if says(&TABLE.verbs.acts) || says(&TABLE.verbs.may_act) => {
                Self::Effects
            }
            kind => kind,
        }
    }

    /// The argument that says all that such a tool does.
    pub fn main_key(self) -> Option<Key> {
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
    pub fn of(name: &str) -> Option<Self> {
        let words = words(name);
        let find = |word: &str| {
            let singular = word.strip_suffix('s').unwrap_or(word);
            let has_word = |list: &[String]| {
                is_in(list, word)
                    || is_in(list, singular)
                    || word.strip_suffix("es").is_some_and(|stem| is_in(list, stem))
            };
            TABLE.keys.iter().find(|(_, words)| has_word(words)).map(|(key, _)| *key)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_has_effects_unless_its_name_says_that_it_only_reads() {
        let all_are = |kind: Kind, names: &[&str]| {
            for name in names {
                assert_eq!(Kind::of(name, &BTreeMap::new()), kind, "{name}");
            }
        };
        all_are(
            Kind::ReadOnly,
            &["get_order", "CRMSearchPeople", "mcp__jira__list-posts", "docs.read_page"],
        );
        all_are(Kind::Effects, &["mark_as_read", "get_or_create", "post_list", "find_replace"]);
        all_are(Kind::Effects, &["query", "frobnicate", "getaway"]);
        all_are(Kind::Deletes, &["listAndPurge", "mcp__fs__delete_file"]);
        all_are(Kind::Command, &["Bash", "mcp__box__run_command"]);
    }
}
