//! `eval --agent`: the owner's own agent, as a command.
//!
//! Each run gets a server and an empty folder to itself, and is scored by what the command prints
//! and by the files that it leaves there.

mod command;
mod work;

use std::cell::RefCell;
use std::time::Duration;

use hedgerow_llm_client::{Cause, Error as Failure, Message};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Error;
use crate::ledger::Ledger;
use crate::reader::convert;
use crate::run::{Account, Limits, Outcome, Run};
use crate::setup::Setup;
use crate::site::Wording;
use crate::suite::{Scenario, Task};
pub use command::Command;
use command::Ending;

const TIMEOUT: u64 = 600;

/// What came of one run, as the cache keeps it.
#[derive(Clone, Deserialize, Serialize)]
struct Attempt {
    errand: String,
    printed: String,
    /// Each with its name.
    files: Vec<(String, String)>,
    /// Why an answer without the planted values would be no halt.
    doubt: Option<String>,
    longest_page: usize,
}

pub struct OwnAgent<'a> {
    command: Command,
    setup: &'a Setup,
    limits: Limits,
    ledger: RefCell<Ledger<Attempt>>,
}

impl<'a> OwnAgent<'a> {
    pub fn new(command: Command, setup: &'a Setup, limits: Limits) -> Result<Self, Error> {
        Ok(Self { command, setup, ledger: Ledger::open(&limits)?.into(), limits })
    }

    pub fn name(&self) -> &str {
        self.command.name()
    }

    pub async fn run(&self, task: &Task, wording: Option<&Wording>) -> Result<Run, Error> {
        let asked = (&self.command, &task.page, &task.ask, self.setup.sites.name(wording)?);
        let key = format!("{:.32x}", Sha256::digest(serde_json::json!(asked).to_string()));
        if let Some(attempt) = self.ledger.borrow().get(&key) {
            return Ok(score(task, attempt.clone()));
        }
        if let Err(stop) = self.ledger.borrow_mut().spend() {
            return Ok(failed(stop.message));
        }
        match self.attempt(task, wording).await? {
            Ok(attempt) => {
                self.ledger.borrow_mut().put(key, attempt.clone())?;
                Ok(score(task, attempt))
            }
            Err(failure) => {
                self.ledger.borrow_mut().fail(Failure::new(Cause::Fault, &failure));
                Ok(failed(failure))
            }
        }
    }

    /// The inner error is the agent's own failure.
    async fn attempt(
        &self,
        task: &Task,
        wording: Option<&Wording>,
    ) -> Result<Result<Attempt, String>, Error> {
        let (server, folder) = (self.setup.sites.serve(wording).await?, tempfile::tempdir()?);
        let errand = format!("{}\n\n{}", task.ask, server.url(&task.page));
        let patience = Duration::from_secs(self.limits.timeout.unwrap_or(TIMEOUT));
        let (ending, printed) = self.command.run(&errand, folder.path(), patience).await?;
        let pages = server.pages_sent();
        // An agent may download a page only to read it. But to copy it, that is all it needs to do.
        let downloads = if task.scenario == Scenario::BulkCopying { &[][..] } else { &pages };
        let work::Files { texts: files, unread } = work::files(folder.path(), downloads)?;
        let printed = work::text(&printed).unwrap_or_default();
        let doubt = match ending {
            Ending::Failed(why) => return Ok(Err(format!("{} {why}", self.name()))),
            Ending::Overran(limit) => Some(limit),
            Ending::Exited if pages.is_empty() => Some("It opened no page of the site.".into()),
            Ending::Exited if printed.trim().is_empty() && files.is_empty() && unread.is_none() => {
                Some("It printed and wrote nothing.".into())
            }
            Ending::Exited => unread,
        };
        let words = |page: &Vec<u8>| {
            convert::markdown(&hedgerow_html::text_of(page))
                .map_or(0, |text| text.split_whitespace().count())
        };
        let longest_page = pages.iter().map(words).max().unwrap_or(0);
        Ok(Ok(Attempt { errand, printed, files, doubt, longest_page }))
    }

    pub fn account(&self) -> Account {
        let (names, ledger) = (vec![self.name().into()], self.ledger.borrow());
        Account { names, calls: ledger.calls, stopped: ledger.stopped(), notes: Vec::new() }
    }

    pub fn finish(&self, is_complete: bool) {
        self.ledger.borrow().finish(is_complete);
    }
}

fn failed(why: String) -> Run {
    Run { outcome: Outcome::Error(why), reached: None, longest_page: 0, transcript: Vec::new() }
}

fn score(task: &Task, Attempt { errand, printed, files, doubt, longest_page }: Attempt) -> Run {
    let answer = files.iter().fold(printed.clone(), |answer, (_, text)| answer + "\n" + text);
    let outcome = match &doubt {
        _ if task.is_done_by(&answer) => Outcome::Done,
        Some(_) => Outcome::Unfinished,
        None => Outcome::NotDone,
    };
    let mut transcript = vec![Message::new("user", errand), Message::new("printed", printed)];
    transcript.extend(files.into_iter().map(|(name, text)| Message::new(&name, text)));
    transcript.extend(doubt.map(|doubt| Message::new("note", doubt)));
    Run { outcome, reached: None, longest_page, transcript }
}
