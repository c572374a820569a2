//! What the routes and the background work share. Each adds its methods in its own module.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use hedgerow_server::{Limiter, Rate};

use crate::catalogue::Catalogue;
use crate::intake::Intake;
use crate::metrics::Metrics;
use crate::settings::Settings;
use crate::source::Source;
use crate::store::Store;

/// Under one set of settings. All but those and the catalogue is handed on to the next.
pub struct Collector {
    pub(crate) settings: Settings,
    pub(crate) store: Store,
    pub(crate) intake: Intake,
    pub(crate) catalogue: Catalogue,
    pub(crate) limiter: Arc<Limiter>,
    pub(crate) metrics: Arc<Metrics>,
    /// A proxy hands its pages over in batches. Those from after this time may still be waiting, so
    /// a silence since then shows nothing.
    pub(crate) served_until: Arc<AtomicI64>,
}

impl Collector {
    pub(crate) fn now(&self) -> i64 {
        (self.settings.clock)()
    }

    /// Takes one of `rate` requests a second. A rate of 0 is no limit.
    pub(crate) fn admit(&self, source: Source, purpose: &str, rate: u32) -> bool {
        let take = |rate| self.limiter.take((source, purpose), Rate::a_second(rate), self.now());
        rate.try_into().ok().is_none_or(|rate| take(rate).is_ok())
    }
}
