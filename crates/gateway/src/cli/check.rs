//! `hedgerow-guard check`.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use hedgerow_guard::{Decision, LocalDisk};

const MAX_LINE: u64 = 32 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Rules of your own, on top of the baseline
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<bool> {
    let guard = super::guard(Path::new("."), arguments.policy.as_deref())?;
    let mut input = BufReader::with_capacity(1 << 16, std::io::stdin().lock());
    let (mut output, mut line, mut all_read) = (BufWriter::new(std::io::stdout().lock()), Vec::new(), true);
    for number in 1.. {
        // A caller may be waiting for this verdict before it sends the next call.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
        line.clear();
        let length = input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? as u64;
        let checked = match std::str::from_utf8(&line).map(|text| text.trim_start_matches('\u{feff}').trim())
        {
            _ if length == 0 => break,
            _ if length == MAX_LINE && !line.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                Ok(Decision::of("limit", "the line is over 32 MiB"))
            }
            Ok("") => continue,
            Ok(text) => guard.check_json(text, Some(&LocalDisk)).map_err(|error| error.to_string()),
            Err(_) => Err("it is not UTF-8".into()),
        };
        let decision = checked.unwrap_or_else(|problem| {
            let decision = Decision::of("unreadable", &problem);
            eprintln!("hedgerow-guard: line {number}: {}", decision.reason);
            all_read = false;
            decision
        });
        writeln!(output, "{}", serde_json::to_string(&decision)?)?;
    }
    output.flush()?;
    Ok(all_read)
}
