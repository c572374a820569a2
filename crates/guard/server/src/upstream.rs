//! Requests to the model's own endpoint, with limits on its replies' size and silence.

use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderMap, header};
use futures_util::{Stream, TryStreamExt, stream};
use hedgerow_llm_client::{BaseUrl, Endpoint};
use reqwest::{Client, RequestBuilder, Response, Url};

use crate::error::GatewayError;

/// For a request, and for a reply.
pub(crate) const MAX_BODY: usize = 64 << 20;
/// The longest that the upstream may be silent.
const PATIENCE: Duration = Duration::from_secs(600);
/// Headers that describe one connection or one body, and so do not carry over.
const LOCAL_HEADERS: &[&str] = &[
    "host",
    "connection",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "expect",
    "proxy-authorization",
    "accept-encoding",
    "content-length",
    "content-encoding",
    "content-type",
    "cookie",
    "set-cookie",
    "idempotency-key",
];

pub(crate) struct Upstream {
    base: BaseUrl,
    client: Client,
}

impl Upstream {
    pub fn new(base: BaseUrl) -> reqwest::Result<Self> {
        Ok(Self { client: base.client()?, base })
    }

    fn url(&self, path: &str) -> Url {
        let version = if self.base.has_path() { "" } else { "v1/" };
        self.base.join(&format!("{version}{path}"))
    }

    pub async fn get(&self, path: &str, headers: HeaderMap) -> Result<Response, GatewayError> {
        send(self.client.get(self.url(path)).headers(headers)).await
    }

    pub async fn post(
        &self,
        path: &str,
        headers: HeaderMap,
        json: String,
    ) -> Result<Response, GatewayError> {
        let request = self.client.post(self.url(path)).headers(headers);
        send(request.header(header::CONTENT_TYPE, "application/json").body(json)).await
    }

    /// For the guard's own questions, which an agent is waiting on.
    pub fn endpoint(&self, path: &str, headers: HeaderMap) -> Endpoint {
        Endpoint {
            client: self.client.clone(),
            url: self.url(path),
            headers,
            timeout: Duration::from_secs(300),
            retries: 1,
        }
    }
}

/// The headers that go through the gateway, in either direction.
pub(crate) fn carried(mut headers: HeaderMap) -> HeaderMap {
    for name in LOCAL_HEADERS {
        headers.remove(*name);
    }
    headers
}

async fn in_time<T>(work: impl Future<Output = reqwest::Result<T>>) -> Result<T, GatewayError> {
    match tokio::time::timeout(PATIENCE, work).await {
        Ok(outcome) => Ok(outcome?),
        Err(_) => Err(GatewayError::bad_reply("it was silent for ten minutes")),
    }
}

async fn send(request: RequestBuilder) -> Result<Response, GatewayError> {
    let response = in_time(request.send()).await?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    // A client would follow a redirect, past the guard.
    if !status.is_client_error() && !status.is_server_error() {
        return Err(GatewayError::bad_status(status));
    }
    let headers = carried(response.headers().clone());
    Err(GatewayError::relayed(status, headers, unread_json(response).await.ok()))
}

pub(crate) fn pieces(response: Response) -> impl Stream<Item = Result<Bytes, GatewayError>> {
    stream::try_unfold((response, MAX_BODY), async |(mut response, room)| {
        let Some(piece) = in_time(response.chunk()).await? else { return Ok(None) };
        match room.checked_sub(piece.len()) {
            Some(room) => Ok(Some((piece, (response, room)))),
            None => Err(GatewayError::bad_reply("it is over 64 MiB")),
        }
    })
}

pub(crate) async fn whole_body(response: Response) -> Result<Vec<u8>, GatewayError> {
    let pieces: Vec<_> = pieces(response).try_collect().await?;
    Ok(pieces.concat())
}

/// The body of a reply that holds no call, and so passes unread.
pub(crate) async fn unread_json(response: Response) -> Result<String, GatewayError> {
    Ok(hedgerow_wire::compact_json(&whole_body(response).await?)?)
}
