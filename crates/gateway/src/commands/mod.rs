//! Arguments and output. Each command's `run` says whether all was well.

pub mod audit;
pub mod check;
pub mod inspect;
mod lines;
pub mod pins;
pub mod redact;
pub mod serve;
pub mod tools;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hedgerow_rules::{Guard, Policy};

use crate::store::Store;

#[derive(clap::Args)]
pub struct State {
    /// The audit log and the approvals [default: ~/.local/state/hedgerow-guard/guard.db]
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
}

impl State {
    fn path(&self) -> Result<PathBuf> {
        self.db.clone().map_or_else(|| Ok(home()?.join(".local/state/hedgerow-guard/guard.db")), Ok)
    }

    /// A mistyped path must not pass for a stopped gateway or for a sound log.
    async fn open_existing(&self) -> Result<Store> {
        let path = self.path()?;
        anyhow::ensure!(
            path.exists(),
            "{} does not exist; give the gateway's --db",
            path.display()
        );
        Store::open(&path).await
    }
}

fn home() -> Result<PathBuf> {
    std::env::home_dir().context("set HOME")
}

/// Holds the filter's model and its embeddings.
fn cache() -> Result<PathBuf> {
    let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Ok(given.map_or_else(|| home().map(|it| it.join(".cache")), Ok)?.join("hedgerow-guard"))
}

/// As the guard takes paths: absolute, with links resolved.
fn real(path: &Path) -> Result<String> {
    let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    Ok(real.to_string_lossy().into())
}

fn parse_file<T>(file: &Path, parse: impl Fn(&str) -> Result<T, String>) -> Result<T> {
    let read = || parse(&std::fs::read_to_string(file)?).map_err(anyhow::Error::msg);
    read().with_context(|| file.display().to_string())
}

fn guard(workspace: &Path, policy: Option<&Path>) -> Result<Guard> {
    let parsed = policy.map(|file| parse_file(file, str::parse::<Policy>)).transpose()?;
    let mut guard = Guard::new(&real(workspace)?, &real(&home()?)?, parsed.unwrap_or_default());
    if let Some(file) = policy {
        guard.protect_file(&real(file)?);
    }
    Ok(guard)
}

pub async fn stop(state: State, stopped: bool) -> Result<bool> {
    state.open_existing().await?.set_panic(stopped).await?;
    println!(
        "{}",
        if stopped { "Stopped. Lift this with: hedgerow-guard resume" } else { "Resumed." }
    );
    Ok(true)
}
