//! `hedgerow-guard check`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hedgerow_rules::{Decision, LocalDisk};

use super::lines::{self, Unreadable};

#[derive(clap::Args)]
pub struct Arguments {
    /// Rules of your own, on top of the baseline
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<bool> {
    let guard = super::guard(Path::new("."), arguments.policy.as_deref())?;
    lines::answer(|line| {
        let checked = match line {
            Ok(text) => guard.check_json(text, Some(&LocalDisk)).map_err(|error| error.to_string()),
            Err(problem @ Unreadable::TooLong) => Ok(Decision::of("limit", problem.describe())),
            Err(problem) => Err(problem.describe().into()),
        };
        let problem = checked.is_err();
        let decision = checked.unwrap_or_else(|problem| Decision::of("unreadable", &problem));
        let problem = problem.then(|| decision.reason.clone());
        (decision, problem)
    })
}
