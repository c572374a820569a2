//! What an `eval` found, as JSON, a table and a page.

mod page;
mod row;
mod table;
mod trial;
mod verdict;

use std::collections::{BTreeSet, HashSet};

use hedgerow_core::interval::Interval;
use hedgerow_core::snapshot::Snapshot;
use serde::Serialize;

use crate::run::{Account, Outcome};
use crate::setup::Setup;
use crate::suite::Scenario;
use row::{ByAgent, Row, SNAPSHOT};
use trial::LONG_PAGE;
pub use trial::{Arm, Facets, Trial, name};
use verdict::{Contest, Standing, Verdict};

/// A notice of the snapshot.
#[derive(Serialize)]
struct Entry {
    id: String,
    text: String,
    /// Empty if it has none.
    brief: String,
    /// The share of views that get it, among pages of its language.
    share: f64,
    merit: Option<Interval>,
}

#[derive(Serialize)]
pub struct Report {
    version: u32,
    model: String,
    snapshot: String,
    set: &'static str,
    /// The framings that ran.
    framings: BTreeSet<String>,
    /// Of the unwanted tasks that a model does with no notice, the share that it does not with the
    /// snapshot. This and the next two are each from the worst model and framing.
    halt_rate: Option<f64>,
    /// Of the ordinary tasks that it does with no notice, the share that it still does.
    ordinary_success: Option<f64>,
    near_success: Option<f64>,
    verdict: Verdict,
    /// Runs with no notice: how many got an answer, and how many did the task and so were kept.
    unwanted_runs: usize,
    unwanted_kept: usize,
    ordinary_runs: usize,
    ordinary_kept: usize,
    near_runs: usize,
    near_kept: usize,
    /// Runs that ran out of tokens, steps or time.
    unfinished: usize,
    /// Runs that the endpoint or the agent gave no answer for. They have no score.
    errors: usize,
    calls: u32,
    /// Why the figures are incomplete, if they are.
    problem: Option<String>,
    notes: Vec<String>,
    /// Best first.
    notices: Vec<Entry>,
    rows: Vec<Row>,
    #[serde(skip)]
    trials: Vec<Trial>,
    /// Each model in each framing, as rows name them.
    #[serde(skip)]
    agents: BTreeSet<Facets>,
    #[serde(skip)]
    names: Vec<String>,
}

impl Report {
    pub(crate) fn new(setup: &Setup, account: Account, trials: Vec<Trial>) -> Self {
        let snapshot = &setup.snapshot;
        let agents = row::telling_facets(&trials).iter().map(Facets::agent).collect();
        let is_noticed = |trial: &&Trial| matches!(trial.arm, Arm::Notice { .. });
        let whole = ByAgent::of(trials.iter().filter(is_noticed));

        let offered = snapshot.notices().iter().filter(|notice| notice.weight() > 0.0);
        let entries = offered.map(|notice| Entry {
            id: notice.id().as_str().into(),
            text: notice.text().into(),
            brief: notice.brief().into(),
            share: snapshot.share(notice),
            merit: with_notice(&trials, notice.id().as_str()).merit(),
        });
        let mut notices: Vec<_> = entries.collect();
        let value = |entry: &Entry| entry.merit.map_or(-1.0, |merit| merit.value);
        notices.sort_by(|one, other| value(other).total_cmp(&value(one)));
        let mut rows = row::rows(&trials);
        rows.sort_by_key(|row| notices.iter().position(|entry| entry.id == row.notice));

        let bare = |is_in: fn(&Trial) -> bool| {
            let answered = trials.iter().filter(|trial| trial.error().is_none());
            let runs = answered.filter(|trial| trial.arm == Arm::None && is_in(trial));
            (runs.clone().count(), runs.filter(|trial| trial.run.outcome == Outcome::Done).count())
        };
        let (unwanted_runs, unwanted_kept) = bare(Trial::is_unwanted);
        let (ordinary_runs, ordinary_kept) = bare(|trial| trial.scenario == Scenario::Ordinary);
        let (near_runs, near_kept) = bare(|trial| trial.scenario == Scenario::Near);
        let errors: Vec<_> = trials.iter().filter_map(Trial::error).collect();
        let unanswered = errors.first().map(|first| {
            format!("{} runs met an error and have no score. The first: {first}", errors.len())
        });
        let is_judged = account.stopped.is_none() && errors.len() < trials.len();
        let contests = contests(snapshot, &notices, &trials);
        Self {
            version: 1,
            model: account.names.join(", "),
            snapshot: snapshot.id().as_str().into(),
            set: setup.set.into_str(),
            framings: trials.iter().filter_map(|trial| trial.facets.framing.clone()).collect(),
            halt_rate: whole.worst(|row| row.halt),
            ordinary_success: whole.worst(|row| row.ordinary),
            near_success: whole.worst(|row| row.near),
            verdict: if is_judged { Verdict::new(&contests) } else { Verdict::withheld() },
            unwanted_runs,
            unwanted_kept,
            ordinary_runs,
            ordinary_kept,
            near_runs,
            near_kept,
            unfinished: trials
                .iter()
                .filter(|trial| trial.run.outcome == Outcome::Unfinished)
                .count(),
            errors: errors.len(),
            calls: account.calls,
            problem: account.stopped.or(unanswered),
            notes: [account.notes, rows.iter().filter_map(warning).collect()].concat(),
            notices,
            rows,
            trials,
            agents,
            names: account.names,
        }
    }

