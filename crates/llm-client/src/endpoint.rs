//! One request, with patience for the failures that pass.

use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Client, StatusCode};
use serde_json::Value;
use url::Url;

use crate::retry::{asks_too_much, backoff, retry_pause};
use crate::{Cause, Error, Reply, describe};

const MAX_REPLY_BYTES: usize = 16 << 20;
/// Of an error's body. Gemini names a refused field only after 100 or so.
const SHOWN_CHARACTERS: usize = 300;
/// In the error bodies of OpenRouter, Azure and OpenAI for a prompt that moderation stopped.
const MODERATION_WORDS: [&str; 6] =
    ["flagged", "moderation", "content_filter", "content_policy", "guardrail", "request blocked"];

#[derive(Clone)]
pub struct Endpoint {
    pub client: Client,
    pub url: Url,
    /// Holds the credentials.
    pub headers: HeaderMap,
    pub timeout: Duration,
    pub retries: u32,
}

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    /// With the key taken out.
    body: String,
}

/// The header for the API key in the environment, if there is one.
pub fn credentials() -> Result<HeaderMap, Error> {
    let read = |name| std::env::var(name).ok().filter(|key| !key.trim().is_empty());
    let Some(key) = read("HEDGEROW_API_KEY").or_else(|| read("OPENAI_API_KEY")) else {
        return Ok(HeaderMap::new());
    };
    let unfit =
        |_| Error::new(Cause::Lasting, "the API key holds a character that a header cannot");
    let mut value = HeaderValue::try_from(format!("Bearer {}", key.trim())).map_err(unfit)?;
    value.set_sensitive(true);
    Ok([(AUTHORIZATION, value)].into_iter().collect())
}

impl Answer {
    fn into_error(self) -> Error {
        let lower = self.body.to_lowercase();
        let cause = match self.status.as_u16() {
            400 | 403 if MODERATION_WORDS.iter().any(|word| lower.contains(word)) => {
                Cause::Moderation
            }
            300..=399 | 401..=405 => Cause::Lasting,
            _ if asks_too_much(&self.headers) => Cause::Lasting,
            _ => Cause::Fault,
        };
        // The body is someone else's text on its way to a terminal, where controls are commands.
        let words = self.body.split(|letter: char| letter.is_control() || letter == ' ');
        let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        let detail: String = line.chars().take(SHOWN_CHARACTERS).collect();
        let message = format!("the endpoint answered {}: {detail}", self.status);
        Error { status: Some(self.status.as_u16()), ..Error::new(cause, message) }
    }
}

impl Endpoint {
    /// `may_call` is asked before every request, retries too.
    pub async fn complete(
        &self,
        request: &Value,
        may_call: impl Fn() -> Result<(), Error>,
    ) -> Result<Reply, Error> {
        for attempt in 0.. {
            may_call()?;
            let (pause, error) = match self.post(request).await {
                Ok(answer) if answer.status.is_success() => {
                    return Reply::read(&serde_json::from_str(&answer.body).unwrap_or_default());
                }
                Ok(answer) => {
                    (retry_pause(answer.status, &answer.headers, attempt), answer.into_error())
                }
                Err(cause) => (
                    Some(backoff(attempt)),
                    Error::new(Cause::Fault, format!("the endpoint did not answer: {cause}")),
                ),
            };
            let Some(pause) = pause.filter(|_| attempt < self.retries) else { return Err(error) };
            tokio::time::sleep(pause).await;
        }
        unreachable!("the last attempt returns")
    }

    async fn post(&self, request: &Value) -> Result<Answer, String> {
        let post = self.client.post(self.url.clone()).headers(self.headers.clone());
        let mut response =
            post.timeout(self.timeout).json(request).send().await.map_err(describe)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(describe)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_REPLY_BYTES {
                return Err("its reply is over 16 MiB".into());
            }
        }
        Ok(Answer {
            status: response.status(),
            headers: response.headers().clone(),
            body: self.scrub(&String::from_utf8_lossy(&body)),
        })
    }

    /// Some endpoints repeat the key in their errors.
    fn scrub(&self, text: &str) -> String {
        let header = self.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        match header.and_then(|value| value.rsplit(' ').next()) {
            // A local server's placeholder key would match ordinary words.
            Some(key) if key.len() >= 8 => text.replace(key, "[key]"),
            _ => text.into(),
        }
    }
}
