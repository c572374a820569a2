//! Why there is no response to pass on, and what is sent instead.

use axum::body::Body;
use hedgerow_exchange::plain_answer;
use hedgerow_server::Short;
use http::{Response, StatusCode};

pub enum Failure {
    Silent,
    Broken(String),
    /// The client's upload stalled, or was cut short.
    Upload,
    Memory(Short),
}

impl Failure {
    pub fn of(error: &(dyn std::error::Error + 'static)) -> Self {
        let causes = std::iter::successors(Some(error), |error| error.source());
        Self::Broken(causes.last().unwrap_or(error).to_string())
    }
}

impl From<Short> for Failure {
    fn from(short: Short) -> Self {
        Self::Memory(short)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::of(&error)
    }
}

pub fn answer(status: StatusCode, line: &str) -> Response<Body> {
    plain_answer(status, line).map(Body::from)
}
