//! Accepts connections, and answers their requests.
//!
//! `axum::serve` has no cap on connections and no limit on a head's size, and hyper-util's
//! `GracefulShutdown` cannot watch an HTTP/1 connection that may be upgraded.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::response::Response;
use futures_util::TryFutureExt;
use hyper::Request;
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::sync::{Semaphore, watch};
use tower_service::Service;

use crate::listener::Listener;
use crate::memory::Memory;
use crate::socket::{Interim, Socket};

pub struct Limits {
    /// More wait in the kernel's queue.
    pub connections: u32,
    pub head_bytes: usize,
    /// For a request's head, and for a connection that is idle.
    pub patience: Duration,
    /// For the requests in flight at the end.
    pub grace: Duration,
    pub memory: Arc<Memory>,
}

/// Serves routes whose requests and answers are small. Each request gets the `router` of its time.
pub async fn serve(
    listener: Listener,
    router: impl Fn() -> Router + Clone + Send + 'static,
    stop: impl Future<Output = ()>,
) {
    let limits = Limits {
        connections: 2048,
        head_bytes: 16 * 1024,
        patience: Duration::from_secs(15),
        grace: Duration::from_secs(15),
        memory: Memory::new(usize::MAX),
    };
    let answer = move |mut request: Request<_>, peer| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router().call(request)
    };
    accept(listener, limits, answer, stop).await;
}

/// Answers until `stop` is done, then lets the requests in flight finish.
pub async fn accept<F: Future<Output = Result<Response, Infallible>> + Send + 'static>(
    mut listener: Listener,
    limits: Limits,
    answer: impl Fn(Request<Incoming>, SocketAddr) -> F + Clone + Send + 'static,
    stop: impl Future<Output = ()>,
) {
    let slots = Arc::new(Semaphore::new(limits.connections as usize));
    let stopping = watch::Sender::new(());
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits.patience);
    http.max_buf_size(limits.head_bytes);
    let accepting = async {
        while let Ok(slot) = slots.clone().acquire_owned().await {
            let (stream, peer) = listener.accept().await;
            let (answer, mut stopped) = (answer.clone(), stopping.subscribe());
            let interim = Interim::default();
            let stream = Socket::new(stream, interim.clone(), limits.memory.clone());
            let is_costly = stream.is_costly.clone();
            let service = service_fn(move |mut request: Request<_>| {
                request.extensions_mut().insert(interim.clone());
                let (answering, is_costly) = (answer(request, peer), is_costly.clone());
                answering.map_ok(move |mut response| {
                    if is_costly.load(Ordering::Relaxed) {
                        let close = HeaderValue::from_static("close");
                        response.headers_mut().entry(CONNECTION).or_insert(close);
                    }
                    response
                })
            });
            let connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
            tokio::spawn(async move {
                let (mut connection, _slot) = (pin!(connection), slot);
                tokio::select! {
                    _ = &mut connection => return,
                    _ = stopped.changed() => connection.as_mut().graceful_shutdown(),
                }
                connection.await.ok();
            });
        }
    };
    tokio::select! {
        () = accepting => {}
        () = stop => {}
    }
    drop(listener);
    stopping.send_replace(());
    tokio::time::timeout(limits.grace, slots.acquire_many(limits.connections)).await.ok();
}
