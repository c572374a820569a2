//! `hedgerow serve`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use hedgerow_collector::{Collector, Settings, Site};
use hedgerow_core::builtin;
use hedgerow_core::snapshot::Snapshot;
use tokio::net::TcpListener;

#[derive(clap::Args)]
pub struct Arguments {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787")]
    listen: String,
    /// A SQLite file, made if missing
    #[arg(long, value_name = "FILE", default_value = "hedgerow.db")]
    db: String,
    /// An origin that may report, such as https://www.example.com
    #[arg(long, value_name = "ORIGIN", required = true, num_args = 1..)]
    site: Vec<Site>,
    /// A snapshot to publish in place of the built-in one
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let snapshot = match &arguments.snapshot {
        Some(file) => std::fs::read_to_string(file)
            .map_err(anyhow::Error::from)
            .and_then(|json| Ok(Snapshot::from_json(&json)?))
            .with_context(|| file.display().to_string())?,
        None => builtin::snapshot(),
    };
    let admin_token = std::env::var("HEDGEROW_ADMIN_TOKEN").ok().filter(|token| !token.is_empty());
    let settings = Settings { database: arguments.db, sites: arguments.site, snapshot, admin_token };
    let collector = Collector::open(settings).await.context("cannot open the database")?;
    let listener = listen(&arguments.listen).await?;
    println!("Collector: http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, collector.router()).await?)
}

pub async fn listen(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; choose with --listen"))
}
