//! What programs do with their arguments, from `data/programs.toml`. That file explains each word.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Text,
    Guess,
    Look,
    Read,
    Tree,
    Write,
    Into,
    Move,
    Delete,
    Own,
    Mode,
    Folder,
    Url,
    Host,
    Remote,
    Upload,
    Save,
    Command,
    Line,
    Code,
    Script,
    Assign,
    Setting,
    Mount,
    Process,
    Pair,
    Sed,
    Awk,
    Jq,
    Socat,
}

/// Roles and effects, written as words.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "String")]
pub struct Meaning {
    pub roles: Vec<Role>,
    pub effects: Vec<String>,
}

impl From<String> for Meaning {
    fn from(text: String) -> Self {
        let mut meaning = Self::default();
        for word in text.split_whitespace() {
            match Role::deserialize(StrDeserializer::<Error>::new(word)) {
                Ok(role) => meaning.roles.push(role),
                Err(_) => meaning.effects.push(word.into()),
            }
        }
        meaning
    }
}

#[derive(Default, Deserialize)]
#[serde(from = "BTreeMap<String, Meaning>")]
pub struct Flags(pub BTreeMap<String, Meaning>);

impl From<BTreeMap<String, Meaning>> for Flags {
    fn from(groups: BTreeMap<String, Meaning>) -> Self {
        let each = groups
            .iter()
            .flat_map(|(names, it)| names.split_whitespace().map(|name| (name.into(), it.clone())));
        Self(each.collect())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub names: String,
    #[serde(default)]
    pub does: Meaning,
    pub last: Option<Role>,
    #[serde(default)]
    pub bare: Meaning,
    #[serde(default)]
    pub flags: Flags,
    #[serde(default)]
    pub sub: Vec<Program>,
}

impl Program {
    pub fn has(&self, effect: &str) -> bool {
        self.does.effects.iter().any(|it| it == effect)
    }
}

/// Patterns for the names of variables, in upper case.
#[derive(Deserialize)]
pub struct Variables {
    pub harmless: String,
    pub steering: String,
    pub commands: String,
    pub secret: String,
}

#[derive(Deserialize)]
pub struct Table {
    pub facts: Vec<String>,
    pub variables: Variables,
    program: Vec<Program>,
}

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/programs.toml")).expect("the built-in table is valid")
});

/// Also finds `python3.12`, `mkfs.ext4` and, as macOS does, `RM`.
pub fn find(name: &str) -> Option<&'static Program> {
    static BY_NAME: LazyLock<HashMap<&str, &Program>> = LazyLock::new(|| {
        TABLE
            .program
            .iter()
            .flat_map(|it| it.names.split_whitespace().map(move |name| (name, it)))
            .collect()
    });
    BY_NAME.get(name).copied().or_else(|| {
        let name = name.to_ascii_lowercase();
        let stem =
            name.split('.').next().unwrap_or("").trim_end_matches(|c: char| c.is_ascii_digit());
        let family = BY_NAME.get(stem).filter(|program| program.has("versioned"));
        BY_NAME.get(name.as_str()).or(family).copied()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_a_role_an_effect_or_a_rule_and_no_name_repeats() {
        fn walk(programs: &[Program]) {
            let (header, _) =
                include_str!("../../data/programs.toml").split_once("[variables]").unwrap();
            let mut names = std::collections::HashSet::new();
            for program in programs {
                assert!(
                    program.names.split_whitespace().all(|name| names.insert(name)),
                    "{}",
                    program.names
                );
                let meanings = program.flags.0.values().chain([&program.does, &program.bare]);
                for effect in meanings.flat_map(|it| &it.effects) {
                    assert!(
                        crate::rule::find(effect).is_some()
                            || header.contains(&format!("#   {effect} ")),
                        "{effect}"
                    );
                }
                walk(&program.sub);
            }
        }
        walk(&TABLE.program);
    }
}
