//! `hedgerow serve`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use axum::Router;
use hedgerow_collector::{Serve, Service, Settings};
use hedgerow_config::{Config, Flags};
use hedgerow_server::Listener;
use hedgerow_settings::{Endpoint, SnapshotSource};

use crate::service::{Hangups, admin_token, listen, start_logging, stop_signal, warn_if_moved};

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

/// Gives the address to listen on too.
fn load(arguments: &Arguments) -> Result<(Settings, String)> {
    let read = |file: &Path| std::fs::read(file);
    let (mut config, Sections { serve }) = Config::load(arguments.config.as_deref(), &read)?;
    let given = &mut config.settings;
    given.snapshot = arguments.snapshot.clone().map(SnapshotSource::File).or(given.snapshot.take());
    given.endpoint = arguments.endpoint.clone().or(given.endpoint.take());
    // A file that a build shares may turn that off for the build's pages.
    given.script = true;
    if arguments.no_lookups {
        config.crawlers.lookups = Some(false);
    }
    let serve = arguments.serve.clone().over(serve, &config.folder);
    let address = serve.listen.clone().unwrap_or_else(|| "127.0.0.1:8787".into());
    let mut settings =
        Settings::new(serve, config.plan(&Flags::default(), &read)?, &config.crawlers)?;
    settings.admin_token = admin_token();
    Ok((settings, address))
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let (hangups, (settings, address)) = (Hangups::catch()?, load(&arguments)?);
    start_logging("info,sqlx=error");
    if settings.admin_token.is_none() {
        tracing::warn!(
            "HEDGEROW_ADMIN_TOKEN is not set, so the dashboard, stats and metrics stay closed"
        );
    }
    let service = Arc::new(Service::default());
    // Not with its causes: sqlx repeats each in its own message.
    let unopened = |error| anyhow!("cannot open the database: {error}");
    service.set(settings).await.map_err(unopened)?;
    let listener = listen(&address, "--listen").await?;
    let (stop, current) = (stop_signal()?, service.clone());
    println!("Collector: {listener}");
    let reload = async || {
        let (settings, now) = load(&arguments)?;
        warn_if_moved(&address, &now);
        service.set(settings).await.map_err(unopened)
    };
    let serving = keep_running(service.clone(), listener, move || current.router(), stop);
    hangups.reload_during(serving, reload).await
}

pub async fn keep_running(
    service: Arc<Service>,
    listener: Listener,
    router: impl Fn() -> Router + Clone + Send + 'static,
    stop: impl Future<Output = ()>,
) {
    // A task of its own, so that a long sweep holds no connection up.
    let upkeep = tokio::spawn({
        let service = service.clone();
        async move { service.keep_up().await }
    });
    hedgerow_server::serve(listener, router, stop).await;
    upkeep.abort();
    service.close().await;
}
