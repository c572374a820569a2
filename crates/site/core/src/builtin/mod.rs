//! The built-in notices, and the purposes that they name. The words are in `data/`.
//!
//! The built-in notice is a template: its text, a line with `#`, and its brief. Lines are joined by
//! spaces. One that starts with a purpose's name and `=` is used only if the owner chose that
//! purpose, and what it has ahead of a `|` only after another such line.
//!
//! A snapshot holds the English words for every purpose. They are narrowed and translated when
//! they are shown, so that one notice has one id and one record on every page.

#[cfg(feature = "std")]
mod first;
mod narrow;
#[cfg(feature = "std")]
pub mod translation;

use alloc::{string::String, vec::Vec};

use crate::field::{Field, Json, Problem};
use crate::notice::{Id, Notice};
use crate::place::Position;
use crate::snapshot::Snapshot;
use crate::text::{append, around, join, parts};

/// Collectors tell snapshots apart by id, so any change to the words needs a new one.
const SNAPSHOT_ID: &str = "builtin-2";

/// The loader's fallback shares the file.
const TEMPLATE: &str = include_str!("../../data/notices/en.txt");
const NOTICE_ID: &str = "replies";
const POSITION: Position = Position::Last;

/// The uses of a site that its owner does not want, as bits. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Purposes(u8);

impl Purposes {
    pub const ALL: Self = Self(u8::MAX);
    pub const NAMES: [&str; 4] = ["personal-data", "bulk-copying", "probing", "deceptive-reuse"];

    pub fn read<J: Json>(field: &Field<J>) -> Result<Self, Problem> {
        let mut chosen = 0;
        field.items(&mut |item| item.choice(&Self::NAMES).map(|bit| chosen |= 1 << bit))?;
        if chosen == 0 { Err("must not be empty") } else { Ok(Self(chosen)) }
    }

    pub fn has(self, name: &str) -> bool {
        Self::NAMES
            .iter()
            .position(|known| *known == name)
            .is_some_and(|bit| self.0 >> bit & 1 == 1)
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
    /// snapshot it came in, and takes the `translation` of its template if there is one. Any
    /// other is shown as written.
    pub fn word(self, notice: &Notice, translation: Option<&str>) -> Words {
        let english = Self::ALL.fill(TEMPLATE);
        if notice.text == english.text && notice.brief == english.brief {
            return self.fill(translation.unwrap_or(TEMPLATE));
        }
        self.word_another(notice)
    }

    #[inline(never)]
    fn word_another(self, notice: &Notice) -> Words {
        let text = narrow::narrow(&notice.text, self).unwrap_or_else(|| join(&[&notice.text]));
        let brief = join(&[if notice.brief.is_empty() { &text } else { &notice.brief }]);
        Words { text, brief }
    }
}

/// What a page says.
#[derive(Default)]
pub struct Words {
    /// Last in the page.
    pub text: String,
    /// In its main text.
    pub brief: String,
}

/// The built-in notices, naming every purpose.
pub fn snapshot() -> Snapshot {
    let Words { text, brief } = Purposes::ALL.fill(TEMPLATE);
    let notice =
        Notice { id: Id(join(&[NOTICE_ID])), text, brief, position: POSITION, ..Notice::blank() };
    Snapshot::trusted(Id(join(&[SNAPSHOT_ID])), Vec::from([notice]))
}

/// What earlier releases had built in.
#[cfg(feature = "std")]
pub fn earlier_snapshots() -> [Snapshot; 1] {
    let notices = first::NOTICES.map(|(id, template)| Notice {
        id: Id(id.into()),
        text: first::fill(template, &|_| true),
        ..Notice::blank()
    });
    [Snapshot::trusted(Id("builtin-1".into()), notices.into())]
}
