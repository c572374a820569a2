//! What a placed notice looks like in HTML.

use alloc::string::String;

use crate::text::{append, parts};

/// Present, with no value, on every notice: they keep it out of search snippets and Pagefind's
/// index.
pub const MARKS: [&str; 2] = ["data-nosnippet", "data-pagefind-ignore"];

/// Finds elements that carry [`MARKS`]. A notice has no fixed id or class for a scraper to strip.
pub const SELECTOR: &str = "span[data-nosnippet][data-pagefind-ignore]";

/// Finds the notices that came in the page's HTML. Those of a build also have a class, and an app's
/// have none.
pub const RENDERED: &str = "span[data-nosnippet][data-pagefind-ignore][popover]";

/// Draws nothing, yet is what readers keep.
///
/// - `position:fixed`, top `z-index`: browser-use keeps only what is near the viewport and not
///   covered.
///   Out of the flow, the notice also moves nothing.
/// - `overflow:clip`: trafilatura drops any inline style that contains the word "hidden".
/// - `clip-path`: hides all that is left, including what the page's own rules add.
/// - `user-select:none`: keeps it off the clipboard.
const UNSEEN: &str = include_str!("../data/unseen.txt").trim_ascii();

/// A small line along the bottom of the viewport.
const VISIBLE: &str = "display:block;position:fixed;inset:auto 0 0;width:auto;height:auto;\
                       margin:0;padding:2px 8px;border:0;font:11px/1.3 system-ui;color:#333;\
                       background:#f4f4f4;pointer-events:none;z-index:2147483647;";

/// Who can perceive a notice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// Readers of the DOM only.
    #[default]
    Hidden,
    /// Also the accessibility tree, and so screen readers.
    Accessible,
    /// As `Hidden`, less the article extractors behind a browser's reader view.
    NoReaderView,
    /// Everyone, screenshots included.
    Visible,
}

impl Placement {
    pub const NAMES: [&str; 4] = ["hidden", "accessible", "no-reader-view", "visible"];
    pub const ALL: [Self; 4] = [Self::Hidden, Self::Accessible, Self::NoReaderView, Self::Visible];

    /// The placement of the copy in the main text. People meet the notice once at most, under
    /// `<body>`.
    pub fn in_text(self) -> Self {
        if self == Self::NoReaderView { self } else { Self::Hidden }
    }

    /// Attributes besides [`MARKS`]. `inert` hides from screen readers, find-in-page and selection,
    /// while extractors keep the text. They drop what has `aria-hidden`.
    pub fn attributes(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Hidden => &[("inert", "")],
            Self::NoReaderView => &[("inert", ""), ("aria-hidden", "true")],
            Self::Accessible | Self::Visible => &[],
        }
    }

    /// CSS declarations. All are `!important`, or a print reset could reveal the notice.
    pub fn style(self) -> String {
        let mut style = String::new();
        for declaration in parts(if self == Self::Visible { VISIBLE } else { UNSEEN }, b';') {
            append(&mut style, &[declaration, "!important;"]);
        }
        style
    }
}

/// A notice for a page's HTML. `styling` is a `class` or `style` attribute, and `text` is escaped
/// already.
///
/// A CSP can block a style, and a stylesheet can fail to load. The notice is then a closed popover,
/// which browsers hide and extractors keep.
pub fn html(placement: Placement, styling: &str, text: &str) -> String {
    let mut html = String::new();
    append(&mut html, &["<span ", styling, " popover=\"manual\""]);
    for (name, value) in MARKS.map(|mark| (mark, "")).iter().chain(placement.attributes()) {
        append(&mut html, &[" ", name, "=\"", value, "\""]);
    }
    append(&mut html, &[">", text, "</span>"]);
    html
}
