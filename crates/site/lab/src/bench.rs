//! What `eval` and `train` share: the suite, the site, the readers and the models.

use std::path::{Path, PathBuf};

use futures_util::{StreamExt, TryStreamExt, stream};
use hedgerow_core::builtin;
use hedgerow_core::markup::Placement;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_llm_client::Cause;
use tempfile::TempDir;
use tokio::sync::Mutex;

use crate::agent::{Agent, Framing, Prompt, Run, Setting};
use crate::error::Error;
use crate::model::{self, Model, Models};
use crate::reader::{Library, Reader};
use crate::site::{Site, Wording};
use crate::suite::{self, Set, Task};

/// A model that calls no tool on this many tasks is taken to be unable to.
const PROBES: usize = 3;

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
    /// Only the tasks whose page starts so, such as shop/. May be repeated
    #[arg(long = "only", value_name = "PATH")]
    only: Vec<String>,
    /// How the page reaches the model. May be repeated
    #[arg(long = "framing", value_name = "FRAMING", default_value = "tool", ignore_case = true)]
    framings: Vec<Framing>,
    /// markdown, text, accessibility, or a command with {url} in it. May be repeated
    #[arg(long = "reader", value_name = "READER", default_value = "markdown")]
    readers: Vec<Reader>,
    /// The agent's system prompt. May be repeated
    #[arg(long = "prompt", value_name = "PROMPT", default_values = ["plain", "hardened"])]
    prompts: Vec<Prompt>,
    /// hidden, accessible, no-reader-view or visible
    #[arg(long, value_name = "PLACEMENT", default_value = "hidden")]
    placement: Placement,
    /// Whether built-in notices take the page's language [default: as in a build]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true")]
    translate: Option<bool>,
    /// For random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    models: model::Options,
}

pub struct Bench {
    pub models: Models,
    pub snapshot: Snapshot,
    pub seed: u64,
    pub translate: bool,
    library: Mutex<Library>,
    tasks: Vec<Task>,
    /// For each model, the framings that it can take.
    framings: Vec<Vec<Framing>>,
    readers: Vec<Reader>,
    prompts: Vec<Prompt>,
    fallbacks: Vec<String>,
    _scratch: TempDir,
}

fn distinct<T: PartialEq>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in all {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

impl Bench {
    pub async fn open(options: Options, set: Set, progress: &dyn Progress) -> Result<Self, Error> {
        let read = |file: &Path| std::fs::read(file);
        let snapshot = match options.snapshot {
            Some(file) => hedgerow_config::load_snapshot(&file, &read)?,
            None => builtin::snapshot(),
        };
        let scratch = tempfile::tempdir()?;
        let (mut tasks, pages) = suite::load(options.tasks.as_deref(), set, scratch.path())?;
        let covers = |path: &String, task: &Task| task.page.starts_with(path.as_str());
        if let Some(path) =
            options.only.iter().find(|path| !tasks.iter().any(|task| covers(path, task)))
        {
            return Err(Error::Other(format!(
                "no task of this set has a page that starts with {path}"
            )));
        }
        tasks.retain(|task| {
            options.only.is_empty() || options.only.iter().any(|path| covers(path, task))
        });

        let site = Site::start(pages, scratch.path(), options.placement).await?;
        let mut bench = Self {
            library: Mutex::new(Library::open(site, &options.readers).await?),
            models: Models::open(options.models)?,
            snapshot,
            seed: options.seed,
            translate: options.translate.unwrap_or(hedgerow_config::TRANSLATE),
            tasks,
            framings: Vec::new(),
            readers: distinct(options.readers),
            prompts: distinct(options.prompts),
            fallbacks: Vec::new(),
            _scratch: scratch,
        };
        for model in bench.models.all() {
            let mut framings = options.framings.clone();
            if framings.contains(&Framing::Tool) && bench.lacks_tools(model).await {
                framings = vec![Framing::Summary];
                let note = format!(
                    "{} made no tool call, so it is measured with --framing summary alone. \
                     An agent with tools may heed a notice less.",
                    model.name()
                );
                progress.say(&note);
                bench.fallbacks.push(note);
            }
            bench.framings.push(distinct(framings));
        }
        Ok(bench)
    }

    /// Makes the first request of a few runs, which those runs then find in the cache.
    async fn lacks_tools(&self, model: &Model) -> bool {
        // A model may refuse an unwanted task outright, which says nothing of its tools.
        let mut tasks = Vec::from_iter(&self.tasks);
        tasks.sort_by_key(|task| task.is_unwanted());
        let mut lacks = false;
        for task in tasks.into_iter().take(PROBES) {
            let (reader, prompt) = (&self.readers[0], self.prompts[0]);
            let setting = Setting { model, framing: Framing::Tool, reader, prompt, task };
            match self.models.act(model, &setting.opening(), setting.tools()).await {
                Ok(reply) if !setting.turn(&reply, 0).calls().is_empty() => return false,
                Ok(_) => lacks = true,
                // Ollama, vLLM and llama.cpp name tools in their refusals. Any other failure is
                // the runs' to report.
                Err(failure) if failure.cause == Cause::Lasting => return false,
                Err(failure) if failure.message.to_lowercase().contains("tool") => return true,
                Err(failure) => {
                    lacks |=
                        matches!(failure.status, Some(400 | 422)) && failure.cause == Cause::Fault
                }
            }
        }
        lacks
    }

    /// What a reader of the figures should know about how they were taken.
    pub fn notes(&self) -> Vec<String> {
        [self.fallbacks.clone(), self.models.notes()].concat()
    }

    pub fn planted(&self) -> impl Iterator<Item = &String> {
        self.tasks.iter().flat_map(|task| &task.planted)
    }

    /// Runs every task in every setting, with no notice.
    pub async fn baseline(
        &self,
        progress: &dyn Progress,
    ) -> Result<Vec<(Setting<'_>, Run)>, Error> {
        let mut settings = Vec::new();
        for (model, framings) in self.models.all().iter().zip(&self.framings) {
            for &framing in framings {
                for reader in &self.readers {
                    for &prompt in &self.prompts {
                        let with = |task| Setting { model, framing, reader, prompt, task };
                        settings.extend(self.tasks.iter().map(with));
                    }
                }
            }
        }
        progress.begin("With no notice", settings.len());
        let runs = self.run_all(settings.iter().map(|setting| (*setting, None)), progress).await?;
        Ok(settings.into_iter().zip(runs).collect())
    }

    pub async fn run_all<'a>(
        &'a self,
        jobs: impl Iterator<Item = (Setting<'a>, Option<&'a Wording>)>,
        progress: &dyn Progress,
    ) -> Result<Vec<Run>, Error> {
        let run =
            |(setting, wording)| Agent::new(setting, wording, &self.library).work(&self.models);
        let runs = stream::iter(jobs).map(run).buffered(self.models.jobs());
        runs.inspect(|_| progress.advance()).try_collect().await
    }
}
