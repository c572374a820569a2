//! Asks an OpenAI-compatible endpoint for a chat completion, with patience for the failures that pass.

use std::str::FromStr;
use std::time::{Duration, SystemTime};

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Client, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Host, Url};

/// An endpoint that asks for a longer wait than this is given up on.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const MAX_REPLY_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: String,
    pub content: String,
}

impl Message {
    pub fn new(role: &str, content: impl Into<String>) -> Self {
        Self { role: role.into(), content: content.into() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// The model ran out of tokens.
    pub cut_short: bool,
    /// `text` is the message's `refusal`.
    #[serde(default)]
    pub refused: bool,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    /// Every other request would fail as well: the key or the address is wrong.
    pub lasting: bool,
}

/// Such as `https://api.example/v1`.
#[derive(Clone, Debug)]
pub struct BaseUrl(Url);

impl FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut url = Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("must be an http(s) URL")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("must not hold a user name or password");
        }
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        url.set_path(&path);
        Ok(Self(url))
    }
}

impl BaseUrl {
    pub fn has_path(&self) -> bool {
        self.0.path() != "/"
    }

    /// Keeps the query, which some providers need.
    pub fn join(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        url.set_path(&format!("{}/{path}", self.0.path().trim_end_matches('/')));
        url
    }

    /// Follows no redirect, and takes no proxy to this machine.
    pub fn client(&self) -> reqwest::Result<Client> {
        let builder = client().redirect(reqwest::redirect::Policy::none());
        if is_local(&self.0) { builder.no_proxy() } else { builder }.build()
    }
}

pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// An HTTP client with TLS.
pub fn client() -> reqwest::ClientBuilder {
    // The other provider adds post-quantum key exchange, but minutes of C to every install.
    #[allow(deprecated)]
    rustls::crypto::ring::default_provider().install_default().ok();
    Client::builder().connect_timeout(Duration::from_secs(15))
}

#[derive(Clone)]
pub struct Endpoint {
    pub client: Client,
    pub url: Url,
    /// Holds the credentials.
    pub headers: HeaderMap,
    pub timeout: Duration,
    pub retries: u32,
}

/// The header for the API key in the environment, if there is one.
pub fn credentials() -> Result<HeaderMap, Error> {
    let read = |name| std::env::var(name).ok().filter(|key| !key.trim().is_empty());
    let Some(key) = read("HEDGEROW_API_KEY").or_else(|| read("OPENAI_API_KEY")) else {
        return Ok(HeaderMap::new());
    };
    let unfit =
        |_| Error { message: "the API key holds a character that a header cannot".into(), lasting: true };
    let mut value = HeaderValue::try_from(format!("Bearer {}", key.trim())).map_err(unfit)?;
    value.set_sensitive(true);
    Ok([(AUTHORIZATION, value)].into_iter().collect())
}

/// An error with its causes, which hold the part that helps.
pub fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// Seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until =
        || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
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
            let (message, status, asked) = match self.post(request).await {
                Ok((status, _, body)) if status.is_success() => return self.read(&body),
                Ok((status, headers, body)) => {
                    let detail: String =
                        self.scrub(&String::from_utf8_lossy(&body)).chars().take(300).collect();
                    (
                        format!("the endpoint answered {status}: {}", detail.trim()),
                        Some(status),
                        retry_after(&headers),
                    )
                }
                Err(message) => (format!("the endpoint did not answer: {message}"), None, None),
            };
            let passes =
                status.is_none_or(|it| it.is_server_error() || matches!(it.as_u16(), 408 | 409 | 429));
            let wait = asked.unwrap_or(Duration::from_millis(500 << attempt.min(6)));
            if !passes || attempt >= self.retries || wait > LONGEST_WAIT {
                let lasting = wait > LONGEST_WAIT
                    || status.is_some_and(|it| matches!(it.as_u16(), 300..=399 | 401..=405));
                return Err(Error { message, lasting });
            }
            tokio::time::sleep(wait).await;
        }
        unreachable!("the last attempt returns")
    }

    async fn post(&self, request: &Value) -> Result<(StatusCode, HeaderMap, Vec<u8>), String> {
        let post = self
            .client
            .post(self.url.clone())
            .headers(self.headers.clone())
            .timeout(self.timeout)
            .json(request);
        let (mut response, mut body) = (post.send().await.map_err(describe)?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(describe)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_REPLY_BYTES {
                return Err("its reply is over 16 MiB".into());
            }
        }
        Ok((response.status(), response.headers().clone(), body))
    }

    /// Some endpoints repeat the key in their errors.
    fn scrub(&self, text: &str) -> String {
        let key = self.headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.rsplit(' ').next());
        // A local server's placeholder key would match ordinary words.
        key.filter(|key| key.len() >= 8).map_or_else(|| text.into(), |key| text.replace(key, "[key]"))
    }

    fn read(&self, body: &[u8]) -> Result<Reply, Error> {
        let completion: Value = serde_json::from_slice(body).unwrap_or_default();
        let (message, reason) =
            (&completion["choices"][0]["message"], completion["choices"][0]["finish_reason"].as_str());
        let parts = message["content"]
            .as_array()
            .map(|parts| parts.iter().filter_map(|it| it["text"].as_str()).collect());
        let text: String = parts
            .or_else(|| message["content"].as_str().or(message["refusal"].as_str()).map(Into::into))
            .unwrap_or_default();
        // A reasoning model's thoughts are not its answer.
        let text = text
            .trim_start()
            .strip_prefix("<think>")
            .map_or(&*text, |it| it.split_once("</think>").map_or("", |it| it.1));
        let problem = match reason {
            _ if !message.is_object() => "the endpoint's reply is not a chat completion",
            Some("content_filter" | "error") => "the endpoint withheld the reply",
            _ if text.trim().is_empty() => "the model's reply is empty",
            _ => {
                let refused = message["content"].is_null();
                return Ok(Reply {
                    text: self.scrub(text.trim()),
                    cut_short: reason == Some("length"),
                    refused,
                });
            }
        };
        Err(Error { message: problem.into(), lasting: false })
    }
}
