//! A site's sums for a period: those that are stored, with the visits that are still open.

use std::collections::BTreeMap;

use hedgerow_crawlers::{Counts, Traffic, Visitor};

use crate::collector::Collector;
use crate::error::Error;
use crate::site::Site;
use crate::store::{Key, Kind, Named, Slice, tally};
use crate::visit;

/// Open visits count up to this many views. The rest do once they settle.
const OPEN_VIEWS: i64 = 5000;

pub struct Figures<'a> {
    collector: &'a Collector,
    site: &'a Site,
    /// The first day.
    pub since: i64,
    open_traffic: Traffic,
    open_tallies: BTreeMap<Key, i64>,
}

impl<'a> Figures<'a> {
    pub async fn read(collector: &'a Collector, site: &'a Site, since: i64) -> Result<Self, Error> {
        collector.store.empty_inbox().await?;
        let views = collector.store.some_open_views(site, OPEN_VIEWS).await?;
        let visits = Vec::from_iter(visit::join(&views, collector.settings.gap));
        let mut open_traffic = visit::traffic(&visits);
        open_traffic.periods.retain(|period, _| period.hour >= since * 24);
        open_traffic.pages.retain(|page, _| page.day >= since);
        collector.store.drop_counted(site, &mut open_traffic).await?;
        Ok(Self { collector, site, since, open_traffic, open_tallies: tally(&visits, false) })
    }

    pub async fn tallies(&self, kind: Kind) -> Result<BTreeMap<String, i64>, Error> {
        let mut sums = self.collector.store.tallies(self.site, kind, self.since, i64::MAX).await?;
        let is_wanted = |key: &Key| key.kind == kind && key.day >= self.since;
        for (key, total) in self.open_tallies.iter().filter(|(key, _)| is_wanted(key)) {
            *sums.entry(key.name.clone()).or_default() += total;
        }
        Ok(sums)
    }

    /// A name may come more than once.
    pub async fn by_name(&self) -> Result<Vec<Named>, Error> {
        let mut rows = self.collector.store.traffic_by_name(self.site, self.since).await?;
        for (period, counts) in &self.open_traffic.periods {
            rows.push((period.name.clone(), period.kind, *counts));
        }
        Ok(rows)
    }

    /// In slices of so many hours. An empty `name` stands for all, here and below.
    pub async fn by_time(&self, name: &str, hours: i64) -> Result<Vec<Slice>, Error> {
        let store = &self.collector.store;
        let mut rows = store.traffic_by_time(self.site, self.since, name, hours).await?;
        for (period, Counts { requests, .. }) in &self.open_traffic.periods {
            if name.is_empty() || period.name == name {
                rows.push((period.hour / hours, period.kind, *requests));
            }
        }
        Ok(rows)
    }

    /// About the `limit` busiest, in no order.
    pub async fn by_path(
        &self,
        name: &str,
        limit: usize,
    ) -> Result<BTreeMap<String, Counts>, Error> {
        let store = &self.collector.store;
        let mut paths = store.traffic_by_path(self.site, self.since, name, limit as i64).await?;
        for (page, counts) in &self.open_traffic.pages {
            if name.is_empty() || page.name == name {
                *paths.entry(page.path.clone()).or_default() += *counts;
            }
        }
        Ok(paths)
    }
}

impl Collector {
    /// One for each name, busiest first.
    pub(crate) fn visitors(&self, site: &Site, rows: Vec<Named>) -> Vec<Visitor> {
        let mut by_name = BTreeMap::new();
        for (name, kind, counts) in rows {
            let visitor = by_name.entry(name.clone()).or_insert_with(|| {
                let known = self.settings.of(site).policy.catalogue.named(&name);
                let operator = known.map(|crawler| crawler.operator.clone()).unwrap_or_default();
                let kind = known.map_or(kind, |crawler| crawler.kind());
                Visitor { name, operator, kind, counts: Counts::default() }
            });
            visitor.counts += counts;
        }
        let mut visitors = Vec::from_iter(by_name.into_values());
        Visitor::busiest_first(&mut visitors);
        visitors
    }
}
