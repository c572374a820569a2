//! The collector over real HTTP on loopback, with a clock that the test sets.

mod crawlers;
mod dashboard;
mod languages;
mod learning;
mod proxied;
mod routes;
mod sessions;
mod simulation;
mod starting;
mod storage;
mod upgrades;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use hedgerow_collector::{Collector, DAY, HOUR, Serve, Settings};
use hedgerow_core::snapshot::Snapshot;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::{Value, json};

const SITE: &str = "https://www.example.com";
const TOKEN: &str = "a token";
const NOON: i64 = 20_000 * DAY + 12 * HOUR;
/// The default silence that ends a visit.
const GAP: i64 = 600_000;

/// Notices `n0`, `n1` and so on, with these weights.
fn prior(weights: &[f64]) -> Snapshot {
    let notice = |(at, weight)| {
        let (id, text) = (format!("n{at}"), format!("Notice {at}."));
        json!({"id": id, "text": text, "weight": weight})
    };
    let notices: Vec<_> = weights.iter().enumerate().map(notice).collect();
    Snapshot::from_json(&json!({"id": "s1", "notices": notices}).to_string()).unwrap()
}

/// The first beacon of a view under the prior, with some fields changed.
fn beacon(view: &str, changes: Value) -> Value {
    let mut beacon = json!({
        "version": 1, "view": view, "seq": 1, "snapshot": "s1", "notice": "n0", "path": "/",
        "signs": ["headless"], "signsAtLoad": ["headless"],
        "clicks": 0, "inputs": 0, "submits": 0, "scrolled": false, "age": 0, "closed": false,
    });
    beacon.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    beacon
}

struct Running {
    service: Arc<hedgerow_collector::Service>,
    collector: Arc<Collector>,
    address: String,
    client: Client,
    clock: Arc<AtomicI64>,
    folder: Arc<tempfile::TempDir>,
}

impl Running {
    async fn start(prior: Snapshot) -> Self {
        Self::start_with(Arc::new(tempfile::tempdir().unwrap()), prior, json!({}), Some(TOKEN))
            .await
    }

    /// `changes` are keys of the `[serve]` section.
    async fn start_with(
        folder: Arc<tempfile::TempDir>,
        prior: Snapshot,
        changes: Value,
        token: Option<&str>,
    ) -> Self {
        let set_token = |settings: &mut Settings| settings.admin_token = token.map(Into::into);
        Self::start_as(folder, prior, changes, set_token).await
    }

    async fn start_as(
        folder: Arc<tempfile::TempDir>,
        prior: Snapshot,
        changes: Value,
        adjust: impl FnOnce(&mut Settings),
    ) -> Self {
        let db = folder.path().join("a b?.db");
        let mut section = json!({"db": db, "sites": [SITE], "trustedProxies": ["127.0.0.1"]});
        section.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let mut given = hedgerow_settings::Settings::default();
        given.snapshot = Some(hedgerow_settings::SnapshotSource::Given(prior));
        let mut settings = Settings::new(
            serde_json::from_value::<Serve>(section).unwrap(),
            hedgerow_settings::Plan::new(given, &|_| unreachable!()).unwrap(),
            &Default::default(),
        )
        .unwrap();
        let clock = Arc::new(AtomicI64::new(NOON));
        let time = clock.clone();
        settings.clock = Arc::new(move || time.load(Ordering::Relaxed));
        adjust(&mut settings);
        let service = Arc::new(hedgerow_collector::Service::default());
        service.set(settings).await.unwrap();
        let collector = service.collector().unwrap();
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let router = collector.router();
        tokio::spawn(hedgerow_server::serve(
            hedgerow_server::Listener::Tcp(listener),
            move || router.clone(),
            std::future::pending(),
        ));
        let client = address.parse::<hedgerow_llm_client::BaseUrl>().unwrap().client().unwrap();
        Self { service, collector, address, client, clock, folder }
    }

    /// Another collector on the same database.
    async fn restart(&self, prior: Snapshot, changes: Value) -> Self {
        Self::start_with(self.folder.clone(), prior, changes, Some(TOKEN)).await
    }

    async fn database(&self) -> sqlx::SqlitePool {
        let options =
            sqlx::sqlite::SqliteConnectOptions::new().filename(self.folder.path().join("a b?.db"));
        sqlx::SqlitePool::connect_with(options).await.unwrap()
    }

    fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.address))
    }

    fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.address))
    }

    /// A beacon from the address with this number.
    fn report(&self, source: u32, beacon: &Value) -> RequestBuilder {
        let address = std::net::Ipv4Addr::from_bits(0xc612_0000 + source).to_string();
        self.post("/v1/beacon")
            .header("origin", SITE)
            .header("x-forwarded-for", address)
            .body(beacon.to_string())
    }

    async fn send(&self, source: u32, beacon: &Value) {
        assert_eq!(
            answer(self.report(source, beacon)).await,
            (StatusCode::NO_CONTENT, String::new())
        );
    }

    async fn admin(&self, path: &str) -> String {
        let (status, text) = answer(self.get(path).bearer_auth(TOKEN)).await;
        assert_eq!(status, StatusCode::OK, "{text}");
        text
    }

    async fn change(&self, form: &str) -> (StatusCode, String) {
        let request = self
            .post("/admin")
            .bearer_auth(TOKEN)
            .header("content-type", "application/x-www-form-urlencoded");
        answer(request.body(form.to_owned())).await
    }

    async fn stats(&self) -> Value {
        serde_json::from_str(&self.admin("/v1/stats").await).unwrap()
    }

    async fn snapshot(&self) -> Snapshot {
        Snapshot::from_json(&answer(self.get("/v1/snapshot")).await.1).unwrap()
    }

    /// Moves the clock on, and settles what is over.
    async fn wait(&self, milliseconds: i64) {
        self.clock.fetch_add(milliseconds, Ordering::Relaxed);
        self.collector.sweep().await.unwrap();
    }

    /// The rows of the export, from `path` to `views`, sorted.
    async fn visits(&self) -> Vec<String> {
        let inner = |row: &str| row.split(',').skip(1).take(6).collect::<Vec<_>>().join(",");
        let mut rows: Vec<_> =
            self.admin("/admin/visits.csv").await.lines().skip(1).map(inner).collect();
        rows.sort();
        rows
    }
}

async fn answer(request: RequestBuilder) -> (StatusCode, String) {
    let response = request.send().await.unwrap();
    (response.status(), response.text().await.unwrap())
}

fn share(snapshot: &Snapshot, id: &str) -> f64 {
    snapshot.notice(id).map_or(0.0, |notice| snapshot.share(notice))
}
