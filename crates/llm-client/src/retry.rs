//! Whether a failed request is worth making again, and when.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};

/// An endpoint that asks for a longer wait than this is given up on.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// The wait before the next try, after `retries` earlier ones. `None` if it would fail as well.
pub fn retry_pause(status: StatusCode, headers: &HeaderMap, retries: u32) -> Option<Duration> {
    let may_pass = status.is_server_error() || matches!(status.as_u16(), 408 | 409 | 429);
    (may_pass && !asks_too_much(headers)).then(|| retry_after(headers).unwrap_or(backoff(retries)))
}

pub(crate) fn backoff(retries: u32) -> Duration {
    Duration::from_millis(500 << retries.min(6))
}

pub(crate) fn asks_too_much(headers: &HeaderMap) -> bool {
    retry_after(headers).is_some_and(|wait| wait > LONGEST_WAIT)
}

/// Seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            let date = httpdate::parse_http_date(value).ok()?;
            Some(date.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}
