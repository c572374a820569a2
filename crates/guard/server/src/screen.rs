//! `hedgerow_tool_screen` and its model, as a session's [`Screen`].

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Context, Result};
use hedgerow_rules::pin::Tool;
use hedgerow_session::Screen;
use hedgerow_tool_screen::{Embedder, Method};

use crate::download;

/// The tokenizer cannot move between threads, so one thread owns the model and takes jobs.
pub struct EmbeddingScreen {
    jobs: Sender<Job>,
}

struct Job {
    purpose: String,
    tools: Vec<Tool>,
    reply: Sender<Result<Vec<bool>>>,
}

impl EmbeddingScreen {
    /// Without a `model_folder`, the model is downloaded into `cache`, which also keeps embeddings.
    pub async fn load(method: Method, model_folder: Option<&Path>, cache: &Path) -> Result<Self> {
        let folder = match model_folder {
            Some(folder) => folder.to_owned(),
            None => download::model_folder(cache).await?,
        };
        let problem = format!("cannot load the model in {}", folder.display());
        let embeddings = cache.join("embeddings");
        let (jobs, queue) = mpsc::channel();
        let (report, loaded) = mpsc::channel();
        std::thread::spawn(move || match Embedder::load(&folder, &embeddings) {
            Ok(embedder) => {
                report.send(Ok(())).ok();
                work(&embedder, method, queue);
            }
            Err(error) => drop(report.send(Err(error))),
        });
        loaded.recv()?.context(problem)?;
        Ok(Self { jobs })
    }
}

fn work(embedder: &Embedder, method: Method, queue: Receiver<Job>) {
    for Job { purpose, tools, reply } in queue {
        let tools: Vec<_> = tools.iter().map(texts_of).collect();
        let run = || hedgerow_tool_screen::suspects(embedder, method, &purpose, &tools);
        // A job that panics gets no reply, and so fails alone.
        if let Ok(outcome) = catch_unwind(AssertUnwindSafe(run)) {
            reply.send(outcome).ok();
        }
    }
}

fn texts_of(tool: &Tool) -> hedgerow_tool_screen::Tool<'_> {
    hedgerow_tool_screen::Tool { name: tool.name(), description: tool.description() }
}

impl Screen for EmbeddingScreen {
    fn suspects(&self, purpose: &str, tools: &[Tool]) -> Result<Vec<bool>> {
        let (reply, outcome) = mpsc::channel();
        self.jobs.send(Job { purpose: purpose.into(), tools: tools.to_vec(), reply }).ok();
        outcome.recv().context("the model failed")?
    }
}
