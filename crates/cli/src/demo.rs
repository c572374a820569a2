//! `hedgerow demo`: the site in `www/`, a collector and its dashboard, on one loopback port.

use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv6Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hedgerow_browser::Chromium;
use hedgerow_collector::{Serve, Service, Settings, Share};
use include_dir::{Dir, File, include_dir};

use crate::{errands, sample, serve, service};

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../www");
/// What `cargo xtask pkg` builds for the site.
const BUILT: [(&str, &[u8]); 5] = [
    ("demo.js", include_bytes!("../../../pkg/demo.js")),
    ("harvest.js", include_bytes!("../../../pkg/harvest.js")),
    ("tools.js", include_bytes!("../../../pkg/tools.js")),
    ("guard.js", include_bytes!("../../../pkg/guard.js")),
    ("guard.wasm", include_bytes!("../../../pkg/guard.wasm")),
];
const PAGES: [&str; 3] = ["article.html", "staff.html", ""];

#[derive(clap::Args)]
pub struct Arguments {
    /// A loopback address and port. Port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787")]
    listen: SocketAddr,
    /// Fill the dashboard with this many visits by a headless Chromium
    #[arg(long, value_name = "N", default_value_t = 0)]
    visits: u32,
    /// The share of views that get no notice, to measure lift against: 0 to 0.5 [default: 0]
    #[arg(long, value_name = "SHARE")]
    control: Option<Share>,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    ensure!(
        arguments.listen.ip().is_loopback(),
        "the demo shows its visits to anyone, so it stays on loopback"
    );
    let chromium = (arguments.visits > 0).then(Chromium::find).transpose()?;
    let listener = service::listen(&arguments.listen.to_string(), "--listen").await?;
    let address = listener.address().context("the socket has no address")?;
    let origins = [format!("http://{address}"), format!("http://localhost:{}", address.port())];
    let folder = tempfile::tempdir()?;
    let section = Serve {
        db: Some(folder.path().join("demo.db").display().to_string()),
        sites: origins
            .iter()
            .map(|origin| origin.parse())
            .collect::<Result<_, _>>()
            .map_err(anyhow::Error::msg)?,
        trusted_proxies: vec![address.ip().to_string().parse().map_err(anyhow::Error::msg)?],
        control: arguments.control,
        visit_gap: 10.try_into().ok(),
        ..Serve::default()
    };
    let (sites, mut crawlers) = (section.sites.clone(), hedgerow_crawlers::Settings::default());
    crawlers.lookups = Some(false);
    crawlers.refuse.push(sample::REFUSED.into());
    let mut settings = Settings::new(section, Default::default(), &crawlers)?;
    let (policy, now) = (settings.policy.clone(), (settings.clock)());
    let traffic = sample::traffic(&policy.catalogue, now);
    settings.banner = Some(sample::LABEL.into());
    settings.admin_token = Some("demo".into());
    service::start_logging("warn,sqlx=error");
    let service = Arc::new(Service::default());
    service.set(settings).await?;
    let collector = service.collector().context("the collector did not open")?;
    for site in &sites {
        collector.add_traffic(site, &traffic).await?;
        collector.add_served(sample::visits(&policy.catalogue, site, now)).await?;
    }
    collector.sweep().await?;

    let hasher = RandomState::new();
    let as_a_proxy = move |mut request: Request| {
        // The dashboard is open, and each user agent passes for another address, so that it can
        // teach.
        let agent = hasher.hash_one(request.headers().get(header::USER_AGENT));
        let source = Ipv6Addr::from_bits(0x2001_0db8 << 96 | u128::from(agent as u32) << 64);
        let headers = request.headers_mut();
        headers.insert(header::AUTHORIZATION, HeaderValue::from_static("Bearer demo"));
        if let Ok(source) = HeaderValue::try_from(source.to_string()) {
            headers.insert("x-forwarded-for", source);
        }
        async { request }
    };
    let copies = Arc::new(errands::copies(&SITE, folder.path())?);
    let router = (collector.router().layer(axum::middleware::map_request(as_a_proxy)))
        .fallback(get(async move |uri: Uri| page(&uri, &copies)));
    let stop = service::stop_signal()?;
    println!("Demo: http://{address}\nDashboard: http://{address}/admin");
    if let Some(chromium) = chromium {
        tokio::spawn(async move {
            match send_visits(&chromium, address, arguments.visits).await {
                Ok(()) => println!("Sent {} visits.", arguments.visits),
                Err(error) => eprintln!("hedgerow: {error:#}"),
            }
        });
    }
    serve::keep_running(service, listener, move || router.clone(), stop).await;
    Ok(())
}

/// Every third visitor goes on to a second page. None reads the notice, so outcomes owe nothing to
/// it.
async fn send_visits(chromium: &Chromium, address: SocketAddr, visits: u32) -> Result<()> {
    let mut browser = chromium.launch().await?;
    for visitor in 0..visits as usize {
        browser
            .set_user_agent(&format!("Mozilla/5.0 HeadlessChrome (demo visitor {visitor})"))
            .await?;
        for page in 0..if visitor % 3 == 2 { 2 } else { 1 } {
            browser
                .open(&format!("http://{address}/{}", PAGES[(visitor + page) % PAGES.len()]))
                .await?;
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
        browser.open("about:blank").await?;
    }
    // The last beacons are still on their way.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    Ok(())
}

fn page(uri: &Uri, copies: &errands::Copies) -> Response {
    let name = Some(uri.path().trim_start_matches('/'))
        .filter(|name| !name.is_empty())
        .unwrap_or("index.html");
    let kind = mime_guess::from_path(name).first_or_octet_stream();
    let built = BUILT.iter().find(|(built, _)| *built == name).map(|(_, bytes)| *bytes);
    let fixed = built.or(SITE.get_file(name).map(File::contents)).map(Bytes::from_static);
    match fixed.or(copies.get(name).cloned()) {
        Some(bytes) => ([(header::CONTENT_TYPE, kind.as_ref())], bytes).into_response(),
        None => (StatusCode::NOT_FOUND, "no such page\n").into_response(),
    }
}
