//! Sums of crawlers' requests: adding to them within bounds, and reading them.
//!
//! A log, the proxy and a page may each count the same request, and no request has an id. So each
//! has its own rows, and for any one name and hour, or path and day, the largest figure stands.

use std::collections::{BTreeMap, BTreeSet};

use hedgerow_crawlers::{Counts, Kind, Page, Period, Traffic};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};

use super::batch::{Batch, Statement};
use super::database::Store;
use super::rows::{counts, kind};
use crate::error::Error;
use crate::site::Site;

/// A day's pages are cut back to the first number when they pass the second.
const PAGES_A_DAY: (i64, i64) = (4000, 5000);
/// All but the last are sums.
const COUNTS: [&str; 7] =
    ["requests", "verified", "forged", "refused", "disobedient", "slowed", "peak"];

/// The names are stored.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", const_into_str)]
pub(super) enum Counter {
    Log,
    Page,
    Proxy,
}

/// One crawler's name, its kind and its traffic.
pub type Named = (String, Kind, Counts);
/// An hour or a day, counted from 1970, and one kind's requests in it.
pub type Slice = (i64, Kind, i64);

fn bind_counts<'q>(query: Statement<'q>, counter: Counter, counts: &Counts) -> Statement<'q> {
    let Counts { requests, verified, forged, refused, disobedient, slowed, peak } = *counts;
    let figures = [requests, verified, forged, refused, disobedient, slowed, peak];
    figures.into_iter().fold(query.bind(counter.into_str()), Statement::bind)
}

fn each(column: impl Fn(&str) -> String) -> String {
    COUNTS.map(column).join(", ")
}

fn upsert(table: &str, key: &str) -> String {
    let sums = each(|name| match (name, format!("{table}.{name}")) {
        ("peak", old) => {
            format!("peak = CASE WHEN {old} > excluded.peak THEN {old} ELSE excluded.peak END")
        }
        (_, old) => format!("{name} = {old} + excluded.{name}"),
    });
    format!("INSERT INTO {table} VALUES … ON CONFLICT ({key}, counter) DO UPDATE SET {sums}")
}

fn sums() -> String {
    each(|name| {
        let total = if name == "peak" { "MAX" } else { "SUM" };
        format!("CAST({total}({name}) AS BIGINT) AS {name}")
    })
}

/// The rows of site `$1` since `$2`, each request once. `$3` is a name, or empty for all. Rows that
/// name no counter are from before any that do, and so add to them.
fn once(table: &str, time: &str, key: &str) -> String {
    format!(
        "(SELECT {time}, name, {key}, {} FROM {table}
          WHERE site = $1 AND {time} >= $2 AND (name = $3 OR $3 = '')
          GROUP BY {time}, name, {key}, counter = '') AS once",
        each(|name| format!("MAX({name}) AS {name}"))
    )
}

fn hours() -> String {
    once("traffic", "hour", "kind")
}

/// For site `$1` since `$2`: by how much another counter is ahead of the pages.
fn leads(table: &str, time: &str, key: &str) -> AssertSqlSafe<String> {
    let lead = |name: &str| {
        format!("MAX({name}) - MAX(CASE WHEN counter = 'page' THEN {name} ELSE 0 END) AS {name}")
    };
    AssertSqlSafe(format!(
        "SELECT {time}, name, {key}, {} FROM {table}
         WHERE site = $1 AND {time} >= $2 AND counter <> '' GROUP BY {time}, name, {key}",
        each(lead)
    ))
}

/// A page counts no more than these.
fn lessen(open: Option<&mut Counts>, lead: Counts) {
    if let Some(Counts { requests, verified, forged, .. }) = open {
        *requests -= lead.requests.min(*requests);
        *verified -= lead.verified.min(*verified);
        *forged -= lead.forged.min(*forged);
    }
}

impl Store {
    /// Holds the site's traffic until the transaction ends. Trimming locks rows in no fixed order,
    /// so on PostgreSQL two writers could deadlock.
    pub(super) async fn lock_traffic(
        &self,
        connection: &mut AnyConnection,
        site: i64,
    ) -> sqlx::Result<()> {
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
        counter: Counter,
        traffic: &Traffic,
    ) -> sqlx::Result<()> {
        self.lock_traffic(connection, site).await?;
        let (periods, pages) = (Vec::from_iter(&traffic.periods), Vec::from_iter(&traffic.pages));
        let add = Batch { sql: &upsert("traffic", "site, hour, name, kind"), columns: 12 };
        self.for_rows(connection, add, &periods, |query, (period, counts)| {
            let query = query.bind(site).bind(period.hour).bind(period.name.clone());
            bind_counts(query.bind(period.kind.name()), counter, counts)
        })
        .await?;
        let add = Batch { sql: &upsert("traffic_pages", "site, day, name, path"), columns: 12 };
        self.for_rows(connection, add, &pages, |query, (page, counts)| {
            let query = query.bind(site).bind(page.day).bind(page.name.clone());
            bind_counts(query.bind(page.path.clone()), counter, counts)
        })
        .await?;
        for day in BTreeSet::from_iter(traffic.pages.keys().map(|page| page.day)) {
            trim(connection, site, day).await?;
        }
        Ok(())
    }

    pub async fn add_traffic(&self, site: &Site, traffic: &Traffic) -> Result<(), Error> {
        self.check_present()?;
        let mut transaction = self.writer.begin().await?;
        self.write_traffic(&mut transaction, site.id, Counter::Proxy, traffic).await?;
        Ok(transaction.commit().await?)
    }

    /// Takes out of the traffic of views that are not yet settled what has been counted otherwise.
    pub async fn drop_counted(&self, site: &Site, open: &mut Traffic) -> Result<(), Error> {
        let Some(hour) = open.periods.keys().next().map(|period| period.hour) else {
            return Ok(());
        };
        let periods = sqlx::query(leads("traffic", "hour", "kind")).bind(site.id).bind(hour);
        for row in periods.fetch_all(&self.pool).await? {
            let (hour, name) = (row.try_get("hour")?, row.try_get("name")?);
            lessen(open.periods.get_mut(&Period { hour, name, kind: kind(&row)? }), counts(&row)?);
        }
        let pages =
            sqlx::query(leads("traffic_pages", "day", "path")).bind(site.id).bind(hour / 24);
        for row in pages.fetch_all(&self.pool).await? {
            let (day, name, path) =
                (row.try_get("day")?, row.try_get("name")?, row.try_get("path")?);
            lessen(open.pages.get_mut(&Page { day, name, path }), counts(&row)?);
        }
        Ok(())
    }

    /// Since the start of `day`.
    pub async fn traffic_by_name(&self, site: &Site, day: i64) -> Result<Vec<Named>, Error> {
        let sql = format!("SELECT name, kind, {} FROM {} GROUP BY name, kind", sums(), hours());
        let query = sqlx::query(AssertSqlSafe(sql)).bind(site.id).bind(day * 24).bind("");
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
        let sql = format!(
            "SELECT hour / $4 AS slice, kind, CAST(SUM(requests) AS BIGINT) AS requests
             FROM {} GROUP BY 1, 2",
            self::hours()
        );
        let query =
            sqlx::query(AssertSqlSafe(sql)).bind(site.id).bind(day * 24).bind(name).bind(hours);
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
            "SELECT path, {} FROM {} GROUP BY path
             ORDER BY (SUM(disobedient) > 0 AND $3 <> '') DESC, 2 DESC, path LIMIT $4",
            sums(),
            once("traffic_pages", "day", "path")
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
