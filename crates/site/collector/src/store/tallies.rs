//! Sums over visits, so that the dashboard's cost does not grow with their number.

use std::collections::BTreeMap;

use crate::time::{DAY, HOUR};
use crate::visit::{Outcome, Visit};

/// What a tally's name is, and what it counts. The kinds' own names are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Kind {
    /// Visits, by the hour since 1970.
    Hour,
    /// All views, under no name.
    Views,
    /// Visits, by sign.
    Sign,
    /// Visits, by snapshot.
    Snapshot,
    /// Reports from pages' guards, by tool and rule.
    Refusal,
    /// The rest are visits by notice.
    Left,
    Continued,
    GotContacts,
    Counted,
    CountedLeft,
    CountedContacts,
    /// Counted too.
    Verified,
    VerifiedLeft,
}

impl Kind {
    pub const BY_NOTICE: [Self; 8] = [
        Self::Left,
        Self::Continued,
        Self::GotContacts,
        Self::Counted,
        Self::CountedLeft,
        Self::CountedContacts,
        Self::Verified,
        Self::VerifiedLeft,
    ];
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub kind: Kind,
    pub day: i64,
    pub name: String,
}

/// A visit that is still open has no outcome yet.
pub fn tally(visits: &[Visit], settled: bool) -> BTreeMap<Key, i64> {
    let mut tallies = BTreeMap::new();
    for visit in visits {
        let first = visit.first;
        let mut count = |kind, name: &str| {
            let key = Key { kind, day: first.began / DAY, name: name.into() };
            *tallies.entry(key).or_default() += 1;
        };
        count(Kind::Hour, &(first.began / HOUR).to_string());
        count(Kind::Snapshot, &first.snapshot);
        visit.pages().for_each(|_| count(Kind::Views, ""));
        visit.signs().names().for_each(|sign| count(Kind::Sign, sign));
        let is = |outcome| settled && visit.outcome() == outcome;
        let (counted, verified) = (visit.is_counted(), visit.is_counted() && visit.is_verified());
        for (kind, applies) in [
            (Kind::Left, is(Outcome::Left)),
            (Kind::Continued, is(Outcome::Continued)),
            (Kind::GotContacts, is(Outcome::GotContacts)),
            (Kind::Counted, counted),
            (Kind::CountedLeft, counted && is(Outcome::Left)),
            (Kind::CountedContacts, counted && is(Outcome::GotContacts)),
            (Kind::Verified, verified),
            (Kind::VerifiedLeft, verified && is(Outcome::Left)),
        ] {
            if applies {
                count(kind, &first.notice);
            }
        }
    }
    tallies
}
