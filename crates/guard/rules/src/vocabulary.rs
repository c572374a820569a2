//! What a tool is by its name, and an argument by its key, from `data/tools.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::path;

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
        if !c.is_alphabetic()
            || c.is_uppercase() && at > 0 && (is_lower(at - 1) || is_lower(at + 1))
        {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase().filter(|it| it.is_alphabetic()));
    }
    spaced.split_whitespace().map(Into::into).collect()
}

impl Kind {
    pub fn of(name: &str, configured: &BTreeMap<String, Kind>) -> Self {
        // The longest pattern is the most exact.
        let matching =
            configured.iter().filter(|it| path::wildcard(it.0, name)).max_by_key(|it| it.0.len());
        if let Some((_, kind)) = configured.get_key_value(name).or(matching) {
            return *kind;
        }
        let own = name
            .rsplit("__")
            .next()
            .and_then(|it| it.rsplit('.').next())
            .unwrap_or(name)
            .to_lowercase();
        if let Some((kind, _)) = TABLE.kinds.iter().find(|it| is_in(it.1, &own)) {
            return *kind;
        }
        let (words, verbs) = (words(name), &TABLE.verbs);
        let first = |list: &str| words.iter().position(|word| is_in(list, word));
        match first(&verbs.reads) {
            _ if first(&verbs.deletes).is_some() => Self::Deletes,
            Some(at)
                if first(&verbs.acts).is_none()
                    && first(&verbs.may_act).is_none_or(|it| it > at) =>
            {
                Self::ReadOnly
            }
            _ => Self::Effects,
        }
    }

    /// What a tool for several jobs is, when an argument names this one.
    pub fn doing(self, job: &str) -> Self {
        let says = |list: &str| words(job).iter().any(|word| is_in(list, word));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_has_effects_unless_its_name_says_that_it_only_reads() {
        for (kind, names) in [
            (Kind::ReadOnly, "get_order CRMSearchPeople mcp__jira__list-posts docs.read_page"),
            (
                Kind::Effects,
                "mark_as_read get_or_create post_list find_replace query frobnicate getaway",
            ),
            (Kind::Deletes, "listAndPurge mcp__fs__delete_file"),
            (Kind::Command, "Bash mcp__box__run_command"),
        ] {
            names
                .split(' ')
                .for_each(|name| assert_eq!(Kind::of(name, &BTreeMap::new()), kind, "{name}"));
        }
    }
}
