//! The database: the audit log, the panic stop, and what a person has approved for good.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use hedgerow_rules::pin::Tool;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{SqlStr, Sqlite, SqlitePool, query, query_scalar};

use crate::audit::{self, Entry};

const MIGRATIONS: [(i64, &str, &str); 2] = [
    (1, "state", include_str!("../migrations/0001_state.sql")),
    (2, "pins", include_str!("../migrations/0002_pins.sql")),
];

type Change<'q> = sqlx::query::Query<'q, Sqlite, sqlx::sqlite::SqliteArguments>;

pub struct Store {
    pub pool: SqlitePool,
}

impl Store {
    pub async fn open(path: &Path) -> Result<Self> {
        let open = async {
            std::fs::create_dir_all(
                std::path::absolute(path)?.parent().context("it is not a file")?,
            )?;
            let mut file = std::fs::OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
            if !path.exists() {
                file.create(true).append(true).open(path)?;
            }
            let options =
                SqliteConnectOptions::new().filename(path).journal_mode(SqliteJournalMode::Wal);
            let pool = SqlitePoolOptions::new()
                .max_connections(1)
                .connect_with(options)
                .await
                .map_err(|error| anyhow!("{error}"))?;
            let migrations = MIGRATIONS.map(|(version, name, sql)| {
                Migration::new(
                    version,
                    name.into(),
                    MigrationType::Simple,
                    SqlStr::from_static(sql),
                    false,
                )
            });
            Migrator::with_migrations(migrations.into()).run(&pool).await.map_err(|error| {
                match error {
                    MigrateError::VersionMissing(_) => anyhow!("a newer Hedgerow wrote it"),
                    MigrateError::VersionMismatch(_) => anyhow!("it is not the guard's database"),
                    other => anyhow!("{other}"),
                }
            })?;
            anyhow::Ok(Self { pool })
        };
        open.await.with_context(|| format!("cannot open {}", path.display()))
    }

    /// Changes and their entries in the log are stored together, or not at all.
    async fn commit(&self, steps: Vec<(Option<Change<'_>>, Entry)>) -> sqlx::Result<()> {
        // Another process may append too, so the lock is taken before the last hash is read.
        let mut transaction = self.pool.begin_with("BEGIN IMMEDIATE").await?;
        for (change, entry) in steps {
            if let Some(change) = change {
                change.execute(&mut *transaction).await?;
            }
            audit::append(&mut transaction, entry).await?;
        }
        transaction.commit().await
    }

    pub async fn log(&self, entry: Entry) -> sqlx::Result<()> {
        self.commit(vec![(None, entry)]).await
    }

    pub async fn is_stopped(&self) -> sqlx::Result<bool> {
        query_scalar("SELECT EXISTS (SELECT * FROM panic)").fetch_one(&self.pool).await
    }

    pub async fn set_panic(&self, stopped: bool) -> sqlx::Result<()> {
        let (sql, event) = if stopped {
            ("INSERT OR IGNORE INTO panic VALUES (1)", "panic")
        } else {
            ("DELETE FROM panic", "resume")
        };
        self.commit(vec![(Some(query(sql)), Entry::new("", event, ""))]).await
    }

    pub async fn pins(&self) -> sqlx::Result<Vec<Tool>> {
        let rows: Vec<String> = query_scalar("SELECT definition FROM pins ORDER BY name, rowid")
            .fetch_all(&self.pool)
            .await?;
        let read = |text: &String| serde_json::from_str(text).ok().and_then(Tool::new);
        rows.iter()
            .map(|it| read(it).ok_or_else(|| sqlx::Error::Decode("a pin is not a tool".into())))
            .collect()
    }

    pub async fn has_ever_pinned(&self) -> sqlx::Result<bool> {
        query_scalar("SELECT EXISTS (SELECT * FROM audit WHERE event = 'pin')")
            .fetch_one(&self.pool)
            .await
    }

    pub async fn pin(&self, task: &str, tools: &[Tool]) -> sqlx::Result<()> {
        let steps = tools.iter().map(|tool| {
            let insert = query("INSERT OR IGNORE INTO pins VALUES (?, ?, ?)")
                .bind(tool.hash())
                .bind(tool.name());
            let entry = Entry {
                verdict: "allow".into(),
                detail: tool.hash().into(),
                ..Entry::new(task, "pin", tool.name())
            };
            (Some(insert.bind(tool.definition().to_string())), entry)
        });
        self.commit(steps.collect()).await
    }

    pub async fn unpin(&self, name: &str) -> sqlx::Result<()> {
        let delete = query("DELETE FROM pins WHERE name = ?").bind(name);
        self.commit(vec![(Some(delete), Entry::new("", "unpin", name))]).await
    }

    pub async fn skills(&self) -> sqlx::Result<BTreeSet<String>> {
        Ok(query_scalar("SELECT hash FROM skills")
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .collect())
    }

    pub async fn approve_skill(&self, hash: &str, name: &str) -> sqlx::Result<()> {
        let entry =
            Entry { verdict: "allow".into(), detail: hash.into(), ..Entry::new("", "skill", name) };
        self.commit(vec![(
            Some(query("INSERT OR IGNORE INTO skills VALUES (?)").bind(hash)),
            entry,
        )])
        .await
    }
}
