//! `hedgerow-guard audit`.

use std::io::{BufWriter, Write};

use anyhow::Result;
use futures_util::TryStreamExt;

use crate::audit::{self, Filter};
use crate::console::printable;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    filter: Filter,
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
    state: super::State,
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let store = arguments.state.open_existing().await?;
    if arguments.verify {
        let outcome = audit::verify(&store.pool, arguments.head.as_deref()).await?;
        match &outcome {
            Ok((count, head)) => println!("The chain is whole. Entries: {count}. Head: {head}"),
            Err(problem) => println!("The log has been tampered with: {problem}."),
        }
        return Ok(outcome.is_ok());
    }
    let (mut rows, mut output) =
        (audit::rows(&store.pool, &arguments.filter), BufWriter::new(std::io::stdout()));
    while let Some(row) = rows.try_next().await? {
        if arguments.json {
            writeln!(output, "{}", serde_json::to_string(&row)?)?;
        } else {
            let it = &row.entry;
            let parts =
                [&row.at, &it.task, &it.event, &it.verdict, &it.rule, &it.subject, &it.detail];
            let line: Vec<_> =
                parts.iter().filter(|it| !it.is_empty()).map(|it| it.replace('\n', " ")).collect();
            writeln!(output, "{}", printable(&line.join("  ")))?;
        }
    }
    output.flush()?;
    Ok(true)
}
