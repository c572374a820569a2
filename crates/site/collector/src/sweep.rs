//! Settles the visits that are over, and deletes what is past its time.
//!
//! Every collector sweeps. They take turns through a lock on the site's row, and a visit is
//! settled, tallied and learned from in one transaction, so it counts once whoever crashes.

use std::collections::HashMap;
use std::sync::atomic::Ordering;

use crate::collector::Collector;
use crate::error::Error;
use crate::site::Site;
use crate::store::{Current, in_time};
use crate::time::DAY;
use crate::visit;

/// Views in one transaction. Beacons wait for it on SQLite.
const PAGE: usize = 2000;

impl Collector {
    pub async fn sweep(&self) -> Result<(), Error> {
        let until = self.now().min(self.served_until.load(Ordering::Acquire));
        in_time(self.store.empty_inbox()).await?;
        for site in &self.settings.sites {
            let (mut from, mut settled) = (Some(i64::MIN), 0);
            while let Some(visitor) = from {
                from = in_time(self.sweep_page(site, visitor, until, &mut settled)).await?;
            }
            if settled > 0 {
                tracing::debug!(site = site.origin, settled, "visits settled");
            }
        }
        in_time(self.refresh()).await
    }

    /// Returns the visitor to go on from.
    async fn sweep_page(
        &self,
        site: &Site,
        from: i64,
        mut now: i64,
        settled: &mut usize,
    ) -> Result<Option<i64>, Error> {
        let mut turn = self.store.take_turn(site).await?;
        let mut views = turn.open_views(from, PAGE).await?;
        let next = views.get(PAGE - 1).map(|view| view.visitor);
        if next.is_some() && next == Some(views[0].visitor) {
            // One visitor fills the page, and is cut off here.
            now = i64::MAX;
        } else {
            views.retain(|view| Some(view.visitor) != next);
        }

        let mut counted = turn.counted_among(&views).await?;
        let visits = visit::settle(&views, self.settings.gap, now, &mut counted);
        let mut snapshots = HashMap::new();
        for visit in visits.iter().filter(|visit| visit.is_counted()) {
            let id = &visit.first.snapshot;
            if !snapshots.contains_key(id) {
                snapshots.insert(id, turn.snapshot(id).await?);
            }
            snapshots[id].iter().for_each(|shown| turn.learner.learn(visit, shown));
        }
        if !visits.is_empty() {
            turn.settle(&visits).await?;
            turn.finish(!snapshots.is_empty(), self.now()).await?;
        }
        for visit in &visits {
            self.metrics.count_visit(visit);
        }
        *settled += visits.len();
        Ok(next)
    }

    /// Applies the retention period, to sites that are no longer listed too.
    pub async fn tidy(&self) -> Result<(), Error> {
        let today = self.now() / DAY;
        let cutoff = today * DAY - self.settings.retention;
        for Current { site, .. } in in_time(self.store.current_snapshots()).await? {
            while in_time(self.store.expire_some(site, cutoff)).await? {}
        }
        in_time(self.store.expire_rest(cutoff, today)).await
    }
}
