//! The steps of a build, in their order.
//!
//! An asset is written ahead of the first page that links it, and old ones go last, so a site that
//! is being served works at every moment.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use hedgerow_html::{Asset, Page};
use rayon::prelude::*;

use crate::disk::Kind;
use crate::error::Error;
use crate::host::Host;
use crate::options::{Arguments, Config};
use crate::plan::Plan;
use crate::site::{Site, extension, is_asset, is_page};
use crate::summary::{Summary, Warning};
use crate::{leaks, robots};

/// Pages are held in memory whole, one for each core.
const MAX_BYTES: u64 = 32 << 20;
const ROBOTS: &str = "robots.txt";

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

/// `config` takes the place of the settings file.
pub fn build(host: &Host, arguments: Arguments, config: Option<Config>) -> Result<Summary, Error> {
    let read = |file: &Path| host.disk.read(file);
    let (remove, dry_run) = (arguments.remove, arguments.dry_run);
    let config = config.map_or_else(|| Config::load(arguments.config.as_deref(), &read), Ok)?;
    let config = arguments.over(config)?;
    let site = Site::open(host.disk, &config, dry_run)?;
    // With no plan, a build only takes out the work of earlier ones.
    let plan = if remove { None } else { Some(Plan::new(host, &config, config.snapshot(&read)?)?) };

    site.prepare()?;
    let values = rewrite_pages(&site, plan.as_ref(), host.progress);
    keep_other_files(&site);
    site.attempt(Path::new(ROBOTS), || write_robots(&site, Some(&config).filter(|_| !remove)));
    if let Some(plan) = &plan {
        search_for_leaks(&site, plan, values)?;
    }
    drop_old_assets(&site);

    let source = site.source().to_owned();
    let mut summary = site.into_summary();
    let has_selector = config.veil.is_some_and(|veil| veil.selector.is_some());
    if has_selector && !remove && !summary.selected && !summary.failed() {
        summary.warn(Warning::VeilUnused, source.display());
    }
    Ok(summary)
}

/// Returns the values that were veiled.
fn rewrite_pages(
    site: &Site,
    plan: Option<&Plan>,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Vec<String> {
    let pages: Vec<_> = site.sized().filter(|(file, _)| is_page(file)).collect();
    let done = AtomicUsize::new(0);
    let values = pages.par_iter().flat_map_iter(|&(file, size)| {
        let work = || rewrite_page(site, file, size, plan).inspect_err(|_| drop(site.keep(file)));
        let values = site.attempt(file, work);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, pages.len());
        values.unwrap_or_default()
    });
    values.collect()
}

fn rewrite_page(
    site: &Site,
    file: &Path,
    size: u64,
    plan: Option<&Plan>,
) -> Result<Vec<String>, PageError> {
    if size > MAX_BYTES {
        return Err(PageError::TooLarge);
    }
    let before = site.read(file)?;
    let Page { bytes, report } = match plan {
        Some(plan) => plan.rewrite(&before, file, site.files())?,
        None => hedgerow_html::restore(&before, None)?,
    };
    let is_linked = |asset: &&Asset| report.assets.iter().any(|name| name == asset.name());
    for asset in plan.into_iter().flat_map(Plan::assets).filter(is_linked) {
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
        for warning in report.warnings {
            summary.warn(warning.into(), file.display());
        }
    });
    Ok(report.secrets.iter().flat_map(|secret| leaks::values(&secret.0)).collect())
}

fn keep_other_files(site: &Site) {
    site.files().par_iter().for_each(|(file, kind)| match kind {
        Kind::Folder => {}
        Kind::File(_) if is_page(file) || is_asset(file) || file == ROBOTS => {}
        _ => {
            if *kind == Kind::Link {
                site.warn(Warning::Link, file.display());
            }
            site.attempt(file, || site.keep(file));
        }
    });
}

fn write_robots(site: &Site, config: Option<&Config>) -> io::Result<()> {
    let (file, build) = (Path::new(ROBOTS), config.map(|config| &config.build));
    let signals = build.and_then(|build| build.robots.as_ref());
    let before = match site.files().get(file) {
        Some(Kind::File(_)) => Some(site.read(file)?),
        Some(_) if signals.is_some() => return Err(io::Error::other("is not a plain file")),
        Some(_) => return Ok(()),
        None => None,
    };
    let mut bytes = before.as_deref().and_then(robots::restore);
    if let Some(signals) = signals {
        if bytes.as_ref().is_some_and(|bytes| bytes.contains(&0)) {
            site.keep(file)?;
            return Err(io::Error::other("is not UTF-8, which crawlers expect"));
        }
        let (merged, has_own) = robots::merge(bytes.as_deref(), signals);
        bytes = Some(merged);
        if has_own {
            site.warn(Warning::OwnSignals, ROBOTS);
        }
        if build.and_then(|build| build.base.as_ref()).is_some_and(|base| base.as_str() != "/") {
            site.warn(Warning::RobotsBelowRoot, ROBOTS);
        }
    }
    if bytes != before {
        site.warn_of_stale_copies(file);
    }
    // A robots.txt that is only in `--out` may be the owner's.
    if bytes.is_none() && before.is_none() { Ok(()) } else { site.put(file, bytes.as_deref()) }
}

/// Names every file that still holds one of the values.
fn search_for_leaks(site: &Site, plan: &Plan, values: Vec<String>) -> Result<(), Error> {
    if values.is_empty() {
        return Ok(());
    }
    let search =
        leaks::Search::new(values.into_iter()).map_err(|error| Error::Usage(error.to_string()))?;
    let as_served = |file: &Path| {
        if !site.is_dry_run() {
            return site.read_output(file).ok();
        }
        let bytes = site.read(file).ok()?;
        let page = is_page(file).then(|| plan.rewrite(&bytes, file, site.files()).ok()).flatten();
        Some(page.map_or(bytes, |page| page.bytes))
    };
    let files =
        site.sized().filter(|(file, _)| !is_asset(file) && leaks::may_hold_text(&extension(file)));
    files.collect::<Vec<_>>().into_par_iter().for_each(|(file, size)| {
        let is_readable = size <= MAX_BYTES && !matches!(extension(file).as_str(), "br" | "zst");
        match is_readable.then(|| as_served(file)).flatten().map(|bytes| search.find(&bytes)) {
            None => site.warn(Warning::NotSearched, file.display()),
            Some(Some(found)) => site.warn(Warning::Leak, format!("{}: {found}", file.display())),
            Some(None) => {}
        }
    });
    Ok(())
}

fn drop_old_assets(site: &Site) {
    let is_old = |file: &&PathBuf| is_asset(file) && !site.has_provided(file);
    // A page that failed may still load them.
    if site.has_failed() {
        for file in site.files().keys().filter(is_old) {
            site.attempt(file, || site.keep(file));
        }
    } else {
        for file in site.target().keys().filter(is_old) {
            site.attempt(file, || site.put(file, None));
        }
    }
}
