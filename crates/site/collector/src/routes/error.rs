//! How a route says no.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::error::Error;

/// An error, as a line of plain text.
pub struct Refusal(pub StatusCode, pub String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let passes =
            matches!(self.0, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
        (self.0, passes.then_some([(header::RETRY_AFTER, "5")]), self.1 + "\n").into_response()
    }
}

impl Refusal {
    pub fn unavailable() -> Self {
        Self(
            StatusCode::SERVICE_UNAVAILABLE,
            "the database is unavailable; the collector's log has the cause".into(),
        )
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(reason) => Self(StatusCode::BAD_REQUEST, reason),
            error => {
                tracing::warn!(%error, "a request failed");
                Self::unavailable()
            }
        }
    }
}
