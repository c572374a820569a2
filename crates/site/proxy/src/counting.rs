//! Once a second, checks what the census and the lessons have noted against lookups and
//! robots.txt, which may take a while, and hands the sums to the collector.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use hedgerow_crawlers::{Counts, Crawler, Request, Standing, Traffic};
use hedgerow_lookups::Verifier;
use tokio::time::{Instant, timeout_at};

use crate::census::{Ledger, Sighting};
use crate::proxy::Proxy;

const ROUND: Duration = Duration::from_secs(1);
/// For the lookups of one round. What they have not settled by then is unchecked.
const PATIENCE: Duration = Duration::from_secs(5);
/// While the database is away, sums wait in memory with at most this many pages.
const MAX_UNSAVED_PAGES: usize = 5000;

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

    async fn look_up(
        &self,
        crawler: &Arc<Crawler>,
        address: IpAddr,
        deadline: Instant,
    ) -> Standing {
        timeout_at(deadline, self.verifier.settled(crawler, address)).await.unwrap_or_default()
    }

    async fn count(&self, deadline: Instant) {
        let ledger = &mut *self.census.ledger.lock().await;
        let (seen, time) = (self.census.take(), jiff::Timestamp::now());
        let checks = stream::iter(seen).map(|(mut sighting, targets)| async move {
            if let (Standing::Unchecked, Some(address)) = (sighting.standing, sighting.address) {
                sighting.standing = self.look_up(&sighting.crawler, address, deadline).await;
            }
            (sighting, targets)
        });
        let checked: Vec<_> = checks.buffer_unordered(Verifier::WIDTH).collect().await;
        if !checked.is_empty() {
            self.refresh_robots(ledger).await;
        }
        for (Sighting { crawler, standing, refused, .. }, targets) in checked {
            for (target, requests) in targets {
                let robots = ledger.robots.as_mut().filter(|_| !target.is_empty());
                let forbidden = robots.is_some_and(|rules| rules.forbids(&crawler, &target));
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

    /// With the database away the lessons are dropped, which only makes learning slower.
    async fn teach(&self, deadline: Instant) {
        let (until, mut pages) = (jiff::Timestamp::now().as_millisecond(), self.lessons.take());
        for page in pages.iter_mut().filter(|page| page.standing == Standing::Unchecked) {
            page.standing = self.look_up(&page.crawler, page.address, deadline).await;
        }
        if let Some(collector) = self.own.collector() {
            collector.add_served(pages).await.ok();
            collector.has_all_served_before(until);
        }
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
