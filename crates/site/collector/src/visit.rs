//! Joins views into visits, and settles each one's outcome.

use std::collections::HashSet;

use hedgerow_core::sign::Signs;
use hedgerow_crawlers::{Counts, Fate, Request, Standing, Traffic};

use crate::caller::{Caller, Witness};
use crate::time::{DAY, HOUR};

/// A crawler that never pauses still settles.
const LONGEST: i64 = HOUR;

/// What is known of one view. Times are Unix milliseconds.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub id: String,
    /// Equal for one address and user agent, on one site and day.
    pub visitor: i64,
    /// Equal for one address, on one site and day.
    pub source: i64,
    /// When its first and its latest beacon arrived.
    pub first_seen: i64,
    pub last_seen: i64,
    /// When it began, going by the beacon's age. Beacons can overtake each other.
    pub began: i64,
    pub snapshot: String,
    pub notice: String,
    pub path: String,
    pub signs: Signs,
    pub signs_at_load: Signs,
    /// Clicks, inputs and submits. Scrolling is only reading.
    pub actions: i64,
    pub caller: Caller,
    /// The proxy sent it a list of contacts in the clear.
    pub lists_contacts: bool,
    /// Its words were not those drawn for its visitor: it was Markdown, a cache's copy of another's
    /// page, or a forger's own choice.
    pub is_undrawn: bool,
}

/// What a visit is known to have done. The names are in the CSV and the metrics.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Outcome {
    /// After one page. What it did with that page is not known.
    Left,
    Continued,
    /// It has them, whether or not it went on.
    GotContacts,
}

impl Outcome {
    pub(crate) fn of(continued: bool, got_contacts: bool) -> Self {
        match (continued, got_contacts) {
            (_, true) => Self::GotContacts,
            (true, false) => Self::Continued,
            (false, false) => Self::Left,
        }
    }
}

/// Views of one visitor with no long pause between them.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub views: &'a [View],
    /// Its notice is the one credited.
    pub first: &'a View,
    counted: bool,
    last_seen: i64,
}

impl Visit<'_> {
    /// It teaches the bandit, and counts toward lift. Only [`settle`] decides that it does.
    pub fn is_counted(&self) -> bool {
        self.counted
    }

    /// It went on after the notice. That is all that a notice can change, since the first page is
    /// sent before it is read, so this alone is what the bandit learns from.
    pub fn continued(&self) -> bool {
        self.pages().count() > 1 || self.views.iter().any(|view| view.actions > 0)
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.continued(), self.views.iter().any(|view| view.lists_contacts))
    }

    /// Its operator vouches for it.
    pub fn is_verified(&self) -> bool {
        self.views.iter().any(|view| view.caller.standing == Standing::Verified)
    }

    /// The proxy and the page may each have seen a view, so these are of the one that saw more.
    pub fn pages(&self) -> impl Iterator<Item = &View> {
        let by_proxy = |view: &&View| view.caller.witness == Witness::Proxy;
        let proxy_saw_more = 2 * self.views.iter().filter(by_proxy).count() > self.views.len();
        self.views.iter().filter(move |view| by_proxy(view) == proxy_saw_more)
    }

    pub fn signs(&self) -> Signs {
        Signs(self.views.iter().fold(0, |all, view| all | view.signs.0))
    }
}

/// The views that nothing else has counted, as requests.
pub(crate) fn traffic(visits: &[Visit]) -> Traffic {
    let mut traffic = Traffic::default();
    for visit in visits {
        let signs = visit.signs();
        for view in visit.views.iter().filter(|view| view.caller.witness == Witness::Page) {
            let (name, kind) = view.caller.name_and_kind(signs);
            let counts = Counts::of(1, view.caller.standing, Fate::Served, false);
            traffic.add(Request { name, kind, time: view.began, target: &view.path, counts });
        }
    }
    traffic
}

/// `views` are in order of `visitor`, then of `first_seen`. `gap` is the silence that ends a visit.
pub fn join(mut views: &[View], gap: i64) -> impl Iterator<Item = Visit<'_>> {
    std::iter::from_fn(move || {
        let (opener, mut last_seen) = (views.first()?, views.first()?.last_seen);
        let belongs = |view: &&View| {
            let joins = view.visitor == opener.visitor && view.first_seen < last_seen + gap;
            last_seen = if joins { last_seen.max(view.last_seen) } else { last_seen };
            joins
        };
        let (own, rest) = views.split_at(1 + views[1..].iter().take_while(belongs).count());
        views = rest;
        Some(Visit {
            views: own,
            first: own.iter().min_by_key(|view| view.began)?,
            counted: false,
            last_seen,
        })
    })
}

/// The visits that are over, oldest first. `counted` holds the sources that have had their say
/// today.
pub fn settle<'a>(
    views: &'a [View],
    gap: i64,
    now: i64,
    counted: &mut HashSet<i64>,
) -> Vec<Visit<'a>> {
    let is_over = |visit: &Visit| {
        now >= visit.last_seen + gap || now >= visit.views[0].first_seen + LONGEST.max(gap)
    };
    let mut visits: Vec<_> = join(views, gap).filter(is_over).collect();
    visits.sort_by_key(|visit| visit.views[0].first_seen);
    for visit in &mut visits {
        let first = visit.first;
        // At midnight the salt changes and cuts visits in two, so both halves could look as if they
        // left.
        let near_midnight = (first.first_seen + gap.min(HOUR)).rem_euclid(DAY) < 2 * gap.min(HOUR);
        // An agent that shows itself only by acting can never be seen to halt.
        let is_seen_at_once =
            first.signs_at_load.automated() || first.caller.witness == Witness::Proxy;
        visit.counted = is_seen_at_once
            && first.caller.teaches(first.signs)
            && !first.is_undrawn
            && !near_midnight
            && counted.insert(first.source);
    }
    visits
}
