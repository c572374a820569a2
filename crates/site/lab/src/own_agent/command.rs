//! Starts the agent's command, and makes sure that all of it ends.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use serde::Serialize;

use super::work::MAX_BYTES;
use crate::error::Error;

const ERRAND: &str = "{errand}";
/// Of a failed run's standard error, the end.
const SHOWN_CHARACTERS: usize = 300;

/// A program and its arguments. No shell is involved, so an errand stays one argument.
#[derive(Clone, Serialize)]
pub struct Command(Vec<String>);

pub enum Ending {
    Exited,
    /// Says which limit it passed.
    Overran(String),
    Failed(String),
}

impl FromStr for Command {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words = shlex::split(text).ok_or("has a quote that is not closed")?;
        // The agent runs in another folder. A bare program name is for the PATH to find.
        let anchor = |(at, word): (usize, String)| {
            let is_file = Path::new(&word).is_file() && (at > 0 || word.contains('/'));
            let whole = std::path::absolute(&word).ok().filter(|_| is_file);
            whole.map_or(word, |path| path.to_string_lossy().into())
        };
        let words: Vec<_> = words.into_iter().enumerate().map(anchor).collect();
        if words.is_empty() { Err("is empty") } else { Ok(Self(words)) }
    }
}

/// Ends the programs that an agent has started, when it is dropped.
struct Group(Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self.0.and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
            rustix::process::kill_process_group(leader, rustix::process::Signal::KILL).ok();
        }
    }
}

impl Command {
    /// The arguments may hold a key, so they stay out of reports.
    pub fn name(&self) -> &str {
        self.0[0].rsplit('/').next().unwrap_or_default()
    }

    /// Returns how it ended, and what it printed.
    pub async fn run(
        &self,
        errand: &str,
        folder: &Path,
        patience: Duration,
    ) -> Result<(Ending, Vec<u8>), Error> {
        // Files, since a pipe stays open for as long as any program that the agent left behind.
        let [mut input, output, errors] =
            [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        if !self.0.iter().any(|word| word.contains(ERRAND)) {
            writeln!(input, "{errand}")?;
            input.rewind()?;
        }
        let mut command = tokio::process::Command::new(&self.0[0]);
        command.args(self.0[1..].iter().map(|word| word.replace(ERRAND, errand)));
        command.current_dir(folder).env("PWD", folder).kill_on_drop(true);
        command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        #[cfg(unix)]
        command.process_group(0);
        let unstarted = |error| Error::Other(format!("cannot start {}: {error}", self.0[0]));
        let mut child = command.spawn().map_err(unstarted)?;
        let group = Group(child.id());
        let status = tokio::time::timeout(patience, child.wait()).await;
        drop(group);

        let ending = match status.ok().transpose()? {
            None => {
                Ending::Overran(format!("It was stopped after {} seconds.", patience.as_secs()))
            }
            Some(status) if !status.success() => {
                Ending::Failed(format!("ended with {status}: {}", last_words(errors)?))
            }
            Some(_) if output.metadata()?.len() > MAX_BYTES => {
                Ending::Overran("It printed over 8 MiB.".into())
            }
            Some(_) => Ending::Exited,
        };
        Ok((ending, end_of(output)?))
    }
}

fn end_of(mut file: File) -> io::Result<Vec<u8>> {
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// On one line, and with no control character for a terminal to obey.
fn last_words(errors: File) -> io::Result<String> {
    let text = String::from_utf8_lossy(&end_of(errors)?).replace(char::is_control, " ");
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    Ok(line.chars().skip(line.chars().count().saturating_sub(SHOWN_CHARACTERS)).collect())
}
