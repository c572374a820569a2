//! The types of settings, and the rules that their values follow.

use std::path::PathBuf;
use std::str::FromStr;

use hedgerow_core::builtin::Purposes;
use hedgerow_core::field::Field;
use hedgerow_core::markup::Placement;
use hedgerow_core::notice::Notice;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_core::veil::Mode;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::setting::{HasKind, Kind};

macro_rules! kinds {
    ($($type:ty => $kind:expr),*) => {$(impl HasKind for $type { const KIND: Kind = $kind; })*};
}

kinds! {
    bool => Kind::Flag,
    Placement => Kind::Choice(&Placement::NAMES),
    Mode => Kind::Choice(&Mode::NAMES),
    Purposes => Kind::Choices(&Purposes::NAMES),
    Selector => Kind::Selector,
    Vec<PathPattern> => Kind::Paths,
    Endpoint => Kind::Url,
    RegionCode => Kind::Region,
    Vec<Notice> => Kind::Notices,
    SnapshotSource => Kind::Snapshot
}

/// Makes a type that has `FromStr` readable from a string in a file.
#[macro_export]
macro_rules! from_text {
    ($($type:ty),*) => {$(
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(deserializer)?;
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

from_text!(PathPattern, Endpoint);

/// A CSS selector. Whatever matches it checks it, since a browser knows more of them than a build.
#[derive(Clone, Serialize, Deserialize)]
pub struct Selector(pub String);

/// A country, by its two letters. What knows the numbering plans checks it.
#[derive(Clone, Serialize, Deserialize)]
pub struct RegionCode(pub String);

/// An entry of `excludePaths`.
#[derive(Clone, Serialize)]
pub struct PathPattern(String);

impl FromStr for PathPattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.starts_with(['/', '*']).then(|| Self(text.into())).ok_or("must start with / or *")
    }
}

impl PathPattern {
    /// `*` is any text. A pattern covers a path up to the end of a segment, with or without
    /// `.html`, and `/` alone is the home page. `path` is decoded. A page follows this in
    /// `page/exclusion.ts`.
    pub fn covers(&self, path: &str) -> bool {
        matches(&percent_decode_str(&self.0).decode_utf8_lossy(), path, &['/'])
    }

    /// The same for a path and its query, as a request has that. Each parameter is a segment.
    pub fn covers_query(&self, path: &str, query: &str) -> bool {
        let parted = |text: &str| {
            percent_decode_str(&text.replace('&', "?")).decode_utf8_lossy().into_owned()
        };
        matches(&parted(&self.0), &format!("{path}?{}", parted(query)), &['/', '?'])
    }
}

/// A segment ends at any of `ends`.
fn matches(pattern: &str, path: &str, ends: &[char]) -> bool {
    let pattern = pattern.trim_end_matches('/');
    let ends_segment = |rest: &str| {
        let after_ending = rest.strip_prefix(".html").filter(|rest| !rest.starts_with('/'));
        let rest = after_ending.unwrap_or(rest);
        rest.is_empty() || rest.starts_with(ends)
    };
    let Some((start, last)) = pattern.rsplit_once('*') else {
        return match pattern {
            "" => matches!(path, "/" | "/index.html"),
            _ => path.strip_prefix(pattern).is_some_and(ends_segment),
        };
    };
    let mut parts = start.split('*');
    let rest = parts.next().and_then(|first| path.strip_prefix(first));
    let rest = parts.fold(rest, |rest, part| Some(rest?.split_once(part)?.1));
    rest.is_some_and(|rest| {
        (0..=rest.len()).filter_map(|at| rest.get(at..)?.strip_prefix(last)).any(ends_segment)
    })
}

/// What a collector's address looks like, in any letter case. A page checks it by the same pattern.
pub const ENDPOINT: &str = r"^(https?://[^/\s?#@]+(/|$)|/)[^\s?#]*$";

/// A collector's address, with a slash at its end.
#[derive(Clone, Serialize)]
pub struct Endpoint(String);

impl Endpoint {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Endpoint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pattern = regex_lite::Regex::new(ENDPOINT).expect("the pattern is valid");
        let is_valid = pattern.is_match(&text.to_ascii_lowercase());
        let endpoint = is_valid.then(|| Self(text.trim_end_matches('/').to_owned() + "/"));
        endpoint.ok_or("must be an http(s) URL or start with /, with no query")
    }
}

/// A settings file names a snapshot's file. A page and the middleware give the snapshot itself.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum SnapshotSource {
    File(PathBuf),
    Given(Snapshot),
}

impl<'de> Deserialize<'de> for SnapshotSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(file) => Ok(Self::File(file.into())),
            given => Snapshot::read(&Field::new("snapshot", &given))
                .map(Self::Given)
                .map_err(serde::de::Error::custom),
        }
    }
}
