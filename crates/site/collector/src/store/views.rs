//! Views: stored as their beacons arrive, and closed as their visits settle.

use std::collections::HashSet;
use std::sync::atomic::Ordering;

use hedgerow_core::sign::Signs;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::database::Store;
use super::sites::Turn;
use super::tallies::Tallies;
use crate::error::Error;
use crate::time::DAY;
use crate::visit::{View, Visit};

pub struct Arrival {
    pub site: i64,
    pub seq: i64,
    pub view: View,
}

/// A repeat or a late beacon changes nothing. What a view began with is never replaced.
const LATEST_WINS: &str = "ON CONFLICT (site, id) DO UPDATE
     SET seq = excluded.seq, last_seen = excluded.last_seen, signs = excluded.signs, actions = excluded.actions
     WHERE excluded.seq > views.seq";
/// The inbox is emptied at this many rows, which holds beacons up for a fraction of a second.
const INBOX_ROWS: usize = 30_000;

pub(super) fn read(row: AnyRow) -> sqlx::Result<View> {
    let signs = |column| row.try_get::<i64, _>(column).map(|bits| Signs(bits as u32));
    Ok(View {
        id: row.try_get("id")?,
        visitor: row.try_get("visitor")?,
        source: row.try_get("source")?,
        first_seen: row.try_get("first_seen")?,
        last_seen: row.try_get("last_seen")?,
        began: row.try_get("began")?,
        snapshot: row.try_get("snapshot")?,
        notice: row.try_get("notice")?,
        path: row.try_get("path")?,
        signs: signs("signs")?,
        signs_at_load: signs("signs_at_load")?,
        actions: row.try_get("actions")?,
    })
}

impl Store {
    pub async fn record(&self, mut arrivals: Vec<Arrival>) -> Result<(), Error> {
        if self.waiting.fetch_add(arrivals.len(), Ordering::Relaxed) >= INBOX_ROWS {
            self.empty_inbox().await?;
        }
        // PostgreSQL refuses two rows with one key in a statement, and deadlocks if two writers differ in order.
        arrivals.sort_by(|a, b| (a.site, &a.view.id, b.seq).cmp(&(b.site, &b.view.id, a.seq)));
        arrivals.dedup_by(|a, b| (a.site, &a.view.id) == (b.site, &b.view.id));
        let mut transaction = self.writer.begin().await?;
        let sql = if self.is_sqlite {
            "INSERT INTO inbox VALUES …".into()
        } else {
            format!("INSERT INTO views VALUES … {LATEST_WINS}")
        };
        self.for_rows(
            &mut transaction,
            (&sql, 14),
            &arrivals,
            |statement, Arrival { site, seq, view }| {
                let statement = statement.bind(*site).bind(view.id.clone());
                let numbers =
                    [*seq, view.first_seen, view.last_seen, view.began, view.visitor, view.source];
                let statement = numbers.into_iter().fold(statement, |it, number| it.bind(number));
                let statement = statement
                    .bind(view.snapshot.clone())
                    .bind(view.notice.clone())
                    .bind(view.path.clone());
                statement
                    .bind(i64::from(view.signs.0))
                    .bind(i64::from(view.signs_at_load.0))
                    .bind(view.actions)
            },
        )
        .await?;
        Ok(transaction.commit().await?)
    }

    /// Brings `views` up to date. Call it before reading them.
    ///
    /// SQLite writes whole pages, and random keys put each beacon on pages of its own. So beacons are
    /// appended to an inbox, and reach the indexes many at a time.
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
                 INSERT INTO views SELECT * FROM inbox WHERE true ORDER BY site, id, rowid {LATEST_WINS};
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
        let query = sqlx::query(sql).bind(self.site).bind(from_visitor).bind(limit as i64);
        Ok(query.try_map(read).fetch_all(&mut *self.transaction).await?)
    }

    /// The sources of these views that have had their counted visit.
    pub async fn counted_among(&mut self, views: &[View]) -> Result<HashSet<i64>, Error> {
        let sources = Vec::from_iter(views.iter().map(|view| view.source).collect::<HashSet<_>>());
        let sql = ("SELECT source FROM counted_sources WHERE source IN (…)", 1);
        let rows = self
            .store
            .for_rows(&mut self.transaction, sql, &sources, |it, source| it.bind(*source))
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
                r#"SELECT id FROM views WHERE site = {site} AND id IN (…) ORDER BY id COLLATE "C" FOR UPDATE"#
            )
        };
        let close = format!(
            "UPDATE views SET visitor = NULL, source = NULL WHERE site = {site} AND id IN ({chosen})"
        );
        store.for_rows(connection, (&close, 1), &ids, |it, id| it.bind((*id).clone())).await?;

        store
            .for_rows(
                connection,
                ("INSERT INTO visits VALUES … ON CONFLICT DO NOTHING", 10),
                visits,
                |statement, visit| {
                    let first = visit.first;
                    let texts = [&first.id, &first.snapshot, &first.notice, &first.path];
                    let statement = texts
                        .into_iter()
                        .fold(statement.bind(site).bind(first.began), |it, text| {
                            it.bind(text.clone())
                        });
                    let numbers = [
                        visit.signs().0.into(),
                        visit.views.len() as i64,
                        visit.continued().into(),
                        visit.counted.into(),
                    ];
                    numbers.into_iter().fold(statement, |it, number: i64| it.bind(number))
                },
            )
            .await?;

        let counted: Vec<_> =
            visits.iter().filter(|visit| visit.counted).map(|visit| visit.first).collect();
        let sql = ("INSERT INTO counted_sources VALUES …", 2);
        store
            .for_rows(connection, sql, &counted, |it, view| {
                it.bind(view.source).bind(view.first_seen / DAY)
            })
            .await?;

        let mut tallies = Tallies::default();
        visits.iter().for_each(|visit| tallies.add(visit, true));
        let sql = "INSERT INTO tallies VALUES … ON CONFLICT (site, kind, day, name) DO UPDATE SET total = tallies.total + excluded.total";
        store
            .for_rows(
                connection,
                (sql, 5),
                &Vec::from_iter(tallies.0),
                |it, ((kind, day, name), total)| {
                    it.bind(site).bind(kind.name()).bind(*day).bind(name.clone()).bind(*total)
                },
            )
            .await?;
        Ok(())
    }
}
