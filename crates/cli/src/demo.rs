//! `hedgerow demo`: the site in `www/` and a collector, on one loopback port.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::Json;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hedgerow_collector::{Collector, Settings};
use hedgerow_core::builtin;
use include_dir::{Dir, include_dir};

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../www");
const HOME_SCRIPT: &str = include_str!("../../../pkg/demo.js");
const STAFF_SCRIPT: &str = include_str!("../../../pkg/harvest.js");

#[derive(clap::Args)]
pub struct Arguments {
    /// A loopback address and port. Port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787")]
    listen: SocketAddr,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    ensure!(
        arguments.listen.ip().is_loopback(),
        "the demo shows its visits to anyone, so it stays on loopback"
    );
    let listener = crate::serve::listen(&arguments.listen.to_string()).await?;
    let address = listener.local_addr()?;
    let origins = [format!("http://{address}"), format!("http://localhost:{}", address.port())];
    let folder = tempfile::tempdir()?;
    let collector = Collector::open(Settings {
        database: folder.path().join("demo.db").display().to_string(),
        sites: origins
            .iter()
            .map(|origin| origin.parse())
            .collect::<Result<_, _>>()
            .map_err(anyhow::Error::msg)?,
        snapshot: builtin::snapshot(),
        admin_token: None,
    })
    .await?;

    let router = collector
        .router()
        .route("/demo.js", get(([(header::CONTENT_TYPE, "text/javascript")], HOME_SCRIPT)))
        .route("/harvest.js", get(([(header::CONTENT_TYPE, "text/javascript")], STAFF_SCRIPT)))
        .route("/demo/stats", get(move || stats(collector.clone())))
        .fallback(get(page));
    println!("Demo: http://{address}");
    let interrupted = async { drop(tokio::signal::ctrl_c().await) };
    Ok(axum::serve(listener, router).with_graceful_shutdown(interrupted).await?)
}

async fn stats(collector: Arc<Collector>) -> Response {
    collector
        .stats()
        .await
        .map(Json)
        .map_err(|error| (StatusCode::SERVICE_UNAVAILABLE, error.to_string()))
        .into_response()
}

async fn page(uri: Uri) -> Response {
    let name =
        Some(uri.path().trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let Some(file) = SITE.get_file(name) else {
        return (StatusCode::NOT_FOUND, "no such page\n").into_response();
    };
    let kind = mime_guess::from_path(name).first_or_octet_stream();
    let text = file.contents_utf8().unwrap_or_default();
    let text = match uri.query() {
        Some("veil=spans") => text.replace(r#"data-veil-mode="sealed""#, r#"data-veil-mode="spans""#),
        Some("veil=off") => text.replace(r#" data-veil=".staff""#, ""),
        _ => text.to_owned(),
    };
    ([(header::CONTENT_TYPE, kind.as_ref())], text).into_response()
}
