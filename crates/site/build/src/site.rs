//! A whole site: which files there are, and in what order they are written.
//!
//! New assets come first and old ones go last, so a site that is being served works at every moment.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::assets::Asset;
use crate::disk::{Disk, Kind};
use crate::options::{Arguments, Config};
use crate::page::{self, Page, Plan, Refusal};
use crate::summary::{Outcome, Summary, Warning};
use crate::{Error, leaks, robots};

/// Pages are held in memory whole, one for each core.
const MAX_BYTES: u64 = 32 << 20;
const ROBOTS: &str = "robots.txt";

/// Every entry of a folder, by its path from there.
pub type Listing = BTreeMap<PathBuf, Kind>;

/// What a build needs from the program that runs it.
pub struct Host<'a> {
    pub disk: &'a dyn Disk,
    /// `pkg/hedgerow.js`.
    pub bundle: &'a str,
    /// `pkg/unveil.js`.
    pub unveil: &'a str,
    /// Stands in for `--seed`.
    pub random: u64,
    /// Called with the pages done, and the pages in all.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

#[cfg(not(target_arch = "wasm32"))]
impl<'a> Host<'a> {
    /// This machine's files, and the bundle of this version.
    pub fn native(random: u64, progress: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        let (bundle, unveil) = (
            include_str!("../../../../pkg/hedgerow.js"),
            include_str!("../../../../pkg/unveil.js"),
        );
        Self { disk: &crate::Native, bundle, unveil, random, progress }
    }
}

/// `config` takes the place of the settings file.
pub fn build(host: &Host, arguments: Arguments, config: Option<Config>) -> Result<Summary, Error> {
    let read = |file: &Path| host.disk.read(file);
    let (remove, dry_run) = (arguments.remove, arguments.dry_run);
    let config = config.map_or_else(|| Config::load(arguments.config.as_deref(), &read), Ok)?;
    let config = arguments.over(config)?;
    let site = Site::open(host.disk, &config, dry_run)?;
    let plan = (!remove)
        .then(|| Plan::new(host, &config, config.snapshot(&read)?, &site.files))
        .transpose()?;

    site.prepare()?;
    for asset in plan.iter().flat_map(Plan::assets) {
        let name = Path::new(&asset.name);
        site.put(name, Some(asset.content.as_bytes()))
            .map_err(|error| Error::Disk(site.to.join(name), error))?;
    }
    let values = site.pages(plan.as_ref(), host.progress);
    site.others();
    site.attempt(Path::new(ROBOTS), || site.robots(Some(&config).filter(|_| !remove)));
    if let Some(plan) = &plan {
        site.search(plan, values)?;
    }
    site.drop_old_assets(plan.as_ref());

    let mut summary = site.summary.into_inner().expect("a panic would have spread");
    summary.changed.sort();
    summary.failures.sort();
    if config.veil.is_some() && !remove && summary.veiled == 0 && !summary.failed() {
        summary.warn(Warning::VeilUnused, site.from.display());
    }
    Ok(summary)
}

struct Site<'a> {
    disk: &'a dyn Disk,
    from: PathBuf,
    to: PathBuf,
    files: Listing,
    /// What `to` holds already, if it is another folder.
    out: Option<Listing>,
    dry_run: bool,
    summary: Mutex<Summary>,
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn is_page(file: &Path) -> bool {
    matches!(extension(file).as_str(), "html" | "htm")
}

fn is_asset(file: &Path) -> bool {
    file.to_str().is_some_and(Asset::is_ours)
}

impl<'a> Site<'a> {
    fn open(disk: &'a dyn Disk, config: &Config, dry_run: bool) -> Result<Self, Error> {
        let usage = || Error::Usage("name the folder of the built site: hedgerow build DIR".into());
        let dir = config.build.dir.as_ref().ok_or_else(usage)?;
        let from = disk.resolve(dir).map_err(|error| Error::Disk(dir.clone(), error))?;
        let (to, exists) = match config.build.out.as_ref().map(|out| (out, disk.resolve(out))) {
            None => (from.clone(), true),
            Some((_, Ok(to))) => (to, true),
            Some((out, Err(error))) if error.kind() == ErrorKind::NotFound => (out.clone(), false),
            Some((out, Err(error))) => return Err(Error::Disk(out.clone(), error)),
        };
        if from != to && from.starts_with(&to) {
            return Err(Error::Usage(
                "--out must not hold DIR, whose files it could overwrite".into(),
            ));
        }
        let summary = Mutex::new(Summary { dry_run, ..Summary::default() });
        let mut site = Self { disk, from, to, files: Listing::new(), out: None, dry_run, summary };
        site.files = site.list(&site.from)?;
        if !site.files.keys().any(|file| is_page(file)) {
            return Err(Error::Usage(format!("{} holds no .html or .htm file", dir.display())));
        }
        if site.from != site.to {
            site.out = Some(if exists { site.list(&site.to)? } else { Listing::new() });
        }
        Ok(site)
    }

