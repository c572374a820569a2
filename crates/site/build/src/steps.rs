//! The steps of a build, in their order.
//!
//! An asset is written ahead of the first page that links it, and old ones go last, so a site that
//! is being served works at every moment.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use hedgerow_config::{Config, DEFAULT_FILE};
use hedgerow_contacts::Format;
use hedgerow_crawlers::Policy;
use hedgerow_html::{Asset, Outcome, Page, Report};
use rayon::prelude::*;

use crate::channels::{Channels, is_channel};
use crate::disk::Kind;
use crate::error::Error;
use crate::host::Host;
use crate::options::{Arguments, Sections};
use crate::pages::Pages;
use crate::remains::Remains;
use crate::site::{MAX_BYTES, Site, is_asset, is_compressed, is_page};
use crate::summary::{Summary, Warning};
use crate::{hashes, leaks, stale, twins};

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
    let (values, unveiled) = rewrite_pages(&site, &pages, host.progress);
    let remains = Remains::new(&site, &pages, values, build.scrub)?;
    let withhold = |file: &Path, bytes| match &remains {
        Some(remains) => remains.withhold(file, bytes),
        None => bytes,
    };
    for (file, bytes) in unveiled.into_iter().flatten() {
        site.attempt(file, || site.put(file, Some(&withhold(file, bytes))));
    }
    keep_other_files(&site, &pages, &channels, remains.as_ref());
    if !site.is_in_place() {
        site.attempt(Path::new(stale::MANIFEST), || stale::remove(&site, remove));
    }
    remains.iter().for_each(|remains| {
        remains.search(|file| {
            let bytes = site.read(file).ok()?;
            match is_page(file).then(|| pages.rewrite(&bytes, file, site.files()).ok()?).flatten() {
                Some(page) if !needs_withholding(&page.report) => Some(page.bytes),
                _ => Some(withhold(file, bytes)),
            }
        });
    });
    for (list, _) in site.sized().filter(|(file, _)| hashes::is_list(file)) {
        site.attempt(list, || hashes::write(&site, list));
    }
    drop_old_assets(&site, remove);

    let source = site.source().to_owned();
    let mut summary = site.into_summary();
    if has_selector && !summary.selected && summary.failures.is_empty() {
        summary.warn(Warning::VeilUnused, source.display());
    }
    Ok(summary)
}

/// A page that is yet to be written, since it could not be veiled.
type Unveiled<'a> = Option<(&'a Path, Vec<u8>)>;

/// An AMP page, a redirect or a feed takes no veil.
fn needs_withholding(report: &Report) -> bool {
    matches!(report.outcome, Outcome::NotAPage | Outcome::Redirect) && !report.veiled
}

/// Returns the values that were veiled too.
fn rewrite_pages<'a>(
    site: &'a Site,
    pages: &Pages,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> (Vec<String>, Vec<Unveiled<'a>>) {
    let files: Vec<_> = site.sized().filter(|(file, _)| is_page(file)).collect();
    let done = AtomicUsize::new(0);
    let results = files.par_iter().map(|&(file, size)| {
        let result = site.attempt(file, || rewrite_page(site, file, size, pages));
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
        result.unwrap_or_else(|| {
            let is_copied = !site.is_in_place() && size <= MAX_BYTES;
            let bytes = is_copied.then(|| site.read(file).ok()).flatten();
            if bytes.is_none() {
                site.keep(file).ok();
            }
            (Vec::new(), bytes.map(|bytes| (file, bytes)))
        })
    });
    let (values, unveiled): (Vec<_>, _) = results.unzip();
    (values.concat(), unveiled)
}

/// Whether the page that is in the output now hides something that its successor gives away.
fn lifts_veil(site: &Site, pages: &Pages, file: &Path, before: &[u8], page: &Page) -> bool {
    let is_covered = pages.veils_contacts() && pages.protects(file);
    let may_be = !is_covered && site.target().contains_key(file);
    let read =
        || if site.is_in_place() { Some(before.into()) } else { site.read_output(file).ok() };
    let earlier: Option<Vec<u8>> = may_be.then(read).flatten();
    earlier.filter(|earlier| hedgerow_html::has_veil(earlier)).is_some_and(|earlier| {
        let exposed = |bytes| hedgerow_html::exposed_contacts(bytes, Format::Markup, "").len();
        pages.veiling().is_none()
            || !pages.protects(file)
            || exposed(&page.bytes) > exposed(&earlier)
    })
}

