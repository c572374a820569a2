//! The collector: serves the bundle and the snapshot, stores beacons, and learns from them.
//!
//! ```text
//! beacon ─▶ intake ─▶ views ─▶ sweep ─▶ visits, tallies ─▶ dashboard
//!                                └─▶ learner ─▶ snapshot ─▶ publish
//! ```
//!
//! [`visit`] and [`learner`] decide, and do no I/O. All that several collectors must agree on is in the
//! database, and memory holds only copies.
//!
//! This crate is internal. Its routes and its database are the public interface.

mod dashboard;
mod intake;
pub mod learner;
mod metrics;
mod publish;
mod routes;
mod server;
mod settings;
mod source;
mod store;
mod sweep;
pub mod visit;

use std::sync::Arc;
use std::time::Duration;

pub use server::serve;
pub use settings::{Clock, Config, Serve, Settings, Site};

use intake::Intake;
use metrics::Metrics;
use publish::Catalogue;
use source::Limiter;
use store::Store;

pub const HOUR: i64 = 3_600_000;
pub const DAY: i64 = 24 * HOUR;

/// How soon a collector serves what another has published, and notices that the database is back.
const REFRESH: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Migration(sqlx::migrate::MigrateError),
    #[error("the database was written by a newer Hedgerow")]
    Newer,
    #[error("the database holds a record that cannot be read: {0}")]
    Record(String),
    #[error("the database did not answer in time")]
    Timeout,
    #[error("{0}")]
    Refused(String),
}

pub struct Collector {
    settings: Settings,
    store: Store,
    intake: Intake,
    catalogue: Catalogue,
    limiter: Limiter,
    metrics: Metrics,
}

impl Collector {
    /// Migrates the database, and starts to take beacons.
    pub async fn open(settings: Settings) -> Result<Arc<Self>, Error> {
        let (store, metrics) = (Store::open(&settings.database).await?, Metrics::new());
        let collector = Arc::new(Self {
            intake: Intake::start(
                store.clone(),
                settings.clock.clone(),
                metrics.commit_seconds.clone(),
            ),
            catalogue: Catalogue::default(),
            limiter: Limiter::new(),
            metrics,
            settings,
            store,
        });
        collector.enrol().await?;
        Ok(collector)
    }

    pub fn router(self: &Arc<Self>) -> axum::Router {
        routes::router(self.clone())
    }

    /// Settles visits, learns and tidies up, for as long as it is polled.
    pub async fn keep_up(&self) {
        let refreshing = async {
            loop {
                let result = store::in_time(self.refresh()).await;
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

    fn now(&self) -> i64 {
        (self.settings.clock)()
    }
}
