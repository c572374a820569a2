//! Views: stored as their beacons arrive, and closed as their visits settle.

use std::collections::HashSet;
use std::sync::atomic::Ordering;

use sqlx::{AssertSqlSafe, Row};

use super::batch::{Batch, Statement};
use super::database::Store;
use super::sites::Turn;
use super::tallies::{Key, tally};
use super::traffic::Counter;
use crate::error::Error;
use crate::time::DAY;
use crate::visit::{self, Outcome, View, Visit};

pub struct Arrival {
    pub site: i64,
    pub seq: i64,
    pub view: View,
}

/// A repeat or a late beacon changes nothing. What a view began with is never replaced.
const LATEST_WINS: &str = "ON CONFLICT (site, id) DO UPDATE
     SET seq = excluded.seq, last_seen = excluded.last_seen,
         signs = excluded.signs, actions = excluded.actions
     WHERE excluded.seq > views.seq";
/// The inbox is emptied at this many rows, which holds beacons up for a fraction of a second.
const INBOX_ROWS: usize = 30_000;

/// In the order of the columns of `views`.
fn bind_arrival<'q>(query: Statement<'q>, Arrival { site, seq, view }: &Arrival) -> Statement<'q> {
    let named = view.caller.named.as_ref();
    query
        .bind(*site)
        .bind(view.id.clone())
        .bind(*seq)
        .bind(view.first_seen)
        .bind(view.last_seen)
        .bind(view.began)
        .bind(view.visitor)
        .bind(view.source)
        .bind(view.snapshot.clone())
        .bind(view.notice.clone())
        .bind(view.path.clone())
        .bind(i64::from(view.signs.0))
        .bind(i64::from(view.signs_at_load.0))
        .bind(view.actions)
        .bind(named.map(|(name, _)| name.clone()).unwrap_or_default())
        .bind(named.map_or("", |(_, kind)| kind.name()))
        .bind(view.caller.standing.name())
        .bind(view.caller.witness.into_str())
        .bind(i64::from(view.lists_contacts))
        .bind(i64::from(view.is_undrawn))
}

/// In the order of the columns of `visits`.
fn bind_visit<'q>(query: Statement<'q>, site: i64, visit: &Visit) -> Statement<'q> {
    let first = visit.first;
    query
        .bind(site)
        .bind(first.began)
        .bind(first.id.clone())
        .bind(first.snapshot.clone())
        .bind(first.notice.clone())
        .bind(first.path.clone())
        .bind(i64::from(visit.signs().0))
        .bind(visit.pages().count() as i64)
        .bind(i64::from(visit.continued()))
        .bind(i64::from(visit.is_counted()))
        .bind(i64::from(visit.outcome() == Outcome::GotContacts))
        .bind(i64::from(visit.is_verified()))
}

impl Store {
    pub async fn record(&self, mut arrivals: Vec<Arrival>) -> Result<(), Error> {
        if self.waiting.fetch_add(arrivals.len(), Ordering::Relaxed) >= INBOX_ROWS {
            self.empty_inbox().await?;
        }
        // PostgreSQL refuses two rows with one key in a statement, and deadlocks if two writers
        // differ in order.
        arrivals.sort_by(|a, b| (a.site, &a.view.id, b.seq).cmp(&(b.site, &b.view.id, a.seq)));
        arrivals.dedup_by(|a, b| (a.site, &a.view.id) == (b.site, &b.view.id));
        let mut transaction = self.writer.begin().await?;
        let sql = if self.is_sqlite {
            "INSERT INTO inbox VALUES …".into()
        } else {
            format!("INSERT INTO views VALUES … {LATEST_WINS}")
        };
        let insert = Batch { sql: &sql, columns: 20 };
        self.for_rows(&mut transaction, insert, &arrivals, bind_arrival).await?;
        Ok(transaction.commit().await?)
    }

