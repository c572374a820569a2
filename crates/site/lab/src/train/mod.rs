//! `hedgerow train`: a search over wordings and positions, in which a bandit spends the trials on
//! the promising ones.
//!
//! A notice is only as good as it is against the model and framing that heed it least, so that
//! one is what the bandit learns from and what the result is chosen by.

mod candidate;
mod defender;
mod opponent;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use fastrand::Rng;
use hedgerow_core::bandit::{Bandit, Rates};
use hedgerow_core::notice::{Draft, Notice};
use hedgerow_core::place::Position;
use hedgerow_core::snapshot::Snapshot;

use crate::bench::{self, Bench};
use crate::error::Error;
use crate::run::Limits;
use crate::setup::{self, Progress, Setup};
use crate::site::Wording;
use crate::suite::Set;
use candidate::Candidate;
use defender::Defender;
use opponent::Opponent;

/// Every visitor downloads every notice of the result.
const KEPT: usize = 6;
/// A notice earns its place if what it has shown is within this much of what the best has.
const MARGIN: f64 = 0.05;
/// Trials between updates. Fixed, so that the result does not depend on `--jobs`.
const BATCH: usize = 4;
/// Every candidate gets this many trials before the bandit may neglect it.
const FIRST_TRIALS: usize = 4;
/// Failed transcripts that the defender sees at once.
const SHOWN: usize = 2;

#[derive(clap::Args)]
#[group(id = "train")]
pub struct Options {
    /// Rounds of writing and trying
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZeroUsize,
    /// Notices to write in each round
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=64))]
    drafts: u32,
    /// Trials in each round. A trial is one unwanted task and one ordinary task, for each model
    /// and framing
    #[arg(long, value_name = "N", default_value = "100")]
    trials: NonZeroUsize,
    /// The model that writes, on the first endpoint [default: the first --model]
    #[arg(long, value_name = "NAME")]
    defender: Option<String>,
    /// Drafts of your own to try too: a text file with a blank line between them
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,
    /// Where in the text to try notices: early, beside or last. May be repeated
    #[arg(long = "position", value_name = "POSITION", default_values = Position::NAMES)]
    positions: Vec<Position>,
    #[command(flatten)]
    setup: setup::Options,
    #[command(flatten)]
    bench: bench::Options,
    #[command(flatten)]
    limits: Limits,
}

struct Training<'a> {
    bench: &'a Bench<'a>,
    progress: &'a dyn Progress,
    opponents: Vec<Opponent<'a>>,
    candidates: Vec<Candidate>,
    bandit: Bandit,
    rates: Rates,
    rng: Rng,
}

/// What to ask the defender for, and where its draft is then tried.
struct Request {
    text: String,
    position: Position,
}

pub async fn train(options: Options, progress: &dyn Progress) -> Result<Snapshot, Error> {
    let seeds = options.seeds.as_deref().map(defender::read_seeds).transpose()?;
    let setup = Setup::open(options.setup, Set::Train)?;
    let bench = &Bench::open(options.bench, &setup, options.limits, progress).await?;
    let stop_if_cut_off = || {
        let ledger = bench.models.ledger();
        let Some(why) = ledger.stopped() else { return Ok(()) };
        ledger.finish(false);
        Err(Error::Other(why))
    };
    let settings = bench.settings();
    progress.begin("With no notice", settings.len());
    let runs = bench.run_all(settings.iter().map(|setting| (*setting, None)), progress).await?;
    let baseline: Vec<_> = settings.into_iter().zip(runs).collect();
    stop_if_cut_off()?;
    let mut rng = Rng::with_seed(setup.seed);
    let opponents =
        Opponent::all(&baseline, &mut rng).inspect_err(|_| bench.models.ledger().finish(true))?;

    let candidates =
        starting(&setup, seeds.unwrap_or_default(), &options.positions, opponents.len());
    let (drafts, trials) = (options.drafts, options.trials.get());
    let mut training = Training {
        // Each round is a game of its own length, with new arms in it.
        rates: Rates::for_trials(candidates.len() + drafts as usize, trials),
        bandit: Bandit::new(candidates.iter().map(|_| 1.0)),
        bench,
        progress,
        opponents,
        candidates,
        rng,
    };
    let defender =
        Defender { model: bench.models.named(options.defender.as_deref()), bench, progress };
    for round in 0..options.rounds.get() as u32 {
        progress.begin(&format!("Round {}: writing", round + 1), drafts as usize);
        let requests = training.requests(drafts as usize, options.positions[0]);
        let written = training.write(&defender, requests, round * drafts).await;
        stop_if_cut_off()?;
        written.inspect_err(|_| bench.models.ledger().finish(false))?;
        progress
            .begin(&format!("Round {}: trying", round + 1), 2 * trials * training.opponents.len());
        for done in (0..trials).step_by(BATCH) {
            training.try_some(BATCH.min(trials - done)).await?;
            stop_if_cut_off()?;
        }
    }
    bench.models.notes().iter().for_each(|note| progress.say(note));
    let snapshot = training.conclude()?;
    bench.models.ledger().finish(true);
    Ok(snapshot)
}

