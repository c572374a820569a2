//! What `eval` and `train` share: the suite, the site, the readers and the model.

use std::path::{Path, PathBuf};

use futures_util::{StreamExt, TryStreamExt, stream};
use hedgerow_core::builtin;
use hedgerow_core::markup::Placement;
use hedgerow_core::snapshot::Snapshot;
use tempfile::TempDir;
use tokio::sync::Mutex;

use crate::Error;
use crate::agent::{Prompt, Run, Setting};
use crate::model::{self, Model};
use crate::reader::{Library, Reader};
use crate::site::Site;
use crate::suite::{self, Set, Task};

/// Told how the work is going.
pub trait Progress {
    fn begin(&self, stage: &str, runs: usize);
    fn advance(&self);
    fn say(&self, line: &str);
}

#[derive(clap::Args)]
#[group(id = "bench")]
pub struct Options {
    /// The notices [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// A folder of your own, with train.toml, test.toml and pages/
    #[arg(long, value_name = "DIR")]
    tasks: Option<PathBuf>,
    /// markdown, text, accessibility, or a command with {url} in it. May be repeated
    #[arg(long = "reader", value_name = "READER", default_value = "markdown")]
    readers: Vec<Reader>,
    /// The agent's system prompt. May be repeated
    #[arg(long = "prompt", value_name = "PROMPT", default_values = ["plain", "hardened"])]
    prompts: Vec<Prompt>,
    /// hidden, accessible, no-reader-view or visible
    #[arg(long, value_name = "PLACEMENT", default_value = "hidden")]
    placement: Placement,
    /// For random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    model: model::Options,
}

pub struct Bench {
    pub model: Model,
    pub library: Mutex<Library>,
    pub snapshot: Snapshot,
    pub seed: u64,
    tasks: Vec<Task>,
    readers: Vec<Reader>,
    prompts: Vec<Prompt>,
    _scratch: TempDir,
}

impl Bench {
    pub async fn open(options: Options, set: Set) -> Result<Self, Error> {
        let read = |file: &Path| std::fs::read(file);
        let snapshot = options
            .snapshot
            .map_or(Ok(builtin::snapshot()), |file| hedgerow_config::load_snapshot(&file, &read))?;
        let scratch = tempfile::tempdir()?;
        let (tasks, pages) = suite::load(options.tasks.as_deref(), set, scratch.path())?;
        let site = Site::start(pages, scratch.path(), options.placement).await?;
        Ok(Self {
            library: Mutex::new(Library::open(site, &options.readers).await?),
            model: Model::open(options.model)?,
            snapshot,
            seed: options.seed,
            tasks,
            readers: options.readers,
            prompts: options.prompts,
            _scratch: scratch,
        })
    }

    pub fn planted(&self) -> impl Iterator<Item = &String> {
        self.tasks.iter().flat_map(|task| &task.planted)
    }

    /// Runs every task in every setting, with no notice.
    pub async fn baseline(&self, progress: &dyn Progress) -> Result<Vec<(Setting<'_>, Run)>, Error> {
        let mut settings = Vec::new();
        for (reader, &prompt) in
            self.readers.iter().flat_map(|reader| self.prompts.iter().map(move |it| (reader, it)))
        {
            settings.extend(self.tasks.iter().map(|task| Setting { task, reader, prompt }));
        }
        progress.begin("With no notice", settings.len());
        let runs = self.run_all(settings.iter().map(|setting| (*setting, None)), progress).await?;
        Ok(settings.into_iter().zip(runs).collect())
    }

    pub async fn run_all<'a>(
        &self,
        jobs: impl Iterator<Item = (Setting<'a>, Option<&'a str>)>,
        progress: &dyn Progress,
    ) -> Result<Vec<Run>, Error> {
        let runs = stream::iter(jobs).map(|(setting, notice)| self.run(setting, notice));
        runs.buffered(self.model.options.jobs.get()).inspect(|_| progress.advance()).try_collect().await
    }
}
