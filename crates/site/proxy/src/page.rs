//! Feeds a page's body to its transit, within the memory budget, and sends on what comes out.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use futures_util::{StreamExt, stream};
use hedgerow_exchange::{MAX_BYTES, PAUSE_MILLISECONDS, Step, Transit};
use hedgerow_server::{Lease, SMALL, Short};
use http::Response;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::{Instant, timeout_at};

use crate::failure::Failure;
use crate::shared::Shared;

const PAUSE: Duration = Duration::from_millis(PAUSE_MILLISECONDS);

/// A page that stays on the budget until hyper has sent the last of it.
struct Held {
    page: Bytes,
    _lease: Lease,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.page
    }
}

struct Carrier {
    transit: Box<Transit>,
    body: Incoming,
    /// What the transit has not yet taken of the last chunk.
    unread: Bytes,
    /// How many decoded bytes the transit may gather.
    room: usize,
    lease: Lease,
    shared: Arc<Shared>,
}

impl Carrier {
    /// Trailers are dropped, since they may describe the site's own bytes.
    async fn next_chunk(&mut self) -> io::Result<Option<Bytes>> {
        if self.unread.is_empty() {
            let Some(frame) = self.body.frame().await else { return Ok(None) };
            self.unread = frame.map_err(io::Error::other)?.into_data().unwrap_or_default();
        }
        Ok(Some(self.unread.split_to(self.transit.bite().min(self.unread.len()))))
    }

    /// For a step that reads all that the transit holds.
    async fn work(
        &mut self,
        step: impl FnOnce(&mut Transit) -> io::Result<Step>,
    ) -> Result<Step, Failure> {
        let (load, before) = (self.transit.load(), self.lease.bytes());
        if load.bytes > 0 {
            self.lease.grow_for_work(self.transit.held() + load.bytes).await?;
        }
        let step = match load.is_light {
            true => step(&mut self.transit),
            false => self.shared.aside(load.bytes, || step(&mut self.transit)).await,
        }?;
        let is_gathering = step.head.is_none() && step.body.is_empty();
        self.lease.set(if is_gathering { before } else { self.transit.held() + step.body.len() });
        Ok(step)
    }

    /// For a step that may decode as much as there is room for.
    async fn decode(
        &mut self,
        step: impl FnOnce(&mut Transit) -> io::Result<Step>,
    ) -> io::Result<Step> {
        if self.transit.is_light_push(self.room) {
            return step(&mut self.transit);
        }
        self.shared.aside(self.room, || step(&mut self.transit)).await
    }

    /// A page of unknown length gets four times the room while that is to spare. If it must wait,
    /// it waits for the most that it could need, so that it need not wait again with more in hand.
    async fn enlarge(&mut self) -> Result<(), Short> {
        self.room = MAX_BYTES.min(4 * self.room);
        if !self.lease.try_grow(self.transit.cost(self.room)) {
            self.lease.set(self.transit.held());
            self.room = MAX_BYTES;
            self.lease.grow(self.transit.cost(self.room)).await?;
        }
        Ok(())
    }

    async fn gather(&mut self, chunk: Bytes) -> Result<Step, Failure> {
        let mut step = self.decode(|transit| transit.push(chunk)).await?;
        while self.transit.is_cramped() {
            self.enlarge().await?;
            let room = self.room;
            step = self.decode(|transit| transit.allow(room)).await?;
        }
        let held = self.transit.held() + step.body.len();
        if held > self.lease.bytes() {
            if self.room <= SMALL {
                self.lease.grow(held.min(SMALL)).await?;
            }
            self.lease.set(held);
        }
        Ok(step)
    }

    /// Up to the step that has the head.
    async fn open(&mut self, patience: Duration) -> Result<Step, Failure> {
        if let Some(length) = self.transit.length() {
            self.lease.grow(length).await?;
            self.room = length;
        }
        self.transit.allow(self.room)?;
        let (mut heard, mut pause) = (Instant::now(), Instant::now() + PAUSE);
        loop {
            let step = match timeout_at(pause, self.next_chunk()).await {
                Ok(chunk) => {
                    let Some(chunk) = chunk? else { return self.work(Transit::end).await };
                    let step = self.gather(chunk).await?;
                    heard = Instant::now();
                    step
                }
                Err(_) if heard.elapsed() > patience => return Err(Failure::Silent),
                Err(_) => {
                    let may_open = self.transit.may_open();
                    let step =
                        if may_open { self.work(Transit::pause).await? } else { Step::default() };
                    pause = Instant::now() + PAUSE;
                    step
                }
            };
            if step.head.is_some() {
                return Ok(step);
            }
        }
    }

    /// After the head. hyper asks for this once it has sent nearly all that came before.
    async fn go_on(&mut self) -> Result<Step, Failure> {
        self.lease.set(self.transit.held());
        let step = match self.next_chunk().await? {
            Some(chunk) => self.work(|transit| transit.push(chunk)).await?,
            None => self.work(Transit::end).await?,
        };
        let held = self.transit.held() + step.body.len();
        if held > SMALL {
            self.lease.grow(held).await?;
        }
        Ok(step)
    }
}

pub async fn carry(
    transit: Box<Transit>,
    body: Incoming,
    shared: Arc<Shared>,
    patience: Duration,
) -> Result<Response<Body>, Failure> {
    let (unread, lease) = (Bytes::new(), shared.memory.lease());
    let mut carrier = Carrier { transit, body, unread, room: SMALL, lease, shared };
    let Step { head, body: first, is_last } = carrier.open(patience).await?;
    let head = head.expect("a transit ends with its head, if that has not come before");
    if is_last {
        let held = Held { page: first, _lease: carrier.lease };
        return Ok(Response::from_parts(head, Bytes::from_owner(held).into()));
    }
    let rest = stream::try_unfold(Some(carrier), |carrier| async {
        let Some(mut carrier) = carrier else { return io::Result::Ok(None) };
        let step = carrier.go_on().await.map_err(|_| io::ErrorKind::ConnectionAborted)?;
        Ok(Some((step.body, (!step.is_last).then_some(carrier))))
    });
    Ok(Response::from_parts(head, Body::from_stream(stream::iter([Ok(first)]).chain(rest))))
}
