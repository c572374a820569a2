//! `hedgerow logs`.

use std::io::Write;

use anyhow::{Result, ensure};
use hedgerow_logs::Arguments;

pub async fn run(arguments: Arguments) -> Result<()> {
    crate::serve::start_logging("warn,sqlx=error");
    let report = hedgerow_logs::count(&arguments).await?;
    for problem in &report.problems {
        eprintln!("hedgerow: {problem}");
    }
    // A log that has just been rotated is empty, and that is no failure.
    ensure!(report.requests > 0 || report.problems.is_empty(), "no line could be read");
    let text =
        if arguments.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
    // A reader such as `head` may have had enough.
    writeln!(std::io::stdout(), "{text}").ok();
    Ok(())
}
