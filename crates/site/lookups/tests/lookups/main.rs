//! The checks, against an operator and a DNS server that stand in on loopback.

mod addresses;
mod dns;
mod signatures;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use hedgerow_crawlers::{Crawler, Policy, Settings};
use hedgerow_lookups::Verifier;

const LIST: &str = r#"{"creationTime": "2026-01-01", "prefixes": [
  {"ipv4Prefix": "203.0.113.0/28"}, {"ipv4Prefix": "203.0.113.4/30"},
  {"ipv6Prefix": "2001:db8:1::/48"}, {"ipv4Prefix": "192.0.2.200"}]}"#;
/// The Ed25519 test key of RFC 9421, appendix B.1.4.
const KEYS: &str = r#"{"keys": [
  {"kty": "OKP", "crv": "Ed25519", "x": "JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs"}]}"#;

struct World {
    verifier: Verifier,
    crawler: Arc<Crawler>,
    fetches: Arc<AtomicUsize>,
}

/// `settings` give the crawler `Ours`. In them, `@` stands for the operator's origin.
async fn world(settings: &str) -> World {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let fetches = Arc::new(AtomicUsize::new(0));
    let counter = fetches.clone();
    let router = Router::new()
        .route("/list", get(LIST))
        .route("/empty", get(r#"{"prefixes": []}"#))
        .route("/down", get((StatusCode::BAD_GATEWAY, LIST)))
        .route("/moved", get(Redirect::permanent("/list")))
        .route("/away", get(Redirect::permanent(&format!("http://localhost:{port}/list"))))
        .route("/.well-known/http-message-signatures-directory", get(KEYS))
        .layer(axum::middleware::map_request(move |request: axum::extract::Request| {
            counter.fetch_add(1, Ordering::Relaxed);
            async { request }
        }));
    tokio::spawn(async { axum::serve(listener, router).await });
    let settings = settings.replace('@', &format!("http://127.0.0.1:{port}"));
    let settings: Settings =
        toml::from_str(&format!("resolver = '{}'\n{settings}", dns::start().await)).unwrap();
    let catalogue = Policy::new(&settings).unwrap().catalogue;
    let crawler = catalogue.named("Ours").unwrap().clone();
    World { verifier: Verifier::new(&settings), crawler, fetches }
}
