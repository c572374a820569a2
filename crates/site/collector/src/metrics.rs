//! Figures for Prometheus. Each process counts its own work.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::visit::Visit;

type Label = [(&'static str, &'static str); 1];

pub struct Metrics {
    registry: Registry,
    beacons: Family<Label, Counter>,
    visits: Family<Label, Counter>,
    counted: Counter,
    pub commit_seconds: Histogram,
    pub database_up: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut it = Self {
            registry: Registry::with_prefix("hedgerow"),
            beacons: Family::default(),
            visits: Family::default(),
            counted: Counter::default(),
            commit_seconds: Histogram::new(exponential_buckets(0.001, 4.0, 7)),
            database_up: Gauge::default(),
        };
        it.database_up.set(1);
        it.registry.register("beacons", "Beacons answered", it.beacons.clone());
        it.registry.register("visits", "Visits settled", it.visits.clone());
        it.registry.register(
            "counted_visits",
            "Settled visits that count toward learning",
            it.counted.clone(),
        );
        it.registry.register(
            "commit_seconds",
            "Time to commit a batch of beacons",
            it.commit_seconds.clone(),
        );
        it.registry.register(
            "database_up",
            "Whether the database answered last time",
            it.database_up.clone(),
        );
        it
    }

    pub fn count_beacon(&self, result: &'static str) {
        self.beacons.get_or_create(&[("result", result)]).inc();
    }

    pub fn count_visit(&self, visit: &Visit) {
        self.visits.get_or_create(&[("outcome", crate::store::outcome(visit.continued()))]).inc();
        self.counted.inc_by(visit.counted.into());
    }

    /// In the OpenMetrics text format.
    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes any write");
        text
    }
}
