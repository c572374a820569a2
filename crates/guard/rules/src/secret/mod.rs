//! The sanitizer: finds the secrets of `data/secrets.toml`, and puts a typed token in the place of each.

mod stream;
mod value;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use regex::bytes::Regex;
use serde::Deserialize;
pub use stream::Redactor;

/// The longest secret. An 8,192-bit RSA key takes under half of it.
const WINDOW: usize = 16 << 10;
/// A run of letters and digits this long is tried once for each kind, so that the work stays linear.
const LONG_RUN: usize = 512;
const ENDING: &str = "_REDACTED";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Secret {
    kind: String,
    hints: String,
    pattern: String,
    #[serde(default)]
    inside: bool,
    value: Option<value::Value>,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

struct Table {
    secrets: Vec<Secret>,
    hints: AhoCorasick,
    /// For each hint, the secrets that may start with it.
    candidates: Vec<Vec<usize>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        secret: Vec<Secret>,
    }
    let file: File = toml::from_str(include_str!("../../data/secrets.toml"))
        .expect("the built-in table is valid");
    let lower: Vec<_> =
        file.secret.iter().map(|secret| secret.hints.to_ascii_lowercase()).collect();
    let all: Vec<_> = lower.iter().flat_map(|hints| hints.split(' ')).collect();
    let starting = |hint: &&str| {
        (0..lower.len()).filter(|at| lower[*at].split(' ').any(|it| hint.starts_with(it))).collect()
    };
    let mut builder = AhoCorasick::builder();
    builder
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::DFA));
    Table {
        hints: builder.build(&all).expect("few hints"),
        candidates: all.iter().map(starting).collect(),
        secrets: file.secret,
    }
});

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// In `\nghp_…` and `%3Dghp_…`, the letter before belongs to an escape.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', _] | [.., b'%', _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

impl Secret {
    fn at(&self, text: &[u8], start: usize) -> Option<Range<usize>> {
        let compile = || crate::pattern(&format!("^(?:{})", self.pattern));
        let (pattern, window) =
            (self.compiled.get_or_init(compile), &text[start..text.len().min(start + WINDOW)]);
        let mut found = pattern.find(window)?.range();
        if pattern.captures_len() > 1 {
            found = pattern.captures(window)?.iter().skip(1).flatten().next()?.range();
        }
        let is_secret = self.value.is_none_or(|it| {
            it.is_secret(&window[..found.start], &window[found.clone()], &window[found.end..])
        });
        is_secret.then_some(start + found.start..start + found.end)
    }
}

/// The secrets whose hints start in `starts`, in order.
fn find(text: &[u8], starts: Range<usize>) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    let (table, mut at, mut tried) = (&*TABLE, starts.start, Vec::<(usize, usize)>::new());
    std::iter::from_fn(move || {
        loop {
            let hint = table
                .hints
                .find(Input::new(text).range(at..))
                .filter(|it| it.start() < starts.end)?;
            at = hint.start() + 1;
            tried.retain(|it| it.1 > at);
            for &index in &table.candidates[hint.pattern()] {
                let secret = &table.secrets[index];
                if !secret.inside && !starts_word(&text[..hint.start()])
                    || tried.iter().any(|it| it.0 == index)
                {
                    continue;
                }
                if let Some(found) = secret.at(text, hint.start()) {
                    // In `token=ghp_…`, the value says more about the kind than the name does.
                    let exact = secret.value.and_then(|_| exact_kind(text, found.start));
                    at = found.end.max(exact.as_ref().map_or(0, |it| it.1));
                    return Some((exact.map_or(&*secret.kind, |it| it.0), found.start..at));
                }
                let run = if secret.inside {
                    0
                } else {
                    text[at..].iter().take_while(|it| is_word(it)).count()
                };
                if run > LONG_RUN {
                    tried.push((index, at + run - LONG_RUN));
                }
            }
        }
    })
}

/// The kind and the end of a secret that is known by its own start.
fn exact_kind(text: &[u8], start: usize) -> Option<(&'static str, usize)> {
    let hint = TABLE
        .hints
        .find(Input::new(text).range(start..text.len().min(start + 32)))
        .filter(|it| it.start() == start)?;
    let candidates = TABLE.candidates[hint.pattern()].iter().map(|index| &TABLE.secrets[*index]);
    candidates
        .filter(|it| it.value.is_none())
        .find_map(|it| Some((&*it.kind, it.at(text, start)?.end)))
}

pub fn redact(text: &str) -> String {
    let mut output = Vec::new();
    replace(text.as_bytes(), 0..text.len(), &mut output);
    String::from_utf8_lossy(&output).into()
}

/// Writes out `range` without its secrets, and says where it stopped, which is later if a secret goes on.
fn replace(text: &[u8], range: Range<usize>, output: &mut Vec<u8>) -> usize {
    let mut done = range.start;
    for (kind, found) in find(text, range.clone()) {
        [&text[done..found.start], kind.as_bytes(), ENDING.as_bytes()]
            .iter()
            .for_each(|it| output.extend_from_slice(it));
        done = found.end;
    }
    output.extend_from_slice(&text[done..range.end.max(done)]);
    range.end.max(done)
}

/// Each secret's kind and text.
pub(crate) fn all(text: &str) -> impl Iterator<Item = (&'static str, Cow<'_, str>)> {
    find(text.as_bytes(), 0..text.len())
        .map(|(kind, at)| (kind, String::from_utf8_lossy(&text.as_bytes()[at])))
}

/// The first redaction token in `text`.
pub(crate) fn token_in(text: &str) -> Option<String> {
    text.match_indices(ENDING).find_map(|(at, _)| {
        let kinds = TABLE.secrets.iter().filter(|secret| text[..at].ends_with(&secret.kind));
        Some(format!("{}{ENDING}", kinds.max_by_key(|it| it.kind.len())?.kind))
    })
}
