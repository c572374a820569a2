//! The routes that an agent uses. Any other is refused, since a call could pass through it unseen.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::{StreamExt, stream};
use hedgerow_wire::{ChatCompletions, Event, Wire};
use tokio::sync::mpsc;

use crate::error::{GatewayError, json_response};
use crate::gateway::Gateway;
use crate::turn::Turn;
use crate::upstream::{MAX_BODY, carried, unread_json};

/// Past this many events, a slow agent holds the upstream back.
const MAX_UNSENT: usize = 16;

pub(crate) fn router() -> Router<Arc<Gateway>> {
    let api = route_for::<ChatCompletions>().route("/models", get(models));
    Router::new()
        .nest("/v1", api.clone())
        .merge(api)
        .fallback(refuse)
        .layer(DefaultBodyLimit::max(MAX_BODY))
}

fn route_for<W: Wire>() -> Router<Arc<Gateway>> {
    Router::new().route(&format!("/{}", W::PATH), post(converse::<W>))
}

async fn refuse(uri: Uri) -> Response {
    let message = format!("only Chat Completions can be checked, so {} is refused.", uri.path());
    GatewayError::cannot_check(StatusCode::NOT_FOUND, &message).respond::<ChatCompletions>()
}

async fn models(State(gateway): State<Arc<Gateway>>, headers: HeaderMap) -> Response {
    let list = async {
        gateway.session.ensure_running().await?;
        unread_json(gateway.upstream.get("models", carried(headers)).await?).await
    };
    list.await.map_or_else(GatewayError::respond::<ChatCompletions>, json_response)
}

async fn converse<W: Wire>(
    State(gateway): State<Arc<Gateway>>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    take_turn::<W>(gateway, headers, body).await.unwrap_or_else(GatewayError::respond::<W>)
}

async fn take_turn<W: Wire>(
    gateway: Arc<Gateway>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, GatewayError> {
    let body = body.map_err(|rejection| {
        let message = "the request is over 64 MiB, or was cut short.";
        GatewayError::cannot_check(rejection.status(), message)
    })?;
    let turn = Turn::<W>::begin(gateway, carried(headers), &body).await?;
    let first = turn.forward().await?;
    let headers = carried(first.headers().clone());
    let reply = if turn.is_streamed() {
        stream_reply(turn, first)
    } else {
        json_response(turn.reply_whole(first).await?)
    };
    Ok((headers, reply).into_response())
}

fn stream_reply<W: Wire>(turn: Turn<W>, first: reqwest::Response) -> Response {
    let (sender, mut receiver) = mpsc::channel(MAX_UNSENT);
    tokio::spawn(async move {
        // When the agent hangs up the turn is dropped, and its questions go with it.
        tokio::select! {
            () = turn.reply_in_events(first, &sender) => {}
            () = sender.closed() => {}
        }
    });
    let events = stream::poll_fn(move |context| receiver.poll_recv(context)).map(to_sse);
    // Comments keep the connection open while a question waits.
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

fn to_sse(Event { name, data }: Event) -> Result<sse::Event, Infallible> {
    let event = name.map_or_else(sse::Event::default, |name| sse::Event::default().event(name));
    Ok(event.data(data))
}
