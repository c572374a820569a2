//! Migrating the database.

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyPool, SqlStr};

use crate::error::Error;

const FIRST: &str = "start";

fn migrations() -> Vec<Migration> {
    let step = |version, name: &'static str, sql| {
        Migration::new(version, name.into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    };
    vec![
        step(1, FIRST, include_str!("../../migrations/0001_start.sql")),
        step(2, "crawlers", include_str!("../../migrations/0002_crawlers.sql")),
        step(3, "outcomes", include_str!("../../migrations/0003_outcomes.sql")),
        step(4, "budgets", include_str!("../../migrations/0004_budgets.sql")),
    ]
}

pub(super) async fn migrate(pool: &AnyPool, is_sqlite: bool) -> Result<(), Error> {
    // A new database has no such table.
    let first = sqlx::query_scalar::<_, String>(
        "SELECT description FROM _sqlx_migrations ORDER BY version",
    );
    if first.fetch_one(pool).await.is_ok_and(|name| name != FIRST) {
        return Err(Error::Foreign);
    }
    let migrator = Migrator::with_migrations(migrations());
    let explain = |error| match error {
        MigrateError::VersionMissing(_) => Error::Newer,
        other => Error::Migration(other),
    };
    if !is_sqlite {
        return migrator.run(pool).await.map_err(explain);
    }
    // sqlx takes no lock on SQLite, so of two that start together one would fail.
    let mut transaction = pool.begin_with("BEGIN IMMEDIATE").await?;
    migrator.run_direct(None, &mut *transaction, false).await.map_err(explain)?;
    Ok(transaction.commit().await?)
}
