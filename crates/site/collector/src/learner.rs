//! One site's notices and its bandits, one for each language.

use std::collections::{BTreeMap, HashMap};

use hedgerow_core::bandit::{Bandit, Rates};
use hedgerow_core::lint::{Fault, lint};
use hedgerow_core::notice::{Draft, Notice};
use hedgerow_core::place::Position;
use hedgerow_core::snapshot::{CONTROL, MAX_NOTICES, Snapshot};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::visit::Visit;

const VERSION: u32 = 1;
const RATES: &Rates = &Rates::ONLINE;
/// With this many recent verified visits, one that anyone could forge counts half as much as they.
const HALVING_VISITS: f64 = 10.0;
/// And never less than this, since many assistants cannot be verified.
const LEAST_SAY: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Active,
    Paused,
    /// For good. It keeps its id, under which late beacons still arrive.
    Retired,
}

/// Not a `Notice`, so that a stricter lint in a later release cannot make a stored one unreadable.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub id: String,
    pub text: String,
    pub status: Status,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    lang: String,
    #[serde(default, skip_serializing_if = "Position::is_early")]
    position: Position,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    brief: String,
}

/// Stored as JSON.
#[derive(Clone, Serialize, Deserialize)]
pub struct Learner {
    version: u32,
    /// In the order of every bandit's arms.
    entries: Vec<Entry>,
    /// For the notices with no language, and for a language that has had no outcome yet.
    bandit: Bandit,
    /// Every outcome fades all of a bandit's losses, so in a shared one a busy language would wipe
    /// out what a quiet one has learned.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    by_language: BTreeMap<String, Bandit>,
    /// The ids of the notices that came from the owner's snapshot.
    given: Vec<String>,
    control: f64,
    /// The verified visits that it has learned from, faded as their outcomes are.
    #[serde(default)]
    verified: f64,
}

impl Entry {
    fn new(notice: &Notice) -> Self {
        let status = if notice.weight() > 0.0 { Status::Active } else { Status::Paused };
        let (id, text) = (notice.id().as_str().into(), notice.text().into());
        let (brief, lang) = (notice.brief().into(), notice.lang().into());
        Self { id, text, status, lang, position: notice.position(), brief }
    }

    /// What the lint of this release finds in it.
    fn fault(&self) -> Option<Fault> {
        let copies = [&self.text, &self.brief].into_iter().filter(|words| !words.is_empty());
        copies.map(|words| lint(words)).find_map(Result::err)
    }

    fn is_active_in(&self, lang: &str) -> bool {
        self.status == Status::Active && self.lang == lang
    }

    /// Whether agents meet the same thing in both, so that outcomes carry over.
    fn is(&self, notice: &Notice) -> bool {
        self.text == notice.text()
            && self.lang == notice.lang()
            && self.position == notice.position()
            && self.brief == notice.brief()
    }
}

impl Learner {
    pub fn new(prior: &Snapshot) -> Self {
        let even = 1.0 / prior.notices().len() as f64;
        let entries: Vec<_> = prior.notices().iter().map(Entry::new).collect();
        Self {
            version: VERSION,
            bandit: Bandit::new(prior.notices().iter().map(|notice| {
                Some(prior.share(notice)).filter(|share| *share > 0.0).unwrap_or(even)
            })),
            by_language: BTreeMap::new(),
            given: entries.iter().map(|entry| entry.id.clone()).collect(),
            entries,
            control: prior.control(),
            verified: 0.0,
        }
    }

    pub(crate) fn from_json(json: &str) -> Result<Self, Error> {
        let unreadable = |error: serde_json::Error| Error::Record(error.to_string());
        let value: serde_json::Value = serde_json::from_str(json).map_err(unreadable)?;
        if value["version"] == VERSION {
            serde_json::from_value(value).map_err(unreadable)
        } else {
            Err(Error::Newer)
        }
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a learner holds only strings and numbers")
    }

