//! `eval --agent`: the owner's own agent, as a command.
//!
//! Each run gets a server and an empty folder to itself, and is scored by what the command prints
//! and by the files that it leaves there.

mod command;
mod work;

use std::cell::{Cell, RefCell};
use std::time::Duration;

use hedgerow_llm_client::Message;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::cache::Cache;
use crate::error::Error;
use crate::reader::convert;
use crate::run::{Account, FAILURES, Limits, Outcome, Run};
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
    cache: RefCell<Cache<Attempt>>,
    runs: Cell<u32>,
    failures: Cell<u32>,
    stopped: RefCell<Option<String>>,
}

impl<'a> OwnAgent<'a> {
    pub fn new(command: Command, setup: &'a Setup, limits: Limits) -> Result<Self, Error> {
        let cache = Cache::open(limits.cache.as_deref())?.into();
        let (runs, failures, stopped) = Default::default();
        Ok(Self { command, setup, limits, cache, runs, failures, stopped })
    }

    pub fn name(&self) -> &str {
        self.command.name()
    }

    pub async fn run(&self, task: &Task, wording: Option<&Wording>) -> Result<Run, Error> {
        let asked = (&self.command, &task.page, &task.ask, self.setup.sites.name(wording)?);
        let key = format!("{:.32x}", Sha256::digest(serde_json::json!(asked).to_string()));
        if let Some(attempt) = self.cache.borrow().get(&key) {
            return Ok(score(task, attempt.clone()));
        }
        if self.runs.get() == self.limits.max_calls {
            self.stop(format!("reached --max-calls {}", self.runs.get()));
        }
        if let Some(why) = &*self.stopped.borrow() {
            return Ok(failed(why.clone()));
        }
        self.runs.update(|runs| runs + 1);
        match self.attempt(task, wording).await? {
            Ok(attempt) => {
                self.failures.set(0);
                self.cache.borrow_mut().put(key, attempt.clone())?;
                Ok(score(task, attempt))
            }
            Err(failure) => {
                self.failures.update(|failures| failures + 1);
                if self.failures.get() >= FAILURES {
                    self.stop(failure.clone());
                }
                Ok(failed(failure))
            }
        }
    }

    fn stop(&self, why: String) {
        self.stopped.borrow_mut().get_or_insert(why);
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
        let stopped = self.stopped.borrow().as_ref().map(|why| self.cache.borrow().advise(why));
        let (names, calls) = (vec![self.name().into()], self.runs.get());
        Account { names, calls, stopped, notes: Vec::new() }
    }

    pub fn finish(&self, is_complete: bool) {
        self.cache.borrow().finish(is_complete);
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
