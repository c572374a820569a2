//! Why a request or a reply cannot pass.

use serde_json::Value;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The agent's request is malformed, or asks for something that the guard would not see.
    #[error("{0}")]
    Unchecked(String),
    /// The upstream's reply is malformed, or could hide a call.
    #[error("{0}")]
    BadReply(&'static str),
    /// The upstream broke a stream off with an error of its own, which the agent is to be sent.
    #[error("the upstream reported an error")]
    Reported { body: String },
}

pub(crate) fn read_json(reply: &[u8]) -> Result<Value, Error> {
    serde_json::from_slice(reply).map_err(|_| Error::BadReply("it is not JSON"))
}

/// For a reply that passes unread, such as a list of models or an error: it must at least be JSON.
pub fn compact_json(reply: &[u8]) -> Result<String, Error> {
    read_json(reply).map(|value| value.to_string())
}
