//! Crawlers' requests that wait to be counted. A request only adds one to a table in memory.

use std::collections::HashMap;
use std::mem::take;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use hedgerow_crawlers::robots::Rules;
use hedgerow_crawlers::{Crawler, Standing, Traffic};

/// Past these many in a round, a request still counts, but for no page, or from no address.
const MAX_TARGETS: usize = 500;
const MAX_SIGHTINGS: usize = 2000;
const MAX_TARGET_BYTES: usize = 1024;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Sighting {
    pub crawler: Arc<Crawler>,
    pub address: Option<IpAddr>,
    /// As far as it was known at the time.
    pub standing: Standing,
    pub refused: bool,
}

#[derive(Default)]
struct Round {
    /// Requests by target. The empty one stands for those past the limit.
    seen: HashMap<Sighting, HashMap<String, i64>>,
    targets: usize,
}

/// What lasts from one round to the next.
#[derive(Default)]
pub struct Ledger {
    pub unsaved: Traffic,
    pub is_failing: bool,
    pub robots: Option<Rules>,
    /// When the site was last asked for its robots.txt.
    pub asked: Option<Instant>,
}

#[derive(Default)]
pub struct Census {
    round: std::sync::Mutex<Round>,
    pub ledger: tokio::sync::Mutex<Ledger>,
}

impl Census {
    fn round(&self) -> std::sync::MutexGuard<'_, Round> {
        self.round.lock().expect("nothing panics while holding this lock")
    }

    /// Ends the round.
    pub fn take(&self) -> HashMap<Sighting, HashMap<String, i64>> {
        take(&mut *self.round()).seen
    }

    pub fn note(&self, mut sighting: Sighting, target: &str) {
        let Round { seen, targets } = &mut *self.round();
        if seen.len() >= MAX_SIGHTINGS && !seen.contains_key(&sighting) {
            sighting.address = None;
        }
        let own = seen.entry(sighting).or_default();
        let target = &target[..target.floor_char_boundary(MAX_TARGET_BYTES)];
        if let Some(requests) = own.get_mut(target) {
            *requests += 1;
            return;
        }
        // Each keeps its first, so that one crawler's flood hides no other's page.
        let has_room = *targets < MAX_TARGETS || own.is_empty();
        *targets += 1;
        *own.entry(if has_room { target.into() } else { String::new() }).or_default() += 1;
    }
}
