//! What an operator publishes at a URL, kept fresh while it is in use.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use hedgerow_llm_client::describe;
use ipnet::IpNet;
use reqwest::Client;
use serde::Deserialize;
use web_bot_auth::keyring::{JSONWebKeySet, KeyRing};

use crate::lookup::{Answer, Wait};

const FRESH: Duration = Duration::from_secs(3600);
/// After a failure.
const RETRY: Duration = Duration::from_secs(300);
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_BYTES: usize = 4 << 20;

pub trait Document: Sized + Send + Sync + 'static {
    fn parse(bytes: &[u8]) -> Result<Self, String>;
}

/// The last copy that could be read.
pub struct Copy<T> {
    pub document: Option<Arc<T>>,
    /// An old copy may lack what is new, so it can vouch for a sender but not expose one.
    pub is_fresh: bool,
}

struct State<T> {
    copy: Option<(Arc<T>, Instant)>,
    tried: Option<Instant>,
    fetching: Option<Wait>,
}

pub struct Published<T> {
    url: String,
    state: Mutex<State<T>>,
}

impl<T: Document> Published<T> {
    pub fn new(url: String) -> Arc<Self> {
        Arc::new(Self { url, state: Mutex::new(State { copy: None, tried: None, fetching: None }) })
    }

    fn state(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().expect("nothing panics while holding this lock")
    }

    pub fn get(self: &Arc<Self>, client: &Client) -> Answer<Copy<T>> {
        let mut state = self.state();
        let age = state.copy.as_ref().map_or(Duration::MAX, |(_, fetched)| fetched.elapsed());
        if age > FRESH && state.tried.is_none_or(|tried| tried.elapsed() > RETRY) {
            state.tried = Some(Instant::now());
            state.fetching = Some(Wait::spawn(self.clone().refresh(client.clone())));
        }
        let is_fresh = age <= 2 * FRESH;
        match state.fetching.clone().filter(|_| !is_fresh) {
            Some(wait) => Answer::Awaited(wait),
            None => {
                let document = state.copy.as_ref().map(|(document, _)| document.clone());
                Answer::Ready(Copy { document, is_fresh })
            }
        }
    }

    async fn refresh(self: Arc<Self>, client: Client) {
        let fetched = self.fetch(&client).await.and_then(|bytes| T::parse(&bytes));
        let mut state = self.state();
        state.fetching = None;
        match fetched {
            Ok(document) => state.copy = Some((Arc::new(document), Instant::now())),
            Err(error) => tracing::warn!(url = self.url, error, "a crawler cannot be checked"),
        }
    }

    async fn fetch(&self, client: &Client) -> Result<Vec<u8>, String> {
        let response = client.get(&self.url).timeout(PATIENCE).send().await;
        let mut response =
            response.and_then(reqwest::Response::error_for_status).map_err(describe)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(describe)? {
            bytes.extend(chunk);
            if bytes.len() > MAX_BYTES {
                return Err("it is over the limit of 4 MiB".into());
            }
        }
        Ok(bytes)
    }
}

/// Sorted, and with no overlap.
pub struct Ranges(Vec<IpNet>);

impl Ranges {
    pub fn contains(&self, address: std::net::IpAddr) -> bool {
        let after = self.0.partition_point(|network| network.network() <= address);
        self.0[..after].last().is_some_and(|network| network.contains(&address))
    }
}

impl Document for Ranges {
    /// In the format that Google began, and the other operators follow.
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct List {
            prefixes: Vec<Prefix>,
        }
        #[derive(Deserialize)]
        struct Prefix {
            #[serde(rename = "ipv4Prefix", alias = "ipv6Prefix")]
            text: String,
        }
        let list: List = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        let network = |Prefix { text }: &Prefix| {
            let alone = || text.parse::<std::net::IpAddr>().map(IpNet::from);
            text.parse().or_else(|_| alone()).map_err(|_| format!("{text:?} is no network"))
        };
        let mut networks =
            IpNet::aggregate(&list.prefixes.iter().map(network).collect::<Result<_, _>>()?);
        networks.sort();
        // It would make forgers of all.
        if networks.is_empty() { Err("it lists no address".into()) } else { Ok(Self(networks)) }
    }
}

impl Document for KeyRing {
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let keys: JSONWebKeySet =
            serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        let mut ring = Self::default();
        // A key of another algorithm is passed over, and what it signs stays unchecked.
        ring.import_jwks(keys);
        Ok(ring)
    }
}
