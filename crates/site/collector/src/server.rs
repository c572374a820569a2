//! Accepts connections, for the collector and for the proxy.
//!
//! `axum::serve` has no cap on connections and no limit on a head's size, and hyper-util's
//! `GracefulShutdown` cannot watch an HTTP/1 connection that may be upgraded.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::response::Response;
use axum::serve::Listener;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use tower_service::Service;

use crate::interim::{Interim, Socket};

pub struct Limits {
    /// More wait in the kernel's queue.
    pub connections: u32,
    pub head_bytes: usize,
    /// For a request's head, and for a connection that is idle.
    pub patience: Duration,
    /// For the requests in flight at the end.
    pub grace: Duration,
}

const LIMITS: Limits = Limits {
    connections: 2048,
    head_bytes: 16 * 1024,
    patience: Duration::from_secs(15),
    grace: Duration::from_secs(15),
};

/// Serves a collector's routes, within a collector's limits.
pub async fn serve(listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let answer = move |mut request: Request<_>, peer| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.clone().call(request)
    };
    let stop = async {
        stop.await;
        tracing::info!("shutting down");
    };
    accept(listener, LIMITS, answer, stop).await;
}

/// Answers until `stop` is done, then lets the requests in flight finish.
pub async fn accept<F: Future<Output = Result<Response, Infallible>> + Send + 'static>(
    mut listener: TcpListener,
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
            // Unlike tokio's own, this waits and goes on when file descriptors run out.
            let (stream, peer) = Listener::accept(&mut listener).await;
            stream.set_nodelay(true).ok();
            let (answer, mut stopped) = (answer.clone(), stopping.subscribe());
            let interim = Interim::default();
            let stream = Socket::new(stream, interim.clone());
            let service = service_fn(move |mut request: Request<_>| {
                request.extensions_mut().insert(interim.clone());
                answer(request, peer)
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
