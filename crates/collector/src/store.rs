//! The database.

use std::time::{SystemTime, UNIX_EPOCH};

use hedgerow_core::beacon::Beacon;
use hedgerow_core::sign::Signs;
use serde::Serialize;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePool};

use crate::{Error, Site};

pub(crate) struct Store(SqlitePool);

#[derive(Serialize)]
pub struct Stats {
    visits: i64,
    recent: Vec<Recent>,
}

#[derive(Serialize)]
struct Recent {
    time: i64,
    path: String,
    notice: String,
    signs: Signs,
    actions: i64,
}

impl Store {
    pub async fn open(file: &str) -> Result<Self, Error> {
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal);
        let pool = SqlitePool::connect_with(options).await?;
        sqlx::migrate!().run(&pool).await?;
        Ok(Self(pool))
    }

    pub async fn record(&self, site: &Site, beacon: &Beacon) -> sqlx::Result<()> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        sqlx::query(
            "INSERT INTO views VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
             ON CONFLICT (site, view_id) DO UPDATE
             SET seq = excluded.seq, signs = excluded.signs, actions = excluded.actions, closed = excluded.closed
             WHERE excluded.seq > views.seq",
        )
        .bind(site.as_str())
        .bind(beacon.view.as_str())
        .bind(beacon.seq)
        .bind(now as i64)
        .bind(beacon.notice.as_str())
        .bind(&beacon.path)
        .bind(beacon.signs.0)
        .bind(i64::from(beacon.clicks) + i64::from(beacon.inputs) + i64::from(beacon.submits))
        .bind(beacon.closed)
        .execute(&self.0)
        .await?;
        Ok(())
    }

    pub async fn stats(&self) -> sqlx::Result<Stats> {
        let visits = sqlx::query_scalar("SELECT COUNT(*) FROM views").fetch_one(&self.0).await?;
        let newest =
            "SELECT first_seen, path, notice, signs, actions FROM views ORDER BY first_seen DESC LIMIT 50";
        let rows = sqlx::query_as(newest).fetch_all(&self.0).await?;
        let recent = |(time, path, notice, signs, actions)| Recent {
            time,
            path,
            notice,
            signs: Signs(signs),
            actions,
        };
        Ok(Stats { visits, recent: rows.into_iter().map(recent).collect() })
    }
}
