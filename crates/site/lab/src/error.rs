//! What stops a whole run. One request that fails is in the report instead.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{file}: {1}", file = .0.display())]
    File(PathBuf, String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Config(#[from] hedgerow_config::Error),
    #[error(transparent)]
    Build(#[from] hedgerow_build::Error),
    #[error(transparent)]
    Chromium(#[from] hedgerow_browser::Error),
    #[error(transparent)]
    Model(#[from] hedgerow_llm_client::Error),
    #[error("{0}")]
    Other(String),
}

/// Puts a file's name in front of an error.
pub fn about<E: ToString>(file: &Path) -> impl Fn(E) -> Error {
    move |error| Error::File(file.into(), error.to_string())
}
