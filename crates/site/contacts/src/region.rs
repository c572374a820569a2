//! A region's numbering plan, from libphonenumber's metadata.

use std::sync::{LazyLock, OnceLock};

use hedgerow_core::language;
use regex_lite::Regex;

use crate::words;

struct Plan {
    code: &'static str,
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

static PLANS: LazyLock<Vec<Plan>> = LazyLock::new(|| {
    let lines = include_str!(concat!(env!("OUT_DIR"), "/regions.txt")).lines();
    let plans = lines.filter_map(|line| line.split_once(' '));
    plans.map(|(code, pattern)| Plan { code, pattern, compiled: OnceLock::new() }).collect()
});

#[derive(Clone, Copy)]
pub struct Region(&'static Plan);

impl Region {
    /// `code` is of ISO 3166, in any letter case.
    pub fn named(code: &str) -> Option<Self> {
        PLANS.iter().find(|plan| plan.code.eq_ignore_ascii_case(code)).map(Self)
    }

    /// The one that a tag such as `zh-Hant-HK` names, or else its language's usual one.
    pub fn of_language(tag: &str) -> Option<Self> {
        let tag = language::normalize(tag);
        let usual = || words::usual_regions().find(|(known, _)| *known == language::primary(&tag));
        let named = tag.split('-').skip(1).find(|part| part.len() == 2);
        Self::named(named.or_else(|| Some(usual()?.1))?)
    }

    /// Whether these digits, dialled within the region, reach a line.
    pub(crate) fn has(self, digits: &str) -> bool {
        let compile = || Regex::new(self.0.pattern).expect("a test compiles each");
        self.0.compiled.get_or_init(compile).is_match(digits)
    }
}

#[test]
fn every_plan_compiles() {
    assert!(PLANS.len() > 240 && PLANS.iter().all(|plan| !Region(plan).has("")));
    assert!(words::usual_regions().all(|(_, code)| Region::named(code).is_some()));
}