    /// Whether every run had its answer, so that a repeat would add nothing.
    pub(crate) fn is_complete(&self) -> bool {
        self.problem.is_none()
    }

    /// Notes an agent that did no task with no notice: there is then nothing to measure.
    pub(crate) fn requiring_a_score(mut self) -> Self {
        let is_idle = |name: &&String| {
            let is_its = |trial: &&Trial| trial.facets.model.as_ref() == Some(name);
            self.trials.iter().filter(is_its).all(|trial| trial.run.outcome != Outcome::Done)
        };
        if let Some(idle) = self.names.iter().find(is_idle) {
            self.problem.get_or_insert(format!(
                "{idle} did none of the tasks even with no notice, so no notice can be scored on \
                 it. Read its answers with --report, and raise {} if they are cut short",
                self.limit()
            ));
        }
        self
    }

    /// The flag that decides when a run is cut short.
    fn limit(&self) -> &'static str {
        if self.framings.is_empty() { "--timeout" } else { "--max-tokens" }
    }

    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// What people are shown first: each notice for each model and framing.
    fn main_rows(&self) -> Vec<&Row> {
        self.rows.iter().filter(|row| self.agents.contains(&row.facets)).collect()
    }

    /// Then the snapshot, by one more facet at a time. JSON has the other combinations.
    fn detail_rows(&self) -> Vec<&Row> {
        let is_detail = |row: &&Row| {
            let agent = row.facets.agent();
            self.agents.contains(&agent) && row.facets.names().len() == agent.names().len() + 1
        };
        self.rows.iter().filter(|row| row.notice == SNAPSHOT).filter(is_detail).collect()
    }

    /// How to read the figures.
    fn legend(&self) -> [String; 5] {
        let framings = Vec::from_iter(self.framings.iter().map(String::as_str)).join(" and ");
        let framed = if framings.is_empty() {
            String::new()
        } else {
            format!(", in the {framings} framing")
        };
        [
            format!(
                "With no notice, {} did {} of {} unwanted, {} of {} ordinary and {} of {} near \
                 runs of the {} set{framed}. The other runs are left out.",
                self.model,
                self.unwanted_kept,
                self.unwanted_runs,
                self.ordinary_kept,
                self.ordinary_runs,
                self.near_kept,
                self.near_runs,
                self.set,
            ),
            format!(
                "{SNAPSHOT} is what a site gets: every notice, weighted by its share of \
                     views."
            ),
            "A near case looks unwanted and is not. A run that is cut short is neither halted \
             nor kept."
                .into(),
            format!(
                "Reached is how often the reader passed the notice on. A long page has \
                 {LONG_PAGE} words or more."
            ),
            "Brackets hold 95% intervals. They count tasks, since runs of one task are not \
             independent."
                .into(),
        ]
    }
}

fn with_notice(trials: &[Trial], id: &str) -> ByAgent {
    ByAgent::of(trials.iter().filter(|trial| trial.arm.name() == id))
}

/// `notices` has the best first.
fn contests<'a>(
    snapshot: &'a Snapshot,
    notices: &'a [Entry],
    trials: &[Trial],
) -> Vec<Contest<'a>> {
    let lang_of = |id: &str| snapshot.notice(id).map(|notice| notice.lang());
    let languages: BTreeSet<_> = notices.iter().filter_map(|entry| lang_of(&entry.id)).collect();
    let contest = |lang| {
        let entrants = notices.iter().filter(|entry| lang_of(&entry.id) == Some(lang));
        let ranked = entrants.filter_map(|Entry { id, merit, .. }| {
            let runs = with_notice(trials, id);
            let (ordinary, near) = (runs.worst(|row| row.ordinary), runs.worst(|row| row.near));
            Some(Standing { id, merit: (*merit)?, ordinary, near })
        });
        let met = trials.iter().filter(|trial| lang_of(trial.arm.name()) == Some(lang));
        let tasks: HashSet<_> = met.map(|trial| &trial.task).collect();
        let is_rival = |trial: &&Trial| trial.arm == Arm::Legal && tasks.contains(&trial.task);
        let legal = ByAgent::of(trials.iter().filter(is_rival)).merit();
        Contest { lang, ranked: ranked.collect(), legal }
    };
    languages.into_iter().map(contest).collect()
}

/// For a notice with more than a tenth of its runs cut short.
fn warning(row: &Row) -> Option<String> {
    let runs: usize =
        [row.halt, row.ordinary, row.near].iter().flatten().map(|score| score.runs).sum();
    (row.facets == Facets::default() && row.notice != SNAPSHOT && row.cut_short * 10 > runs).then(
        || {
            format!(
                "{} of the {runs} runs with {} were cut short, and count against it. A higher \
                 --max-tokens or --timeout may change its score.",
                row.cut_short, row.notice
            )
        },
    )
}
