//! Content signals: what a crawler that is let in may do with a page. <https://contentsignals.org>

use std::str::FromStr;

use serde::Deserialize;

/// The value of a `Content-Signal` line.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Signals(Vec<(String, bool)>);

impl FromStr for Signals {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut signals = Vec::<(String, bool)>::new();
        for signal in text.to_ascii_lowercase().split(',') {
            match signal.split_once('=').map(|(name, answer)| (name.trim(), answer.trim())) {
                Some((name @ ("search" | "ai-input" | "ai-train"), answer @ ("yes" | "no")))
                    if signals.iter().all(|(earlier, _)| earlier != name) =>
                {
                    signals.push((name.into(), answer == "yes"));
                }
                _ => {
                    return Err(
                        "must say yes or no to search, ai-input or ai-train, as in search=yes,\
                         ai-train=no",
                    );
                }
            }
        }
        Ok(Self(signals))
    }
}

impl TryFrom<String> for Signals {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Signals {
    /// `given`, with a no for each of `refused`. `None` if that says nothing.
    pub(crate) fn refusing<'a>(
        given: Option<&Self>,
        refused: impl Iterator<Item = &'a str>,
    ) -> Option<Self> {
        let mut signals = given.map(|given| given.0.clone()).unwrap_or_default();
        for name in refused {
            match signals.iter_mut().find(|(given, _)| given == name) {
                Some((_, is_granted)) => *is_granted = false,
                None => signals.push((name.into(), false)),
            }
        }
        (!signals.is_empty()).then_some(Self(signals))
    }

    /// The whole line, with no for each name that `is_refused` picks.
    pub(crate) fn line(&self, is_refused: impl Fn(&str) -> bool) -> String {
        let spell = |(name, is_granted): &(String, bool)| {
            format!("{name}={}", if *is_granted && !is_refused(name) { "yes" } else { "no" })
        };
        format!("Content-Signal: {}", self.0.iter().map(spell).collect::<Vec<_>>().join(", "))
    }
}