    /// Follows the owner's snapshot, which may have changed since the last start. A notice that is
    /// new or reworded starts afresh, unless it is retired, and one that has gone is paused.
    /// Returns the ids of the reworded.
    pub(crate) fn follow(&mut self, prior: &Snapshot, control: f64) -> Vec<String> {
        let mut reworded = Vec::new();
        for notice in prior.notices() {
            let entry = Entry::new(notice);
            match self.arm_of(&entry.id) {
                Some(arm) if self.entries[arm].is(notice) => {
                    let returns = !self.given.contains(&entry.id)
                        && self.entries[arm].status == Status::Paused;
                    self.entries[arm].status =
                        if returns { entry.status } else { self.entries[arm].status };
                }
                Some(arm) if self.entries[arm].status == Status::Retired => {}
                found => {
                    reworded.extend(found.map(|_| entry.id.clone()));
                    self.start(found.unwrap_or(self.entries.len()), entry);
                }
            }
        }
        for entry in self.entries.iter_mut().filter(|entry| entry.status == Status::Active) {
            if self.given.contains(&entry.id) && prior.notice(&entry.id).is_none() {
                entry.status = Status::Paused;
            } else if let Some(fault) = entry.fault() {
                // Pages would refuse the whole snapshot for it.
                tracing::warn!(id = entry.id, "paused a notice that {}", fault.message());
                entry.status = Status::Paused;
            }
        }
        (self.given, self.control) = (Self::new(prior).given, control);
        reworded.extend(self.keep_some_active(prior));
        self.pause_surplus();
        reworded
    }

    fn active(&self) -> usize {
        self.entries.iter().filter(|entry| entry.status == Status::Active).count()
    }

    /// With no active notice the collector could not open, and its dashboard is the only place to
    /// resume one. So the owner's snapshot comes back: what is paused of it, or else even what is
    /// retired. Returns the ids that start afresh.
    fn keep_some_active(&mut self, prior: &Snapshot) -> Vec<String> {
        let mut restarted = Vec::new();
        for status in [Status::Paused, Status::Retired] {
            if self.active() > 0 {
                break;
            }
            for notice in prior.notices().iter().filter(|notice| notice.weight() > 0.0) {
                let id = notice.id().as_str();
                let Some(arm) = self.arm_of(id) else { continue };
                if self.entries[arm].status != status {
                    continue;
                }
                tracing::warn!(id, "resumed a notice, because no other is active");
                if self.entries[arm].is(notice) {
                    self.entries[arm].status = Status::Active;
                } else {
                    restarted.push(id.into());
                    self.start(arm, Entry::new(notice));
                }
            }
        }
        restarted
    }

    /// The owner's snapshot may have grown, beside notices that were added in the dashboard.
    fn pause_surplus(&mut self) {
        let surplus = self.active().saturating_sub(MAX_NOTICES);
        let is_added =
            |entry: &&mut Entry| entry.status == Status::Active && !self.given.contains(&entry.id);
        for entry in self.entries.iter_mut().filter(is_added).take(surplus) {
            tracing::warn!(
                id = entry.id,
                "paused a notice, because only {MAX_NOTICES} can be active"
            );
            entry.status = Status::Paused;
        }
    }

    fn bandit(&self, lang: &str) -> &Bandit {
        self.by_language.get(lang).unwrap_or(&self.bandit)
    }

    fn bandit_mut(&mut self, lang: &str) -> &mut Bandit {
        if lang.is_empty() {
            &mut self.bandit
        } else {
            self.by_language.entry(lang.into()).or_insert_with(|| self.bandit.clone())
        }
    }

    fn start(&mut self, arm: usize, entry: Entry) {
        for bandit in self.by_language.values_mut().chain([&mut self.bandit]) {
            bandit.restart(RATES, arm, |other| self.entries[other].is_active_in(&entry.lang));
        }
        if arm == self.entries.len() { self.entries.push(entry) } else { self.entries[arm] = entry }
    }

