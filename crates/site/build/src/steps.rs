//! The steps of a build, in their order.
//!
//! An asset is written ahead of the first page that links it, and old ones go last, so a site that
//! is being served works at every moment.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use hedgerow_config::Config;
use hedgerow_crawlers::Policy;
use hedgerow_html::{Asset, Outcome, Page};
use rayon::prelude::*;

use crate::channels::{Channels, is_channel};
use crate::disk::Kind;
use crate::error::Error;
use crate::host::Host;
use crate::options::{Arguments, Sections};
use crate::pages::Pages;
use crate::site::{MAX_BYTES, Site, is_asset, is_page};
use crate::summary::{Summary, Warning};
use crate::{leaks, remains, twins};

#[derive(Debug, thiserror::Error)]
enum PageError {
    #[error(transparent)]
    Disk(#[from] io::Error),
    #[error("needs {0}, which could not be written: {1}")]
    Asset(String, io::Error),
    #[error("is over the limit of 32 MiB")]
    TooLarge,
    #[error(transparent)]
    Html(#[from] hedgerow_html::Error),
}

/// `given` takes the place of the settings file.
pub fn build(
    host: &Host,
    arguments: Arguments,
    given: Option<(Config, Sections)>,
) -> Result<Summary, Error> {
    let read = |file: &Path| host.disk.read(file);
    let (remove, dry_run) = (arguments.remove, arguments.dry_run);
    let (mut config, sections) =
        given.map_or_else(|| Config::load(arguments.config.as_deref(), &read), Ok)?;
    let plan = (!remove).then(|| config.plan(&arguments.flags, &read)).transpose()?;
    let build = arguments.over(sections, &config.folder);
    if build.scrub && plan.as_ref().is_some_and(|plan| !plan.veils()) {
        return Err(Error::Usage("--scrub needs --veil or --veil-contacts".into()));
    }
    config.crawlers.signals = build.robots.or(config.crawlers.signals);
    // Reading the catalogue of crawlers takes longer than a small site does.
    let crawlers = Some(&config.crawlers).filter(|settings| !settings.is_silent());
    let policy = crawlers.map(Policy::new).transpose().map_err(Error::Usage)?;
    let has_selector = plan.as_ref().is_some_and(|plan| plan.veil_selector.is_some());
    let site = Site::open(host.disk, &build, dry_run)?;
    let channels = Channels::new(&site, &build, plan.as_ref(), policy.as_ref());
    let pages = Pages::new(host, &build, plan, &channels)?;

    site.prepare()?;
    channels.write(&site);
    let values = rewrite_pages(&site, &pages, host.progress);
    keep_other_files(&site, &pages, &channels);
    remains::search(&site, &pages, values, build.scrub)?;
    drop_old_assets(&site, remove);

    let source = site.source().to_owned();
    let mut summary = site.into_summary();
    if has_selector && !summary.selected && !summary.failed() {
        summary.warn(Warning::VeilUnused, source.display());
    }
    Ok(summary)
}

/// Returns the values that were veiled.
fn rewrite_pages(
    site: &Site,
    pages: &Pages,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Vec<String> {
    let files: Vec<_> = site.sized().filter(|(file, _)| is_page(file)).collect();
    let done = AtomicUsize::new(0);
    let values = files.par_iter().flat_map_iter(|&(file, size)| {
        let work = || rewrite_page(site, file, size, pages).inspect_err(|_| drop(site.keep(file)));
        let values = site.attempt(file, work);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
        values.unwrap_or_default()
    });
    values.collect()
}

fn rewrite_page(
    site: &Site,
    file: &Path,
    size: u64,
    pages: &Pages,
) -> Result<Vec<String>, PageError> {
    if size > MAX_BYTES {
        return Err(PageError::TooLarge);
    }
    let before = site.read(file)?;
    let Some(Page { bytes, report }) = pages.rewrite(&before, file, site.files())? else {
        site.note(|summary| *summary.outcomes.entry(Outcome::Excluded).or_default() += 1);
        return Ok(site.keep(file).map(|()| Vec::new())?);
    };
    let is_linked = |asset: &&Asset| report.assets.iter().any(|name| name == asset.name());
    for asset in pages.assets().filter(is_linked) {
        site.provide(asset).map_err(|error| PageError::Asset(asset.name().into(), error))?;
    }
    let changed = bytes != before;
    if changed || !site.is_in_place() {
        site.put(file, Some(&bytes))?;
    }
    if changed {
        site.warn_of_stale_copies(file);
    }
    site.note(|summary| {
        *summary.outcomes.entry(report.outcome).or_default() += 1;
        summary.veiled += usize::from(report.veiled);
        summary.selected |= report.selected;
        if report.stated.reserves == Some(false) && pages.refuses_training() {
            summary.warn(Warning::PermitsMining, file.display());
        }
        for warning in report.warnings {
            summary.warn(warning.into(), file.display());
        }
    });
    Ok(report.secrets.iter().flat_map(|secret| leaks::values(&secret.0)).collect())
}

fn keep_other_files(site: &Site, pages: &Pages, channels: &Channels) {
    site.files().par_iter().for_each(|(file, kind)| match kind {
        Kind::Folder => {}
        Kind::File(_) if is_page(file) || is_asset(file) => {}
        _ if is_channel(file) => {}
        Kind::File(_) if let Some(owner) = twins::owner(site, file) => {
            site.attempt(file, || twins::write(site, pages, channels.terms(), file, &owner));
        }
        _ => {
            if *kind == Kind::Link {
                site.warn(Warning::Link, file.display());
            }
            site.attempt(file, || site.keep(file));
        }
    });
}

fn drop_old_assets(site: &Site, remove: bool) {
    let is_old = |file: &&PathBuf| is_asset(file) && !site.has_provided(file);
    let (mut is_partial, mut has_failed) = (false, false);
    site.note(|summary| {
        is_partial = remove && summary.outcomes.contains_key(&Outcome::Excluded);
        has_failed = summary.failed();
    });
    let has_strangers =
        site.target().keys().any(|file| is_page(file) && !site.files().contains_key(file));
    // A page that this run has not written may still load them.
    if has_failed || is_partial || has_strangers {
        for file in site.files().keys().filter(is_old) {
            site.attempt(file, || site.keep(file));
        }
        return;
    }
    let is_owed = |file: &Path| {
        let is_needed =
            |bytes: Vec<u8>| Asset::serves_cached_pages(&file.to_string_lossy(), &bytes);
        !remove && site.read_output(file).is_ok_and(is_needed)
    };
    for file in site.target().keys().filter(is_old).filter(|file| !is_owed(file)) {
        site.attempt(file, || site.put(file, None));
    }
}
