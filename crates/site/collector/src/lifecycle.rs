//! Opening a collector, giving it other settings, and closing it.

use std::sync::Arc;
use std::time::Duration;

use crate::catalogue::Catalogue;
use crate::collector::Collector;
use crate::error::Error;
use crate::intake::Intake;
use crate::metrics::Metrics;
use crate::settings::Settings;
use crate::store::Store;

impl Collector {
    /// Migrates the database, and starts to take beacons. It takes over the metrics and the limits
    /// of the one `before`, and its database if that serves.
    pub(crate) async fn open(
        before: Option<&Self>,
        settings: Settings,
    ) -> Result<Arc<Self>, Error> {
        let (metrics, limiter, served_until) = match before {
            Some(it) => (it.metrics.clone(), it.limiter.clone(), it.served_until.clone()),
            None => {
                let metrics = Metrics::new(&*settings.more_metrics);
                (metrics.into(), Arc::default(), Arc::new(i64::MAX.into()))
            }
        };
        let (store, intake) = match before.filter(|before| before.has_database_of(&settings)) {
            Some(before) => (before.store.clone(), before.intake.clone()),
            None => {
                let store = Store::open(&settings.database).await?;
                let (clock, seconds) = (settings.clock.clone(), metrics.commit_seconds.clone());
                (store.clone(), Intake::start(store, clock, seconds))
            }
        };
        let catalogue = Catalogue::default();
        let collector = Self { settings, store, intake, catalogue, limiter, metrics, served_until };
        collector.enrol().await?;
        Ok(collector.into())
    }

    pub(crate) fn has_database_of(&self, settings: &Settings) -> bool {
        self.settings.database == settings.database && self.store.check_present().is_ok()
    }

    /// Stores the beacons that wait, and leaves a SQLite database whole in its one file.
    pub async fn close(&self) {
        let closing = async {
            self.intake.drain().await;
            self.store.close().await;
        };
        tokio::time::timeout(Duration::from_secs(5), closing).await.ok();
    }
}
