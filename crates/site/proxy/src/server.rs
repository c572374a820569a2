//! Runs the proxy: its listeners, its work in the background, and its end.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use hedgerow_collector::{Limits, accept};
use tokio::net::TcpListener;

use crate::proxy::Proxy;

/// How long the first page may wait to learn what the site states by itself.
const FIRST_READING: Duration = Duration::from_secs(1);
const LIMITS: Limits = Limits {
    // Each may have one to the site as well.
    connections: 8192,
    head_bytes: 64 * 1024,
    // nginx keeps an idle connection for 60 seconds.
    patience: Duration::from_secs(75),
    grace: Duration::from_secs(30),
};

impl Proxy {
    /// Serves until `stop` is done. The dashboard gets a listener of its own, and so an origin on
    /// which none of the site's scripts run.
    pub async fn serve(
        self: Arc<Self>,
        listener: TcpListener,
        admin: Option<TcpListener>,
        stop: impl Future<Output = ()>,
    ) {
        let (proxy, stop) = (self.clone(), stop.shared());
        let is_read = tokio::time::timeout(FIRST_READING, self.read_statements()).await == Ok(true);
        let upkeep = tokio::spawn(async move {
            let reading = proxy.keep_reading_statements(is_read);
            tokio::join!(proxy.own.keep_up(), proxy.keep_counting(), reading)
        });
        let dashboard = async {
            let (Some(listener), proxy) = (admin, self.clone()) else { return };
            let router =
                Router::new().fallback(async move |request| proxy.own.admin(request).await);
            hedgerow_collector::serve(listener, router, stop.clone()).await;
        };
        let proxy = self.clone();
        let answer = move |request, peer| {
            let proxy = proxy.clone();
            async move { Ok(proxy.admit(request, peer).await) }
        };
        tokio::join!(accept(listener, LIMITS, answer, stop.clone()), dashboard);
        self.stop_counting().await;
        upkeep.abort();
        self.own.close().await;
    }
}
