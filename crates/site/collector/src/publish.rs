//! Publishing: brings the catalogue up to date with the snapshots in the database.

use std::net::IpAddr;
use std::sync::Arc;

use hedgerow_core::builtin;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_settings::{Plan, configured_module, configured_script, wording};

use crate::catalogue::{Published, Resource};
use crate::collector::Collector;
use crate::error::Error;
use crate::learner::Learner;
use crate::site::Site;
use crate::source::Source;
use crate::store::Current;
use crate::time::DAY;

const BUNDLE: &str = include_str!("../../../../pkg/hedgerow.js");
const MODULE: &str = include_str!("../../../../pkg/module.js");

fn published(plan: &Plan, snapshot: Arc<Snapshot>) -> Published {
    let page = wording(plan.for_page(), plan, &snapshot);
    // The script's own address names the collector, so no Host header shapes what a CDN caches.
    let served = format!(r#"{{endpoint:new URL(".",document.currentScript.src).href,...{page}}}"#);
    Published {
        json: Resource::new(snapshot.to_json()),
        bundle: Resource::new(configured_script(BUNDLE, &served)),
        module: Resource::new(configured_module(MODULE, plan, &snapshot)),
        worded: builtin::retired::narrow((*snapshot).clone(), plan.purposes).into(),
        snapshot,
    }
}

impl Collector {
    /// Enters the sites and the owner's snapshot into the database.
    pub(crate) async fn enrol(&self) -> Result<(), Error> {
        // A page with a bundle of its own reports under these.
        let [first, second] = &builtin::retired::snapshots();
        self.store.keep_snapshots(&[first, second, &builtin::snapshot()]).await?;
        let (known, others) = (self.store.origins().await?, self.other_origins().await?.join(", "));
        for site in &self.settings.sites {
            if !others.is_empty() && !known.contains(&site.origin) {
                let origin = &site.origin;
                tracing::warn!(
                    "{origin} is new to this database, which has the history of {others}. To go on \
                     with that, name it with --site"
                );
            }
            let settings = self.settings.of(site);
            let prior = settings.plan.snapshot();
            self.store.keep_snapshots(&[prior]).await?;
            self.store.add_site(site, &Learner::new(prior), prior).await?;
            let mut turn = self.store.take_turn(site).await?;
            let before = turn.learner.to_json();
            for id in turn.learner.follow(prior, settings.control) {
                turn.forget_outcomes(&id).await?;
            }
            let publish = turn.learner.to_json() != before;
            turn.finish(publish, self.now()).await?;
        }
        self.refresh().await
    }

    /// The database's sites that this collector was not started with.
    pub(crate) async fn other_origins(&self) -> Result<Vec<String>, Error> {
        let mut origins = self.store.origins().await?;
        origins.retain(|origin| self.settings.site(Some(origin)).is_none());
        Ok(origins)
    }

    /// What the site offers now, and the lot with which this address draws from it. `None` for a
    /// site that is not this collector's.
    pub fn offer(&self, site: &Site, address: IpAddr) -> Option<(Arc<Snapshot>, u64)> {
        let worded = self.catalogue.published(site.id)?.worded.clone();
        Some((worded, Source::from(address).lot(site, self.now())))
    }

    /// Catches up with the database.
    pub(crate) async fn refresh(&self) -> Result<(), Error> {
        // Asking for today's salt deletes yesterday's, even if no beacon comes.
        self.store.salt(self.now() / DAY).await?;
        for Current { site, snapshot: id } in self.store.current_snapshots().await? {
            let served = self.catalogue.published(site);
            if let Some(ours) = self.settings.sites.iter().find(|ours| ours.id == site)
                && served.is_none_or(|served| served.snapshot.id().as_str() != id)
            {
                let snapshot = self
                    .snapshot(&id)
                    .await?
                    .ok_or_else(|| Error::Record(format!("snapshot {id}")))?;
                self.catalogue.publish(site, published(&self.settings.of(ours).plan, snapshot));
            }
        }
        self.store.purge_salts().await
    }

    pub(crate) fn published(&self, site: &Site) -> Arc<Published> {
        self.catalogue.published(site.id).expect("opening publishes for every site")
    }

    /// Our own copy of a snapshot, which another collector may have published.
    pub(crate) async fn snapshot(&self, id: &str) -> Result<Option<Arc<Snapshot>>, Error> {
        if let Some(known) = self.catalogue.recall(id) {
            return Ok(Some(known));
        }
        let Some(snapshot) = self.store.snapshot(id).await?.map(Arc::new) else { return Ok(None) };
        self.catalogue.remember(snapshot.clone());
        Ok(Some(snapshot))
    }
}
