//! `--db`, which several commands take.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use hedgerow_session::Store;

use crate::files;

#[derive(clap::Args)]
pub struct State {
    /// The audit log and the approvals [default: ~/.local/state/hedgerow-guard/guard.db]
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
}

impl State {
    pub fn path(&self) -> Result<PathBuf> {
        match &self.db {
            Some(path) => Ok(path.clone()),
            None => Ok(files::home()?.join(".local/state/hedgerow-guard/guard.db")),
        }
    }

    /// A mistyped path must not pass for a stopped gateway or for a sound log.
    pub async fn open_existing(&self) -> Result<Store> {
        let path = self.path()?;
        ensure!(path.exists(), "{} does not exist; give the gateway's --db", path.display());
        Store::open(&path).await
    }
}
