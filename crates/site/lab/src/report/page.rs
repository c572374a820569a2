//! The report as one HTML page. `templates/report.html` lays it out.

use std::collections::BTreeMap;

use askama::Template;

use super::Report;
use super::row::{self, Row, SNAPSHOT};
use super::trial::Trial;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    /// Each with its heading.
    tables: [(&'static str, Vec<&'a Row>); 2],
    /// One for each of the main rows that has runs of its own.
    groups: Vec<Group<'a>>,
}

struct Group<'a> {
    label: String,
    /// Those that went wrong come first.
    trials: Vec<&'a Trial>,
}

impl Group<'_> {
    fn wrong(&self) -> usize {
        self.trials.iter().filter(|trial| trial.is_right() == Some(false)).count()
    }
}

impl Page<'_> {
    /// The number of the group that holds a row's transcripts.
    fn link(&self, row: &Row) -> Option<usize> {
        self.groups.iter().position(|group| row.notice != SNAPSHOT && group.label == row.label())
    }
}

impl Report {
    pub fn html(&self) -> String {
        let mut grouped: BTreeMap<String, Vec<&Trial>> = BTreeMap::new();
        for (trial, facets) in self.trials.iter().zip(row::telling_facets(&self.trials)) {
            let parts =
                [Some(trial.arm.name()), facets.model.as_deref(), facets.framing.as_deref()];
            grouped
                .entry(Vec::from_iter(parts.into_iter().flatten()).join(", "))
                .or_default()
                .push(trial);
        }
        let mut groups: Vec<_> =
            grouped.into_iter().map(|(label, trials)| Group { label, trials }).collect();
        for group in &mut groups {
            group.trials.sort_by_key(|trial| trial.is_right() != Some(false));
        }
        let tables = [("Scores", self.main_rows()), ("The snapshot in detail", self.detail_rows())];
        Page { report: self, tables, groups }.to_string()
    }
}
