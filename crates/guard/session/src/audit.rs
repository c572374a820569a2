//! The audit log. Each entry's hash covers the one before, so a change shows in all that follow.

use futures_util::{Stream, TryStreamExt};
use hedgerow_rules::secret;
use jiff::Timestamp;
use serde::Serialize;
use sha2::{Digest, Sha256};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row as _, SqliteConnection, SqlitePool, query, query_scalar};

use crate::console::shorten;

const MAX_DETAIL: usize = 8 << 10;

#[derive(Default, Serialize)]
pub struct Entry {
    pub task: String,
    pub event: String,
    pub subject: String,
    pub verdict: String,
    pub rule: String,
    pub detail: String,
}

#[derive(Serialize)]
pub struct Row {
    seq: i64,
    pub at: String,
    #[serde(flatten)]
    pub entry: Entry,
    hash: String,
}

#[derive(Default, clap::Args)]
pub struct Filter {
    /// Only this task's entries
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    #[arg(long, value_parser = ["allow", "ask", "deny"], ignore_case = true)]
    verdict: Option<String>,
    /// Only entries from this time on, such as 2026-01-31T09:00Z
    #[arg(long, value_name = "TIME")]
    since: Option<Timestamp>,
}

impl Entry {
    pub fn new(task: &str, event: &str, subject: &str) -> Self {
        Self { task: task.into(), event: event.into(), subject: subject.into(), ..Self::default() }
    }
}

impl Row {
    fn read(row: SqliteRow) -> sqlx::Result<Self> {
        let text = |column| row.try_get::<String, _>(column);
        let entry = Entry {
            task: text("task")?,
            event: text("event")?,
            subject: text("subject")?,
            verdict: text("verdict")?,
            rule: text("rule")?,
            detail: text("detail")?,
        };
        Ok(Self { seq: row.try_get("seq")?, at: text("at")?, entry, hash: text("hash")? })
    }

    /// Part of the stored format.
    fn hash_after(&self, previous: &str) -> String {
        let Entry { task, event, subject, verdict, rule, detail } = &self.entry;
        let mut hash = Sha256::new();
        for field in
            [previous, &self.seq.to_string(), &self.at, task, event, subject, verdict, rule, detail]
        {
            hash.update(format!("{}:{field}", field.len()));
        }
        format!("{:x}", hash.finalize())
    }
}

/// Of one width, so that it sorts as text.
fn time(at: Timestamp) -> String {
    format!("{at:.3}")
}

/// The number of the last entry ever written, which outlives the entry.
async fn last_written(connection: &mut SqliteConnection) -> sqlx::Result<i64> {
    query_scalar("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'audit'")
        .fetch_one(connection)
        .await
}

pub async fn append(connection: &mut SqliteConnection, mut entry: Entry) -> sqlx::Result<()> {
    for text in [&mut entry.subject, &mut entry.detail] {
        *text = shorten(&secret::redact(text), MAX_DETAIL);
    }
    let previous: Option<String> = query_scalar("SELECT hash FROM audit ORDER BY seq DESC LIMIT 1")
        .fetch_optional(&mut *connection)
        .await?;
    let row = Row {
        seq: last_written(connection).await? + 1,
        at: time(Timestamp::now()),
        entry,
        hash: String::new(),
    };
    let (hash, it) = (row.hash_after(&previous.unwrap_or_default()), &row.entry);
    let fields =
        [&row.at, &it.task, &it.event, &it.subject, &it.verdict, &it.rule, &it.detail, &hash];
    let insert = query("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)").bind(row.seq);
    fields
        .into_iter()
        .fold(insert, |insert, field| insert.bind(field))
        .execute(connection)
        .await
        .map(drop)
}

pub fn rows<'e>(
    executor: impl sqlx::SqliteExecutor<'e> + 'e,
    filter: &Filter,
) -> impl Stream<Item = sqlx::Result<Row>> + Unpin + 'e {
    query("SELECT * FROM audit WHERE (?1 IS NULL OR task = ?1) AND (?2 IS NULL OR verdict = lower(?2)) AND (?3 IS NULL OR at >= ?3) ORDER BY seq")
        .bind(filter.task.clone())
        .bind(filter.verdict.clone())
        .bind(filter.since.map(time))
        .try_map(Row::read)
        .fetch(executor)
}

/// The number of entries and the last hash, or what is wrong.
pub async fn verify(
    pool: &SqlitePool,
    mut known: Option<&str>,
) -> sqlx::Result<Result<(i64, String), String>> {
    let mut snapshot = pool.begin().await?;
    let written = last_written(&mut snapshot).await?;
    let (mut rows, mut count, mut head) =
        (rows(&mut *snapshot, &Filter::default()), 0, String::new());
    while let Some(row) = rows.try_next().await? {
        count += 1;
        if row.seq != count {
            return Ok(Err(format!("entry {count} is missing")));
        } else if row.hash != row.hash_after(&head) {
            return Ok(Err(format!("entry {count} does not match its hash")));
        }
        known = known.filter(|known| !known.trim().eq_ignore_ascii_case(&row.hash));
        head = row.hash;
    }
    Ok(match known {
        _ if count < written => Err(format!("the entries after {count} are missing")),
        Some(_) => Err("the given head is not in the chain".into()),
        None => Ok((count, head)),
    })
}
