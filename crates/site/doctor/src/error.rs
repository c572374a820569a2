//! What keeps a page from being examined at all.

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Chromium(#[from] hedgerow_browser::Error),
    #[error("{0}")]
    Other(String),
}
