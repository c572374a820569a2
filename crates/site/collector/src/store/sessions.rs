//! The dashboard's sessions that were signed out, so that a copy of their cookie is worth nothing.

use super::database::Store;
use crate::error::Error;

impl Store {
    pub async fn end_session(&self, id: &str, expiry: i64) -> Result<(), Error> {
        let query =
            sqlx::query("INSERT INTO ended_sessions VALUES ($1, $2) ON CONFLICT DO NOTHING");
        query.bind(id).bind(expiry).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn has_ended(&self, id: &str) -> Result<bool, Error> {
        let query = sqlx::query("SELECT expiry FROM ended_sessions WHERE id = $1").bind(id);
        Ok(query.fetch_optional(&self.pool).await?.is_some())
    }
}
