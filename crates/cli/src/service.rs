//! What the commands that keep running have in common: the log, sockets and signals.

use std::io::IsTerminal;

use anyhow::{Context, Result};
use hedgerow_server::Listener;
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
use tracing_subscriber::EnvFilter;

pub fn admin_token() -> Option<String> {
    let token = std::env::var("HEDGEROW_ADMIN_TOKEN").ok()?;
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}

/// Lines for a person at a terminal, and JSON for anything else.
pub fn start_logging(default: &str) {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| default.into());
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    if std::io::stderr().is_terminal() {
        logs.init()
    } else {
        logs.json().flatten_event(true).init()
    }
}

pub async fn listen(address: &str, flag: &str) -> Result<Listener> {
    let listener = Listener::bind(address).await;
    listener.with_context(|| format!("cannot listen on {address}; choose with {flag}"))
}

/// Done at Ctrl-C or SIGTERM. It listens from now on, not only once it is awaited.
#[cfg(unix)]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        tracing::info!("shutting down");
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// From when this is made, SIGHUP no longer ends the process.
pub struct Hangups(#[cfg(unix)] Signal);

impl Hangups {
    pub fn catch() -> Result<Self> {
        Ok(Self(
            #[cfg(unix)]
            signal(SignalKind::hangup())?,
        ))
    }

    /// Runs `serving` to its end, and calls `reload` at each SIGHUP meanwhile.
    pub async fn reload_during(
        mut self,
        serving: impl Future<Output = ()> + Send + 'static,
        reload: impl AsyncFn() -> Result<()>,
    ) -> Result<()> {
        let reloading = async {
            loop {
                self.next().await;
                match reload().await {
                    Ok(()) => tracing::info!("the settings were read again"),
                    Err(error) => tracing::error!("the old settings stay: {error}"),
                }
            }
        };
        tokio::select! {
            ended = tokio::spawn(serving) => Ok(ended?),
            () = reloading => Ok(()),
        }
    }

    async fn next(&mut self) {
        #[cfg(unix)]
        if self.0.recv().await.is_some() {
            return;
        }
        std::future::pending().await
    }
}

/// Sockets are opened once.
pub fn warn_if_moved<T: PartialEq>(before: T, now: T) {
    if before != now {
        tracing::warn!("a new address to listen on takes a restart");
    }
}
