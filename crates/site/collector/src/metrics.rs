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
    pub fn new(more: &dyn Fn(&mut Registry)) -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("hedgerow"),
            beacons: Family::default(),
            visits: Family::default(),
            counted: Counter::default(),
            commit_seconds: Histogram::new(exponential_buckets(0.001, 4.0, 7)),
            database_up: Gauge::default(),
        };
        metrics.database_up.set(1);
        more(&mut metrics.registry);
        metrics.registry.register("beacons", "Beacons answered", metrics.beacons.clone());
        metrics.registry.register("visits", "Visits that have ended", metrics.visits.clone());
        metrics.registry.register(
            "counted_visits",
            "Finished visits that count toward learning",
            metrics.counted.clone(),
        );
        metrics.registry.register(
            "commit_seconds",
            "Time to commit a batch of beacons",
            metrics.commit_seconds.clone(),
        );
        metrics.registry.register(
            "database_up",
            "Whether the database answered last time",
            metrics.database_up.clone(),
        );
        metrics
    }

    pub fn count_beacon(&self, result: &'static str) {
        self.beacons.get_or_create(&[("result", result)]).inc();
    }

    pub fn count_visit(&self, visit: &Visit) {
        self.visits.get_or_create(&[("outcome", visit.outcome().into_str())]).inc();
        self.counted.inc_by(visit.is_counted().into());
    }

    /// In the OpenMetrics text format.
    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes any write");
        text
    }
}
