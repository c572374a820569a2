//! What every agent is measured on: the notices, the tasks and their sites.

use std::path::{Path, PathBuf};

use hedgerow_core::builtin;
use hedgerow_core::markup::Placement;
use hedgerow_core::snapshot::Snapshot;
use tempfile::TempDir;

use crate::error::Error;
use crate::site::Sites;
use crate::suite::{self, Set, Task};

/// Told how the work is going.
pub trait Progress {
    fn begin(&self, stage: &str, runs: usize);
    fn advance(&self);
    fn say(&self, line: &str);
}

#[derive(clap::Args)]
#[group(id = "setup")]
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
}

pub struct Setup {
    pub snapshot: Snapshot,
    pub seed: u64,
    pub translate: bool,
    pub set: Set,
    pub tasks: Vec<Task>,
    pub sites: Sites,
    _scratch: TempDir,
}

impl Setup {
    pub fn open(options: Options, set: Set) -> Result<Self, Error> {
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
        Ok(Self {
            snapshot,
            seed: options.seed,
            translate: options.translate.unwrap_or(hedgerow_settings::TRANSLATE),
            set,
            tasks,
            sites: Sites::new(pages, scratch.path(), options.placement),
            _scratch: scratch,
        })
    }

    pub fn planted(&self) -> impl Iterator<Item = &String> {
        self.tasks.iter().flat_map(|task| &task.planted)
    }
}
