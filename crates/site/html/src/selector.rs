//! An owner's CSS selector.

use std::str::FromStr;

use serde::Serialize;

/// One that can be matched while a page streams past.
#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct Selector {
    text: String,
    #[serde(skip)]
    parsed: lol_html::Selector,
}

impl Selector {
    pub(crate) fn parsed(&self) -> &lol_html::Selector {
        &self.parsed
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let advice =
            "A build matches tags, classes, ids, attributes, `>`, `:not()` and `:nth-child()`";
        let parsed = text.parse().map_err(|error| format!("{error} {advice}"))?;
        Ok(Self { text: text.into(), parsed })
    }
}

hedgerow_config::from_text!(Selector);
