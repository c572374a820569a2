//! What a crawler that is let in may do with a page, in two spellings.
//!
//! - `Content-Signal`: <https://contentsignals.org>
//! - `Content-Usage`: <https://datatracker.ietf.org/doc/draft-ietf-aipref-vocab/>

use std::str::FromStr;

use serde::Deserialize;

/// Each use is granted, refused or left unsaid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Signals {
    pub search: Option<bool>,
    /// Answering from a page. `Content-Usage` has no word for it.
    pub input: Option<bool>,
    pub train: Option<bool>,
}

impl FromStr for Signals {
    type Err = &'static str;

    /// For a setting, in which a slip must not pass.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let signals = Self::read(text);
        let is_whole = signals.answers().count() == text.split(',').count();
        is_whole.then_some(signals).ok_or(
            "must say yes or no to search, ai-input or ai-train, as in search=yes,ai-train=no",
        )
    }
}

impl TryFrom<String> for Signals {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Signals {
    pub const ALL_REFUSED: Self =
        Self { search: Some(false), input: Some(false), train: Some(false) };

    /// Reads either spelling, and passes over what it does not know.
    pub fn read(text: &str) -> Self {
        let mut signals = Self::default();
        for item in text.to_ascii_lowercase().split(',') {
            let item = item.split(';').next().unwrap_or_default();
            let Some((name, answer)) = item.split_once('=') else { continue };
            let answer = match answer.trim() {
                "yes" | "y" => Some(true),
                "no" | "n" => Some(false),
                _ => None,
            };
            match name.trim() {
                "search" => signals.search = answer,
                "ai-input" => signals.input = answer,
                "ai-train" | "train-ai" => signals.train = answer,
                _ => {}
            }
        }
        signals
    }

    fn combine(self, other: Self, rule: fn(Option<bool>, Option<bool>) -> Option<bool>) -> Self {
        Self {
            search: rule(self.search, other.search),
            input: rule(self.input, other.input),
            train: rule(self.train, other.train),
        }
    }

    /// These, and `others` where these say nothing.
    pub fn or(self, others: Self) -> Self {
        self.combine(others, Option::or)
    }

    /// These, without any grant of what `others` refuse.
    pub fn limited_by(self, others: Self) -> Self {
        self.combine(others, |own, other| own.map(|grants| grants && other != Some(false)))
    }

    pub fn contradicts(self, others: Self) -> bool {
        self.or(others) != others.or(self)
    }

    /// By the names that `Content-Signal` and RSL share.
    pub fn answers(self) -> impl Iterator<Item = (&'static str, bool)> {
        let all = [("search", self.search), ("ai-input", self.input), ("ai-train", self.train)];
        all.into_iter().filter_map(|(name, answer)| Some((name, answer?)))
    }

    pub fn content_signal(self) -> Option<String> {
        spell(self.answers(), ["no", "yes"])
    }

    pub fn content_usage(self) -> Option<String> {
        let all = [("train-ai", self.train), ("search", self.search)];
        spell(all.into_iter().filter_map(|(name, answer)| Some((name, answer?))), ["n", "y"])
    }
}

fn spell(answers: impl Iterator<Item = (&'static str, bool)>, words: [&str; 2]) -> Option<String> {
    let item = |(name, grants): (&str, bool)| [name, words[usize::from(grants)]].join("=");
    answers.map(item).reduce(|list, item| list + ", " + &item)
}
