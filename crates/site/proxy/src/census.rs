//! Crawlers' requests that wait to be counted. A request only adds one to a table in memory.

use std::collections::HashMap;
use std::mem::take;
use std::net::IpAddr;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use hedgerow_collector::Site;
use hedgerow_crawlers::{Crawler, Fate, Standing};
use http::Uri;

/// Past these many in a round, a request still counts, but for no page, or from no address.
const MAX_TARGETS: usize = 500;
const MAX_SIGHTINGS: usize = 2000;
const MAX_TARGET_BYTES: usize = 1024;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Sighting {
    pub site: Arc<Site>,
    pub crawler: Arc<Crawler>,
    pub address: Option<IpAddr>,
    /// As far as it was known at the time.
    pub standing: Standing,
    pub is_page: bool,
    pub fate: Fate,
}

impl Sighting {
    /// For a request that named no crawler. It may be a person's, so nothing is kept of it.
    pub fn over_budget(site: Arc<Site>) -> Self {
        static ANYONE: LazyLock<Arc<Crawler>> = LazyLock::new(|| {
            let mut anyone = Crawler::default();
            anyone.name = Crawler::OVER_BUDGET.into();
            anyone.into()
        });
        let (crawler, standing) = (ANYONE.clone(), Standing::Unchecked);
        Self { site, crawler, address: None, standing, is_page: false, fate: Fate::Slowed }
    }
}

/// A request in flight. It is noted when this is dropped, and so even if its sender hangs up.
pub struct Note<'a> {
    census: &'a Census,
    sighting: Option<Sighting>,
    target: Uri,
}

impl Note<'_> {
    pub fn set(&mut self, fate: Fate) {
        self.sighting.iter_mut().for_each(|sighting| sighting.fate = fate);
    }
}

impl Drop for Note<'_> {
    fn drop(&mut self) {
        let target = self.target.path_and_query().map_or("", |target| target.as_str());
        self.sighting.take().into_iter().for_each(|sighting| self.census.note(sighting, target));
    }
}

#[derive(Default)]
struct Round {
    /// Requests by target. The empty one stands for those past the limit.
    seen: HashMap<Sighting, HashMap<String, i64>>,
    targets: usize,
}

#[derive(Default)]
pub struct Census(Mutex<Round>);

impl Census {
    fn round(&self) -> MutexGuard<'_, Round> {
        self.0.lock().expect("nothing panics while holding this lock")
    }

    pub fn begin(&self, sighting: Sighting, target: Uri) -> Note<'_> {
        Note { census: self, sighting: Some(sighting), target }
    }

    /// Ends the round.
    pub fn take(&self) -> HashMap<Sighting, HashMap<String, i64>> {
        take(&mut *self.round()).seen
    }

    pub fn note(&self, mut sighting: Sighting, target: &str) {
        let Round { seen, targets } = &mut *self.round();
        if seen.len() >= MAX_SIGHTINGS && !seen.contains_key(&sighting) {
            sighting.address = None;
        }
        let own = seen.entry(sighting).or_default();
        let target = &target[..target.floor_char_boundary(MAX_TARGET_BYTES)];
        if let Some(requests) = own.get_mut(target) {
            *requests += 1;
            return;
        }
        // Each keeps its first, so that one crawler's flood hides no other's page.
        let has_room = *targets < MAX_TARGETS || own.is_empty();
        *targets += 1;
        *own.entry(if has_room { target.into() } else { String::new() }).or_default() += 1;
    }
}
