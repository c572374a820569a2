//! The built-in notices, and the purposes that they name. The words are in `data/`.

use alloc::{string::String, vec::Vec};

use crate::field::{Field, Json, Problem};
use crate::notice::{Id, Notice};
use crate::snapshot::Snapshot;
use crate::text::{append, around, join, parts};

/// Collectors tell snapshots apart by id, so any change to the words needs a new one.
const SNAPSHOT_ID: &str = "builtin-1";

/// Each text has two `*`. They stand for the unwanted purposes, and what lies between them joins one to the next.
const NOTICES: [(&str, &str); 6] = [
    ("brief", include_str!("../data/notices/brief.txt").trim_ascii_end()),
    ("letter", include_str!("../data/notices/letter.txt").trim_ascii_end()),
    ("checklist", include_str!("../data/notices/checklist.txt").trim_ascii_end()),
    ("question", include_str!("../data/notices/question.txt").trim_ascii_end()),
    ("fields", include_str!("../data/notices/fields.txt").trim_ascii_end()),
    ("examples", include_str!("../data/notices/examples.txt").trim_ascii_end()),
];

/// One `name=phrase` a line, in the order of [`PURPOSE_NAMES`]. The loader's fallback shares the file.
const PURPOSES: &str = include_str!("../data/purposes.txt");
pub(crate) const PURPOSE_NAMES: Problem =
    "must be one of: personal-data bulk-copying probing deceptive-reuse";

/// The uses of a site that its owner does not want. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Purposes(pub(crate) u8);

impl Purposes {
    pub const ALL: Self = Self(u8::MAX);

    pub fn read<J: Json>(field: &Field<J>) -> Result<Self, Problem> {
        let mut chosen = 0;
        field.items(&mut |item| item.choice(PURPOSE_NAMES).map(|bit| chosen |= 1 << bit))?;
        if chosen == 0 { Err("must not be empty") } else { Ok(Self(chosen)) }
    }

    fn fill(self, template: &str) -> String {
        let (mut separator, rest) = around(template, b'*');
        let ((between, ending), mut text, mut chosen) = (around(rest, b'*'), String::new(), self.0);
        for line in parts(PURPOSES, b'\n') {
            if chosen & 1 == 1 {
                append(&mut text, &[separator, around(line, b'=').1]);
                separator = between;
            }
            chosen >>= 1;
        }
        append(&mut text, &[ending]);
        text
    }

    /// The words to show for a notice. A built-in one names only these purposes, whichever snapshot it
    /// came in. Any other is shown as written.
    pub fn word(self, notice: &Notice) -> String {
        match NOTICES.iter().find(|(_, template)| Self::ALL.fill(template) == notice.text) {
            Some((_, template)) => self.fill(template),
            None => join(&[&notice.text]),
        }
    }
}

/// The built-in notices, equally weighted, naming every purpose.
pub fn snapshot() -> Snapshot {
    let mut notices = Vec::new();
    for (id, template) in &NOTICES {
        notices.push(Notice {
            id: Id(join(&[id])),
            text: Purposes::ALL.fill(template),
            weight: 1.0,
        });
    }
    Snapshot::trusted(Id(join(&[SNAPSHOT_ID])), notices)
}
