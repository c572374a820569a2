//! Once a second, checks what the census and the lessons have noted against lookups and
//! robots.txt, which may take a while, and hands the sums to the collector.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use hedgerow_collector::Site;
use hedgerow_crawlers::{Counts, Crawler, Pace, Request, Standing, Traffic};
use hedgerow_lookups::Verifier;
use tokio::time::{Instant, timeout_at};

use crate::census::Sighting;
use crate::front::Front;
use crate::shared::Shared;

/// While the database is away, a site's sums wait in memory with at most this many pages.
const MAX_UNSAVED_PAGES: usize = 5000;

/// What lasts from one round to the next.
#[derive(Default)]
pub struct Ledger {
    unsaved: HashMap<Arc<Site>, Traffic>,
    paces: HashMap<(Arc<Site>, Arc<Crawler>), Pace>,
    is_failing: bool,
}

struct Round<'a> {
    fronts: &'a [Arc<Front>],
    /// What lookups have not settled by then is unchecked.
    deadline: Instant,
}

impl Round<'_> {
    /// `None` for a site that a reload has taken away. Its last requests count all the same.
    fn front(&self, site: &Site) -> Option<&Front> {
        let has_it = |front: &&Arc<Front>| front.origins.iter().any(|origin| **origin == *site);
        self.fronts.iter().find(has_it).map(|front| &**front)
    }

    async fn look_up(&self, site: &Site, crawler: &Arc<Crawler>, address: IpAddr) -> Standing {
        let Some(front) = self.front(site) else { return Standing::Unchecked };
        let settled = front.verifier.settled(crawler, address);
        timeout_at(self.deadline, settled).await.unwrap_or_default()
    }

    async fn add_up(&self, shared: &Shared, ledger: &mut Ledger) {
        let (seen, time) = (shared.census.take(), jiff::Timestamp::now().as_millisecond());
        let checks = stream::iter(seen).map(|(mut sighting, targets)| async move {
            if let (Standing::Unchecked, Some(address)) = (sighting.standing, sighting.address) {
                sighting.standing = self.look_up(&sighting.site, &sighting.crawler, address).await;
            }
            (sighting, targets)
        });
        let checked: Vec<_> = checks.buffer_unordered(Verifier::WIDTH).collect().await;
        let was_seen = |front: &&Arc<Front>| checked.iter().any(|(it, _)| it.site == *front.name());
        join_all(self.fronts.iter().filter(was_seen).map(|front| front.refresh_robots())).await;
        for (Sighting { site, crawler, standing, is_page, fate, .. }, targets) in checked {
            let mut robots = match self.front(&site) {
                Some(front) => Some(front.robots.lock().await),
                None => None,
            };
            let pace = ledger.paces.entry((site.clone(), crawler.clone())).or_default();
            let is_its_page = is_page && standing != Standing::Forged;
            let peak = pace.add(time, if is_its_page { targets.values().sum() } else { 0 });
            let unsaved = ledger.unsaved.entry(site).or_default();
            for (target, requests) in targets {
                let rules = robots.as_mut().and_then(|robots| robots.rules.as_mut());
                let forbidden =
                    !target.is_empty() && rules.is_some_and(|it| it.forbids(&crawler, &target));
                let has_room = unsaved.pages.len() < MAX_UNSAVED_PAGES;
                unsaved.add(Request {
                    name: &crawler.name,
                    kind: crawler.kind(),
                    time,
                    target: if has_room { &target } else { "" },
                    counts: Counts { peak, ..Counts::of(requests, standing, fate, forbidden) },
                });
            }
        }
    }

    /// With the database away the lessons are dropped, which only makes learning slower.
    async fn teach(&self, shared: &Shared) {
        let (until, mut pages) = (jiff::Timestamp::now().as_millisecond(), shared.lessons.take());
        for page in pages.iter_mut().filter(|page| page.standing == Standing::Unchecked) {
            page.standing = self.look_up(&page.site, &page.crawler, page.address).await;
        }
        if let Some(collector) = shared.collector.collector() {
            collector.add_served(pages).await.ok();
            collector.has_all_served_before(until);
        }
    }
}

async fn save(shared: &Shared, ledger: &mut Ledger) {
    let Some(collector) = shared.collector.collector() else { return };
    while let Some((site, traffic)) = ledger.unsaved.iter().next() {
        let (site, result) = (site.clone(), collector.add_traffic(site, traffic).await);
        match (result, std::mem::replace(&mut ledger.is_failing, true)) {
            (Ok(()), _) => ledger.unsaved.remove(&site),
            (Err(error), false) => return tracing::warn!(%error, "counts wait in memory"),
            (Err(_), true) => return,
        };
        ledger.is_failing = false;
    }
}

pub async fn count(shared: &Shared, fronts: &[Arc<Front>], ledger: &mut Ledger, deadline: Instant) {
    let round = Round { fronts, deadline };
    round.add_up(shared, ledger).await;
    round.teach(shared).await;
    save(shared, ledger).await;
}
