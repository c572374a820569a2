//! The tool filter, and where its model comes from.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hedgerow_rules::pin::Tool;
use hedgerow_tool_screen::{Embedder, MODEL, Method, REVISION, TOKENIZER};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
/// Each with its size and SHA-256, so that a mirror need not be trusted.
const FILES: [(&str, u64, &str); 2] = [
    (TOKENIZER, 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    (MODEL, 90_387_606, "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"),
];

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Name {
    /// Flags what is more like harm than like the agent's purpose
    Context,
    /// Flags the oddest share of the tools, by an Isolation Forest
    Forest,
}

#[derive(clap::Args)]
pub struct Settings {
    /// The share of tools that the forest flags, up to 0.5
    #[arg(long, value_name = "SHARE", default_value_t = 0.33)]
    contamination: f64,
    /// For the forest's random cuts
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A copy of Xenova/all-MiniLM-L6-v2 [default: downloaded once, from Hugging Face or HF_ENDPOINT]
    #[arg(long, value_name = "DIR")]
    pub model_dir: Option<PathBuf>,
}

type Job = Box<dyn FnOnce(&Embedder) + Send>;

/// The tokenizer cannot move between threads, so one thread owns the model and takes jobs.
pub struct Filter {
    jobs: mpsc::Sender<Job>,
    method: Method,
}

async fn download(url: &str, size: u64, hash: &str, to: &Path) -> Result<()> {
    let folder = to.parent().context("it has no folder")?;
    std::fs::create_dir_all(folder)?;
    let client = hedgerow_llm_client::client().read_timeout(Duration::from_secs(300)).build()?;
    let mut response = client.get(url).send().await?.error_for_status()?;
    let style = ProgressStyle::with_template(
        "Downloading the model {wide_bar} {bytes}/{total_bytes} {eta}",
    )?;
    let bar = ProgressBar::new(size).with_style(style);
    let (mut file, mut digest) = (tempfile::NamedTempFile::new_in(folder)?, Sha256::new());
    while let Some(piece) = response.chunk().await?.filter(|_| bar.position() <= size) {
        file.write_all(&piece)?;
        digest.update(&piece);
        bar.inc(piece.len() as u64);
    }
    bar.finish_and_clear();
    ensure!(
        format!("{:x}", digest.finalize()) == hash,
        "it is not the file that Hedgerow was tested with"
    );
    file.persist(to)?;
    Ok(())
}

impl Filter {
    pub async fn load(name: Name, settings: &Settings, cache: &Path) -> Result<Self> {
        let Settings { contamination, seed, .. } = *settings;
        ensure!(
            contamination > 0.0 && contamination <= 0.5,
            "--contamination must be above 0, and at most 0.5"
        );
        let folder = settings.model_dir.clone().unwrap_or_else(|| cache.join(REVISION));
        let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        for (file, size, hash) in
            FILES.iter().filter(|it| settings.model_dir.is_none() && !folder.join(it.0).exists())
        {
            let url =
                format!("{}/{REPOSITORY}/resolve/{REVISION}/{file}", hub.trim_end_matches('/'));
            let done = download(&url, *size, hash, &folder.join(file)).await;
            done.with_context(|| {
                format!("cannot download {file} of {REPOSITORY}; give a copy with --model-dir")
            })?;
        }
        let (embeddings, (jobs, queue), (report, loaded)) =
            (cache.join("embeddings"), mpsc::channel::<Job>(), mpsc::channel());
        let problem = format!("cannot load the model in {}", folder.display());
        std::thread::spawn(move || match Embedder::load(&folder, &embeddings) {
            Ok(embedder) => {
                report.send(Ok(())).ok();
                // A job that panics fails alone.
                queue
                    .into_iter()
                    .for_each(|job| drop(catch_unwind(AssertUnwindSafe(|| job(&embedder)))));
            }
            Err(error) => drop(report.send(Err(error))),
        });
        loaded.recv()?.context(problem)?;
        let method = match name {
            Name::Context => Method::Context,
            Name::Forest => Method::Forest { contamination, seed },
        };
        Ok(Self { jobs, method })
    }

    /// For each tool, whether it is suspect. Blocks.
    pub fn suspects(&self, purpose: String, tools: Vec<Tool>) -> Result<Vec<bool>> {
        let (method, (reply, outcome)) = (self.method, mpsc::channel());
        let job = move |embedder: &Embedder| {
            let tools: Vec<_> = tools
                .iter()
                .map(|it| hedgerow_tool_screen::Tool {
                    name: it.name(),
                    description: it.description(),
                })
                .collect();
            reply.send(hedgerow_tool_screen::suspects(embedder, method, &purpose, &tools)).ok();
        };
        self.jobs.send(Box::new(job)).ok();
        outcome.recv().context("the model failed")?
    }
}
