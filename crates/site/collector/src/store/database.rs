//! Connecting to the database.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, AnyPool};
use tokio::sync::Mutex;

use super::schema::migrate;
use crate::error::Error;

/// `FULL` makes a commit outlast a power cut. `secure_delete` overwrites an old salt.
const PRAGMAS: &str = "
    PRAGMA busy_timeout = 4000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA secure_delete = FAST; PRAGMA wal_autocheckpoint = 8000;
    PRAGMA journal_size_limit = 67108864";

/// About what a batch of beacons takes.
const PROBE_BYTES: usize = 256 * 1024;

#[derive(Clone)]
pub struct Store {
    pub(super) pool: AnyPool,
    /// For SQLite, one connection. It has one writer at a time, and a write empties the others'
    /// caches.
    pub(super) writer: AnyPool,
    pub(super) is_sqlite: bool,
    /// Rows in the inbox, as far as this process knows.
    pub(super) waiting: Arc<AtomicUsize>,
    pub(super) salt: Arc<SaltState>,
    write_failed: Arc<AtomicBool>,
    /// SQLite's path, and which file was there when it was opened.
    file: Option<(PathBuf, u64)>,
}

#[derive(Clone, Copy)]
pub(super) struct DailySalt {
    pub day: i64,
    pub salt: [u8; 16],
}

#[derive(Default)]
pub(super) struct SaltState {
    pub cached: Mutex<Option<DailySalt>>,
    /// A deleted salt is still in the database's files.
    pub lingers: AtomicBool,
}

pub fn is_url(database: &str) -> bool {
    database.contains("://")
}

/// The file is not opened for this, since closing it would end SQLite's locks on it.
#[cfg(unix)]
fn inode(path: &Path) -> Option<u64> {
    std::fs::metadata(path).ok().as_ref().map(std::os::unix::fs::MetadataExt::ino)
}

/// Elsewhere a file that is open cannot be deleted.
#[cfg(not(unix))]
fn inode(_: &Path) -> Option<u64> {
    None
}

/// A database that has gone silent must not hold anything up for ever.
pub async fn in_time<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    tokio::time::timeout(Duration::from_secs(10), work).await.map_err(|_| Error::Timeout)?
}

impl Store {
    pub async fn open(database: &str) -> Result<Self, Error> {
        sqlx::any::install_default_drivers();
        let is_sqlite = !is_url(database);
        let url = match database.split_once("://") {
            Some(("postgres" | "postgresql", _)) => database.to_owned(),
            Some(_) => {
                return Err(Error::Refused("--db takes a file's path or a postgres:// URL".into()));
            }
            None => {
                let path = std::path::absolute(database).map_err(sqlx::Error::Io)?;
                let url = url::Url::from_file_path(path)
                    .map_err(|()| Error::Refused("--db is not a path".into()))?;
                format!("sqlite://{}?mode=rwc", url.path())
            }
        };
        // A stalled collector would otherwise keep its lock on a site from all the others.
        let setup =
            if is_sqlite { PRAGMAS } else { "SET idle_in_transaction_session_timeout = '30s'" };
        let options = AnyPoolOptions::new()
            .acquire_timeout(Duration::from_secs(3))
            .test_before_acquire(!is_sqlite)
            .after_connect(move |connection, _| {
                Box::pin(async move { sqlx::raw_sql(setup).execute(connection).await.map(drop) })
            });
        // The pool would hide why a first connection fails behind its timeout.
        sqlx::Connection::close(<AnyConnection as sqlx::Connection>::connect(&url).await?).await?;
        let writer =
            options.clone().max_connections(if is_sqlite { 1 } else { 8 }).connect(&url).await?;
        let pool = if is_sqlite {
            options.max_connections(3).connect(&url).await?
        } else {
            writer.clone()
        };
        migrate(&writer, is_sqlite).await?;
        let (waiting, salt, write_failed) = Default::default();
        let file = inode(database.as_ref()).map(|inode| (database.into(), inode));
        Ok(Self { pool, writer, is_sqlite, waiting, salt, write_failed, file })
    }

    /// SQLite goes on writing to a file that has been deleted, and all that is lost at the end.
    pub fn check_present(&self) -> Result<(), Error> {
        match &self.file {
            Some((path, opened)) if inode(path) != Some(*opened) => Err(Error::Gone),
            _ => Ok(()),
        }
    }

    pub fn note_write(&self, has_worked: bool) {
        self.write_failed.store(!has_worked, Ordering::Relaxed);
    }

    /// A full disk can still be read. After a failed write, this fails until one works.
    pub async fn check_writable(&self) -> Result<(), Error> {
        if self.write_failed.load(Ordering::Relaxed) {
            let fill = sqlx::query("INSERT INTO probe VALUES ($1)").bind("x".repeat(PROBE_BYTES));
            fill.execute(&self.writer).await?;
            sqlx::query("DELETE FROM probe").execute(&self.writer).await?;
            self.note_write(true);
        }
        Ok(())
    }

    pub async fn close(&self) {
        self.pool.close().await;
        self.writer.close().await;
    }
}
