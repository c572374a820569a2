//! The day's salt, which every collector shares, and the destruction of those before it.

use std::sync::atomic::Ordering;

use sqlx::Connection;

use super::database::{DailySalt, Store};
use crate::error::Error;

/// PostgreSQL's `lock_not_available`.
const LOCKED: &str = "55P03";

impl Store {
    /// Making a day's salt deletes those before it.
    pub async fn salt(&self, day: i64) -> Result<[u8; 16], Error> {
        let mut cached = self.salt.cached.lock().await;
        if let Some(DailySalt { salt, .. }) = cached.filter(|cached| cached.day >= day) {
            return Ok(salt);
        }
        *cached = None;
        let mut fresh = [0; 16];
        getrandom::fill(&mut fresh).expect("the system has a source of randomness");
        // A collector whose clock is behind takes the newer salt, and brings no old day back.
        let sql = "INSERT INTO salts SELECT $1, $2
                   WHERE NOT EXISTS (SELECT 1 FROM salts WHERE day >= $1) ON CONFLICT DO NOTHING";
        sqlx::query(sql)
            .bind(day)
            .bind(format!("{:032x}", u128::from_le_bytes(fresh)))
            .execute(&self.writer)
            .await?;
        let deleted =
            sqlx::query("DELETE FROM salts WHERE day < $1").bind(day).execute(&self.writer).await?;
        self.salt.lingers.fetch_or(deleted.rows_affected() > 0, Ordering::Relaxed);
        let text: String = sqlx::query_scalar("SELECT salt FROM salts ORDER BY day LIMIT 1")
            .fetch_one(&self.pool)
            .await?;
        let salt = u128::from_str_radix(&text, 16)
            .map_err(|_| Error::Record("the salt".into()))?
            .to_le_bytes();
        *cached = Some(DailySalt { day, salt });
        Ok(salt)
    }

    /// Takes deleted salts out of the files. A reader, such as a backup, can prevent that, so it is
    /// tried until it works. Beacons wait behind each try, which is therefore short.
    pub async fn purge_salts(&self) -> Result<(), Error> {
        if !self.salt.lingers.load(Ordering::Relaxed) {
            return Ok(());
        }
        let mut connection = self.pool.acquire().await?.detach();
        let is_held = if self.is_sqlite {
            sqlx::raw_sql("PRAGMA busy_timeout = 200").execute(&mut connection).await?;
            let checkpoint = sqlx::query_scalar::<_, i64>("PRAGMA wal_checkpoint(TRUNCATE)");
            checkpoint.fetch_one(&mut connection).await? != 0
        } else {
            sqlx::raw_sql("SET lock_timeout = 200").execute(&mut connection).await?;
            match sqlx::raw_sql("VACUUM FULL salts").execute(&mut connection).await {
                Err(sqlx::Error::Database(error))
                    if error.code().is_some_and(|code| code == LOCKED) =>
                {
                    true
                }
                other => other.map(|_| false)?,
            }
        };
        self.salt.lingers.store(is_held, Ordering::Relaxed);
        Ok(connection.close().await?)
    }
}
