//! What `init` asks of the file system.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use hedgerow_build::{Disk, Kind, MANIFEST, MAX_BYTES, is_page};

const MAX_FOLDERS: usize = 2000;

/// Of a folder's entries. They are in lower case, since some file systems ignore case.
pub fn names(disk: &dyn Disk, folder: &Path) -> Vec<String> {
    let entries = disk.list(folder).unwrap_or_default();
    entries.iter().map(|(name, _)| name.to_string_lossy().to_lowercase()).collect()
}

pub fn exists(disk: &dyn Disk, path: &Path) -> bool {
    disk.resolve(path).is_ok()
}

pub fn has_index(disk: &dyn Disk, folder: &Path) -> bool {
    names(disk, folder).iter().any(|name| name.starts_with("index.") && is_page(Path::new(name)))
}

/// The pages below a folder, the shallowest first. A build's copy inside it is passed over.
pub fn pages(disk: &dyn Disk, top: &Path) -> impl Iterator<Item = PathBuf> {
    let mut pending = VecDeque::from([top.to_owned()]);
    let folders = std::iter::from_fn(move || {
        let (folder, mut pages) = (pending.pop_front()?, Vec::new());
        for (name, kind) in disk.list(&folder).unwrap_or_default() {
            let is_foreign = name == "node_modules" || name.as_encoded_bytes().starts_with(b".");
            let path = folder.join(name);
            match kind {
                Kind::Folder if is_foreign || exists(disk, &path.join(MANIFEST)) => {}
                Kind::Folder => pending.push_back(path),
                Kind::File(..=MAX_BYTES) if is_page(&path) => pages.push(path),
                _ => {}
            }
        }
        Some(pages)
    });
    folders.take(MAX_FOLDERS).flatten()
}

/// The first of these paths below `top` that has a page. A `*` in one is any one name.
pub fn first_built(disk: &dyn Disk, top: &Path, paths: &[impl AsRef<str>]) -> Option<PathBuf> {
    let expand = |path: &str| {
        let Some((start, end)) = path.split_once("/*") else { return vec![top.join(path)] };
        let entries = disk.list(&top.join(start)).unwrap_or_default();
        let within = |name| top.join(start).join(name).join(end.trim_start_matches('/'));
        entries.into_iter().map(|(name, _)| within(name)).collect()
    };
    paths.iter().flat_map(|it| expand(it.as_ref())).find(|it| pages(disk, it).next().is_some())
}

/// For the protected copy, so that a build replaces nothing.
pub fn free_name(disk: &dyn Disk) -> String {
    let taken = names(disk, Path::new("."));
    let numbered = (2..).map(|number| format!("protected-{number}"));
    let mut names = std::iter::once("protected".to_owned()).chain(numbered);
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}
