//! Deleting what is old.

use sqlx::AssertSqlSafe;

use super::database::Store;
use crate::error::Error;
use crate::time::{DAY, HOUR};

/// Rows in one deletion, so that beacons do not wait long.
const ROWS: i64 = 5000;

impl Store {
    /// Says whether there may be more.
    pub async fn expire_some(&self, site: i64, cutoff: i64) -> Result<bool, Error> {
        let mut more = false;
        for (table, time) in [("views", "first_seen"), ("visits", "began")] {
            let sql = format!(
                "DELETE FROM {table} WHERE site = $1 AND {time} < $2 AND {time} <= COALESCE(
                   (SELECT {time} FROM {table} WHERE site = $1
                    ORDER BY {time} LIMIT 1 OFFSET {ROWS}), $2)"
            );
            more |= sqlx::query(AssertSqlSafe(sql))
                .bind(site)
                .bind(cutoff)
                .execute(&self.writer)
                .await?
                .rows_affected()
                > 0;
        }
        Ok(more)
    }

    pub async fn expire_rest(&self, cutoff: i64, today: i64) -> Result<(), Error> {
        // A static site may report under one exported snapshot for years.
        let snapshots = "DELETE FROM snapshots WHERE published < $1
                         AND id NOT IN (SELECT snapshot FROM sites)
                         AND id NOT IN (SELECT name FROM tallies WHERE kind = 'snapshot')";
        for (sql, limit) in [
            ("DELETE FROM tallies WHERE day < $1", cutoff / DAY),
            ("DELETE FROM counted_sources WHERE day < $1", today - 1),
            ("DELETE FROM traffic WHERE hour < $1", cutoff / HOUR),
            ("DELETE FROM traffic_pages WHERE day < $1", cutoff / DAY),
            ("DELETE FROM log_lines WHERE day < $1", cutoff / DAY),
            ("DELETE FROM ended_sessions WHERE expiry < $1", today * DAY),
            (snapshots, cutoff),
        ] {
            sqlx::query(sql).bind(limit).execute(&self.writer).await?;
        }
        Ok(())
    }
}
