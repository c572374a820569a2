//! Sums of crawlers' requests: adding to them within bounds, and reading them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use hedgerow_crawlers::{Counts, Kind, Request, Traffic};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};

use super::batch::{Batch, Statement};
use super::database::Store;
use super::rows::{counts, kind};
use crate::error::Error;
use crate::site::Site;
use crate::time::DAY;

/// A day's pages are cut back to the first number when they pass the second.
const PAGES_A_DAY: (i64, i64) = (4000, 5000);
const COUNTS: [&str; 5] = ["requests", "verified", "forged", "refused", "disobedient"];

/// One crawler's name, its kind and its traffic.
pub type Named = (String, Kind, Counts);
/// An hour or a day, counted from 1970, and one kind's requests in it.
pub type Slice = (i64, Kind, i64);

fn bind_counts<'q>(query: Statement<'q>, counts: &Counts) -> Statement<'q> {
    let Counts { requests, verified, forged, refused, disobedient } = *counts;
    query.bind(requests).bind(verified).bind(forged).bind(refused).bind(disobedient)
}

fn upsert(table: &str, key: &str) -> String {
    let sums = COUNTS.map(|name| format!("{name} = {table}.{name} + excluded.{name}")).join(", ");
    format!("INSERT INTO {table} VALUES … ON CONFLICT ({key}) DO UPDATE SET {sums}")
}

fn sums() -> String {
    COUNTS.map(|name| format!("CAST(SUM({name}) AS BIGINT) AS {name}")).join(", ")
}

impl Store {
    /// Holds the site's traffic until the transaction ends. Trimming locks rows in no fixed order,
    /// so on PostgreSQL two writers could deadlock.
    async fn lock_traffic(&self, connection: &mut AnyConnection, site: i64) -> sqlx::Result<()> {
        if !self.is_sqlite {
            let lock = sqlx::query("SELECT CAST(pg_advisory_xact_lock($1) AS TEXT)");
            lock.bind(site).execute(connection).await?;
        }
        Ok(())
    }

    pub(super) async fn write_traffic(
        &self,
        connection: &mut AnyConnection,
        site: i64,
        traffic: &Traffic,
    ) -> sqlx::Result<()> {
        self.lock_traffic(connection, site).await?;
        let (periods, pages) = (Vec::from_iter(&traffic.periods), Vec::from_iter(&traffic.pages));
        let add = Batch { sql: &upsert("traffic", "site, hour, name, kind"), columns: 9 };
        self.for_rows(connection, add, &periods, |query, (period, counts)| {
            let query = query.bind(site).bind(period.hour).bind(period.name.clone());
            bind_counts(query.bind(period.kind.name()), counts)
        })
        .await?;
        let add = Batch { sql: &upsert("traffic_pages", "site, day, name, path"), columns: 9 };
        self.for_rows(connection, add, &pages, |query, (page, counts)| {
            let query = query.bind(site).bind(page.day).bind(page.name.clone());
            bind_counts(query.bind(page.path.clone()), counts)
        })
        .await?;
        for day in BTreeSet::from_iter(traffic.pages.keys().map(|page| page.day)) {
            trim(connection, site, day).await?;
        }
        Ok(())
    }

    pub async fn add_traffic(&self, site: &Site, traffic: &Traffic) -> Result<(), Error> {
        let mut transaction = self.writer.begin().await?;
        self.write_traffic(&mut transaction, site.id, traffic).await?;
        Ok(transaction.commit().await?)
    }

