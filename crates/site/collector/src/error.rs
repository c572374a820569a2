//! What can go wrong in a collector.

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Migration(sqlx::migrate::MigrateError),
    #[error("the database was written by a newer Hedgerow")]
    Newer,
    #[error("the database is not a collector's. The guard and the collector each need their own")]
    Foreign,
    #[error("the database holds a record that cannot be read: {0}")]
    Record(String),
    #[error("the database did not answer in time")]
    Timeout,
    #[error(
        "the database's file was deleted or replaced. Send SIGHUP, or restart, to open it anew"
    )]
    Gone,
    #[error("{0}")]
    Refused(String),
}
