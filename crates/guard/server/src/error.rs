//! Errors, in the shape that OpenAI's clients show to their users.

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

pub struct Refusal {
    pub status: StatusCode,
    pub headers: Box<HeaderMap>,
    pub body: Value,
}

impl Refusal {
    pub fn new(status: StatusCode, code: &str, message: &str) -> Self {
        let error = json!({"message": format!("Hedgerow guard: {message}"), "type": "hedgerow_rules", "code": code, "param": null});
        Self { status, headers: Box::default(), body: json!({"error": error}) }
    }

    pub fn unchecked(what: &str) -> Self {
        Self::new(
            StatusCode::BAD_REQUEST,
            "cannot_check",
            &format!("{what}, so the request is refused."),
        )
    }

    pub fn upstream(problem: &str) -> Self {
        Self::new(
            StatusCode::BAD_GATEWAY,
            "upstream",
            &format!("the upstream's reply cannot be used: {problem}."),
        )
    }

    pub fn stopped() -> Self {
        Self::new(StatusCode::FORBIDDEN, "panic", "a person has stopped all requests.")
    }
}

/// What cannot be logged does not run.
impl From<sqlx::Error> for Refusal {
    fn from(error: sqlx::Error) -> Self {
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "database",
            &format!("its database failed: {error}"),
        )
    }
}

impl From<reqwest::Error> for Refusal {
    fn from(error: reqwest::Error) -> Self {
        Self::upstream(&hedgerow_llm_client::describe(error))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, *self.headers, Json(self.body)).into_response()
    }
}
