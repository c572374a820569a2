//! `hedgerow-guard audit`.

use std::io::{BufWriter, Write};

use anyhow::Result;
use futures_util::TryStreamExt;
use hedgerow_session::{Chain, Record, Selection, Store, printable};
use jiff::Timestamp;

use crate::state::State;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only this task's entries
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    #[arg(long, value_parser = ["allow", "ask", "deny"], ignore_case = true)]
    verdict: Option<String>,
    /// Only entries from this time on, such as 2026-01-31T09:00Z
    #[arg(long, value_name = "TIME")]
    since: Option<Timestamp>,
    /// Export JSON Lines, with the hashes
    #[arg(long)]
    json: bool,
    /// Check the chain of hashes, and print its head
    #[arg(long, conflicts_with_all = ["json", "task", "verdict", "since"])]
    verify: bool,
    /// A head that an earlier check printed. It must still be in the chain
    #[arg(long, value_name = "HASH", requires = "verify")]
    head: Option<String>,
    #[command(flatten)]
    state: State,
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let Arguments { task, verdict, since, json, verify, head, state } = arguments;
    let store = state.open_existing().await?;
    if verify {
        return check_chain(&store, head.as_deref()).await;
    }
    let mut records = store.records(Selection { task, verdict, since });
    let mut output = BufWriter::new(std::io::stdout());
    while let Some(record) = records.try_next().await? {
        let line = if json { serde_json::to_string(&record)? } else { one_line(&record) };
        writeln!(output, "{line}")?;
    }
    output.flush()?;
    Ok(true)
}

async fn check_chain(store: &Store, earlier_head: Option<&str>) -> Result<bool> {
    match store.verify(earlier_head).await? {
        Chain::Whole { entries, head } => {
            println!("The chain is whole. Entries: {entries}. Head: {head}");
            Ok(true)
        }
        Chain::Broken { problem } => {
            println!("The log has been tampered with: {problem}.");
            Ok(false)
        }
    }
}

fn one_line(record: &Record) -> String {
    let Record { at, task, event, verdict, rule, subject, detail, .. } = record;
    let fields = [at, task, event, verdict, rule, subject, detail].map(String::as_str);
    let filled: Vec<_> = fields.into_iter().filter(|field| !field.is_empty()).collect();
    printable(&filled.join("  ").replace('\n', " "))
}
