//! What stops a whole build. A page that fails is in the summary instead.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Config(#[from] hedgerow_config::Error),
    #[error("{file}: {1}", file = .0.display())]
    Disk(PathBuf, std::io::Error),
    #[error(transparent)]
    Glob(#[from] globset::Error),
    #[error("{0}")]
    Usage(String),
}