    fn list(&self, root: &Path) -> Result<Listing, Error> {
        let (mut listing, mut pending) = (Listing::new(), vec![PathBuf::new()]);
        while let Some(folder) = pending.pop() {
            let entries = match self.disk.list(&root.join(&folder)) {
                Err(error) if listing.is_empty() => return Err(Error::Disk(root.into(), error)),
                entries => self.attempt(&folder, || entries).unwrap_or_default(),
            };
            for (name, kind) in entries {
                let path = folder.join(&name);
                if name == ".git" || kind == Kind::Folder && root.join(&path) == self.to {
                    continue;
                }
                pending.extend((kind == Kind::Folder).then(|| path.clone()));
                listing.insert(path, kind);
            }
        }
        Ok(listing)
    }

    fn note(&self, change: impl FnOnce(&mut Summary)) {
        change(&mut self.summary.lock().expect("a panic would have spread"));
    }

    /// One bad file is named, and the rest go on.
    fn attempt<T, E: ToString>(
        &self,
        file: &Path,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Option<T> {
        let fail = |error: E| {
            self.note(|it| it.failures.push(format!("{}: {}", file.display(), error.to_string())))
        };
        work().map_err(fail).ok()
    }

    fn target(&self) -> &Listing {
        self.out.as_ref().unwrap_or(&self.files)
    }

    fn sized(&self) -> impl Iterator<Item = (&Path, u64)> {
        self.files.iter().filter_map(|(file, kind)| {
            if let Kind::File(size) = kind { Some((&**file, *size)) } else { None }
        })
    }

    /// Makes the folders of `--out`.
    fn prepare(&self) -> Result<(), Error> {
        let Some(out) = &self.out else { return Ok(()) };
        let folders = self
            .files
            .iter()
            .filter(|(_, kind)| **kind == Kind::Folder)
            .map(|(folder, _)| &**folder);
        if let Some(link) = folders.clone().find(|folder| out.get(*folder) == Some(&Kind::Link)) {
            return Err(Error::Usage(format!(
                "{} is a link, and links are not followed",
                self.to.join(link).display()
            )));
        }
        for folder in
            folders.chain([Path::new("")]).filter(|_| !self.dry_run).map(|it| self.to.join(it))
        {
            self.disk.make_folder(&folder).map_err(|error| Error::Disk(folder, error))?;
        }
        Ok(())
    }

    /// Makes the output hold `bytes` under this name, or nothing.
    fn put(&self, file: &Path, bytes: Option<&[u8]>) -> io::Result<()> {
        let path = self.to.join(file);
        let unchanged = match (self.target().get(file), bytes) {
            (Some(Kind::File(size)), Some(bytes)) => {
                *size == bytes.len() as u64 && self.disk.read(&path)? == bytes
            }
            (found, bytes) => found.is_none() && bytes.is_none(),
        };
        if unchanged {
            return Ok(());
        }
        let like =
            matches!(self.files.get(file), Some(Kind::File(_))).then(|| self.from.join(file));
        match bytes {
            _ if self.dry_run => {}
            Some(bytes) => self.disk.write(&path, bytes, like.as_deref())?,
            None => self.disk.remove(&path)?,
        }
        self.note(|summary| summary.changed.push(file.into()));
        Ok(())
    }

    /// Carries a file over to `--out` as it is.
    fn keep(&self, file: &Path) -> io::Result<()> {
        if self.out.is_none() || self.dry_run {
            return Ok(());
        }
        self.disk.copy(&self.from.join(file), &self.to.join(file))
    }

    fn warn_of_stale_copies(&self, file: &Path) {
        for suffix in ["gz", "br", "zst"] {
            let copy = file.with_added_extension(suffix);
            if self.files.contains_key(&copy) {
                self.note(|summary| summary.warn(Warning::Compressed, copy.display()));
            }
        }
    }

    /// Rewrites every page, and returns the values that were veiled.
    fn pages(&self, plan: Option<&Plan>, progress: &(dyn Fn(usize, usize) + Sync)) -> Vec<String> {
        let pages: Vec<_> = self.sized().filter(|(file, _)| is_page(file)).collect();
        let done = AtomicUsize::new(0);
        let values = pages.par_iter().flat_map_iter(|&(file, size)| {
            let values = self.attempt(file, || {
                self.page(file, size, plan).inspect_err(|_| drop(self.keep(file)))
            });
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, pages.len());
            values.unwrap_or_default()
        });
        values.collect()
    }

