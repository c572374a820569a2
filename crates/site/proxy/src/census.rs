//! Counts crawlers' requests.
//!
//! A request only adds one to a table in memory. Once a second, that table is checked against
//! lookups and robots.txt, which may take a while, and its sums go to the collector.

use std::collections::HashMap;
use std::mem::take;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use hedgerow_crawlers::{Counts, Crawler, Request, Standing, Traffic};
use hedgerow_lookups::Verifier;
use tokio::time::{Instant, timeout_at};

use crate::relay::Proxy;
use crate::robots::Remembered;

const ROUND: Duration = Duration::from_secs(1);
/// For the lookups of one round. What they have not settled by then is unchecked.
const PATIENCE: Duration = Duration::from_secs(5);
/// Past these many in a round, a request still counts, but for no page, or from no address.
const MAX_TARGETS: usize = 500;
const MAX_SIGHTINGS: usize = 2000;
const MAX_TARGET_BYTES: usize = 1024;
/// While the database is away, sums wait in memory with at most this many pages.
const MAX_UNSAVED_PAGES: usize = 5000;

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

#[derive(Default)]
struct Ledger {
    unsaved: Traffic,
    robots: Remembered,
    is_failing: bool,
}

#[derive(Default)]
pub struct Census {
    round: std::sync::Mutex<Round>,
    ledger: tokio::sync::Mutex<Ledger>,
}

impl Census {
    fn round(&self) -> std::sync::MutexGuard<'_, Round> {
        self.round.lock().expect("nothing panics while holding this lock")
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

impl Proxy {
    pub(crate) async fn keep_counting(&self) {
        loop {
            tokio::time::sleep(ROUND).await;
            self.count(Instant::now() + PATIENCE).await;
        }
    }

    /// Lets the round that is under way end, and saves the rest.
    pub(crate) async fn stop_counting(&self) {
        tokio::time::timeout(2 * PATIENCE, self.count(Instant::now() + ROUND)).await.ok();
    }

    pub(crate) async fn standing(&self, sighting: &Sighting, deadline: Instant) -> Standing {
        match sighting.address.filter(|_| sighting.standing == Standing::Unchecked) {
            Some(address) => {
                let settled = self.verifier.settled(&sighting.crawler, address);
                timeout_at(deadline, settled).await.unwrap_or_default()
            }
            None => sighting.standing,
        }
    }

    async fn count(&self, deadline: Instant) {
        let ledger = &mut *self.census.ledger.lock().await;
        let (seen, time) = (take(&mut *self.census.round()).seen, jiff::Timestamp::now());
        let checks = stream::iter(seen).map(|(sighting, targets)| async move {
            (self.standing(&sighting, deadline).await, sighting, targets)
        });
        let checked: Vec<_> = checks.buffer_unordered(Verifier::WIDTH).collect().await;
        if !checked.is_empty() {
            self.refresh_robots(&mut ledger.robots).await;
        }
        for (standing, Sighting { crawler, refused, .. }, targets) in checked {
            for (target, requests) in targets {
                let forbidden = !target.is_empty() && ledger.robots.forbids(&crawler, &target);
                let has_room = ledger.unsaved.pages.len() < MAX_UNSAVED_PAGES;
                ledger.unsaved.add(Request {
                    name: &crawler.name,
                    kind: crawler.kind(),
                    time: time.as_millisecond(),
                    target: if has_room { &target } else { "" },
                    counts: Counts::of(requests, standing, refused, forbidden),
                });
            }
        }
        self.teach(deadline).await;
        self.save(ledger).await;
    }

    async fn save(&self, ledger: &mut Ledger) {
        let collector = self.own.collector().filter(|_| !ledger.unsaved.periods.is_empty());
        let Some(collector) = collector else { return };
        let result = collector.add_traffic(self.own.site(), &ledger.unsaved).await;
        match &result {
            Ok(()) => ledger.unsaved = Traffic::default(),
            Err(error) if !ledger.is_failing => tracing::warn!(%error, "counts wait in memory"),
            Err(_) => {}
        }
        ledger.is_failing = result.is_err();
    }
}
