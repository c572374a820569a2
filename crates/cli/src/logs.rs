//! `hedgerow logs`.

use std::io::Write;

use anyhow::{Result, anyhow, ensure};
use hedgerow_collector::{Error, Import, Site};
use hedgerow_crawlers::Line;
use hedgerow_logs::Tally;

#[derive(clap::Args)]
#[group(id = "import")]
pub struct Arguments {
    #[command(flatten)]
    logs: hedgerow_logs::Arguments,
    /// Also add the lines to this collector's database. A line is never added twice
    #[arg(long, value_name = "FILE_OR_POSTGRES_URL")]
    db: Option<String>,
    /// The site that the logs are of, if the database has not exactly one
    #[arg(long, value_name = "ORIGIN", requires = "db")]
    site: Option<Site>,
}

/// Not with its causes: sqlx repeats each in its own message.
fn not_added(error: Error) -> anyhow::Error {
    anyhow!("cannot add to the database: {error}")
}

pub async fn run(Arguments { logs, db, site }: Arguments) -> Result<()> {
    crate::service::start_logging("warn,sqlx=error");
    let tally = Tally::new(&logs)?;
    let import = match db {
        Some(db) => Some(Import::open(&db, site).await.map_err(not_added)?),
        None => None,
    };
    let keep = import.as_ref().map(|import| async |lines: &[Line]| import.add(lines).await);
    let report = tally.count(&logs.files, keep).await.map_err(not_added)?;
    if let Some(import) = import {
        import.close().await;
    }
    for problem in &report.problems {
        eprintln!("hedgerow: {problem}");
    }
    // A log that has just been rotated is empty, and that is no failure.
    ensure!(report.requests > 0 || report.problems.is_empty(), "no line could be read");
    let text = if logs.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
    // A reader such as `head` may have had enough.
    writeln!(std::io::stdout(), "{text}").ok();
    ensure!(!report.is_short, "the figures lack what could not be read");
    Ok(())
}
