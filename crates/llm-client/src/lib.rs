//! A small client for OpenAI-compatible chat completions: the only crate that both products use.
//!
//! A caller builds the request's JSON, and an [`Endpoint`] posts it, retries what may pass, and
//! reads the [`Reply`]. A failure says by its [`Cause`] whether other requests are worth making.
//!
//! It knows nothing of notices or of the guard, keeps no state, and never lets the API key into
//! a reply or an error.

mod address;
mod endpoint;
mod message;
mod retry;

pub use address::{BaseUrl, client, client_for, describe, is_local};
pub use endpoint::{Endpoint, credentials};
pub use message::{Message, Reply, ToolCall};
pub use retry::retry_pause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// This request failed, and another may not.
    Fault,
    /// The provider's moderation stopped this one prompt or reply. The endpoint itself is well.
    Moderation,
    /// Every other request would fail as well: the key or the address is wrong.
    Lasting,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    pub cause: Cause,
    /// The HTTP status, if the endpoint refused.
    pub status: Option<u16>,
}

impl Error {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { message: message.into(), cause, status: None }
    }
}
