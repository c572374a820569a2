//! What the routes and the background work share. Each adds its methods in its own module.

use std::sync::atomic::AtomicI64;

use crate::catalogue::Catalogue;
use crate::intake::Intake;
use crate::metrics::Metrics;
use crate::settings::Settings;
use crate::source::Limiter;
use crate::store::Store;

pub struct Collector {
    pub(crate) settings: Settings,
    pub(crate) store: Store,
    pub(crate) intake: Intake,
    pub(crate) catalogue: Catalogue,
    pub(crate) limiter: Limiter,
    pub(crate) metrics: Metrics,
    /// A proxy hands its pages over in batches. Those from after this time may still be waiting, so
    /// a silence since then shows nothing.
    pub(crate) served_until: AtomicI64,
}

impl Collector {
    pub(crate) fn now(&self) -> i64 {
        (self.settings.clock)()
    }
}