    fn arm_of(&self, id: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.id == id)
    }

    pub(crate) fn add(&mut self, notice: &Notice) -> Result<(), Error> {
        let id = notice.id().as_str();
        // A double click sends it twice.
        let is_there = |entry: &Entry| entry.id == id && entry.is(notice);
        if self.entries.iter().any(|entry| is_there(entry) && entry.status == Status::Active) {
            return Ok(());
        }
        if self.arm_of(id).is_some() || id == CONTROL {
            return Err(Error::Refused(format!("the id {id} is taken")));
        }
        self.start(self.entries.len(), Entry::new(notice));
        Ok(())
    }

    /// `seen` is its status on the page that asks, which may be old.
    pub(crate) fn set_status(
        &mut self,
        id: &str,
        status: Status,
        seen: Option<Status>,
    ) -> Result<(), Error> {
        let now = self.arm_of(id).map(|arm| self.entries[arm].status);
        if seen.is_some() && now != seen && now != Some(status) {
            return Err(Error::Refused(format!(
                "the notice {id} has changed since that page loaded"
            )));
        }
        let may_change =
            |entry: &Entry| entry.status != Status::Retired || status == Status::Retired;
        let entry = self.entries.iter_mut().find(|entry| entry.id == id && may_change(entry));
        let unknown = || Error::Refused(format!("the notice {id} is unknown or retired"));
        entry.ok_or_else(unknown)?.status = status;
        Ok(())
    }

    /// `shown` is our own copy of the snapshot that the visit's first page picked from.
    pub fn learn(&mut self, visit: &Visit, shown: &Snapshot) {
        let offered = |entry: &Entry| {
            shown.notice(&entry.id).filter(|notice| notice.weight() > 0.0 && entry.is(notice))
        };
        let Some(arm) = self.arm_of(&visit.first.notice).filter(|_| visit.is_counted()) else {
            return;
        };
        if let Some(notice) = offered(&self.entries[arm]) {
            // A page picks among the notices of one language.
            let is_rival = |entry: &Entry| entry.lang == notice.lang() && offered(entry).is_some();
            let on_offer: Vec<_> = self.entries.iter().map(is_rival).collect();
            let say = self.give_say(visit);
            self.bandit_mut(notice.lang()).learn(
                // A flood of visits with little say must not make it forget either.
                &Rates { half_life: RATES.half_life / say, ..*RATES },
                arm,
                say * f64::from(visit.continued()),
                shown.share(notice),
                |arm| on_offer[arm],
            );
        }
    }

    /// How much a visit counts, up to 1. Where nobody can be verified, all count in full.
    fn give_say(&mut self, visit: &Visit) -> f64 {
        let say = if visit.is_verified() {
            1.0
        } else {
            LEAST_SAY.max(HALVING_VISITS / (HALVING_VISITS + self.verified))
        };
        let kept = (-say / RATES.half_life).exp2();
        self.verified = self.verified * kept + f64::from(visit.is_verified());
        say
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// What to publish. Shares are rounded, so that caches are not emptied for nothing.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut notices = Vec::new();
        let mut shares = HashMap::new();
        for (arm, entry) in self.entries.iter().enumerate() {
            if entry.status != Status::Active {
                continue;
            }
            let is_rival = |other: usize| self.entries[other].is_active_in(&entry.lang);
            let shares = shares
                .entry(&entry.lang)
                .or_insert_with(|| self.bandit(&entry.lang).shares(RATES, is_rival));
            let Entry { id, text, brief, lang, position, .. } = entry.clone();
            notices.push(Draft {
                id,
                text,
                lang,
                brief,
                position,
                weight: (shares[arm] * 1e4).round() / 1e4,
            });
        }
        if !(1..=MAX_NOTICES).contains(&notices.len()) {
            return Err(Error::Refused(format!(
                "from 1 to {MAX_NOTICES} notices must stay active"
            )));
        }
        Snapshot::from_drafts(&notices, self.control).map_err(|error| Error::Refused(error.0))
    }
}
