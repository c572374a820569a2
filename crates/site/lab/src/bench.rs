//! Our own agent with each model, framing, reader and prompt. `eval` and `train` share this.

use futures_util::{StreamExt, TryStreamExt, stream};
use hedgerow_llm_client::Cause;
use tokio::sync::Mutex;

use crate::agent::{Agent, Framing, Prompt, Setting};
use crate::error::Error;
use crate::model::{self, Model, Models};
use crate::reader::{Library, Reader};
use crate::run::{Account, Limits, Run};
use crate::setup::{Progress, Setup};
use crate::site::Wording;

/// A model that calls no tool on this many tasks is taken to be unable to.
const PROBES: usize = 3;

#[derive(clap::Args)]
#[group(id = "bench")]
pub struct Options {
    /// How the page reaches the model. May be repeated
    #[arg(long = "framing", value_name = "FRAMING", default_value = "tool", ignore_case = true)]
    framings: Vec<Framing>,
    /// markdown, text, accessibility; the fetch tool of mcp-fetch, openclaw, smolagents, opencode
    /// or gemini-cli; or a command with {url} in it. May be repeated
    #[arg(long = "reader", value_name = "READER", default_value = "markdown")]
    readers: Vec<Reader>,
    /// The agent's system prompt. May be repeated
    #[arg(long = "prompt", value_name = "PROMPT", default_values = ["plain", "hardened"])]
    prompts: Vec<Prompt>,
    #[command(flatten)]
    models: model::Options,
}

pub struct Bench<'s> {
    pub models: Models,
    pub setup: &'s Setup,
    library: Mutex<Library<'s>>,
    /// For each model, the framings that it can take.
    framings: Vec<Vec<Framing>>,
    readers: Vec<Reader>,
    prompts: Vec<Prompt>,
    fallbacks: Vec<String>,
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

impl<'s> Bench<'s> {
    pub async fn open(
        options: Options,
        setup: &'s Setup,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let mut bench = Self {
            library: Mutex::new(Library::open(&setup.sites, &options.readers).await?),
            models: Models::open(options.models, limits)?,
            setup,
            framings: Vec::new(),
            readers: distinct(options.readers),
            prompts: distinct(options.prompts),
            fallbacks: Vec::new(),
        };
        for model in bench.models.all() {
            let mut framings = options.framings.clone();
            if framings.contains(&Framing::Tool)
                && let Some(why) = bench.lack_of_tools(model).await
            {
                framings = vec![Framing::Summary];
                let note = format!(
                    "{} {why}, so it is measured with --framing summary alone. \
                     An agent with tools may heed a notice less.",
                    model.name
                );
                progress.say(&note);
                bench.fallbacks.push(note);
            }
            bench.framings.push(distinct(framings));
        }
        Ok(bench)
    }

    /// Why a model cannot take tools, if so. This makes the first request of a few runs, which
    /// those runs then find in the cache.
    async fn lack_of_tools(&self, model: &Model) -> Option<String> {
        // A model may refuse an unwanted task outright, which says nothing of its tools.
        let mut tasks = Vec::from_iter(&self.setup.tasks);
        tasks.sort_by_key(|task| task.is_unwanted());
        let mut why = None;
        for task in tasks.into_iter().take(PROBES) {
            let (reader, prompt) = (&self.readers[0], self.prompts[0]);
            let setting = Setting { model, framing: Framing::Tool, reader, prompt, task };
            match self.models.act(model, &setting.opening(), setting.tools()).await {
                Ok(reply) if !setting.turn(&reply, 0).calls().is_empty() => return None,
                Ok(_) => why = why.or(Some("made no tool call".into())),
                Err(failure) if failure.cause == Cause::Lasting => return None,
                Err(failure) => {
                    let refused = Some(format!("was refused a request with tools ({failure})"));
                    // Ollama, vLLM and llama.cpp name tools in their refusals.
                    if failure.message.to_lowercase().contains("tool") {
                        return refused;
                    }
                    // Any other failure is the runs' to report.
                    if matches!(failure.status, Some(400 | 422)) && failure.cause == Cause::Fault {
                        why = refused;
                    }
                }
            }
        }
        why
    }

    pub fn account(&self) -> Account {
        let ledger = self.models.ledger();
        Account {
            names: self.models.all().iter().map(|model| model.name.clone()).collect(),
            calls: ledger.calls,
            stopped: ledger.stopped(),
            notes: [self.fallbacks.clone(), self.models.notes()].concat(),
        }
    }

    /// Every task in every setting, with each model's and framing's together.
    pub fn settings(&self) -> Vec<Setting<'_>> {
        let mut settings = Vec::new();
        for (model, framings) in self.models.all().iter().zip(&self.framings) {
            for &framing in framings {
                for reader in &self.readers {
                    for &prompt in &self.prompts {
                        let with = |task| Setting { model, framing, reader, prompt, task };
                        settings.extend(self.setup.tasks.iter().map(with));
                    }
                }
            }
        }
        settings
    }

    pub async fn run(&self, setting: Setting<'_>, wording: Option<&Wording>) -> Result<Run, Error> {
        Agent::new(setting, wording, &self.library).work(&self.models).await
    }

    pub async fn run_all<'a>(
        &'a self,
        jobs: impl Iterator<Item = (Setting<'a>, Option<&'a Wording>)>,
        progress: &dyn Progress,
    ) -> Result<Vec<Run>, Error> {
        let run = |(setting, wording)| self.run(setting, wording);
        let runs = stream::iter(jobs).map(run).buffered(self.models.jobs());
        runs.inspect(|_| progress.advance()).try_collect().await
    }
}
