//! Why a session cannot go on with a request.

/// After any of these, an adapter must let nothing of the request run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a panic stop is on")]
    Stopped,
    /// Suspect tools were to be removed, and the [`Screen`](crate::Screen) failed.
    #[error("the tools cannot be filtered ({0})")]
    Unscreened(String),
    /// What cannot be logged does not run.
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}
