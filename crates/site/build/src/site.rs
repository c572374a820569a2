//! A site's folder: which files it has, and the one way in which they are written.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Mutex;

use hedgerow_html::Asset;

use crate::disk::{Disk, Kind, Lock, SCRATCH};
use crate::error::Error;
use crate::options::Build;
use crate::summary::{Summary, Warning};

/// Files are held in memory whole, one for each core.
pub const MAX_BYTES: u64 = 32 << 20;
const COMPRESSED: [&str; 3] = ["gz", "br", "zst"];

/// Every entry of a folder, by its path from there.
pub type Listing = BTreeMap<PathBuf, Kind>;

pub struct Site<'a> {
    disk: &'a dyn Disk,
    from: PathBuf,
    to: PathBuf,
    files: Listing,
    /// Most sites have no compressed file, and are spared three searches for each page.
    has_compressed: bool,
    /// What `to` holds already, if it is another folder.
    out: Option<Listing>,
    dry_run: bool,
    /// The assets that this run's pages link.
    assets: Mutex<BTreeSet<PathBuf>>,
    removed: Mutex<BTreeSet<PathBuf>>,
    summary: Mutex<Summary>,
    _locks: Vec<Lock>,
}

pub fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn is_page(file: &Path) -> bool {
    matches!(extension(file).as_str(), "html" | "htm" | "xhtml")
}

