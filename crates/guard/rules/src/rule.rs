//! The baseline rules of `data/rules.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::path::Pattern;
use crate::{RuleId, Verdict};

#[derive(Deserialize)]
pub struct Rule {
    pub id: RuleId,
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
    #[serde(default)]
    pub ports: Vec<u16>,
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

impl RuleId {
    /// Its entry in `data/rules.toml`. A test holds the file and the enum to the same order.
    pub(crate) fn rule(self) -> &'static Rule {
        &RULES[self as usize]
    }
}
