//! Accepts connections, within limits, and lets requests finish at the end.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};

use crate::relay::Proxy;

/// More wait in the kernel's queue. Each may have one to the site as well.
const MAX_CONNECTIONS: u32 = 8192;
const MAX_HEAD_BYTES: usize = 64 * 1024;
/// For a request's head, and for an idle connection. nginx keeps one for 60 seconds.
const PATIENCE: Duration = Duration::from_secs(75);
/// For the requests in flight at the end.
const GRACE: Duration = Duration::from_secs(30);

impl Proxy {
    /// Serves until `stop` is done. The dashboard gets a listener of its own, and so an origin on
    /// which none of the site's scripts run.
    pub async fn serve(
        self: Arc<Self>,
        mut listener: TcpListener,
        admin: Option<TcpListener>,
        stop: impl Future<Output = ()>,
    ) {
        let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
        let (stopping, stopped) = watch::channel(());
        let proxy = self.clone();
        let upkeep =
            tokio::spawn(async move { tokio::join!(proxy.own.keep_up(), proxy.keep_counting()) });
        let dashboard = admin.map(|listener| {
            let (proxy, mut stopped) = (self.clone(), stopped.clone());
            let router =
                Router::new().fallback(async move |request| proxy.own.admin(request).await);
            let stop = async move { stopped.changed().await.unwrap_or(()) };
            tokio::spawn(hedgerow_collector::serve(listener, router, stop))
        });
        let accepting = async {
            while let Ok(slot) = slots.clone().acquire_owned().await {
                // Unlike tokio's own, this waits and goes on when file descriptors run out.
                let (stream, peer) = Listener::accept(&mut listener).await;
                let connection = self.clone().converse(stream, peer, stopped.clone());
                tokio::spawn(async move { drop((connection.await, slot)) });
            }
        };
        tokio::select! {
            () = accepting => {}
            () = stop => {}
        }
        drop(listener);
        stopping.send_replace(());
        let finished = async {
            drop(slots.acquire_many(MAX_CONNECTIONS).await);
            if let Some(dashboard) = dashboard {
                dashboard.await.ok();
            }
        };
        tokio::time::timeout(GRACE, finished).await.ok();
        self.stop_counting().await;
        upkeep.abort();
        self.own.close().await;
    }

    async fn converse(
        self: Arc<Self>,
        stream: TcpStream,
        peer: SocketAddr,
        mut stopped: watch::Receiver<()>,
    ) {
        stream.set_nodelay(true).ok();
        let proxy = &self;
        let service = service_fn(move |request| async move {
            Ok::<_, Infallible>(proxy.admit(request, peer).await)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEAD_BYTES);
        let mut connection =
            pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
        tokio::select! {
            _ = &mut connection => return,
            _ = stopped.changed() => connection.as_mut().graceful_shutdown(),
        }
        connection.await.ok();
    }
}
