//! All that the exchanges with one site have in common.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use bytes::Bytes;
use hedgerow_html::{Delivery, Rewriter};
use hedgerow_settings::{PathPattern, Plan};
use hedgerow_terms::{Statements, Terms};
use http::request::Parts;
use http::{Response, header};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::assets::Served;
use crate::event::Event;
use crate::kind::Kind;
use crate::prefix::Prefix;
use crate::skip::Skipped;

/// Requests can make up lines without end, so the log falls silent after this many.
const MAX_LINES: usize = 1000;
pub const POISONED: &str = "nothing panics while holding this lock";

/// The owner's settings for a server, besides those of the page.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub skip: Vec<PathPattern>,
    /// Answer 502 rather than serve a page unprotected.
    pub strict: bool,
    pub fallback: Option<String>,
    pub prefix: Option<Prefix>,
}

pub struct Setup<'a> {
    pub policy: Policy,
    pub crawlers: Arc<hedgerow_crawlers::Policy>,
    /// The text of a script in `pkg/`, by its name.
    pub pkg: &'a dyn Fn(&str) -> String,
    pub delivery: Delivery,
    /// Tells this site from another with the same settings.
    pub name: &'a str,
    pub observer: Box<dyn Fn(Event) + Send + Sync>,
}

pub struct Site {
    pub(crate) rewriter: Rewriter,
    pub(crate) terms: Terms,
    pub(crate) crawlers: Arc<hedgerow_crawlers::Policy>,
    /// From the site's own files, as they were when they last came through.
    pub(crate) statements: RwLock<Statements>,
    pub(crate) own_files: Mutex<Vec<Kind>>,
    pub(crate) veils: bool,
    pub(crate) veils_contacts: bool,
    /// Of the first page that named one, for data that names none.
    pub(crate) language: OnceLock<String>,
    pub prefix: Prefix,
    /// The proxy can ask the site again, for the whole of what came as a range.
    pub(crate) asks_again: bool,
    /// Changes with whatever setting changes a rewritten page.
    pub(crate) fingerprint: String,
    pub(crate) is_strict: bool,
    /// A JavaScript runtime compresses by itself.
    pub(crate) compresses: bool,
    pub(crate) assets: Vec<Served>,
    pub(crate) skipped: Skipped,
    observer: Box<dyn Fn(Event) + Send + Sync>,
    said: Mutex<HashSet<String>>,
}

impl Site {
    pub fn new(plan: Plan, setup: Setup) -> Result<Self, String> {
        let Setup { policy, crawlers, pkg, delivery, name, observer } = setup;
        let fallback = policy.fallback.as_deref();
        let prefix = policy.prefix.unwrap_or_default();
        let page = format!(
            "{:?}{fallback:?}{}{}",
            plan.values(),
            prefix.as_str(),
            plan.snapshot().to_json()
        );
        let hash = Sha256::new().chain_update(name).chain_update(page);
        // From the settings, so that every process and every restart writes the same page.
        let seed =
            hash.clone().finalize().iter().fold(0, |seed, byte| seed << 8 | u64::from(*byte));
        let (base, assets_root) = (None, Some(prefix.as_str()));
        let setup = hedgerow_html::Setup { seed, base, assets_root, fallback, delivery, pkg };
        let (terms, veils_contacts) = (Terms::new(&plan, Some(&crawlers)), plan.veil_contacts);
        let veils = plan.veils();
        let rewriter = Rewriter::new(plan, setup)?;
        let hash = rewriter.assets().fold(hash, |hash, asset| hash.chain_update(asset.version()));
        let site = Self {
            fingerprint: format!("{:.10x}", hash.chain_update(terms.text()).finalize()),
            assets: rewriter.assets().map(Served::new).collect(),
            skipped: Skipped::new(policy.skip),
            is_strict: policy.strict,
            compresses: cfg!(not(target_arch = "wasm32")),
            said: Mutex::default(),
            statements: RwLock::default(),
            own_files: Mutex::default(),
            rewriter,
            terms,
            crawlers,
            veils,
            veils_contacts,
            language: OnceLock::new(),
            asks_again: delivery == Delivery::ServedWithCollector,
            prefix,
            observer,
        };
        let doubts = site.crawlers.doubts().chain(site.terms.conflicts(&Statements::default()));
        doubts.for_each(|line| site.say_once(line));
        Ok(site)
    }

    /// Takes over what has been learned of the site under earlier settings.
    pub fn inherit(&self, before: &Self) {
        *self.statements.write().expect(POISONED) =
            before.statements.read().expect(POISONED).clone();
        *self.own_files.lock().expect(POISONED) = before.own_files.lock().expect(POISONED).clone();
        before.language.get().map(|language| self.language.get_or_init(|| language.clone()));
    }

    /// A collector's script, with the snapshot that this started with, for while it is away.
    pub fn stand_in(&self, name: &str, request: &Parts) -> Option<Response<Bytes>> {
        let name = self.rewriter.stand_in(name)?.name();
        let script = self.assets.iter().find(|asset| asset.name == name)?;
        let mut answer = script.answer(&request.headers, self.compresses);
        let briefly = http::HeaderValue::from_static("public, max-age=60");
        answer.headers_mut().insert(header::CACHE_CONTROL, briefly);
        Some(answer)
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.observer)(event);
    }

    pub fn say_once(&self, line: String) {
        let mut said = self.said.lock().expect(POISONED);
        if said.len() < MAX_LINES && said.insert(line.clone()) {
            self.tell(Event::Say(line));
        }
    }
}
