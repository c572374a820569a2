//! `hedgerow serve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use hedgerow_collector::{Collector, Serve, Settings};
use hedgerow_config::{Config, Flags};
use hedgerow_settings::{Endpoint, SnapshotSource};
use tokio::net::{TcpListener, TcpSocket};
use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    serve: Serve,
    /// A snapshot to start from, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// This collector's public address [default: where a page loaded the script from]
    #[arg(long, value_name = "URL")]
    endpoint: Option<Endpoint>,
    /// Check no crawler's name, and so ask nothing of its operator or of DNS
    #[arg(long)]
    no_lookups: bool,
    /// The settings file [default: hedgerow.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(serde::Deserialize)]
struct Sections {
    #[serde(default)]
    serve: Serve,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let read = |file: &Path| std::fs::read(file);
    let (mut config, Sections { serve }) = Config::load(arguments.config.as_deref(), &read)?;
    let given = &mut config.settings;
    given.snapshot = arguments.snapshot.map(SnapshotSource::File).or(given.snapshot.take());
    given.endpoint = arguments.endpoint.or(given.endpoint.take());
    // A file that a build shares may turn that off for the build's pages.
    given.script = true;
    if arguments.no_lookups {
        config.crawlers.lookups = Some(false);
    }
    let serve = arguments.serve.over(serve, &config.folder);
    let address = serve.listen.clone().unwrap_or_else(|| "127.0.0.1:8787".into());

    let mut settings =
        Settings::new(serve, config.plan(&Flags::default(), &read)?, &config.crawlers)?;
    settings.admin_token = admin_token();
    start_logging("info,sqlx=error");
    if settings.admin_token.is_none() {
        tracing::warn!(
            "HEDGEROW_ADMIN_TOKEN is not set, so the dashboard, stats and metrics stay closed"
        );
    }
    // Not with its causes: sqlx repeats each in its own message.
    let collector = Collector::open(settings)
        .await
        .map_err(|error| anyhow::anyhow!("cannot open the database: {error}"))?;
    let listener = listen(&address, "--listen").await?;
    let stop = stop_signal()?;
    println!("Collector: http://{}", listener.local_addr()?);
    keep_running(&collector, listener, collector.router(), stop).await;
    Ok(())
}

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

pub async fn keep_running(
    collector: &Arc<Collector>,
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()>,
) {
    // A task of its own, so that a long sweep holds no connection up.
    let upkeep = tokio::spawn({
        let collector = collector.clone();
        async move { collector.keep_up().await }
    });
    hedgerow_collector::serve(listener, router, stop).await;
    upkeep.abort();
    collector.close().await;
}

/// Done at Ctrl-C or SIGTERM. It listens from now on, not only once it is awaited.
#[cfg(unix)]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

pub async fn listen(address: &str, flag: &str) -> Result<TcpListener> {
    let bind = async {
        let address = tokio::net::lookup_host(address).await?.next().context("no such host")?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        // The default queue of 128 drops connections in a burst.
        anyhow::Ok(socket.listen(4096)?)
    };
    bind.await.with_context(|| format!("cannot listen on {address}; choose with {flag}"))
}
