//! `hedgerow doctor`.

use anyhow::{Result, ensure};
use hedgerow_doctor::Status;

#[derive(clap::Args)]
pub struct Arguments {
    /// A page of your own site
    url: String,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let report = hedgerow_doctor::examine(&arguments.url).await?;
    if arguments.json {
        println!("{:#}", serde_json::json!(report));
    } else {
        report.findings.iter().for_each(|finding| println!("{finding}"));
        println!("\n{}", report.reading);
    }
    let problems = report.findings.iter().filter(|it| it.status == Status::Problem).count();
    ensure!(problems == 0, "found {problems} problem{}", if problems == 1 { "" } else { "s" });
    Ok(())
}