fn rewrite_page<'a>(
    site: &Site,
    file: &'a Path,
    size: u64,
    pages: &Pages,
) -> Result<(Vec<String>, Unveiled<'a>), PageError> {
    if size > MAX_BYTES {
        return Err(PageError::TooLarge);
    }
    let before = site.read(file)?;
    let Some(page) = pages.rewrite(&before, file, site.files())? else {
        site.note(|summary| *summary.outcomes.entry(Outcome::Excluded).or_default() += 1);
        return Ok(site.keep(file).map(|()| Default::default())?);
    };
    if !pages.is_removing() && lifts_veil(site, pages, file, &before, &page) {
        site.warn(Warning::Unveiled, file.display());
    }
    let Page { bytes, report } = page;
    let is_linked = |asset: &&Asset| report.assets.iter().any(|name| name == asset.name());
    for asset in pages.assets().filter(is_linked) {
        site.provide(asset).map_err(|error| PageError::Asset(asset.name().into(), error))?;
    }
    let changed = bytes != before;
    let waits = pages.veiling().is_some() && needs_withholding(&report);
    if !waits && (changed || !site.is_in_place()) {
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
    let values = report.secrets.iter().flat_map(|secret| leaks::values(&secret.0)).collect();
    Ok((values, waits.then_some((file, bytes))))
}

fn keep_other_files(site: &Site, pages: &Pages, channels: &Channels, remains: Option<&Remains>) {
    let keep = |(file, kind): (&PathBuf, &Kind)| match kind {
        Kind::Folder => {}
        Kind::File(_) if is_page(file) || is_asset(file) || hashes::is_list(file) => {}
        _ if is_channel(file) || file == Path::new(stale::MANIFEST) => {}
        // It may hold a database's password, so a copy that is to be published goes without it.
        _ if file == Path::new(DEFAULT_FILE) && !site.is_in_place() => {
            site.attempt(file, || site.put(file, None));
        }
        Kind::File(_) if let Some(owner) = twins::owner(site, file) => {
            let withhold = |bytes| remains.iter().fold(bytes, |bytes, it| it.withhold(file, bytes));
            site.attempt(file, || {
                twins::write(site, pages, channels.terms(), file, &owner, withhold)
            });
        }
        Kind::File(..=MAX_BYTES)
            if let Some(remains) = remains.filter(|it| it.format(file).is_some()) =>
        {
            site.attempt(file, || site.put(file, Some(&remains.withhold(file, site.read(file)?))));
        }
        // It would give away all that its file now hides.
        _ if remains.is_some() && !site.is_in_place() && site.is_stale_copy(file) => {
            site.attempt(file, || site.put(file, None));
        }
        _ => {
            if *kind == Kind::Link {
                site.warn(Warning::Link, file.display());
            }
            site.attempt(file, || site.keep(file));
        }
    };
    // Whether a compressed copy is stale is known only once its file is written.
    let (copies, others): (Vec<_>, Vec<_>) =
        site.files().iter().partition(|(file, _)| is_compressed(file));
    others.into_par_iter().for_each(keep);
    copies.into_par_iter().for_each(keep);
}

fn drop_old_assets(site: &Site, remove: bool) {
    let is_old = |file: &&PathBuf| is_asset(file) && !site.has_provided(file);
    let (mut is_partial, mut has_failed) = (false, false);
    site.note(|summary| {
        is_partial = remove && summary.outcomes.contains_key(&Outcome::Excluded);
        has_failed = !summary.failures.is_empty();
    });
    let has_strangers =
        site.output().any(|(file, _)| is_page(file) && !site.files().contains_key(file));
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
