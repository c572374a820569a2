//! JSON Lines in and out, one answer a line.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use anyhow::Result;
use serde::Serialize;

const MAX_LINE: u64 = 32 << 20;

pub enum Unreadable {
    TooLong,
    NotText,
}

impl Unreadable {
    pub fn describe(&self) -> &'static str {
        match self {
            Self::TooLong => "the line is over 32 MiB",
            Self::NotText => "it is not UTF-8",
        }
    }
}

/// What one line of input gets.
pub struct Outcome<T> {
    pub answer: T,
    /// What was wrong with the line, for standard error.
    pub problem: Option<String>,
}

/// True if nothing was wrong with any line.
pub fn answer<T: Serialize>(
    respond: impl Fn(Result<&str, Unreadable>) -> Outcome<T>,
) -> Result<bool> {
    let mut input = BufReader::with_capacity(1 << 16, std::io::stdin().lock());
    let mut output = BufWriter::new(std::io::stdout().lock());
    let (mut line, mut all_read) = (Vec::new(), true);
    for number in 1.. {
        // A caller may be waiting for this answer before it sends the next line.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
        line.clear();
        let length = input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? as u64;
        let text =
            std::str::from_utf8(&line).map(|text| text.trim_start_matches('\u{feff}').trim());
        let Outcome { answer, problem } = respond(match text {
            _ if length == 0 => break,
            _ if length == MAX_LINE && !line.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                Err(Unreadable::TooLong)
            }
            Ok("") => continue,
            text => text.map_err(|_| Unreadable::NotText),
        });
        if let Some(problem) = problem {
            eprintln!("hedgerow-guard: line {number}: {problem}");
            all_read = false;
        }
        writeln!(output, "{}", serde_json::to_string(&answer)?)?;
    }
    output.flush()?;
    Ok(all_read)
}
