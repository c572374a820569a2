//! The owner's word on how many pages a minute a visitor may have.
//!
//! The longest path that has a rate for a visitor decides. There a name outranks a kind, and a kind
//! outranks a rule for all. The crawler's rate and the address's are each found on their own.

use std::cmp::Reverse;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU32;

use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::catalogue::Catalogue;
use crate::crawler::Crawler;
use crate::path::{prefix, resolved};
use crate::policy::Who;

/// One `[[proxy.budgets]]`, as it is written. A rate of 0 is no limit.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RateRule {
    /// Names and kinds. With none, it is for all.
    #[serde(rename = "for")]
    pub who: Vec<String>,
    pub path: Option<String>,
    #[serde(alias = "crawler-rate", alias = "crawler_rate")]
    pub crawler_rate: Option<u32>,
    #[serde(alias = "visitor-rate", alias = "visitor_rate")]
    pub visitor_rate: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Allowance {
    pub pages: NonZeroU32,
    /// Tells its rule from the others, and is the same after a reload.
    pub rule: u64,
}

struct Rule {
    path: String,
    who: Option<Who>,
    allowance: Option<Allowance>,
}

/// Each list is in the order in which its rules are tried.
#[derive(Default)]
pub struct Rates {
    crawlers: Vec<Rule>,
    visitors: Vec<Rule>,
}

impl Rates {
    /// Of two rules for the same visitor and path, the first counts.
    pub fn new(given: &[RateRule], catalogue: &Catalogue) -> Result<Self, String> {
        let mut rates = Self::default();
        for RateRule { who, path, crawler_rate, visitor_rate } in given {
            let path = prefix(path.as_deref().unwrap_or("/"))?;
            let known = |word: &String| {
                Who::known(word.trim(), catalogue).map(Some).ok_or_else(|| {
                    format!(
                        "{word:?}, in a budget, is no crawler or kind. Check its spelling, or \
                             add it under [crawlers.known]"
                    )
                })
            };
            let named = who.iter().map(known).collect::<Result<Vec<_>, _>>()?;
            for who in named.into_iter().chain(who.is_empty().then_some(None)) {
                let mut hash = DefaultHasher::new();
                (&path, &who).hash(&mut hash);
                let rule = |pages: u32| Rule {
                    path: path.clone(),
                    who: who.clone(),
                    allowance: NonZeroU32::new(pages)
                        .map(|pages| Allowance { pages, rule: hash.finish() }),
                };
                rates.crawlers.extend(crawler_rate.map(rule));
                rates.visitors.extend(visitor_rate.map(rule));
            }
        }
        for rules in [&mut rates.crawlers, &mut rates.visitors] {
            rules.sort_by_key(|rule| {
                let is_kind = matches!(rule.who, Some(Who::Kind(_)));
                (Reverse(rule.path.len()), rule.who.is_none(), is_kind)
            });
        }
        Ok(rates)
    }

    pub fn is_empty(&self) -> bool {
        self.crawlers.is_empty() && self.visitors.is_empty()
    }

    /// For all of a crawler's addresses together. `path` is as the request has it, with no query.
    pub fn for_crawler(&self, crawler: &Crawler, path: &str) -> Option<Allowance> {
        // People browse under a shared name too.
        let rules = self.crawlers.iter().filter(|rule| rule.who.is_some() || !crawler.shared);
        first(rules, Some(crawler), path)
    }

    /// For one address, which may be a person's.
    pub fn for_visitor(&self, crawler: Option<&Crawler>, path: &str) -> Option<Allowance> {
        first(self.visitors.iter(), crawler, path)
    }
}

fn first<'a>(
    mut rules: impl Iterator<Item = &'a Rule>,
    crawler: Option<&Crawler>,
    path: &str,
) -> Option<Allowance> {
    let path = percent_decode_str(path).decode_utf8_lossy();
    let path = resolved(&path);
    let covers = |who: &Who| crawler.is_some_and(|crawler| who.covers(crawler));
    rules
        .find(|rule| path.starts_with(&rule.path) && rule.who.as_ref().is_none_or(covers))?
        .allowance
}