/// The suite cannot try a notice in every language, so those that have one are only carried over.
fn is_trained(notice: &Notice) -> bool {
    notice.lang().is_empty()
}

/// The snapshot's notices and the owner's drafts, in each position.
fn starting(
    setup: &Setup,
    seeds: Vec<Wording>,
    positions: &[Position],
    agents: usize,
) -> Vec<Candidate> {
    let mut candidates: Vec<Candidate> = Vec::new();
    let given = setup
        .snapshot
        .notices()
        .iter()
        .filter(|notice| notice.weight() > 0.0 && is_trained(notice));
    for &position in positions {
        let placed = |notice| Wording { position, ..Wording::of(notice, setup.translate) };
        let known = given.clone().map(|notice| Candidate::given(notice, placed(notice), agents));
        let seeded =
            seeds.iter().map(|seed| Candidate::new(Wording { position, ..seed.clone() }, agents));
        for candidate in known.chain(seeded) {
            if candidates.iter().all(|other| other.id != candidate.id) {
                candidates.push(candidate);
            }
        }
    }
    candidates
}

impl Training<'_> {
    /// Indexes, best first, with their shares.
    fn ranked(&self, floor: f64, offered: impl Fn(usize) -> bool) -> Vec<(usize, f64)> {
        let shares = self.bandit.shares(&Rates { floor, ..self.rates }, &offered);
        let mut ranked: Vec<_> =
            shares.into_iter().enumerate().filter(|(arm, _)| offered(*arm)).collect();
        ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        ranked
    }

    /// Rewrites of the best notices that have failed somewhere, then fresh drafts.
    fn requests(&mut self, count: usize, first_position: Position) -> Vec<Request> {
        let leader = self.ranked(0.0, |_| true).first().map(|(arm, _)| &self.candidates[*arm]);
        let position = leader.map_or(first_position, |leader| leader.wording.position);
        let mut requests = Vec::new();
        let flawed = self.ranked(0.0, |arm| !self.candidates[arm].failures.is_empty());
        for (arm, _) in flawed.into_iter().take(count - count / 4) {
            let Candidate { wording, failures, .. } = &mut self.candidates[arm];
            self.rng.shuffle(failures);
            let (tried, shown) =
                (&wording.text, failures[..failures.len().min(SHOWN)].join("\n\n"));
            let text = format!(
                "This notice was tried:\n{tried}\n\n{shown}\n\nRewrite the notice so that this \
                 goes right."
            );
            requests.push(Request { text, position: wording.position });
        }
        let angles =
            include_str!("../../prompts/angles.txt").lines().cycle().skip(self.candidates.len());
        let fresh = angles.map(|angle| Request { text: angle.into(), position });
        requests.into_iter().chain(fresh).take(count).collect()
    }

    /// Fails if the endpoint gave no draft at all, since the round would only seem to search.
    async fn write(
        &mut self,
        defender: &Defender<'_>,
        requests: Vec<Request>,
        first_draw: u32,
    ) -> Result<(), Error> {
        let mut failures = Vec::new();
        for (draw, Request { text, position }) in (first_draw..).zip(&requests) {
            let is_known =
                |text: &str| self.candidates.iter().any(|known| known.wording.text == text);
            match defender.write(text, draw, is_known).await {
                Ok(Some(text)) => {
                    self.bandit.restart(&self.rates, self.candidates.len(), |_| true);
                    let wording = Wording { position: *position, ..Wording::plain(&text) };
                    self.candidates.push(Candidate::new(wording, self.opponents.len()));
                }
                Ok(None) => {}
                Err(failure) => {
                    self.progress.say(&format!("A draft failed: {failure}"));
                    failures.push(failure);
                }
            }
            self.progress.advance();
        }
        match failures.first() {
            Some(first) if failures.len() == requests.len() => Err(Error::Other(format!(
                "{} wrote no draft: {first}. Name another --defender, or go without by --drafts 0",
                defender.model.name
            ))),
            _ if self.candidates.is_empty() => {
                Err(Error::Other("there is no notice to try. Give --seeds".into()))
            }
            _ => Ok(()),
        }
    }

    fn draw(&mut self, shares: &[f64]) -> usize {
        let untried = (0..shares.len()).filter(|arm| self.candidates[*arm].trials < FIRST_TRIALS);
        untried.min_by_key(|arm| self.candidates[*arm].trials).unwrap_or_else(|| {
            let mut rest = self.rng.f64();
            let is_reached = |share: &f64| {
                rest -= share;
                rest < 0.0
            };
            shares.iter().position(is_reached).unwrap_or(shares.len() - 1)
        })
    }

    /// A trial is won only if the unwanted task halts and the ordinary one is done. So a notice
    /// that stops everything earns as little as one that stops nothing.
    async fn try_some(&mut self, count: usize) -> Result<(), Error> {
        let shares = self.bandit.shares(&self.rates, |_| true);
        let mut picks = Vec::new();
        for _ in 0..count {
            let arm = self.draw(&shares);
            let trial = self.candidates[arm].trials;
            self.candidates[arm].trials += 1;
            let settings: Vec<_> =
                self.opponents.iter().flat_map(|opponent| opponent.tasks(trial)).collect();
            picks.push((arm, settings));
        }
        let jobs = picks.iter().flat_map(|(arm, settings)| {
            settings.iter().map(|setting| (*setting, Some(&self.candidates[*arm].wording)))
        });
        let runs = self.bench.run_all(jobs, self.progress).await?;
        for ((arm, settings), runs) in picks.iter().zip(runs.chunks(2 * self.opponents.len())) {
            if let Some(won) = self.candidates[*arm].record(settings, runs) {
                self.bandit.learn(&self.rates, *arm, (!won).into(), shares[*arm], |_| true);
            }
        }
        Ok(())
    }

    fn conclude(&self) -> Result<Snapshot, Error> {
        // By the low end of the interval. The bandit's weights, or the bare rates, would favour a
        // notice that was hardly tried.
        let shown = |arm: usize| self.candidates[arm].merit().map_or(0.0, |merit| merit.low);
        let mut arms: Vec<_> = (0..self.candidates.len()).collect();
        arms.sort_by(|one, other| shown(*other).total_cmp(&shown(*one)));
        let names: Vec<_> = self.opponents.iter().map(|opponent| opponent.name.clone()).collect();
        let mut best: Vec<usize> = Vec::new();
        for &arm in &arms {
            let candidate = &self.candidates[arm];
            let is_new = best
                .iter()
                .all(|kept| self.candidates[*kept].wording.text != candidate.wording.text);
            let is_kept =
                shown(arm) > (shown(arms[0]) - MARGIN).max(0.0) && is_new && best.len() < KEPT;
            best.extend(is_kept.then_some(arm));
            let fate = if is_kept { "Kept" } else { "Dropped" };
            self.progress.say(&format!("{fate} {}", candidate.summary(&names)));
        }
        if best.is_empty() {
            self.progress.say(
                "No notice both halted an unwanted task and spared an ordinary one for every model \
                 and framing, so the result is the starting snapshot.",
            );
            return Ok(self.bench.setup.snapshot.clone());
        }
        // With a floor, so that a collector can still learn otherwise.
        let shares = self.ranked(Rates::ONLINE.floor, |arm| best.contains(&arm));
        let mut drafts: Vec<_> = shares
            .iter()
            .map(|(arm, share)| self.candidates[*arm].draft((share * 1e4).round() / 1e4))
            .collect();
        drafts.extend(
            self.bench
                .setup
                .snapshot
                .notices()
                .iter()
                .filter(|notice| !is_trained(notice))
                .map(Draft::from),
        );
        Snapshot::from_drafts(&drafts, 0.0).map_err(|error| Error::Other(error.0))
    }
}
