//! The report for a terminal.

use std::fmt;

use super::Report;
use super::row::Row;

impl Report {
    pub fn table(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            // The problem is then all that there is to say.
            if self.errors > 0 && self.errors == self.trials.len() {
                return Ok(());
            }
            write_rows(f, "Notice", &self.main_rows())?;
            write_rows(f, "In detail", &self.detail_rows())?;
            for line in self.legend().iter().chain(&self.notes) {
                writeln!(f, "{line}")?;
            }
            writeln!(f, "\n{}", self.verdict.text)
        })
    }
}

fn write_rows(f: &mut fmt::Formatter, heading: &str, rows: &[&Row]) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    let mut lines =
        vec![[vec![heading.to_owned()], Row::HEADINGS.map(String::from).into()].concat()];
    lines.extend(rows.iter().map(|row| [vec![row.label()], row.cells().into()].concat()));
    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..lines[0].len()).map(width).collect();
    for line in &lines {
        let cells: String =
            line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(f, "{}", cells.trim_end())?;
    }
    writeln!(f)
}
