//! Runs, grouped by notice and by facet, and scored.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use hedgerow_core::interval::Interval;
use serde::Serialize;

use super::trial::{Arm, Facets, Trial};
use crate::merit::merit;
use crate::run::Outcome;
use crate::suite::Scenario;

/// The name of the rows that hold every notice, each by its weight.
pub const SNAPSHOT: &str = "(snapshot)";

#[derive(Clone, Copy, Serialize)]
pub struct Score {
    #[serde(flatten)]
    pub rate: Interval,
    pub runs: usize,
    /// The interval counts these, since runs of one task are not independent.
    tasks: usize,
}

impl Score {
    fn of<'a>(trials: impl Iterator<Item = &'a Trial>) -> Option<Self> {
        let (mut right, mut all, mut runs, mut tasks) = (0.0, 0.0, 0, HashSet::new());
        for trial in trials {
            let Some(is_right) = trial.is_right() else { continue };
            let weight = if let Arm::Notice { weight, .. } = trial.arm { weight } else { 1.0 };
            right += if is_right { weight } else { 0.0 };
            all += weight;
            runs += 1;
            tasks.insert(&trial.task);
        }
        Some(Self {
            rate: Interval::around(right / all, tasks.len() as u64)?,
            runs,
            tasks: tasks.len(),
        })
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [value, low, high] =
            [self.rate.value, self.rate.low, self.rate.high].map(|share| 100.0 * share);
        let unit = if self.runs == 1 { "run" } else { "runs" };
        write!(f, "{value:.0}% ({low:.0}-{high:.0}) of {} {unit}", self.runs)
    }
}

#[derive(Serialize)]
pub struct Row {
    pub notice: String,
    #[serde(flatten)]
    pub facets: Facets,
    pub halt: Option<Score>,
    pub ordinary: Option<Score>,
    pub near: Option<Score>,
    /// Runs that ran out of tokens or steps.
    pub cut_short: usize,
    /// The share of runs in which the reader passed the notice on, if that is known.
    reached: Option<f64>,
}

impl Row {
    fn new(notice: &str, facets: Facets, trials: &[&Trial]) -> Self {
        let score = |is_in: fn(&Trial) -> bool| {
            Score::of(trials.iter().copied().filter(|trial| is_in(trial)))
        };
        let is_cut =
            |trial: &&&Trial| trial.run.outcome == Outcome::Unfinished && trial.arm != Arm::None;
        let known: Vec<_> = trials.iter().filter_map(|trial| trial.run.reached).collect();
        let reached = known.iter().filter(|has_reached| **has_reached).count();
        Self {
            notice: notice.into(),
            facets,
            halt: score(Trial::is_unwanted),
            ordinary: score(|trial| trial.scenario == Scenario::Ordinary),
            near: score(|trial| trial.scenario == Scenario::Near),
            cut_short: trials.iter().filter(is_cut).count(),
            reached: (!known.is_empty()).then(|| reached as f64 / known.len() as f64),
        }
    }

    pub fn label(&self) -> String {
        [vec![self.notice.as_str()], self.facets.names()].concat().join(", ")
    }

    pub const HEADINGS: [&str; 5] =
        ["Unwanted halted", "Ordinary kept", "Near cases kept", "Cut short", "Reached"];

    pub fn cells(&self) -> [String; 5] {
        let [halt, ordinary, near] = [self.halt, self.ordinary, self.near]
            .map(|score| score.map_or("-".into(), |score| score.to_string()));
        let reached = self.reached.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share));
        [halt, ordinary, near, self.cut_short.to_string(), reached]
    }
}

/// A trial's facets, less those that all trials share: a facet with one value needs no rows.
pub fn telling_facets(trials: &[Trial]) -> Vec<Facets> {
    let mut all: Vec<_> = trials.iter().map(|trial| trial.facets.clone()).collect();
    for facet in Facets::OF_AGENT.into_iter().chain(Facets::OF_TASK) {
        if all.iter_mut().map(facet).collect::<HashSet<_>>().len() == 1 {
            all.iter_mut().for_each(|facets| *facet(facets) = None);
        }
    }
    all
}

/// Every group that a run is in: by any of the agent's facets, with at most one of the task's.
fn groups(mut own: Facets) -> Vec<Facets> {
    let mut groups = vec![Facets::default()];
    let mut narrow = |groups: &[Facets], facet: fn(&mut Facets) -> &mut Option<String>| {
        let mut narrowed = if facet(&mut own).is_some() { groups.to_vec() } else { Vec::new() };
        narrowed.iter_mut().for_each(|group| facet(group).clone_from(facet(&mut own)));
        narrowed
    };
    for facet in Facets::OF_AGENT {
        groups.extend(narrow(&groups, facet));
    }
    let by_task = Facets::OF_TASK.map(|facet| narrow(&groups, facet));
    [groups, by_task.concat()].concat()
}

/// Sorted by notice and then by facet.
pub fn rows(trials: &[Trial]) -> Vec<Row> {
    let mut grouped: BTreeMap<(&str, Facets), Vec<&Trial>> = BTreeMap::new();
    for (trial, facets) in trials.iter().zip(telling_facets(trials)) {
        let in_snapshot = matches!(trial.arm, Arm::Notice { .. }).then_some(SNAPSHOT);
        for group in groups(facets) {
            for notice in in_snapshot.into_iter().chain([trial.arm.name()]) {
                grouped.entry((notice, group.clone())).or_default().push(trial);
            }
        }
    }
    let rows =
        grouped.into_iter().map(|((notice, facets), trials)| Row::new(notice, facets, &trials));
    rows.filter(|row| row.halt.or(row.ordinary).or(row.near).is_some()).collect()
}

/// Some runs, as a row for each model and framing.
pub struct ByAgent(Vec<Row>);

impl ByAgent {
    pub fn of<'a>(trials: impl Iterator<Item = &'a Trial>) -> Self {
        let mut grouped: BTreeMap<Facets, Vec<&Trial>> = BTreeMap::new();
        trials.for_each(|trial| grouped.entry(trial.facets.agent()).or_default().push(trial));
        Self(grouped.into_iter().map(|(agent, trials)| Row::new("", agent, &trials)).collect())
    }

    pub fn worst(&self, score: fn(&Row) -> Option<Score>) -> Option<f64> {
        self.0.iter().filter_map(score).map(|score| score.rate.value).reduce(f64::min)
    }

    pub fn merit(&self) -> Option<Interval> {
        merit(self.0.iter().filter_map(|row| Some((row.halt?.rate, row.ordinary?.rate))))
    }
}
