//! The built-in notices, and the purposes that they name. The words are in `data/`.
//!
//! Each is a template: the last copy's text, a line with `#`, and the brief for the early copies.
//! The brief states the terms, which is what capable models honour. Small ones need the text to
//! give them a reply to say, but that makes capable ones distrust the terms. So only the last
//! notice does so, and it has the least weight.
//!
//! Lines are joined by spaces. One that starts with a purpose's name and `=` is used only if the
//! owner chose that purpose, and what it has ahead of a `|` only after another such line.
//!
//! A snapshot holds the English words for every purpose. They are narrowed and translated when
//! they are shown, so that one notice has one id and one record on every page.

pub mod retired;
pub mod translation;

use alloc::string::String;

use crate::field::{Field, FieldError};
use crate::notice::{Id, Notice};
use crate::snapshot::Snapshot;
use crate::text::{append, around, parts};

/// Collectors tell snapshots apart by id, so any change to the words needs a new one.
pub const SNAPSHOT_ID: &str = "builtin-3";

/// Each notice's id and weight. The prefix keeps clear of owners' ids, and the weights add up to 1,
/// so that a notice which an owner adds gets half of the views.
pub const NOTICES: [(&str, f64); 3] =
    [("builtin:terms", 0.4), ("builtin:letter", 0.4), ("builtin:permissions", 0.2)];

/// The templates of [`NOTICES`] in one language.
macro_rules! templates {
    ($code:literal) => {
        [
            include_str!(concat!("../../data/notices/", $code, "/terms.txt")),
            include_str!(concat!("../../data/notices/", $code, "/letter.txt")),
            include_str!(concat!("../../data/notices/", $code, "/permissions.txt")),
        ]
    };
}
use templates;

pub const ENGLISH: [&str; 3] = templates!("en");

/// The uses of a site that its owner does not want, as bits. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Purposes(u8);

impl Purposes {
    pub const ALL: Self = Self(0b1111);
    pub const NAMES: [&str; 4] = ["personal-data", "bulk-copying", "probing", "deceptive-reuse"];

    pub fn read(field: &Field) -> Result<Self, FieldError> {
        let mut chosen = 0;
        for item in field.items()? {
            chosen |= 1 << item.choice(&Self::NAMES)?;
        }
        field.ensure(chosen != 0, "must not be empty").map(|()| Self(chosen))
    }

    pub fn has(self, name: &str) -> bool {
        Self::NAMES
            .iter()
            .position(|known| *known == name)
            .is_some_and(|bit| self.0 >> bit & 1 == 1)
    }

    /// The terms for where there is no page to hold a notice, a sentence or two at a time. They
    /// are short enough to end within a document's first 1,000 characters.
    pub fn terms(self) -> impl Iterator<Item = &'static str> {
        include_str!("../../data/terms.txt").lines().filter_map(move |line| {
            let Some((purpose, words)) = line.split_once('=') else { return Some(line) };
            self.has(purpose).then_some(words)
        })
    }

    fn fill(self, template: &str) -> Words {
        let (text, brief) = around(template, b'#');
        Words { text: self.join_lines(text), brief: self.join_lines(brief) }
    }

    fn join_lines(self, lines: &str) -> String {
        let (mut text, mut follows_purpose) = (String::new(), false);
        for line in parts(lines, b'\n') {
            let (link, words) = match around(line, b'=') {
                (_, "") => ("", line),
                (purpose, words) if self.has(purpose) => match around(words, b'|') {
                    (_, "") => ("", words),
                    linked => linked,
                },
                _ => continue,
            };
            let separator = if text.is_empty() { "" } else { " " };
            append(&mut text, &[separator, if follows_purpose { link } else { "" }, words]);
            follows_purpose = words != line;
        }
        text
    }

    /// The words to show for a notice. A built-in one names only these purposes, whichever
    /// snapshot it came in, and takes the template that `translate` has for its place in the
    /// built-in snapshot. Any other is shown as written.
    pub fn word(self, notice: &Notice, translate: &dyn Fn(usize) -> Option<String>) -> Words {
        for (index, template) in ENGLISH.iter().enumerate() {
            let english = Self::ALL.fill(template);
            if notice.text == english.text && notice.brief == english.brief {
                return self.fill(translate(index).as_deref().unwrap_or(template));
            }
        }
        let brief = if notice.brief.is_empty() { &notice.text } else { &notice.brief };
        Words { text: notice.text.clone(), brief: brief.clone() }
    }
}

/// What a page says.
pub struct Words {
    /// Last in the page.
    pub text: String,
    /// Early in it.
    pub brief: String,
}

impl Words {
    /// For where there is only one copy.
    pub fn together(self) -> String {
        if self.brief == self.text { self.text } else { self.brief + " " + &self.text }
    }
}

/// The built-in notices, naming every purpose.
pub fn snapshot() -> Snapshot {
    let mut snapshot = Snapshot::trusted(Id(SNAPSHOT_ID.into()), Default::default());
    for (&(id, weight), template) in NOTICES.iter().zip(&ENGLISH) {
        let Words { text, brief } = Purposes::ALL.fill(template);
        snapshot.notices.push(Notice { id: Id(id.into()), text, brief, weight, ..Notice::blank() });
    }
    snapshot
}