    /// Adds the lines that have not been added before, and returns how many those are.
    pub async fn add_lines(
        &self,
        site: &Site,
        lines: &[(i64, Request<'_>)],
    ) -> Result<usize, Error> {
        let mut transaction = self.writer.begin().await?;
        self.lock_traffic(&mut transaction, site.id).await?;
        let sql = "INSERT INTO log_lines VALUES … ON CONFLICT DO NOTHING RETURNING line";
        let rows = self
            .for_rows(&mut transaction, Batch { sql, columns: 3 }, lines, |query, (hash, line)| {
                query.bind(site.id).bind(line.time / DAY).bind(*hash)
            })
            .await?;
        let mut new: HashSet<i64> =
            rows.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
        let mut traffic = Traffic::default();
        for (_, line) in lines.iter().filter(|(hash, _)| new.remove(hash)) {
            traffic.add(Request { ..*line });
        }
        self.write_traffic(&mut transaction, site.id, &traffic).await?;
        transaction.commit().await?;
        Ok(rows.len())
    }

    /// Since the start of `day`.
    pub async fn traffic_by_name(&self, site: &Site, day: i64) -> Result<Vec<Named>, Error> {
        let sql = format!(
            "SELECT name, kind, {} FROM traffic WHERE site = $1 AND hour >= $2 GROUP BY name, kind",
            sums()
        );
        let query = sqlx::query(AssertSqlSafe(sql)).bind(site.id).bind(day * 24);
        let query =
            query.try_map(|row: AnyRow| Ok((row.try_get("name")?, kind(&row)?, counts(&row)?)));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// In slices of so many hours. An empty `name` stands for all.
    pub async fn traffic_by_time(
        &self,
        site: &Site,
        day: i64,
        name: &str,
        hours: i64,
    ) -> Result<Vec<Slice>, Error> {
        let sql = "SELECT hour / $4 AS slice, kind, CAST(SUM(requests) AS BIGINT) AS requests
                   FROM traffic WHERE site = $1 AND hour >= $2 AND (name = $3 OR $3 = '')
                   GROUP BY 1, 2";
        let query = sqlx::query(sql).bind(site.id).bind(day * 24).bind(name).bind(hours);
        let query = query.try_map(|row: AnyRow| {
            Ok((row.try_get("slice")?, kind(&row)?, row.try_get("requests")?))
        });
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// The busiest. An empty `name` stands for all, and otherwise those that it was forbidden lead.
    pub async fn traffic_by_path(
        &self,
        site: &Site,
        day: i64,
        name: &str,
        limit: i64,
    ) -> Result<BTreeMap<String, Counts>, Error> {
        let sql = format!(
            "SELECT path, {} FROM traffic_pages
             WHERE site = $1 AND day >= $2 AND (name = $3 OR $3 = '') GROUP BY path
             ORDER BY (SUM(disobedient) > 0 AND $3 <> '') DESC, 2 DESC, path LIMIT $4",
            sums()
        );
        let query = sqlx::query(AssertSqlSafe(sql)).bind(site.id).bind(day).bind(name).bind(limit);
        let query = query.try_map(|row: AnyRow| Ok((row.try_get("path")?, counts(&row)?)));
        Ok(query.fetch_all(&self.pool).await?.into_iter().collect())
    }

    pub async fn has_traffic(&self, site: &Site) -> Result<bool, Error> {
        let query = sqlx::query("SELECT hour FROM traffic WHERE site = $1 LIMIT 1").bind(site.id);
        Ok(query.fetch_optional(&self.pool).await?.is_some())
    }
}

/// Keeps each crawler's busiest pages, taking from each in turn, so that none crowds another out.
async fn trim(connection: &mut AnyConnection, site: i64, day: i64) -> sqlx::Result<()> {
    let (kept, limit) = PAGES_A_DAY;
    let count =
        sqlx::query_scalar("SELECT COUNT(*) FROM traffic_pages WHERE site = $1 AND day = $2");
    let rows: i64 = count.bind(site).bind(day).fetch_one(&mut *connection).await?;
    if rows > limit {
        let sql = "DELETE FROM traffic_pages WHERE site = $1 AND day = $2 AND (name, path) IN (
                     SELECT name, path FROM (
                       SELECT name, path, ROW_NUMBER() OVER (
                         PARTITION BY name ORDER BY requests DESC, disobedient DESC) AS place
                       FROM traffic_pages WHERE site = $1 AND day = $2) AS ranked
                     ORDER BY place DESC LIMIT $3)";
        sqlx::query(sql).bind(site).bind(day).bind(rows - kept).execute(connection).await?;
    }
    Ok(())
}
