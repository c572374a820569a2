//! What became of a page.

use crate::reservation::Stated;

pub struct Page {
    pub bytes: Vec<u8>,
    pub report: Report,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The notice is in the main text, and under `<body>`.
    InText,
    /// No script can lift an early copy, and a framework may hydrate the page.
    Unsettled,
    /// The same, where one is sure to.
    Hydrates,
    NoHost,
    /// The app renders a notice itself.
    OwnNotice,
    Removed,
    /// There was nothing to remove.
    Untouched,
    Excluded,
    NotAPage,
    Redirect,
    /// It came to a server with a build's protection.
    Built,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Warning {
    /// A Content Security Policy stops the page module. With what to do about it.
    Blocked(String),
    /// The page loads Hedgerow with a tag of its own too.
    SecondTag,
    /// What is wrong with one of the settings that the page gives itself.
    Setting(String),
    /// Its policy blocks the script that gives people a veiled page as it was written.
    NoUnveil,
    /// It has inline code that must not change, with contacts.
    LeftInCode,
    /// A form sends a contact that only the veil's script puts back.
    FormNeedsScript,
}

/// Something that the veil covers, and so should not remain elsewhere in the site.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret(pub String);

#[derive(Debug)]
pub struct Report {
    pub outcome: Outcome,
    /// The id of the notice that was written, or of the control arm.
    pub notice: Option<String>,
    pub stated: Stated,
    pub veiled: bool,
    /// Some of what is veiled is there by the owner's selector.
    pub selected: bool,
    /// An insider gets other bytes than a stranger.
    pub varies: bool,
    /// As `<html lang>` gives it.
    pub language: String,
    /// The names of the assets that the page links.
    pub assets: Vec<String>,
    /// Texts, and the addresses that links lead to. What is left alone has these too.
    pub secrets: Vec<Secret>,
    pub warnings: Vec<Warning>,
}

impl Report {
    pub(crate) fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            notice: None,
            stated: Stated::default(),
            veiled: false,
            selected: false,
            varies: false,
            language: String::new(),
            assets: Vec::new(),
            secrets: Vec::new(),
            warnings: Vec::new(),
        }
    }
}
