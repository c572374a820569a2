//! `hedgerow-guard check`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hedgerow_rules::{Decision, LocalDisk, RuleId};

use crate::files;
use crate::lines::{self, Outcome, Unreadable};

#[derive(clap::Args)]
pub struct Arguments {
    /// Rules of your own, on top of the baseline
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<bool> {
    let guard = files::guard(Path::new("."), arguments.policy.as_deref())?;
    lines::answer(|line| {
        let checked = match line {
            Ok(text) => guard.check_json(text, Some(&LocalDisk)).map_err(|error| error.to_string()),
            Err(long @ Unreadable::TooLong) => Ok(Decision::of(RuleId::Limit, long.describe())),
            Err(problem) => Err(problem.describe().into()),
        };
        match checked {
            Ok(answer) => Outcome { answer, problem: None },
            Err(problem) => {
                let answer = Decision::of(RuleId::Unreadable, &problem);
                Outcome { problem: Some(answer.reason.clone()), answer }
            }
        }
    })
}
