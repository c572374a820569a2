//! The routes that an agent uses, and the requests that they make to the upstream.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::{Stream, TryStreamExt, stream};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::completion::Request;
use crate::gateway::Gateway;
use crate::refusal::Refusal;
use crate::turn::Turn;

/// For a request, and for a reply.
const MAX_BODY: usize = 64 << 20;
/// The longest that the upstream may be silent.
const PATIENCE: Duration = Duration::from_secs(600);
/// Headers that describe one connection or one body, and so do not carry over.
const LOCAL_HEADERS: &str = "host connection keep-alive te trailer transfer-encoding upgrade expect proxy-authorization \
                             accept-encoding content-length content-encoding content-type cookie set-cookie idempotency-key";

pub fn router() -> Router<Arc<Gateway>> {
    let api =
        Router::new().route("/chat/completions", post(complete)).route("/models", get(models));
    let refuse = async |uri: Uri| {
        let message =
            format!("only Chat Completions can be checked, so {} is refused.", uri.path());
        Refusal::new(StatusCode::NOT_FOUND, "cannot_check", &message)
    };
    Router::new()
        .nest("/v1", api.clone())
        .merge(api)
        .fallback(refuse)
        .layer(DefaultBodyLimit::max(MAX_BODY))
}

fn carried(mut headers: HeaderMap) -> HeaderMap {
    LOCAL_HEADERS.split_whitespace().for_each(|name| drop(headers.remove(name)));
    headers
}

async fn in_time<T>(work: impl Future<Output = reqwest::Result<T>>) -> Result<T, Refusal> {
    Ok(tokio::time::timeout(PATIENCE, work)
        .await
        .map_err(|_| Refusal::upstream("it was silent for ten minutes"))??)
}

pub fn pieces(response: reqwest::Response) -> impl Stream<Item = Result<Bytes, Refusal>> {
    stream::try_unfold((response, MAX_BODY), async |(mut response, room)| {
        let Some(piece) = in_time(response.chunk()).await? else { return Ok(None) };
        let room =
            room.checked_sub(piece.len()).ok_or_else(|| Refusal::upstream("it is over 64 MiB"))?;
        Ok(Some((piece, (response, room))))
    })
}

pub async fn json(response: reqwest::Response) -> Result<Value, Refusal> {
    let pieces: Vec<_> = pieces(response).try_collect().await?;
    serde_json::from_slice(&pieces.concat()).map_err(|_| Refusal::upstream("it is not JSON"))
}

/// An upstream's error reaches the agent with its status and its `Retry-After`.
async fn send(request: reqwest::RequestBuilder) -> Result<reqwest::Response, Refusal> {
    let response = in_time(request.send()).await?;
    let (status, headers) = (response.status(), Box::new(carried(response.headers().clone())));
    if status.is_success() {
        return Ok(response);
    }
    let own = Refusal::upstream(&format!("it answered {status}"));
    // A client would follow a redirect, past the guard.
    if !status.is_client_error() && !status.is_server_error() {
        return Err(own);
    }
    Err(Refusal { status, headers, body: json(response).await.unwrap_or(own.body) })
}

impl Gateway {
    pub fn url(&self, path: &str) -> reqwest::Url {
        self.upstream.join(&if self.upstream.has_path() {
            path.into()
        } else {
            format!("v1/{path}")
        })
    }

    pub async fn forward(&self, request: &Request) -> Result<reqwest::Response, Refusal> {
        self.refuse_if_stopped().await?;
        send(
            self.client
                .post(self.url("chat/completions"))
                .headers(request.headers.clone())
                .json(&request.body),
        )
        .await
    }
}

async fn models(
    State(gateway): State<Arc<Gateway>>,
    headers: HeaderMap,
) -> Result<Json<Value>, Refusal> {
    gateway.refuse_if_stopped().await?;
    Ok(Json(
        json(send(gateway.client.get(gateway.url("models")).headers(carried(headers))).await?)
            .await?,
    ))
}

async fn complete(
    State(gateway): State<Arc<Gateway>>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Refusal> {
    let body = body.map_err(|it| {
        Refusal::new(it.status(), "cannot_check", "the request is over 64 MiB, or was cut short.")
    })?;
    let request = Request::new(carried(headers), &body)?;
    let is_streamed = request.is_streamed();
    let (turn, first) = Turn::begin(gateway, request).await?;
    let headers = carried(first.headers().clone());
    if !is_streamed {
        return Ok((headers, Json(turn.run(first, None).await?)).into_response());
    }
    let (sender, mut receiver) = mpsc::channel::<String>(16);
    tokio::spawn(async move {
        let outcome = tokio::select! {
            outcome = turn.run(first, Some(&sender)) => outcome,
            () = sender.closed() => return,
        };
        sender
            .send(outcome.map_or_else(|refusal| refusal.body.to_string(), |_| "[DONE]".into()))
            .await
            .ok();
    });
    let events = stream::poll_fn(move |context| {
        receiver
            .poll_recv(context)
            .map(|it| it.map(|data| Ok::<_, Infallible>(Event::default().data(data))))
    });
    // Comments keep the connection open while a question waits.
    Ok((headers, Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}
