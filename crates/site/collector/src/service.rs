//! A collector that runs for good: its work in the background, and its changes of settings.

use std::sync::{Arc, RwLock};
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use crate::collector::Collector;
use crate::error::Error;
use crate::settings::Settings;
use crate::store::in_time;
use crate::time::HOUR;

/// How soon a collector serves what another has published, and notices that the database is back.
const REFRESH: Duration = Duration::from_secs(1);
/// Between tries at a database that is away.
const RETRY: Duration = Duration::from_secs(3);
const POISONED: &str = "nothing panics while holding this lock";

struct Opened {
    collector: Arc<Collector>,
    public: Router,
    all: Router,
}

#[derive(Default)]
pub struct Service {
    opened: RwLock<Option<Opened>>,
    /// Settings that wait for their database.
    pending: Mutex<Option<Settings>>,
}

fn unavailable() -> Router {
    let line = "the database is unavailable; the log has the cause\n";
    Router::new().fallback((StatusCode::SERVICE_UNAVAILABLE, line))
}

impl Service {
    /// Opens a collector with these settings, in the place of any that runs. Requests in flight end
    /// under the old ones.
    pub async fn set(&self, settings: Settings) -> Result<(), Error> {
        let mut pending = self.pending.lock().await;
        self.open(settings).await?;
        *pending = None;
        Ok(())
    }

    /// The same, but if the database is away, [`Self::keep_up`] tries again. So this fails only for
    /// what no later try would mend.
    pub async fn set_soon(&self, settings: Settings) -> Result<(), Error> {
        match timeout(RETRY, self.set(settings.clone())).await.unwrap_or(Err(Error::Timeout)) {
            Ok(()) => Ok(()),
            Err(error @ Error::Refused(_)) => Err(error),
            Err(error) => {
                tracing::error!(%error, "cannot open the database yet; pages are served");
                *self.pending.lock().await = Some(settings);
                Ok(())
            }
        }
    }

    async fn open(&self, settings: Settings) -> Result<(), Error> {
        let before = self.collector();
        let ending = before.clone().filter(|before| !before.has_database_of(&settings));
        let collector = Collector::open(before.as_deref(), settings).await?;
        let (public, all) = (collector.public_router(), collector.router());
        *self.opened.write().expect(POISONED) = Some(Opened { collector, public, all });
        if let Some(ending) = ending {
            tokio::spawn(async move { ending.close().await });
        }
        Ok(())
    }

    fn with<T>(&self, pick: impl FnOnce(&Opened) -> T) -> Option<T> {
        self.opened.read().expect(POISONED).as_ref().map(pick)
    }

    /// `None` until the database has been opened.
    pub fn collector(&self) -> Option<Arc<Collector>> {
        self.with(|opened| opened.collector.clone())
    }

    pub fn router(&self) -> Router {
        self.with(|opened| opened.all.clone()).unwrap_or_else(unavailable)
    }

    /// As [`Collector::public_router`].
    pub fn public_router(&self) -> Router {
        self.with(|opened| opened.public.clone()).unwrap_or_else(unavailable)
    }

    /// Settles visits, learns and tidies up, for as long as it is polled.
    pub async fn keep_up(&self) {
        tokio::join!(self.keep_opening(), self.keep_refreshing(), self.keep_sweeping());
    }

    async fn keep_opening(&self) {
        loop {
            sleep(RETRY).await;
            let mut pending = self.pending.lock().await;
            if let Some(settings) = pending.clone()
                && let Ok(Ok(())) = timeout(10 * RETRY, self.open(settings)).await
            {
                *pending = None;
                tracing::info!("the database is open");
            }
        }
    }

    async fn keep_refreshing(&self) {
        loop {
            if let Some(collector) = self.collector() {
                let check = async {
                    collector.store.check_present()?;
                    collector.refresh().await.and(collector.store.check_writable().await)
                };
                let result = in_time(check).await;
                match (collector.metrics.database_up.set(result.is_ok().into()), result) {
                    (1, Err(error)) => tracing::error!(%error, "the database is unavailable"),
                    (0, Ok(())) => tracing::info!("the database is back"),
                    _ => {}
                }
            }
            sleep(REFRESH).await;
        }
    }

    async fn keep_sweeping(&self) {
        let mut tidied = None;
        loop {
            let Some(collector) = self.collector() else {
                sleep(REFRESH).await;
                continue;
            };
            let hour = collector.now() / HOUR;
            let work = async {
                collector.sweep().await?;
                if tidied != Some(hour) {
                    collector.tidy().await?;
                }
                tidied = Some(hour);
                Ok::<_, Error>(())
            };
            if let Err(error) = work.await {
                tracing::warn!(%error, "visits could not be settled; trying again shortly");
            }
            let pause = (collector.settings.gap / 10).clamp(500, 60_000);
            sleep(Duration::from_millis(pause as u64)).await;
        }
    }

    pub async fn close(&self) {
        if let Some(collector) = self.collector() {
            collector.close().await;
        }
    }
}
