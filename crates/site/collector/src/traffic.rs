//! The ways in for what no beacon reports: the proxy's counts, and access logs.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use hedgerow_core::MAX_PATH_BYTES;
use hedgerow_crawlers::{Crawler, Line, Standing, Traffic};

use crate::caller::{Caller, Witness};
use crate::collector::Collector;
use crate::error::Error;
use crate::intake::hashes;
use crate::site::Site;
use crate::source::Source;
use crate::store::{Arrival, Store, in_time};
use crate::time::DAY;
use crate::visit::View;

/// A page that the proxy gave an assistant or an agent.
pub struct Served {
    pub site: Site,
    pub crawler: Arc<Crawler>,
    pub standing: Standing,
    pub address: IpAddr,
    pub agent: Box<[u8]>,
    pub path: String,
    pub snapshot: String,
    /// `None` if it had other words than a notice that was drawn for it.
    pub notice: Option<String>,
    pub lists_contacts: bool,
    /// Unix milliseconds.
    pub time: i64,
}

impl Collector {
    pub async fn add_traffic(&self, site: &Site, traffic: &Traffic) -> Result<(), Error> {
        let result = in_time(self.store.add_traffic(site, traffic)).await;
        self.store.note_write(result.is_ok());
        result
    }

    /// Says that every page which was served before this time has been added.
    pub fn has_all_served_before(&self, time: i64) {
        self.served_until.store(time, Ordering::Release);
    }

    pub async fn add_served(&self, pages: Vec<Served>) -> Result<(), Error> {
        if pages.is_empty() {
            return Ok(());
        }
        let salt = in_time(self.store.salt(self.now() / DAY)).await?;
        let arrival = |page: Served| {
            let site = page.site.id;
            let (source, visitor) = hashes(&salt, site, Source::from(page.address), &page.agent);
            let id = getrandom::u64().expect("the system has a source of randomness");
            let view = View {
                id: format!("proxy-{id:x}"),
                visitor,
                source,
                first_seen: page.time,
                last_seen: page.time,
                began: page.time,
                snapshot: page.snapshot,
                is_undrawn: page.notice.is_none(),
                notice: page.notice.unwrap_or_default(),
                lists_contacts: page.lists_contacts,
                path: page.path[..page.path.floor_char_boundary(MAX_PATH_BYTES)].into(),
                caller: Caller::new(&page.crawler, page.standing, Witness::Proxy),
                ..View::default()
            };
            Arrival { site, seq: 1, view }
        };
        in_time(self.store.record(pages.into_iter().map(arrival).collect())).await
    }
}

/// A collector's database, opened only to add lines to. The collector may be running.
pub struct Import {
    store: Store,
    site: Site,
}

impl Import {
    /// `site` may be left out if the database has only one.
    pub async fn open(database: &str, site: Option<Site>) -> Result<Self, Error> {
        let store = Store::open(database).await?;
        let known = store.origins().await?;
        let choices = known.join(", ");
        let site = match (site, &known[..]) {
            (Some(site), _) if known.is_empty() || known.contains(&site.origin) => Ok(site),
            (None, [only]) => only.parse(),
            (None, []) => Err("name the site: --site https://www.example.com".into()),
            _ => Err(format!("--site must be one of this database's: {choices}")),
        };
        Ok(Self { store, site: site.map_err(Error::Refused)? })
    }

    /// Returns how many were new.
    pub async fn add(&self, lines: &[Line<'_>]) -> Result<usize, Error> {
        self.store.add_lines(&self.site, lines).await
    }

    pub async fn close(self) {
        self.store.close().await;
    }
}
