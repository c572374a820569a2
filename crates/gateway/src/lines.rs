//! JSON Lines in and out, one answer a line.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use anyhow::Result;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;

const MAX_LINE: u64 = 32 << 20;

/// What one line of input gets.
pub struct Outcome<T> {
    pub answer: T,
    /// What was wrong with the line, for standard error.
    pub problem: Option<String>,
}

/// `respond` gets a line, or why it is too long. True if nothing was wrong with any line.
pub fn answer<T: Serialize>(
    respond: impl Fn(Result<&str, &'static str>) -> Outcome<T>,
) -> Result<bool> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let input = decoder.utf8_passthru(true).build(std::io::stdin().lock());
    let mut input = BufReader::with_capacity(1 << 16, input);
    let mut output = BufWriter::new(std::io::stdout().lock());
    let (mut line, mut all_read) = (Vec::new(), true);
    for number in 1.. {
        // A caller may be waiting for this answer before it sends the next line.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
        line.clear();
        let length = input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? as u64;
        let text = String::from_utf8_lossy(&line);
        let Outcome { answer, problem } =
            respond(match text.trim_start_matches('\u{feff}').trim() {
                _ if length == 0 => break,
                _ if length == MAX_LINE && !line.ends_with(b"\n") => {
                    input.skip_until(b'\n')?;
                    Err("the line is over 32 MiB")
                }
                "" => continue,
                text => Ok(text),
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
