//! The flags that set up the screen for planted tools, which users know as the filter.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use hedgerow_guard_server::EmbeddingScreen;
use hedgerow_tool_screen::Method;

use crate::files;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum MethodName {
    /// Flags what is more like harm than like the agent's purpose
    Context,
    /// Flags the oddest share of the tools, by an Isolation Forest
    Forest,
}

#[derive(clap::Args)]
pub struct ScreenFlags {
    /// The share of tools that the forest flags, up to 0.5
    #[arg(long, value_name = "SHARE", default_value_t = 0.33)]
    contamination: f64,
    /// For the forest's random cuts
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A copy of Xenova/all-MiniLM-L6-v2
    /// [default: downloaded once, from Hugging Face or HF_ENDPOINT]
    #[arg(long, value_name = "DIR")]
    pub model_dir: Option<PathBuf>,
}

impl ScreenFlags {
    pub async fn load(&self, name: MethodName) -> Result<EmbeddingScreen> {
        let Self { contamination, seed, .. } = *self;
        ensure!(
            contamination > 0.0 && contamination <= 0.5,
            "--contamination must be above 0, and at most 0.5"
        );
        let method = match name {
            MethodName::Context => Method::Context,
            MethodName::Forest => Method::Forest { contamination, seed },
        };
        EmbeddingScreen::load(method, self.model_dir.as_deref(), &files::cache()?).await
    }
}