    fn page(&self, file: &Path, size: u64, plan: Option<&Plan>) -> Result<Vec<String>, Refusal> {
        if size > MAX_BYTES {
            return Err(Refusal::TooLarge);
        }
        let before = self.disk.read(&self.from.join(file))?;
        let Page { bytes, outcome, veiled, values, warnings } = page::rewrite(&before, file, plan)?;
        let changed = bytes != before;
        if changed || self.out.is_some() {
            self.put(file, Some(&bytes))?;
        }
        if changed {
            self.warn_of_stale_copies(file);
        }
        self.note(|summary| {
            let outcome =
                if outcome == Outcome::Removed && !changed { Outcome::Untouched } else { outcome };
            *summary.outcomes.entry(outcome).or_default() += 1;
            summary.veiled += usize::from(veiled);
            warnings.into_iter().for_each(|warning| summary.warn(warning, file.display()));
        });
        Ok(values)
    }

    fn others(&self) {
        self.files.par_iter().for_each(|(file, kind)| match kind {
            Kind::Folder => {}
            Kind::File(_) if is_page(file) || is_asset(file) || file == ROBOTS => {}
            _ => {
                if *kind == Kind::Link {
                    self.note(|summary| summary.warn(Warning::Link, file.display()));
                }
                self.attempt(file, || self.keep(file));
            }
        });
    }

    fn robots(&self, config: Option<&Config>) -> io::Result<()> {
        let (file, signals) =
            (Path::new(ROBOTS), config.and_then(|config| config.build.robots.as_ref()));
        let before = match self.files.get(file) {
            Some(Kind::File(_)) => Some(self.disk.read(&self.from.join(file))?),
            Some(_) if signals.is_some() => return Err(io::Error::other("is not a plain file")),
            Some(_) => return Ok(()),
            None => None,
        };
        let mut bytes = before.as_deref().and_then(robots::restore);
        if let Some(signals) = signals {
            if bytes.as_ref().is_some_and(|bytes| bytes.contains(&0)) {
                return self
                    .keep(file)
                    .and(Err(io::Error::other("is not UTF-8, which crawlers expect")));
            }
            let (merged, has_own) = robots::merge(bytes.as_deref(), signals);
            bytes = Some(merged);
            let below_root =
                config.and_then(|it| it.build.base.as_ref()).is_some_and(|base| base.0 != "/");
            for (applies, warning) in
                [(has_own, Warning::OwnSignals), (below_root, Warning::RobotsBelowRoot)]
            {
                applies.then(|| self.note(|summary| summary.warn(warning, ROBOTS)));
            }
        }
        if bytes != before {
            self.warn_of_stale_copies(file);
        }
        // A robots.txt that is only in `--out` may be the owner's.
        if bytes.is_none() && before.is_none() { Ok(()) } else { self.put(file, bytes.as_deref()) }
    }

    /// Names every file that still holds one of the values.
    fn search(&self, plan: &Plan, values: Vec<String>) -> Result<(), Error> {
        if values.is_empty() {
            return Ok(());
        }
        let search = leaks::Search::new(values.into_iter())
            .map_err(|error| Error::Usage(error.to_string()))?;
        let files = self
            .sized()
            .filter(|(file, _)| !is_asset(file) && leaks::may_hold_text(&extension(file)));
        files.collect::<Vec<_>>().into_par_iter().for_each(|(file, size)| {
            if size > MAX_BYTES || matches!(extension(file).as_str(), "br" | "zst") {
                return self.note(|summary| summary.warn(Warning::NotSearched, file.display()));
            }
            let bytes = match self
                .disk
                .read(&if self.dry_run { &self.from } else { &self.to }.join(file))
            {
                Ok(bytes) if self.dry_run && is_page(file) => {
                    page::rewrite(&bytes, file, Some(plan)).map_or(bytes, |page| page.bytes)
                }
                Ok(bytes) => bytes,
                Err(_) => {
                    return self.note(|summary| summary.warn(Warning::NotSearched, file.display()));
                }
            };
            if let Some(found) = search.find(&bytes) {
                self.note(|summary| {
                    summary.warn(Warning::Leak, format!("{}: {found}", file.display()))
                });
            }
        });
        Ok(())
    }

    fn drop_old_assets(&self, plan: Option<&Plan>) {
        let is_old = |file: &&PathBuf| {
            is_asset(file) && plan.into_iter().flat_map(Plan::assets).all(|it| **file != it.name)
        };
        let mut failed = false;
        self.note(|summary| failed = summary.failed());
        // A page that failed may still load them.
        for file in if failed { &self.files } else { self.target() }.keys().filter(is_old) {
            self.attempt(file, || if failed { self.keep(file) } else { self.put(file, None) });
        }
    }
}
