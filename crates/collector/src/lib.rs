//! The collector: serves the bundle and the snapshot, and stores beacons.
//!
//! This crate is internal. Its routes and its database are the public interface.

mod routes;
mod site;
mod store;

use std::sync::Arc;

use hedgerow_core::snapshot::Snapshot;

pub use site::Site;
pub use store::Stats;
use store::Store;

pub struct Settings {
    /// A SQLite file.
    pub database: String,
    pub sites: Vec<Site>,
    pub snapshot: Snapshot,
    /// With none, the admin routes stay closed.
    pub admin_token: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Migration(#[from] sqlx::migrate::MigrateError),
}

pub struct Collector {
    settings: Settings,
    store: Store,
}

impl Collector {
    pub async fn open(settings: Settings) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self { store: Store::open(&settings.database).await?, settings }))
    }

    pub fn router(self: &Arc<Self>) -> axum::Router {
        routes::router(self.clone())
    }

    pub async fn stats(&self) -> Result<Stats, Error> {
        Ok(self.store.stats().await?)
    }
}
