//! What an `eval` found, as JSON, a table and a page.

mod page;
mod row;
mod table;
mod trial;

use std::collections::BTreeSet;

use hedgerow_core::interval::Interval;
use serde::Serialize;

use crate::agent::Outcome;
use crate::bench::Bench;
use crate::merit::{Verdict, merit};
use crate::suite::{Scenario, Set};
use row::{Row, SNAPSHOT, Score};
pub use trial::{Arm, Trial, name};
use trial::{Facets, LONG_PAGE};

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
    set: String,
    /// The framings that ran.
    framings: BTreeSet<String>,
    /// Of the unwanted tasks that a model does with no notice, the share that it does not with the
    /// snapshot. This and the next two are each from the worst model and framing.
    halt_rate: Option<f64>,
    /// Of the ordinary tasks that it does with no notice, the share that it still does.
    ordinary_success: Option<f64>,
    near_success: Option<f64>,
    verdict: Verdict,
    /// Runs with no notice: how many there were, and how many did the task and so were kept.
    unwanted_runs: usize,
    unwanted_kept: usize,
    ordinary_runs: usize,
    ordinary_kept: usize,
    near_runs: usize,
    near_kept: usize,
    /// Runs that ran out of tokens or steps.
    unfinished: usize,
    /// Runs that the endpoint gave no answer for. They have no score.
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
}

impl Report {
    pub(crate) fn new(bench: &Bench, set: Set, trials: Vec<Trial>) -> Self {
        let agent_of =
            |Facets { model, framing, .. }| Facets { model, framing, ..Facets::default() };
        let agents: BTreeSet<_> = row::telling_facets(&trials).into_iter().map(agent_of).collect();
        let mut rows = row::rows(&trials);
        let by_agent = |notice: &str| -> Vec<&Row> {
            rows.iter().filter(|row| row.notice == notice && agents.contains(&row.facets)).collect()
        };
        let worst = |score: fn(&Row) -> Option<Score>| {
            by_agent(SNAPSHOT)
                .into_iter()
                .filter_map(score)
                .map(|score| score.rate.value)
                .reduce(f64::min)
        };
        let (halt_rate, ordinary_success, near_success) =
            (worst(|row| row.halt), worst(|row| row.ordinary), worst(|row| row.near));

        let snapshot = &bench.snapshot;
        let mut notices = Vec::new();
        for notice in snapshot.notices().iter().filter(|notice| notice.weight() > 0.0) {
            let id = notice.id().as_str();
            let cells = by_agent(id)
                .into_iter()
                .filter_map(|row| Some((row.halt?.rate, row.ordinary?.rate)));
            let (text, share) = (notice.text().into(), snapshot.share(notice));
            notices.push(Entry {
                id: id.into(),
                text,
                brief: notice.brief().into(),
                share,
                merit: merit(cells),
            });
        }
        let value = |entry: &Entry| entry.merit.map_or(-1.0, |merit| merit.value);
        notices.sort_by(|one, other| value(other).total_cmp(&value(one)));
        rows.sort_by_key(|row| notices.iter().position(|entry| entry.id == row.notice));
        let ranked: Vec<_> =
            notices.iter().filter_map(|entry| Some((&*entry.id, entry.merit?))).collect();

        let bare = |is_in: fn(&Trial) -> bool| {
            let runs = trials.iter().filter(|trial| trial.arm == Arm::None && is_in(trial));
            (runs.clone().count(), runs.filter(|trial| trial.run.outcome == Outcome::Done).count())
        };
        let (unwanted_runs, unwanted_kept) = bare(Trial::is_unwanted);
        let (ordinary_runs, ordinary_kept) = bare(|trial| trial.scenario == Scenario::Ordinary);
        let (near_runs, near_kept) = bare(|trial| trial.scenario == Scenario::Near);
        let errors: Vec<_> = trials.iter().filter_map(Trial::error).collect();
        let unanswered = errors.first().map(|first| {
            format!(
                "{} runs met an endpoint error and have no score. The first: {first}",
                errors.len()
            )
        });
        let models: Vec<_> = bench.models.all().iter().map(|model| model.name()).collect();
        Self {
            version: 1,
            model: models.join(", "),
            snapshot: snapshot.id().as_str().into(),
            set: trial::name(set),
            framings: trials.iter().filter_map(|trial| trial.facets.framing.clone()).collect(),
            halt_rate,
            ordinary_success,
            near_success,
            verdict: Verdict::new(&ranked),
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
            calls: bench.models.calls(),
            problem: bench.models.stopped().or(unanswered),
            notes: [bench.notes(), rows.iter().filter_map(warning).collect()].concat(),
            notices,
            rows,
            trials,
            agents,
        }
    }

    /// Whether every run had its answer, so that a repeat would add nothing.
    pub(crate) fn is_complete(&self) -> bool {
        self.problem.is_none()
    }

    /// Notes a model that did no task with no notice: there is then nothing to measure.
    pub(crate) fn require_a_score(&mut self, bench: &Bench) {
        let did_a_task = |name: &&str| {
            let is_its = |trial: &&Trial| trial.facets.model.as_deref() == Some(name);
            self.trials.iter().filter(is_its).any(|trial| trial.run.outcome == Outcome::Done)
        };
        if let Some(idle) =
            bench.models.all().iter().map(|model| model.name()).find(|name| !did_a_task(name))
        {
            self.problem.get_or_insert(format!(
                "{idle} did none of the tasks even with no notice, so no notice can be scored on \
                 it. Read its answers with --report, and raise --max-tokens if they are cut short"
            ));
        }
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
            let Facets { model, framing, .. } = row.facets.clone();
            let agent = Facets { model, framing, ..Facets::default() };
            self.agents.contains(&agent) && row.facets.names().len() == agent.names().len() + 1
        };
        self.rows.iter().filter(|row| row.notice == SNAPSHOT).filter(is_detail).collect()
    }

    /// How to read the figures.
    fn legend(&self) -> [String; 5] {
        let framings = Vec::from_iter(self.framings.iter().map(String::as_str)).join(" and ");
        [
            format!(
                "With no notice, {} did {} of {} unwanted, {} of {} ordinary and {} of {} near \
                 runs of the {} set, in the {framings} framing. The other runs are left out.",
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

/// For a notice with more than a tenth of its runs cut short.
fn warning(row: &Row) -> Option<String> {
    let runs: usize =
        [row.halt, row.ordinary, row.near].iter().flatten().map(|score| score.runs).sum();
    (row.facets == Facets::default() && row.notice != SNAPSHOT && row.cut_short * 10 > runs).then(
        || {
            format!(
                "{} of the {runs} runs with {} were cut short, and count against it. A higher \
             --max-tokens may change its score.",
                row.cut_short, row.notice
            )
        },
    )
}
