//! The baseline rules of `data/rules.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::Verdict;
use crate::path::Pattern;

#[derive(Deserialize)]
pub struct Rule {
    pub id: String,
    pub verdict: Verdict,
    pub reason: String,
    #[serde(default)]
    pub paths: Vec<Pattern>,
    #[serde(default)]
    pub except: Vec<Pattern>,
    /// Its paths may be read.
    #[serde(default)]
    pub writes_only: bool,
    /// Its paths may be listed.
    #[serde(default)]
    pub may_list: bool,
    #[serde(default)]
    pub hosts: Vec<String>,
    /// An approval holds for one call, because the subject does not say all that the call will do.
    #[serde(default)]
    pub every_time: bool,
}

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        rule: Vec<Rule>,
    }
    toml::from_str::<File>(include_str!("../data/rules.toml"))
        .expect("the built-in rules are valid")
        .rule
});

pub fn find(id: &str) -> Option<&'static Rule> {
    static BY_ID: LazyLock<HashMap<&str, &Rule>> =
        LazyLock::new(|| RULES.iter().map(|rule| (rule.id.as_str(), rule)).collect());
    BY_ID.get(id).copied()
}

pub fn named(id: &str) -> &'static Rule {
    find(id).unwrap_or_else(|| panic!("data/rules.toml has no rule {id}"))
}
