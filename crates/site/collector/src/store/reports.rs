//! What the dashboard, the stats and the export read.

use std::collections::BTreeMap;

use serde::Serialize;

use super::database::Store;
use super::rows::{Recent, VisitRow};
use super::tallies::Kind;
use crate::error::Error;
use crate::site::Site;
use crate::time::DAY;
use crate::visit::View;

const REFUSALS_A_DAY: i64 = 200;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Totals {
    /// Settled and open.
    pub visits: i64,
    pub open: i64,
    pub views: i64,
}

impl Store {
    /// Since the start of `day`. One statement, so that a visit that settles meanwhile counts once.
    pub async fn totals(&self, site: &Site, day: i64) -> Result<Totals, Error> {
        let sql = "
            SELECT (SELECT CAST(COALESCE(SUM(total), 0) AS BIGINT) FROM tallies
                    WHERE site = $1 AND kind = 'hour' AND day >= $2) AS settled_visits,
                   (SELECT CAST(COALESCE(SUM(total), 0) AS BIGINT) FROM tallies
                    WHERE site = $1 AND kind = 'views' AND day >= $2) AS settled_views,
                   COUNT(*) AS open_visits,
                   CAST(COALESCE(SUM(views), 0) AS BIGINT) AS open_views
            FROM (SELECT COUNT(*) AS views FROM views
                  WHERE site = $1 AND visitor IS NOT NULL GROUP BY visitor) AS visitors";
        let (settled, settled_views, open, open_views): (i64, i64, i64, i64) =
            sqlx::query_as(sql).bind(site.id).bind(day).fetch_one(&self.pool).await?;
        Ok(Totals { visits: settled + open, open, views: settled_views + open_views })
    }

    /// The largest totals since the start of `day`, by name.
    pub async fn tallies(
        &self,
        site: &Site,
        kind: Kind,
        day: i64,
        limit: i64,
    ) -> Result<BTreeMap<String, i64>, Error> {
        let sql = "SELECT name, CAST(SUM(total) AS BIGINT) AS total FROM tallies
                   WHERE site = $1 AND kind = $2 AND day >= $3
                   GROUP BY name ORDER BY 2 DESC LIMIT $4";
        let query = sqlx::query_as(sql).bind(site.id).bind(kind.into_str()).bind(day).bind(limit);
        Ok(query.fetch_all(&self.pool).await?.into_iter().collect())
    }

    /// Anyone can make names up, so past a limit a day's new ones count together.
    pub async fn count_refusal(&self, site: &Site, day: i64, name: &str) -> Result<(), Error> {
        let sql = "INSERT INTO tallies SELECT $1, $2, $3,
                     CASE WHEN COUNT(*) < $5 OR COUNT(CASE WHEN name = $4 THEN 1 END) > 0
                          THEN $4 ELSE 'others' END, 1
                   FROM tallies WHERE site = $1 AND kind = $2 AND day = $3
                   ON CONFLICT (site, kind, day, name) DO UPDATE SET total = tallies.total + 1";
        let statement =
            sqlx::query(sql).bind(site.id).bind(Kind::Refusal.into_str()).bind(day).bind(name);
        statement.bind(REFUSALS_A_DAY).execute(&self.writer).await?;
        Ok(())
    }

    /// Views of open visits, in the order that `visit::join` takes.
    pub async fn some_open_views(&self, site: &Site, limit: i64) -> Result<Vec<View>, Error> {
        let sql = "SELECT * FROM views WHERE site = $1 AND visitor IS NOT NULL
                   ORDER BY visitor, first_seen LIMIT $2";
        Ok(sqlx::query_as(sql).bind(site.id).bind(limit).fetch_all(&self.pool).await?)
    }

    /// The newest views since the start of `day`.
    pub async fn recent(&self, site: &Site, day: i64, limit: i64) -> Result<Vec<Recent>, Error> {
        let sql = "SELECT first_seen, path, notice, signs, actions FROM views
                   WHERE site = $1 AND first_seen >= $2 ORDER BY first_seen DESC LIMIT $3";
        Ok(sqlx::query_as(sql)
            .bind(site.id)
            .bind(day * DAY)
            .bind(limit)
            .fetch_all(&self.pool)
            .await?)
    }

    /// A page of settled visits, oldest first, after the one with this time and id.
    pub async fn visits_after(
        &self,
        site: &Site,
        began: i64,
        id: &str,
    ) -> Result<Vec<VisitRow>, Error> {
        let sql = "SELECT * FROM visits
                   WHERE site = $1 AND (began, id) > ($2, $3) ORDER BY began, id LIMIT 2000";
        Ok(sqlx::query_as(sql).bind(site.id).bind(began).bind(id).fetch_all(&self.pool).await?)
    }
}
