//! The built-in notices, and the purposes that they name. The words are in `data/`.
//!
//! A built-in notice is a template: one sentence a line, where a line that starts with a purpose's
//! name and `=` is used only if the owner chose that purpose. A snapshot holds the English words
//! for every purpose. They are narrowed and translated when they are shown, so that one notice has
//! one id and one record on every page.

mod first;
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

    fn fill(self, template: &str) -> String {
        let mut text = String::new();
        for line in parts(template, b'\n') {
            let sentence = match around(line, b'=') {
                (_, "") => line,
                (purpose, sentence) if self.has(purpose) => sentence,
                _ => continue,
            };
            let separator = if text.is_empty() { "" } else { " " };
            append(&mut text, &[separator, sentence]);
        }
        text
    }

    /// The words to show for a notice. A built-in one names only these purposes, whichever
    /// snapshot it came in, and takes the `translation` of its template if there is one. Any
    /// other is shown as written.
    pub fn word(self, notice: &Notice, translation: Option<&str>) -> String {
        if notice.text == Self::ALL.fill(TEMPLATE) {
            return self.fill(translation.unwrap_or(TEMPLATE));
        }
        match first::NOTICES.iter().find(|(_, old)| first::fill(old, Self::ALL) == notice.text) {
            Some((_, template)) => first::fill(template, self),
            None => join(&[&notice.text]),
        }
    }
}

fn notice(id: &str, text: String, position: Position) -> Notice {
    Notice { id: Id(join(&[id])), text, position, ..Notice::blank() }
}

/// The built-in notices, naming every purpose.
pub fn snapshot() -> Snapshot {
    let notices = Vec::from([notice(NOTICE_ID, Purposes::ALL.fill(TEMPLATE), POSITION)]);
    Snapshot::trusted(Id(join(&[SNAPSHOT_ID])), notices)
}

/// What earlier releases had built in.
#[cfg(feature = "std")]
pub fn earlier_snapshots() -> [Snapshot; 1] {
    let notices = first::NOTICES
        .map(|(id, template)| notice(id, first::fill(template, Purposes::ALL), Position::Early));
    [Snapshot::trusted(Id("builtin-1".into()), notices.into())]
}
