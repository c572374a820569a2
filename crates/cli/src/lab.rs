//! `hedgerow eval` and `hedgerow train`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hedgerow_lab::{Progress, eval, train};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

#[derive(clap::Args)]
pub struct Eval {
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// Also write an HTML report, with every transcript
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    options: eval::Options,
}

#[derive(clap::Args)]
pub struct Train {
    /// Where the snapshot goes
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    options: train::Options,
}

struct Bar(ProgressBar);

impl Bar {
    fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")?;
        Ok(Self(ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)))
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &str, runs: usize) {
        self.0.reset();
        self.0.set_length(runs as u64);
        self.0.set_message(stage.to_owned());
    }

    fn advance(&self) {
        self.0.inc(1);
    }

    fn say(&self, line: &str) {
        self.0.suspend(|| eprintln!("{line}"));
    }
}

/// So that a typing mistake shows before the calls are paid for.
fn check_target(file: &Path) -> Result<()> {
    let has_folder = std::path::absolute(file)?.parent().is_some_and(Path::is_dir);
    ensure!(has_folder && !file.is_dir(), "{}: no file can be written there", file.display());
    Ok(())
}

pub async fn eval(arguments: Eval) -> Result<()> {
    arguments.report.as_deref().map(check_target).transpose()?;
    let report = eval::eval(arguments.options, &Bar::new()?).await?;
    if arguments.json {
        println!("{}", serde_json::to_string_pretty(&report)?);
    } else {
        print!("{}", report.table());
    }
    if let Some(file) = arguments.report {
        fs::write(&file, report.html()).with_context(|| file.display().to_string())?;
    }
    report.problem().map_or(Ok(()), |problem| bail!("{problem}"))
}

pub async fn train(Train { out, options }: Train) -> Result<()> {
    check_target(&out)?;
    let snapshot = train::train(options, &Bar::new()?).await?;
    fs::write(&out, serde_json::to_string_pretty(&snapshot)? + "\n")
        .with_context(|| out.display().to_string())?;
    println!(
        "Wrote {}. Read its notices, then check them on the test set with: \
         hedgerow eval --snapshot",
        out.display()
    );
    Ok(())
}
