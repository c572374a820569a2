//! Each site's learner, and the snapshots that it has published.

use hedgerow_core::snapshot::Snapshot;
use sqlx::{Any, AnyExecutor, Transaction};

use super::database::Store;
use super::tallies::Kind;
use crate::error::Error;
use crate::learner::Learner;
use crate::site::Site;

/// The sole right to change a site's learner and to settle its visits. Dropping it undoes all
/// changes.
pub struct Turn<'a> {
    pub learner: Learner,
    pub(super) store: &'a Store,
    pub(super) site: i64,
    pub(super) transaction: Transaction<'static, Any>,
}

/// A site, with the id of the snapshot that it serves.
pub struct Current {
    pub site: i64,
    pub snapshot: String,
}

async fn save(
    executor: impl AnyExecutor<'_>,
    snapshot: &Snapshot,
    published: i64,
) -> sqlx::Result<()> {
    let sql = "INSERT INTO snapshots VALUES ($1, $2, $3)
               ON CONFLICT (id) DO UPDATE SET json = excluded.json,
               published = CASE WHEN snapshots.published > $3
                                THEN snapshots.published ELSE $3 END";
    sqlx::query(sql)
        .bind(snapshot.id().as_str())
        .bind(snapshot.to_json())
        .bind(published)
        .execute(executor)
        .await
        .map(drop)
}

async fn load(executor: impl AnyExecutor<'_>, id: &str) -> Result<Option<Snapshot>, Error> {
    let json: Option<String> = sqlx::query_scalar("SELECT json FROM snapshots WHERE id = $1")
        .bind(id)
        .fetch_optional(executor)
        .await?;
    json.map(|json| Snapshot::from_stored(&json).map_err(|error| Error::Record(error.to_string())))
        .transpose()
}

impl Store {
    /// These never expire.
    pub async fn keep_snapshots(&self, snapshots: &[&Snapshot]) -> Result<(), Error> {
        for snapshot in snapshots {
            save(&self.writer, snapshot, i64::MAX).await?;
        }
        Ok(())
    }

    pub async fn snapshot(&self, id: &str) -> Result<Option<Snapshot>, Error> {
        load(&self.pool, id).await
    }

    /// Does nothing if the site is there.
    pub async fn add_site(
        &self,
        site: &Site,
        learner: &Learner,
        snapshot: &Snapshot,
    ) -> Result<(), Error> {
        let query = sqlx::query("INSERT INTO sites VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING")
            .bind(site.id);
        query
            .bind(&*site.origin)
            .bind(learner.to_json())
            .bind(snapshot.id().as_str())
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn current_snapshots(&self) -> Result<Vec<Current>, Error> {
        let rows = sqlx::query_as("SELECT id, snapshot FROM sites").fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(site, snapshot)| Current { site, snapshot }).collect())
    }

    pub async fn origins(&self) -> Result<Vec<String>, Error> {
        Ok(sqlx::query_scalar("SELECT origin FROM sites ORDER BY 1").fetch_all(&self.pool).await?)
    }

    pub async fn learner(&self, site: &Site) -> Result<Learner, Error> {
        let query = sqlx::query_scalar::<_, String>("SELECT learner FROM sites WHERE id = $1")
            .bind(site.id);
        Learner::from_json(&query.fetch_one(&self.pool).await?)
    }

    pub async fn take_turn(&self, site: &Site) -> Result<Turn<'_>, Error> {
        let mut transaction = self.writer.begin().await?;
        // An update takes the row's lock on PostgreSQL, and the write lock on SQLite.
        let query = sqlx::query_scalar::<_, String>(
            "UPDATE sites SET snapshot = snapshot WHERE id = $1 RETURNING learner",
        );
        let json = query.bind(site.id).fetch_all(&mut *transaction).await?.concat();
        Ok(Turn { learner: Learner::from_json(&json)?, store: self, site: site.id, transaction })
    }
}

impl Turn<'_> {
    pub async fn snapshot(&mut self, id: &str) -> Result<Option<Snapshot>, Error> {
        load(&mut *self.transaction, id).await
    }

    /// For a notice whose words have changed. Its visits stay in the totals, under no name.
    pub async fn forget_outcomes(&mut self, notice: &str) -> Result<(), Error> {
        let keep = "INSERT INTO tallies SELECT site, kind, day, '', total FROM tallies
                    WHERE site = $1 AND kind = $2 AND name = $3
                    ON CONFLICT (site, kind, day, name)
                    DO UPDATE SET total = tallies.total + excluded.total";
        let forget = "DELETE FROM tallies WHERE site = $1 AND kind = $2 AND name = $3";
        for kind in Kind::BY_NOTICE {
            for sql in [keep, forget] {
                let query = sqlx::query(sql).bind(self.site).bind(kind.into_str()).bind(notice);
                query.execute(&mut *self.transaction).await?;
            }
        }
        Ok(())
    }

    /// Commits. With `publish`, also stores the learner and makes its snapshot the current one.
    pub async fn finish(mut self, publish: bool, now: i64) -> Result<(), Error> {
        if publish {
            let snapshot = self.learner.snapshot()?;
            save(&mut *self.transaction, &snapshot, now).await?;
            let query = sqlx::query("UPDATE sites SET learner = $1, snapshot = $2 WHERE id = $3")
                .bind(self.learner.to_json());
            query
                .bind(snapshot.id().as_str())
                .bind(self.site)
                .execute(&mut *self.transaction)
                .await?;
        }
        Ok(self.transaction.commit().await?)
    }
}
