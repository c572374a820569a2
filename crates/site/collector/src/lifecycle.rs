//! Opening a collector, its work in the background, and closing it.

use std::sync::Arc;
use std::time::Duration;

use crate::catalogue::Catalogue;
use crate::collector::Collector;
use crate::error::Error;
use crate::intake::Intake;
use crate::metrics::Metrics;
use crate::settings::Settings;
use crate::source::Limiter;
use crate::store::{self, Store};
use crate::time::HOUR;

/// How soon a collector serves what another has published, and notices that the database is back.
const REFRESH: Duration = Duration::from_secs(1);

impl Collector {
    /// Migrates the database, and starts to take beacons.
    pub async fn open(settings: Settings) -> Result<Arc<Self>, Error> {
        let store = Store::open(&settings.database).await?;
        let metrics = Metrics::new(&*settings.more_metrics);
        let collector = Arc::new(Self {
            intake: Intake::start(
                store.clone(),
                settings.clock.clone(),
                metrics.commit_seconds.clone(),
            ),
            catalogue: Catalogue::default(),
            limiter: Limiter::new(),
            served_until: i64::MAX.into(),
            metrics,
            settings,
            store,
        });
        collector.enrol().await?;
        Ok(collector)
    }

    /// Settles visits, learns and tidies up, for as long as it is polled.
    pub async fn keep_up(&self) {
        let refreshing = async {
            loop {
                let check = async { self.refresh().await.and(self.store.check_writable().await) };
                let result = store::in_time(check).await;
                match (self.metrics.database_up.set(result.is_ok().into()), result) {
                    (1, Err(error)) => tracing::error!(%error, "the database is unavailable"),
                    (0, Ok(())) => tracing::info!("the database is back"),
                    _ => {}
                }
                tokio::time::sleep(REFRESH).await;
            }
        };
        let sweeping = async {
            let mut tidied = None;
            loop {
                let hour = self.now() / HOUR;
                let work = async {
                    self.sweep().await?;
                    if tidied != Some(hour) {
                        self.tidy().await?;
                    }
                    tidied = Some(hour);
                    Ok::<_, Error>(())
                };
                if let Err(error) = work.await {
                    tracing::warn!(%error, "visits could not be settled; trying again shortly");
                }
                tokio::time::sleep(Duration::from_millis(
                    (self.settings.gap / 10).clamp(500, 60_000) as u64,
                ))
                .await;
            }
        };
        tokio::join!(refreshing, sweeping);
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
