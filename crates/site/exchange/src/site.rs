//! All that the exchanges with one site have in common, and the first look at a request.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use hedgerow_config::{Config, PathPattern};
use hedgerow_core::snapshot::Snapshot;
use hedgerow_html::{Delivery, Rewriter, Scripts, Selector, Settings};
use http::request::Parts;
use http::{Response, header};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::assets::Served;
use crate::event::Event;
use crate::exchange::Exchange;
use crate::skip::Skipped;

/// Where Hedgerow's own files and routes are.
pub const ROOT: &str = "/.hedgerow/";
/// Requests can make up lines without end, so the log falls silent after this many.
const MAX_LINES: usize = 1000;

/// The owner's settings for a server, besides those of the page.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub skip: Vec<PathPattern>,
    /// Answer 502 rather than serve a page unprotected.
    pub strict: bool,
    pub fallback: Option<String>,
}

pub struct Setup<'a> {
    pub policy: Policy,
    pub snapshot: Snapshot,
    pub scripts: Scripts<'a>,
    pub delivery: Delivery,
    /// Tells this site from another with the same settings.
    pub name: &'a str,
    pub observer: Box<dyn Fn(Event) + Send + Sync>,
}

pub struct Site {
    pub(crate) rewriter: Rewriter,
    /// Changes with whatever changes a rewritten page.
    pub(crate) fingerprint: String,
    pub(crate) is_strict: bool,
    /// A JavaScript runtime compresses by itself.
    pub(crate) compresses: bool,
    assets: Vec<Served>,
    skipped: Skipped,
    observer: Box<dyn Fn(Event) + Send + Sync>,
    said: Mutex<HashSet<String>>,
}

pub enum Route {
    Answer(Response<Bytes>),
    /// Under [`ROOT`], and no asset.
    Own,
    /// To the site and back, untouched.
    Pass,
    Forward(Exchange),
}

impl Site {
    pub fn new<B, S, P>(config: &Config<Selector, B, S, P>, setup: Setup) -> Result<Self, String>
    where
        Config<Selector, B, S, P>: DeserializeOwned + Serialize,
    {
        let Setup { policy, snapshot, scripts, delivery, name, observer } = setup;
        let fallback = policy.fallback.as_deref();
        let page = format!("{:?}{fallback:?}{}", config.for_page(), snapshot.to_json());
        let hash = Sha256::new().chain_update(name).chain_update(page);
        // From the settings, so that every process and every restart writes the same page.
        let seed =
            hash.clone().finalize().iter().fold(0, |seed, byte| seed << 8 | u64::from(*byte));
        let settings = Settings {
            snapshot,
            seed,
            base: None,
            assets_root: Some(ROOT),
            fallback,
            delivery,
            scripts,
        };
        let rewriter = Rewriter::new(config, settings).map_err(|error| error.to_string())?;
        let hash = rewriter.assets().fold(hash, |hash, asset| hash.chain_update(asset.content()));
        Ok(Self {
            fingerprint: format!("{:.10x}", hash.finalize()),
            assets: rewriter.assets().map(Served::new).collect(),
            skipped: Skipped::new(&policy.skip).map_err(|error| error.to_string())?,
            is_strict: policy.strict,
            compresses: cfg!(not(target_arch = "wasm32")),
            said: Mutex::default(),
            rewriter,
            observer,
        })
    }

    /// May change the request's headers, for the site's eyes.
    pub fn route(self: &Arc<Self>, request: &mut Parts) -> Route {
        let path = request.uri.path();
        if let Some(name) = path.strip_prefix(ROOT) {
            let asset = self.assets.iter().find(|asset| asset.name == name);
            let answer = |asset: &Served| asset.answer(&request.headers, self.compresses);
            return asset.map(answer).map_or(Route::Own, Route::Answer);
        }
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
        if self.skipped.covers(&path, request) {
            return Route::Pass;
        }
        Route::Forward(Exchange::new(self.clone(), path, request))
    }

    /// The page module with the settings that this started with, for while a collector is away.
    pub fn script(&self, request: &Parts) -> Option<Response<Bytes>> {
        let script = self.assets.iter().find(|asset| asset.name.ends_with(".js"))?;
        let mut answer = script.answer(&request.headers, self.compresses);
        let briefly = http::HeaderValue::from_static("public, max-age=60");
        answer.headers_mut().insert(header::CACHE_CONTROL, briefly);
        Some(answer)
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.observer)(event);
    }

    pub fn say_once(&self, line: String) {
        let mut said = self.said.lock().expect("nothing panics while holding this lock");
        if said.len() < MAX_LINES && said.insert(line.clone()) {
            self.tell(Event::Say(line));
        }
    }
}
