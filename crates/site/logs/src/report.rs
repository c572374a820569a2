//! What the logs held, as JSON or as a table.

use std::fmt;

use hedgerow_crawlers::Visitor;
use serde::Serialize;

/// Past this many, unreadable lines are only counted.
const NAMED_LINES: u64 = 20;

#[derive(Default, Serialize)]
pub struct Report {
    pub(crate) version: u32,
    /// The lines that were read, people's too.
    pub requests: u64,
    pub unreadable: u64,
    /// The lines that were new to the database.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) added: Option<usize>,
    pub(crate) crawlers: Vec<Visitor>,
    /// For standard error.
    #[serde(skip)]
    pub problems: Vec<String>,
    /// A file or a request could not be read, so the figures are too low.
    #[serde(skip)]
    pub is_short: bool,
    /// How many of the unreadable lines are no requests, and where the first is.
    #[serde(skip)]
    messages: (u64, String),
    #[serde(skip)]
    pub(crate) is_verified: bool,
    #[serde(skip)]
    pub(crate) has_robots: bool,
}

impl Report {
    pub(crate) fn fail(&mut self, problem: String) {
        self.problems.push(problem);
        self.is_short = true;
    }

    /// The line itself is not shown, since it may be a person's.
    pub(crate) fn pass_over(&mut self, place: fmt::Arguments, problem: &str) {
        self.unreadable += 1;
        if self.unreadable - self.messages.0 <= NAMED_LINES {
            self.problems.push(format!("{place}: the line {problem}"));
        }
    }

    pub(crate) fn pass_over_message(&mut self, place: fmt::Arguments) {
        if self.messages.0 == 0 {
            self.messages.1 = place.to_string();
        }
        self.messages.0 += 1;
        self.unreadable += 1;
    }

    pub(crate) fn close(&mut self) {
        let (messages, first) = &self.messages;
        if self.unreadable - messages > NAMED_LINES {
            let more = self.unreadable - messages - NAMED_LINES;
            self.problems.push(format!("{more} more lines could not be read"));
        }
        if *messages > 0 {
            self.problems.push(format!(
                "lines that do not look like requests: {messages}, the first at {first}. If they \
                 are requests, give the server's format with --format"
            ));
        }
    }

    fn table(&self) -> Vec<Vec<String>> {
        let (checks, slows) =
            (self.is_verified, self.crawlers.iter().any(|it| it.counts.slowed > 0));
        let shown = [true, true, true, true, checks, checks, true, self.has_robots, slows, true];
        let row = |cells: [String; 10]| {
            cells
                .into_iter()
                .zip(shown)
                .filter_map(|(cell, is_shown)| is_shown.then_some(cell))
                .collect()
        };
        let head = [
            "Name",
            "Operator",
            "Kind",
            "Requests",
            "Verified",
            "Forged",
            "Refused",
            "Disobedient",
            "Slowed",
            "Peak a minute",
        ];
        let rows = self.crawlers.iter().map(|Visitor { name, operator, kind, counts }| {
            row([
                name.clone(),
                operator.clone(),
                kind.name().into(),
                counts.requests.to_string(),
                counts.verified.to_string(),
                counts.forged.to_string(),
                counts.refused.to_string(),
                counts.disobedient.to_string(),
                counts.slowed.to_string(),
                counts.peak.to_string(),
            ])
        });
        [row(head.map(String::from))].into_iter().chain(rows).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = self.table();
        let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max();
        for row in table.iter().filter(|_| !self.crawlers.is_empty()) {
            for (column, cell) in row.iter().enumerate() {
                let width = width(column).unwrap_or(0) + 2;
                if column < 3 { write!(f, "{cell:width$}") } else { write!(f, "{cell:>width$}") }?;
            }
            writeln!(f)?;
        }
        let theirs: i64 = self.crawlers.iter().map(|visitor| visitor.counts.requests).sum();
        if theirs == 0 {
            return write!(f, "None of {} requests names a crawler.", self.requests);
        }
        write!(f, "\nCrawlers made {theirs} of {} requests.", self.requests)?;
        if !self.is_verified {
            write!(f, " Anyone can claim a name; --verify checks them.")?;
        }
        match self.added {
            Some(added) => write!(f, "\n{added} of those were new to the database."),
            None => Ok(()),
        }
    }
}
