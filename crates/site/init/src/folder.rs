//! Chooses for a folder, which may hold a project or the pages that one has built.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hedgerow_build::{Disk, Kind, MAX_BYTES, is_page, path_of};
use hedgerow_contacts::Format;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Error;
use crate::choice::{Choice, Seen, Way};
use crate::tools::{self, Makes};

/// Where generators are often told to write.
const OUTPUTS: [&str; 5] = ["dist", "build", "_site", "out", "docs/.vitepress/dist"];
/// These hold a site too, but in a generator's project they may hold its sources.
const ROOTS: [&str; 5] = ["public", "public_html", "site", "www", "htdocs"];
/// A sample is enough to say what is at stake.
pub const MAX_PAGES: usize = 200;
const MAX_FOLDERS: usize = 2000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Package {
    #[serde(default)]
    dependencies: BTreeMap<String, IgnoredAny>,
    #[serde(default)]
    dev_dependencies: BTreeMap<String, IgnoredAny>,
}

pub fn of_folder(disk: &dyn Disk, place: &str) -> Result<Choice, Error> {
    if place.contains(char::is_control) {
        return Err(Error::Unprintable);
    }
    let top = Path::new(place);
    let entries = disk.list(top).map_err(|error| match error.kind() {
        std::io::ErrorKind::PermissionDenied => Error::Disk(top.into(), error),
        _ => Error::NoFolder(place.into()),
    })?;
    let files = names(&entries);
    let tool = tools::of_project(&files, &packages(disk, top)?);
    let built = |names: &[&str]| {
        names.iter().map(|name| top.join(name)).find(|folder| has_pages(disk, folder))
    };
    let upstream = |port| format!("http://localhost:{port}");
    let choice = |way, seen| Ok(Choice { place: place.into(), tool, way, seen });
    let dir = match tool.map(|tool| &tool.makes) {
        Some(Makes::Server(port)) => {
            let way = Way::Proxy { upstream: upstream(port), is_running: false };
            return choice(way, Seen::default());
        }
        Some(Makes::Middleware(port)) => {
            return choice(Way::Middleware { upstream: upstream(port) }, Seen::default());
        }
        Some(Makes::Folder(own)) => built(&[own]).or(built(&OUTPUTS)).unwrap_or(top.join(own)),
        _ if files.iter().any(|name| is_page(Path::new(name))) => top.into(),
        _ => built(&OUTPUTS).or(built(&ROOTS)).unwrap_or(top.into()),
    };
    let seen = survey(disk, &dir);
    // A project with no known tool may have pages anywhere, as its templates or its manual.
    let is_project = dir == top && files.iter().any(|name| name == "package.json");
    if tool.is_none() && (seen.pages == 0 || is_project && !files.contains(&"index.html".into())) {
        return Err(Error::NoSite(place.into()));
    }
    let dir = path_of(if dir == top { top } else { dir.strip_prefix(".").unwrap_or(&dir) });
    choice(Way::Build { dir, out: free_name(disk), is_built: seen.pages > 0, site: None }, seen)
}

/// In lower case, since some file systems ignore it.
pub fn names(entries: &[(OsString, Kind)]) -> Vec<String> {
    entries.iter().map(|(name, _)| name.to_string_lossy().to_lowercase()).collect()
}

fn packages(disk: &dyn Disk, top: &Path) -> Result<Vec<String>, Error> {
    let file = top.join("package.json");
    let Ok(bytes) = disk.read(&file) else { return Ok(Vec::new()) };
    let Package { dependencies, dev_dependencies } =
        serde_json::from_str(&hedgerow_config::text(&bytes))
            .map_err(|error| Error::Package(file, error))?;
    Ok(dependencies.into_keys().chain(dev_dependencies.into_keys()).collect())
}

/// The pages below a folder, the shallowest first.
fn pages(disk: &dyn Disk, top: &Path) -> impl Iterator<Item = PathBuf> {
    let mut pending = VecDeque::from([top.to_owned()]);
    let folders = std::iter::from_fn(move || {
        let (folder, mut pages) = (pending.pop_front()?, Vec::new());
        for (name, kind) in disk.list(&folder).unwrap_or_default() {
            let is_foreign = name == "node_modules" || name.as_encoded_bytes().starts_with(b".");
            let path = folder.join(name);
            match kind {
                Kind::Folder if !is_foreign => pending.push_back(path),
                Kind::File(..=MAX_BYTES) if is_page(&path) => pages.push(path),
                _ => {}
            }
        }
        Some(pages)
    });
    folders.take(MAX_FOLDERS).flatten()
}

pub fn has_pages(disk: &dyn Disk, folder: &Path) -> bool {
    pages(disk, folder).next().is_some()
}

fn survey(disk: &dyn Disk, folder: &Path) -> Seen {
    let (mut count, mut contacts) = (0, BTreeSet::new());
    for html in pages(disk, folder).take(MAX_PAGES).filter_map(|page| disk.read(&page).ok()) {
        count += 1;
        contacts.extend(hedgerow_html::exposed_contacts(&html, Format::Markup, ""));
    }
    Seen { pages: count, contacts: contacts.len() }
}

/// For the protected copy, so that a build writes into no folder of the owner's.
pub fn free_name(disk: &dyn Disk) -> String {
    let is_free = |name: &String| {
        disk.resolve(Path::new(name)).is_err()
            || disk.resolve(&Path::new(name).join(hedgerow_build::MANIFEST)).is_ok()
    };
    let numbered = (2..).map(|number| format!("protected-{number}"));
    std::iter::once("protected".into()).chain(numbered).find(is_free).unwrap_or_default()
}
