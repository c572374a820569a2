//! Sums over crawlers' requests. They hold no address, user agent or query.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::Serialize;

use crate::crawler::Standing;
use crate::kind::Kind;

const HOUR: i64 = 3_600_000;
/// A longer path is cut here.
const MAX_PATH_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub requests: i64,
    pub verified: i64,
    pub forged: i64,
    pub refused: i64,
    /// For what robots.txt forbade.
    pub disobedient: i64,
    /// Answered with 429.
    pub slowed: i64,
    /// The most pages that were asked for in one minute. This one is no sum.
    pub peak: i64,
}

/// What a server did with a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Fate {
    #[default]
    Served,
    Refused,
    Slowed,
}

impl Counts {
    /// A forger's disobedience is not held against the crawler that it names.
    pub fn of(requests: i64, standing: Standing, fate: Fate, forbidden: bool) -> Self {
        let those = |is_so: bool| if is_so { requests } else { 0 };
        Self {
            requests,
            verified: those(standing == Standing::Verified),
            forged: those(standing == Standing::Forged),
            refused: those(fate == Fate::Refused),
            slowed: those(fate == Fate::Slowed),
            peak: 0,
            disobedient: those(forbidden && standing != Standing::Forged),
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.requests += more.requests;
        self.verified += more.verified;
        self.forged += more.forged;
        self.refused += more.refused;
        self.disobedient += more.disobedient;
        self.slowed += more.slowed;
        self.peak = self.peak.max(more.peak);
    }
}

/// One crawler's pages in each of the last few minutes. A log's lines are only roughly in order.
#[derive(Default)]
pub struct Pace([(i64, i64); 8]);

impl Pace {
    /// Returns how many that makes in the minute of `time`, which is in Unix milliseconds.
    pub fn add(&mut self, time: i64, pages: i64) -> i64 {
        let minute = time.div_euclid(60_000);
        let slot = &mut self.0[minute as usize % self.0.len()];
        *slot = (minute, pages + if slot.0 == minute { slot.1 } else { 0 });
        slot.1
    }
}

/// A crawler and its figures, as JSON lists it.
#[derive(Clone, Serialize)]
pub struct Visitor {
    pub name: String,
    pub operator: String,
    pub kind: Kind,
    #[serde(flatten)]
    pub counts: Counts,
}

impl Visitor {
    pub fn busiest_first(visitors: &mut [Self]) {
        visitors.sort_by(|a, b| (b.counts.requests, &a.name).cmp(&(a.counts.requests, &b.name)));
    }
}

/// One or more requests that are alike.
pub struct Request<'a> {
    pub name: &'a str,
    pub kind: Kind,
    /// Unix milliseconds.
    pub time: i64,
    /// Any query is dropped. If empty, it counts for no page.
    pub target: &'a str,
    pub counts: Counts,
}

/// A request from an access log.
pub struct Line<'a> {
    pub hash: i64,
    /// The hash of as much as says anything, by which it is known if it was read half written.
    pub stem: i64,
    pub is_ended: bool,
    pub request: Request<'a>,
}

/// Hours and days count from 1970, UTC.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period {
    pub hour: i64,
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Page {
    pub day: i64,
    pub name: String,
    pub path: String,
}

#[derive(Default)]
pub struct Traffic {
    pub periods: BTreeMap<Period, Counts>,
    pub pages: BTreeMap<Page, Counts>,
}

impl Traffic {
    pub fn add(&mut self, Request { name, kind, time, target, counts }: Request) {
        let hour = time.div_euclid(HOUR);
        *self.periods.entry(Period { hour, name: name.into(), kind }).or_default() += counts;
        let path = target.split(['?', '#']).next().unwrap_or_default();
        let encoded = percent_encoding::utf8_percent_encode(path, percent_encoding::CONTROLS);
        let path: String = encoded.flat_map(str::chars).take(MAX_PATH_BYTES).collect();
        if !path.is_empty() {
            let page = Page { day: hour.div_euclid(24), name: name.into(), path };
            *self.pages.entry(page).or_default() += Counts { peak: 0, ..counts };
        }
    }
}
