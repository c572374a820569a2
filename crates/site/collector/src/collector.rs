//! What the routes and the background work share. Each adds its methods in its own module.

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
}

impl Collector {
    pub(crate) fn now(&self) -> i64 {
        (self.settings.clock)()
    }
}
