//! A request's body, kept so that it can go to another connection if the first fails.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use futures_util::{StreamExt, stream};
use hedgerow_server::Lease;
use http::{HeaderValue, header, request};
use http_body_util::{BodyStream, StreamBody};
use hyper::body::Body as _;
use tokio::time::{Instant, timeout};

use crate::failure::Failure;

/// A longer body is never held in order to be sent twice. hyper's buffer is as large.
const MAX_KEPT: usize = 64 * 1024;
const POISONED: &str = "nothing panics while holding this lock";

pub enum Upload {
    Kept(Bytes),
    /// The body is taken out once a connection starts to send it. With it is when it last moved.
    Passing(Arc<Mutex<(Option<Body>, Instant)>>),
}

impl Upload {
    pub async fn new(
        head: &mut request::Parts,
        body: Body,
        patience: Duration,
    ) -> Result<Self, Failure> {
        if body.is_end_stream() {
            return Ok(Self::Kept(Bytes::new()));
        }
        let is_short = body.size_hint().exact().is_some_and(|length| length <= MAX_KEPT as u64);
        if is_short && head.method.is_idempotent() {
            let kept = timeout(patience, axum::body::to_bytes(body, MAX_KEPT)).await;
            return kept.ok().and_then(Result::ok).map(Self::Kept).ok_or(Failure::Upload);
        }
        if !head.headers.contains_key(header::CONTENT_LENGTH) {
            head.headers.insert(header::TRANSFER_ENCODING, HeaderValue::from_static("chunked"));
        }
        Ok(Self::Passing(Arc::new(Mutex::new((Some(body), Instant::now())))))
    }

    /// For one try.
    pub fn body(&self) -> Body {
        match self {
            Self::Kept(bytes) => bytes.clone().into(),
            Self::Passing(slot) => {
                let (source, clock) = (slot.clone(), slot.clone());
                let take =
                    async move { source.lock().expect(POISONED).0.take().unwrap_or_default() };
                let frames = stream::once(take).flat_map(BodyStream::new);
                let frames =
                    frames.inspect(move |_| clock.lock().expect(POISONED).1 = Instant::now());
                Body::new(StreamBody::new(frames))
            }
        }
    }

    pub fn last_moved(&self) -> Option<Instant> {
        match self {
            Self::Kept(_) => None,
            Self::Passing(slot) => Some(slot.lock().expect(POISONED).1),
        }
    }
}

/// Reads a whole body. It is charged for as it comes, so that a length alone takes no memory.
pub async fn gather(body: Body, lease: &mut Lease, patience: Duration) -> Result<Bytes, Failure> {
    let reading = async {
        let (mut chunks, mut whole) = (body.into_data_stream(), Vec::new());
        while let Some(chunk) = chunks.next().await {
            whole.extend_from_slice(&chunk.map_err(|_| Failure::Upload)?);
            if whole.capacity() > lease.bytes() {
                lease.grow(whole.capacity()).await?;
            }
        }
        Ok(whole.into())
    };
    timeout(patience, reading).await.unwrap_or(Err(Failure::Upload))
}