    /// Brings `views` up to date. Call it before reading them.
    ///
    /// SQLite writes whole pages, and random keys put each beacon on pages of its own. So beacons
    /// are appended to an inbox, and reach the indexes many at a time.
    pub async fn empty_inbox(&self) -> Result<(), Error> {
        self.waiting.store(0, Ordering::Relaxed);
        if self.is_sqlite
            && sqlx::query("SELECT 1 FROM inbox LIMIT 1")
                .fetch_optional(&self.pool)
                .await?
                .is_some()
        {
            let sql = format!(
                "PRAGMA cache_size = -24000;
                 INSERT INTO views SELECT * FROM inbox WHERE true ORDER BY site, id, rowid
                 {LATEST_WINS};
                 DELETE FROM inbox"
            );
            let mut transaction = self.writer.begin_with("BEGIN IMMEDIATE").await?;
            sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut *transaction).await?;
            transaction.commit().await?;
        }
        Ok(())
    }
}

impl Turn<'_> {
    /// In the order that `visit::join` takes.
    pub async fn open_views(
        &mut self,
        from_visitor: i64,
        limit: usize,
    ) -> Result<Vec<View>, Error> {
        let sql = "SELECT * FROM views WHERE site = $1 AND visitor IS NOT NULL AND visitor >= $2
                   ORDER BY visitor, first_seen LIMIT $3";
        let query = sqlx::query_as(sql).bind(self.site).bind(from_visitor).bind(limit as i64);
        Ok(query.fetch_all(&mut *self.transaction).await?)
    }

    /// The sources of these views that have had their counted visit.
    pub async fn counted_among(&mut self, views: &[View]) -> Result<HashSet<i64>, Error> {
        let sources = Vec::from_iter(views.iter().map(|view| view.source).collect::<HashSet<_>>());
        let select =
            Batch { sql: "SELECT source FROM counted_sources WHERE source IN (…)", columns: 1 };
        let rows = self
            .store
            .for_rows(&mut self.transaction, select, &sources, |query, source| query.bind(*source))
            .await?;
        Ok(rows.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?)
    }

    pub async fn settle(&mut self, visits: &[Visit<'_>]) -> Result<(), Error> {
        let (store, connection, site) = (self.store, &mut *self.transaction, self.site);
        let mut ids: Vec<_> =
            visits.iter().flat_map(|visit| visit.views).map(|view| &view.id).collect();
        ids.sort();
        let chosen = if store.is_sqlite {
            "…".into()
        } else {
            // Locks the rows in the order that `record` does.
            format!(
                r#"SELECT id FROM views WHERE site = {site} AND id IN (…)
                   ORDER BY id COLLATE "C" FOR UPDATE"#
            )
        };
        let sql = format!(
            "UPDATE views SET visitor = NULL, source = NULL
             WHERE site = {site} AND id IN ({chosen})"
        );
        let close = Batch { sql: &sql, columns: 1 };
        store.for_rows(connection, close, &ids, |query, id| query.bind((*id).clone())).await?;

        let insert =
            Batch { sql: "INSERT INTO visits VALUES … ON CONFLICT DO NOTHING", columns: 12 };
        store
            .for_rows(connection, insert, visits, |query, visit| bind_visit(query, site, visit))
            .await?;

        let counted: Vec<_> =
            visits.iter().filter(|visit| visit.is_counted()).map(|visit| visit.first).collect();
        let insert = Batch { sql: "INSERT INTO counted_sources VALUES …", columns: 2 };
        store
            .for_rows(connection, insert, &counted, |query, view| {
                query.bind(view.source).bind(view.first_seen / DAY)
            })
            .await?;

        let totals = Vec::from_iter(tally(visits, true));
        let sql = "INSERT INTO tallies VALUES … ON CONFLICT (site, kind, day, name)
                   DO UPDATE SET total = tallies.total + excluded.total";
        let add = Batch { sql, columns: 5 };
        store
            .for_rows(connection, add, &totals, |query, (Key { kind, day, name }, total)| {
                query.bind(site).bind(kind.into_str()).bind(*day).bind(name.clone()).bind(*total)
            })
            .await?;
        Ok(store.write_traffic(connection, site, Counter::Page, &visit::traffic(visits)).await?)
    }
}
