//! Figures for Prometheus, which the collector serves with its own.

use hedgerow_exchange::Event;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

#[derive(Clone, Default)]
pub struct Metrics {
    pages: Family<[(&'static str, &'static str); 1], Counter>,
    pub refused: Counter,
    pub slowed: Counter,
    pub shed: Counter,
    pub memory: Gauge,
    pub upstream_errors: Counter,
}

impl Metrics {
    pub fn register(&self, registry: &mut Registry) {
        let registry = registry.sub_registry_with_prefix("proxy");
        registry.register("pages", "Pages that the site answered with", self.pages.clone());
        registry.register("refused", "Requests that the policy refused", self.refused.clone());
        registry.register("slowed", "Requests that were over a budget", self.slowed.clone());
        registry.register("shed", "Requests that found no memory", self.shed.clone());
        registry.register("memory_bytes", "How much of --memory is in use", self.memory.clone());
        let help = "Requests that the site failed to answer";
        registry.register("upstream_errors", help, self.upstream_errors.clone());
    }

    pub fn observe(&self, event: Event) {
        let count = |result| _ = self.pages.get_or_create(&[("result", result)]).inc();
        match event {
            Event::Rewritten => count("rewritten"),
            Event::Streamed => count("streamed"),
            Event::Unprotected => count("unprotected"),
            Event::Say(line) => tracing::warn!("{line}"),
        }
    }
}
