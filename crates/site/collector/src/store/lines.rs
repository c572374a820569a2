//! Lines from access logs, each added to the traffic once.

use std::collections::{BTreeSet, HashSet};

use hedgerow_crawlers::{Line, Request, Traffic};
use sqlx::{AnyConnection, Row};

use super::batch::Batch;
use super::database::Store;
use super::traffic::Counter;
use crate::error::Error;
use crate::site::Site;
use crate::time::DAY;

impl Store {
    /// Runs a statement for lines' hashes, each with its day, and gives those that it returns.
    async fn for_hashes(
        &self,
        connection: &mut AnyConnection,
        sql: &str,
        site: &Site,
        hashes: BTreeSet<(i64, i64)>,
    ) -> sqlx::Result<HashSet<i64>> {
        let (batch, hashes) = (Batch { sql, columns: 3 }, Vec::from_iter(hashes));
        let rows = self.for_rows(connection, batch, &hashes, |query, (day, hash)| {
            query.bind(site.id).bind(*day).bind(*hash)
        });
        rows.await?.iter().map(|row| row.try_get(0)).collect()
    }

    /// Adds the lines that have not been added before, and returns how many those are.
    pub async fn add_lines(&self, site: &Site, lines: &[Line<'_>]) -> Result<usize, Error> {
        let mut transaction = self.writer.begin().await?;
        self.lock_traffic(&mut transaction, site.id).await?;
        let (mut stems, mut hashes) = (BTreeSet::new(), BTreeSet::new());
        for Line { hash, stem, is_ended, request } in lines {
            let day = request.time / DAY;
            stems.extend((stem != hash).then_some((day, *stem)));
            hashes.insert((day, *hash));
            hashes.extend((!is_ended).then_some((day, *stem)));
        }
        let sql = "WITH asked (site, day, line) AS (VALUES …)
                   SELECT line FROM asked JOIN log_lines USING (site, day, line)";
        let begun = self.for_hashes(&mut transaction, sql, site, stems).await?;
        let sql = "INSERT INTO log_lines VALUES … ON CONFLICT DO NOTHING RETURNING line";
        let mut new = self.for_hashes(&mut transaction, sql, site, hashes).await?;
        let (mut traffic, mut added) = (Traffic::default(), 0);
        for line in
            lines.iter().filter(|line| new.remove(&line.hash) && !begun.contains(&line.stem))
        {
            traffic.add(Request { ..line.request });
            added += 1;
        }
        self.write_traffic(&mut transaction, site.id, Counter::Log, &traffic).await?;
        transaction.commit().await?;
        Ok(added)
    }
}
