//! Accepts connections, with the limits that `axum::serve` lacks.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tower_service::Service;

/// More wait in the kernel's queue.
const MAX_CONNECTIONS: usize = 2048;
const MAX_HEAD_BYTES: usize = 16 * 1024;
/// For a request's head, and for a connection that is idle.
const PATIENCE: Duration = Duration::from_secs(15);

/// Serves until `stop` is done, then lets the requests in flight finish.
pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let (slots, graceful) = (Arc::new(Semaphore::new(MAX_CONNECTIONS)), GracefulShutdown::new());
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEAD_BYTES);
    let accepting = async {
        while let Ok(slot) = slots.clone().acquire_owned().await {
            // Unlike tokio's own, this waits and goes on when file descriptors run out.
            let (stream, peer) = Listener::accept(&mut listener).await;
            stream.set_nodelay(true).ok();
            let router = router.clone();
            let service = hyper::service::service_fn(move |mut request: hyper::Request<_>| {
                request.extensions_mut().insert(ConnectInfo(peer));
                router.clone().call(request)
            });
            let connection = graceful.watch(http.serve_connection(TokioIo::new(stream), service));
            tokio::spawn(async move { drop((connection.await, slot)) });
        }
    };
    tokio::select! {
        () = accepting => {}
        () = stop => {}
    }
    drop(listener);
    tracing::info!("shutting down");
    tokio::time::timeout(PATIENCE, graceful.shutdown()).await.ok();
}
