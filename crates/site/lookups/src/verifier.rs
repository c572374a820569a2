//! Weighs the checks against each other.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, OnceLock};

use hedgerow_crawlers::{Crawler, Settings, Standing};
use reqwest::Client;
use reqwest::redirect::{Attempt, Policy};
use web_bot_auth::keyring::KeyRing;

use crate::address::is_public;
use crate::lookup::Answer::{self, Awaited, Ready};
use crate::published::{Copy, Document, Published, Ranges};
use crate::reverse::{MAX_LOOKUPS, Reverse};
use crate::signature::{DIRECTORY, Signed};

const MAX_REDIRECTS: usize = 3;

/// Only the catalogue and the owner's settings give URLs, so there are few.
struct ByUrl<T>(Mutex<HashMap<String, Arc<Published<T>>>>);

impl<T: Document> ByUrl<T> {
    fn get(&self, url: &str, client: &Client) -> Answer<Copy<T>> {
        let mut known = self.0.lock().expect("nothing panics while holding this lock");
        if !known.contains_key(url) {
            known.insert(url.into(), Published::new(url.into()));
        }
        known[url].get(client)
    }
}

pub struct Verifier {
    is_on: bool,
    resolver: Option<std::net::SocketAddr>,
    lists: ByUrl<Ranges>,
    keys: ByUrl<KeyRing>,
    /// These two are made at first use. `None` if the machine cannot have one.
    client: OnceLock<Option<Client>>,
    reverse: OnceLock<Option<Arc<Reverse>>>,
}

fn new_client() -> Option<Client> {
    // An operator may move a list, but not send us to another host.
    let follow = |attempt: Attempt| {
        let is_near = attempt.previous()[0].origin() == attempt.url().origin();
        if is_near && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.error("it leads to another host, or in a circle")
        }
    };
    let agent = concat!("Hedgerow/", env!("CARGO_PKG_VERSION"));
    let client = hedgerow_llm_client::client().user_agent(agent).redirect(Policy::custom(follow));
    client.build().inspect_err(|error| tracing::warn!(%error, "no list can be fetched")).ok()
}

impl Verifier {
    /// How many calls of [`Self::settled`] may wait at once.
    pub const WIDTH: usize = MAX_LOOKUPS / 2;

    pub fn new(settings: &Settings) -> Self {
        Self {
            is_on: settings.lookups != Some(false),
            resolver: settings.resolver,
            lists: ByUrl(Mutex::default()),
            keys: ByUrl(Mutex::default()),
            client: OnceLock::new(),
            reverse: OnceLock::new(),
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// Whether either can take the other's place.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.is_on, self.resolver) == (other.is_on, other.resolver)
    }

    /// By its signature, with the keys that are at hand.
    pub fn by_signature(&self, crawler: &Crawler, request: &Signed) -> Standing {
        let signer = crawler.signer.as_ref().filter(|_| self.is_on && request.has_signature());
        let copy = signer.and_then(|signer| {
            Some(self.keys.get(&format!("{signer}{DIRECTORY}"), self.client()?))
        });
        match copy {
            Some(Ready(copy)) => copy.document.map(|keys| request.check(&keys)).unwrap_or_default(),
            _ => Standing::Unchecked,
        }
    }

    /// By its address, with the lookups that have ended.
    pub fn by_address(&self, crawler: &Arc<Crawler>, address: IpAddr) -> Standing {
        match self.check(crawler, address) {
            Ready(standing) => standing,
            Awaited(_) => Standing::Unchecked,
        }
    }

    /// By its address, once the lookups for it have ended.
    pub async fn settled(&self, crawler: &Arc<Crawler>, address: IpAddr) -> Standing {
        // One for each list, and one for DNS.
        for _ in 0..=crawler.ranges.len() {
            match self.check(crawler, address) {
                Ready(standing) => return standing,
                Awaited(wait) => wait.end().await,
            }
        }
        self.by_address(crawler, address)
    }

    fn client(&self) -> Option<&Client> {
        self.client.get_or_init(new_client).as_ref()
    }

    fn reverse(&self) -> Option<&Arc<Reverse>> {
        let warn = |error: &_| tracing::warn!(%error, "no DNS server can be asked");
        self.reverse.get_or_init(|| Reverse::new(self.resolver).inspect_err(warn).ok()).as_ref()
    }

    /// Any way can vouch for a sender. It is a forger only if every way says so.
    fn check(&self, crawler: &Arc<Crawler>, address: IpAddr) -> Answer<Standing> {
        let address = address.to_canonical();
        let has_way = !(crawler.ranges.is_empty() && crawler.dns.is_empty());
        if !(self.is_on && has_way && is_public(address)) {
            return Ready(Standing::Unchecked);
        }
        let mut is_sure = true;
        for url in &crawler.ranges {
            match self.client().map(|client| self.lists.get(url, client)) {
                Some(Awaited(wait)) => return Awaited(wait),
                Some(Ready(copy))
                    if copy.document.as_ref().is_some_and(|list| list.contains(address)) =>
                {
                    return Ready(Standing::Verified);
                }
                Some(Ready(copy)) => is_sure &= copy.is_fresh,
                None => is_sure = false,
            }
        }
        if !crawler.dns.is_empty() {
            match self.reverse().map(|reverse| reverse.check(crawler, address)) {
                Some(Ready(Standing::Forged)) => {}
                Some(other) => return other,
                None => is_sure = false,
            }
        }
        Ready(if is_sure { Standing::Forged } else { Standing::Unchecked })
    }
}
