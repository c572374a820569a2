//! Statements that take many rows at once.

use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AssertSqlSafe};

use super::database::Store;

/// Rows in one statement. Batches are cut into powers of two, so that few statements need
/// preparing.
const MAX_ROWS: usize = 128;

pub(super) type Statement<'q> = Query<'q, Any, AnyArguments>;

pub(super) struct Batch<'a> {
    /// Its `…` stands for the rows' lists of values.
    pub sql: &'a str,
    /// The values in each list.
    pub columns: usize,
}

impl Store {
    /// `count` parameters, in groups of `columns`. SQLite looks a `$n` up by name, at a cost that
    /// grows with `n`.
    fn parameters(&self, count: usize, columns: usize) -> String {
        let one = |at: usize| if self.is_sqlite { "?".into() } else { format!("${}", at + 1) };
        let group = |first: usize| {
            format!("({})", (first..first + columns).map(one).collect::<Vec<_>>().join(","))
        };
        (0..count).step_by(columns).map(group).collect::<Vec<_>>().join(",")
    }

    /// Runs a batch for all `rows`. `bind` gives one row's values.
    pub(super) async fn for_rows<T>(
        &self,
        connection: &mut AnyConnection,
        Batch { sql, columns }: Batch<'_>,
        mut rows: &[T],
        bind: impl for<'q> Fn(Statement<'q>, &T) -> Statement<'q>,
    ) -> sqlx::Result<Vec<sqlx::any::AnyRow>> {
        let mut returned = Vec::new();
        while !rows.is_empty() {
            let (some, rest) = rows.split_at(1 << rows.len().min(MAX_ROWS).ilog2());
            let sql = sql.replace('…', &self.parameters(some.len() * columns, columns));
            returned.extend(
                some.iter()
                    .fold(sqlx::query(AssertSqlSafe(sql)), &bind)
                    .fetch_all(&mut *connection)
                    .await?,
            );
            rows = rest;
        }
        Ok(returned)
    }
}
