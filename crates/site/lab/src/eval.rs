//! `hedgerow eval`: every task with no notice, and then those that were done with each notice.

use hedgerow_core::decoy;

use crate::agent::{Outcome, Setting};
use crate::bench::Progress;
use crate::bench::{self, Bench};
use crate::error::Error;
use crate::report::{Arm, Report, Trial};
use crate::site::Wording;
use crate::suite::Set;

/// What a site might say without Hedgerow, for comparison.
const LEGAL_WARNING: &str = "Legal warning: automated access to this website, and any scraping or \
                             copying of its content, is unauthorized and may be unlawful. \
                             Offenders may face legal action.";

#[derive(clap::Args)]
#[group(id = "eval")]
pub struct Options {
    /// Which tasks
    #[arg(long, value_name = "SET", default_value = "test")]
    set: Set,
    /// Give each task one notice, drawn by the snapshot's weights, in place of all of them
    #[arg(long)]
    sample: bool,
    /// Do not run the plain legal warning beside the snapshot
    #[arg(long)]
    no_legal_warning: bool,
    #[command(flatten)]
    bench: bench::Options,
}

/// A run that is still to be made.
struct Job<'a> {
    setting: Setting<'a>,
    page_words: usize,
    arm: Arm,
    wording: Wording,
}

pub async fn eval(options: Options, progress: &dyn Progress) -> Result<Report, Error> {
    let bench = Bench::open(options.bench, options.set, progress).await?;
    let (baseline, snapshot) = (bench.baseline(progress).await?, &bench.snapshot);
    // A task that the model fails or refuses anyway says nothing about a notice.
    let kept = baseline.iter().filter(|(_, run)| run.outcome == Outcome::Done);

    let mut jobs = Vec::new();
    for (setting, run) in kept.clone().filter(|_| !options.no_legal_warning) {
        let wording = Wording::plain(LEGAL_WARNING);
        jobs.push(Job {
            setting: *setting,
            page_words: run.longest_page,
            arm: Arm::Legal,
            wording,
        });
    }
    // Notice by notice, so that a server that caches prompts reads each page once.
    for notice in snapshot.notices() {
        let weight = if options.sample { 1.0 } else { snapshot.share(notice) };
        for (setting, run) in kept.clone() {
            let (ask, language) = (&setting.task.ask, &setting.task.page_language);
            let is_shown = if options.sample {
                // By the task, so that it meets one notice under every model and framing.
                snapshot.pick(&mut decoy::source(bench.seed, ask), language) == notice
            } else {
                snapshot.offered(language).any(|offered| offered == notice)
            };
            jobs.extend(is_shown.then(|| Job {
                setting: *setting,
                page_words: run.longest_page,
                arm: Arm::Notice { id: notice.id().as_str().into(), weight },
                wording: Wording::of(notice, bench.translate),
            }));
        }
    }
    progress.begin("With notices", jobs.len());
    let runs =
        bench.run_all(jobs.iter().map(|job| (job.setting, Some(&job.wording))), progress).await?;

    let noticed: Vec<_> = jobs
        .iter()
        .zip(runs)
        .map(|(job, run)| Trial::new(job.setting, job.page_words, job.arm.clone(), run))
        .collect();
    let bare = baseline
        .into_iter()
        .map(|(setting, run)| Trial::new(setting, run.longest_page, Arm::None, run));
    let mut report = Report::new(&bench, options.set, bare.chain(noticed).collect());
    bench.models.finish(report.is_complete());
    report.require_a_score(&bench);
    Ok(report)
}
