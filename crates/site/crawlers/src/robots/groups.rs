//! The groups that say in robots.txt what a policy refuses.
//!
//! A crawler obeys only the groups that name it. So a new group also has to repeat the rules that
//! the crawler obeyed until now, or it would be let into all that the owner's file keeps it from.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::rules::obeyed_by;
use crate::crawler::Crawler;
use crate::policy::Policy;

const SPECIAL: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'*').add(b'$');

/// Crawlers that get the same rules share a group.
pub(super) fn lines(file: &[u8], policy: &Policy) -> Vec<String> {
    let mut groups = Vec::<(Vec<String>, Vec<&str>)>::new();
    for crawler in policy.catalogue.crawlers() {
        let Some(rules) = rules_for(file, policy, crawler) else { continue };
        match groups.iter_mut().find(|(same, _)| *same == rules) {
            Some((_, names)) => names.push(&crawler.name),
            None => groups.push((rules, vec![&crawler.name])),
        }
    }
    let group = |(rules, names): (Vec<String>, Vec<&str>)| {
        names.iter().map(|name| format!("User-agent: {name}")).chain(rules).collect::<Vec<_>>()
    };
    groups.into_iter().flat_map(group).collect()
}

fn rules_for(file: &[u8], policy: &Policy, crawler: &Crawler) -> Option<Vec<String>> {
    let turns = policy.turns(crawler);
    // With no group of its own, it would obey the one that is written for the crawler it follows.
    let leader = crawler.follows.as_deref().and_then(|name| policy.catalogue.named(name));
    if turns.is_empty() && leader.is_none_or(|leader| policy.turns(leader).is_empty()) {
        return None;
    }
    let before = obeyed_by(file, crawler);
    let line = |allows: bool, pattern: &str| {
        format!("{}: {pattern}", if allows { "Allow" } else { "Disallow" })
    };
    let mut rules = Vec::new();
    for &(path, refuses) in &turns {
        let pattern = utf8_percent_encode(path, SPECIAL).to_string();
        if refuses || before.is_allowed(&pattern) {
            rules.push(line(!refuses, &pattern));
        }
    }
    let has_own_group = before.user_agent().eq_ignore_ascii_case(&crawler.name);
    if !has_own_group && turns != [("/", true)] {
        for rule in before.rules() {
            let decoded = percent_decode_str(rule.pattern()).decode_utf8_lossy();
            if !(rule.is_allow() && policy.refuses_path(crawler, &decoded)) {
                rules.push(line(rule.is_allow(), rule.pattern()));
            }
        }
        rules.extend(
            before.crawl_delay().map(|wait| format!("Crawl-delay: {}", wait.as_secs_f32())),
        );
    }
    if rules.is_empty() {
        rules.push("Disallow:".into());
    }
    Some(rules)
}

/// The crawlers that a group of the owner's still lets in where the policy refuses them.
pub(super) fn contradicted(merged: &[u8], policy: &Policy) -> Vec<String> {
    let is_let_in = |crawler: &Crawler| {
        let turns = policy.turns(crawler);
        let mut refused = turns.iter().filter(|(_, refuses)| *refuses);
        refused.any(|(path, _)| {
            obeyed_by(merged, crawler).is_allowed(&utf8_percent_encode(path, SPECIAL).to_string())
        })
    };
    let crawlers = policy.catalogue.crawlers().iter();
    crawlers.filter(|crawler| is_let_in(crawler)).map(|crawler| crawler.name.clone()).collect()
}
