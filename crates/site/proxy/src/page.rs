//! Feeds a page's body to its transit, and sends on what comes out.

use std::io;
use std::time::Duration;

use axum::body::{Body, Bytes};
use futures_util::{StreamExt, stream};
use hedgerow_exchange::{PAUSE_MILLISECONDS, Step, Transit};
use http::Response;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::{Instant, timeout_at};

use crate::upstream::Failure;

const PAUSE: Duration = Duration::from_millis(PAUSE_MILLISECONDS);
/// Rewriting more than this would hold up the other connections of its thread.
const LARGE: usize = 1 << 20;

/// Trailers are dropped, since they may describe the site's own bytes.
async fn next_chunk(body: &mut Incoming) -> io::Result<Option<Bytes>> {
    let frame = body.frame().await.transpose().map_err(io::Error::other)?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

fn work(transit: &mut Transit, step: fn(&mut Transit) -> io::Result<Step>) -> io::Result<Step> {
    if transit.gathered() > LARGE {
        tokio::task::block_in_place(|| step(transit))
    } else {
        step(transit)
    }
}

fn feed(transit: &mut Transit, chunk: Option<Bytes>) -> io::Result<Step> {
    match chunk {
        Some(chunk) => transit.push(chunk),
        None => work(transit, Transit::end),
    }
}

pub async fn carry(
    mut transit: Box<Transit>,
    mut body: Incoming,
    patience: Duration,
) -> Result<Response<Body>, Failure> {
    let (mut heard, mut pause) = (Instant::now(), Instant::now() + PAUSE);
    let (head, first, is_last) = loop {
        let step = match timeout_at(pause, next_chunk(&mut body)).await {
            Ok(chunk) => {
                heard = Instant::now();
                chunk.and_then(|chunk| feed(&mut transit, chunk))
            }
            Err(_) if heard.elapsed() > patience => return Err(Failure::Silent),
            Err(_) => {
                let step = work(&mut transit, Transit::pause);
                pause = Instant::now() + PAUSE;
                step
            }
        };
        if let Step { head: Some(head), body, is_last } =
            step.map_err(|error| Failure::of(&error))?
        {
            break (head, body, is_last);
        }
    };
    if is_last {
        return Ok(Response::from_parts(head, first.into()));
    }
    let rest = stream::try_unfold(Some((transit, body)), |state| async {
        let Some((mut transit, mut body)) = state else { return io::Result::Ok(None) };
        let step = feed(&mut transit, next_chunk(&mut body).await?)?;
        Ok(Some((step.body, (!step.is_last).then_some((transit, body)))))
    });
    Ok(Response::from_parts(head, Body::from_stream(stream::iter([Ok(first)]).chain(rest))))
}