/// With slashes, as in a URL.
pub fn path_of(file: &Path) -> String {
    file.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

pub fn is_compressed(file: &Path) -> bool {
    COMPRESSED.contains(&&*extension(file))
}

pub fn is_asset(file: &Path) -> bool {
    file.to_str().is_some_and(Asset::is_ours)
}

/// What a build that was killed has left behind.
fn is_scratch(name: &str) -> bool {
    name.strip_prefix(SCRATCH).is_some_and(|random| {
        matches!(random.len(), 6 | 12) && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

impl<'a> Site<'a> {
    pub fn open(disk: &'a dyn Disk, build: &Build, dry_run: bool) -> Result<Self, Error> {
        let usage = || Error::Usage("name the folder of the built site: hedgerow build DIR".into());
        let dir = build.dir.as_ref().ok_or_else(usage)?;
        let from = disk.resolve(dir).map_err(|error| Error::Disk(dir.clone(), error))?;
        let (to, exists) = match build.out.as_ref().map(|out| (out, disk.resolve(out))) {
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
        // In one order, so that two builds cannot wait for each other.
        let folders: BTreeSet<_> = [&from].into_iter().chain(exists.then_some(&to)).collect();
        let lock = |folder: &PathBuf| {
            disk.lock(folder).map_err(|error| Error::Disk(folder.clone(), error))
        };
        let _locks = folders.into_iter().map(lock).collect::<Result<_, _>>()?;
        // The build that held the lock may have made it.
        let exists = exists || disk.resolve(&to).is_ok();
        let summary = Mutex::new(Summary { dry_run, ..Summary::default() });
        let (files, assets) = (Listing::new(), Mutex::default());
        let (out, has_compressed, removed) = (None, false, Mutex::default());
        let mut site = Self {
            disk,
            from,
            to,
            files,
            has_compressed,
            out,
            dry_run,
            assets,
            removed,
            summary,
            _locks,
        };
        site.files = site.list(&site.from)?;
        site.has_compressed = site.files.keys().any(|file| is_compressed(file));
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
                if kind != Kind::Folder && name.to_str().is_some_and(is_scratch) {
                    if !self.dry_run && root == self.to {
                        self.attempt(&path, || self.disk.remove(&root.join(&path)));
                    }
                    continue;
                }
                pending.extend((kind == Kind::Folder).then(|| path.clone()));
                listing.insert(path, kind);
            }
        }
        Ok(listing)
    }

    pub fn note(&self, change: impl FnOnce(&mut Summary)) {
        change(&mut self.summary.lock().expect("a panic would have spread"));
    }

    /// One bad file is named, and the rest go on.
    pub fn attempt<T, E: ToString>(
        &self,
        file: &Path,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Option<T> {
        let fail = |error: E| {
            self.note(|summary| {
                summary.failures.push(format!("{}: {}", file.display(), error.to_string()))
            })
        };
        work().map_err(fail).ok()
    }

    pub fn target(&self) -> &Listing {
        self.out.as_ref().unwrap_or(&self.files)
    }

    pub fn sized(&self) -> impl Iterator<Item = (&Path, u64)> {
        self.files.iter().filter_map(|(file, kind)| {
            if let Kind::File(size) = kind { Some((&**file, *size)) } else { None }
        })
    }

    /// The files that the output holds once this run is over, but for those that it adds.
    pub fn output(&self) -> impl Iterator<Item = (&Path, u64)> {
        let removed = self.removed.lock().expect("a panic would have spread").clone();
        let own = self.out.iter().flatten().filter(|(file, _)| !self.files.contains_key(*file));
        let own = own.filter_map(|(file, kind)| match kind {
            Kind::File(size) => Some((&**file, *size)),
            _ => None,
        });
        self.sized().chain(own).filter(move |(file, _)| !removed.contains(*file))
    }

    /// Makes the folders of `--out`.
    pub fn prepare(&self) -> Result<(), Error> {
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
        for folder in folders
            .chain([Path::new("")])
            .filter(|_| !self.dry_run)
            .map(|folder| self.to.join(folder))
        {
            self.disk.make_folder(&folder).map_err(|error| Error::Disk(folder, error))?;
        }
        Ok(())
    }

    /// Makes the output hold `bytes` under this name, or nothing.
    pub fn put(&self, file: &Path, bytes: Option<&[u8]>) -> io::Result<()> {
        let path = self.to.join(file);
        if bytes.is_none() {
            self.removed.lock().expect("a panic would have spread").insert(file.into());
        }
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

    pub fn make_folder(&self, folder: &Path) -> io::Result<()> {
        if self.dry_run { Ok(()) } else { self.disk.make_folder(&self.to.join(folder)) }
    }

    pub fn drop_folder_if_empty(&self, folder: &Path) {
        if !self.dry_run {
            self.disk.remove_folder(&self.to.join(folder)).ok();
        }
    }

    /// Writes an asset for the first page that links it. Others wait until it is there.
    pub fn provide(&self, asset: &Asset) -> io::Result<()> {
        let mut provided = self.assets.lock().expect("a panic would have spread");
        let file = Path::new(asset.name());
        if !provided.contains(file) {
            self.put(file, Some(asset.content().as_bytes()))?;
            provided.insert(file.into());
        }
        Ok(())
    }

    pub fn has_provided(&self, file: &Path) -> bool {
        self.assets.lock().expect("a panic would have spread").contains(file)
    }

    /// Carries a file over to `--out` as it is.
    pub fn keep(&self, file: &Path) -> io::Result<()> {
        if self.out.is_none() || self.dry_run {
            return Ok(());
        }
        self.disk.copy(&self.from.join(file), &self.to.join(file))
    }

    pub fn warn_of_stale_copies(&self, file: &Path) {
        for suffix in COMPRESSED.into_iter().filter(|_| self.has_compressed) {
            let copy = file.with_added_extension(suffix);
            if self.files.contains_key(&copy) {
                self.warn(Warning::Compressed, copy.display());
            }
        }
    }

    /// Whether it is a compressed copy of a file that this run has changed.
    pub fn is_stale_copy(&self, file: &Path) -> bool {
        let mut is_named = false;
        if is_compressed(file) {
            self.note(|summary| {
                is_named = summary.has_warned(&Warning::Compressed, file.display())
            });
        }
        is_named
    }

    pub fn warn(&self, warning: Warning, about: impl Display) {
        self.note(|summary| summary.warn(warning, about));
    }

    pub fn files(&self) -> &Listing {
        &self.files
    }

    pub fn source(&self) -> &Path {
        &self.from
    }

    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    pub fn is_in_place(&self) -> bool {
        self.out.is_none()
    }

    /// As the source has it.
    pub fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.disk.read(&self.from.join(file))
    }

    pub fn read_output(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.disk.read(&self.to.join(file))
    }

    pub fn into_summary(self) -> Summary {
        let mut summary = self.summary.into_inner().expect("a panic would have spread");
        summary.changed.sort();
        summary.changed.dedup();
        summary.withheld.sort();
        summary.withheld.dedup();
        summary.failures.sort();
        summary
    }
}
