//! The notices of `builtin-1` and `builtin-2`. Built pages still report under those snapshots, and
//! owners' exported snapshots hold their words, so the words stay as they are.

use alloc::{string::String, vec, vec::Vec};

use super::{Purposes, Words};
use crate::notice::{Id, Notice};
use crate::place::Position;
use crate::snapshot::Snapshot;
use crate::text::{append, around, parts};

macro_rules! first {
    ($id:literal) => {
        ($id, include_str!(concat!("../../data/retired/builtin-1/", $id, ".txt")).trim_ascii_end())
    };
}

/// Each text has two `*`. They stand for the unwanted purposes, and what lies between them joins
/// one to the next.
const FIRST: [(&str, &str); 6] = [
    first!("brief"),
    first!("letter"),
    first!("checklist"),
    first!("question"),
    first!("fields"),
    first!("examples"),
];
/// One `name=phrase` a line.
const PHRASES: &str = include_str!("../../data/retired/builtin-1/purposes.txt");
const SECOND: &str = include_str!("../../data/retired/builtin-2.txt");

fn fill_first(template: &str, purposes: Purposes) -> String {
    let (mut separator, rest) = around(template, b'*');
    let (between, ending) = around(rest, b'*');
    let mut text = String::new();
    for line in parts(PHRASES, b'\n') {
        let (purpose, phrase) = around(line, b'=');
        if purposes.has(purpose) {
            append(&mut text, &[separator, phrase]);
            separator = between;
        }
    }
    append(&mut text, &[ending]);
    text
}

fn naming(purposes: Purposes) -> [Snapshot; 2] {
    let first = FIRST.map(|(id, template)| Notice {
        id: Id(id.into()),
        text: fill_first(template, purposes),
        ..Notice::blank()
    });
    let Words { text, brief } = purposes.fill(SECOND);
    let second = Notice {
        id: Id("replies".into()),
        text,
        brief,
        position: Position::Last,
        ..Notice::blank()
    };
    [
        Snapshot::trusted(Id("builtin-1".into()), first.into()),
        Snapshot::trusted(Id("builtin-2".into()), vec![second]),
    ]
}

pub fn snapshots() -> [Snapshot; 2] {
    naming(Purposes::ALL)
}

/// The snapshot as pages get it: any retired notice in it names only these purposes.
pub fn narrow(mut snapshot: Snapshot, purposes: Purposes) -> Snapshot {
    let [whole, narrowed] = [Purposes::ALL, purposes].map(|purposes| -> Vec<_> {
        naming(purposes).into_iter().flat_map(|snapshot| snapshot.notices).collect()
    });
    for notice in &mut snapshot.notices {
        if let Some(at) = whole.iter().position(|known| known.text == notice.text) {
            notice.text.clone_from(&narrowed[at].text);
            if notice.brief == whole[at].brief {
                notice.brief.clone_from(&narrowed[at].brief);
            }
        }
    }
    snapshot
}
