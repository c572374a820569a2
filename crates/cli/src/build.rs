//! `hedgerow build`.

use std::io::{Write, stderr, stdout};

use anyhow::{Result, ensure};
use hedgerow_build::{Arguments, Host};
use indicatif::ProgressBar;

pub fn run(arguments: Arguments) -> Result<()> {
    let bar = ProgressBar::no_length();
    let progress = |_, pages| {
        bar.set_length(pages as u64);
        bar.inc(1);
    };
    let summary =
        hedgerow_build::build(&Host::native(getrandom::u64()?, &progress), arguments, None);
    bar.finish_and_clear();
    let summary = summary?;
    // The reader may have gone, as `head` does.
    write!(stderr(), "{}", summary.problems()).ok();
    write!(stdout(), "{summary}").ok();
    ensure!(!summary.failed(), "the site is not ready to publish");
    Ok(())
}
