//! Chooses for a folder, which may hold a project or the pages that one has built.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hedgerow_build::{Disk, is_page, path_of};
use hedgerow_contacts::Format;
use serde_json::Value;

use crate::choice::{Choice, Seen, Way};
use crate::tools::{self, Makes};
use crate::{Error, files};

/// Where generators are often told to write.
const OUTPUTS: [&str; 6] = ["dist", "build", "_site", "out", "_build/html", "docs/_build/html"];
/// These hold a site too, but in a generator's project they may hold its sources.
const ROOTS: [&str; 6] = ["public", "public_html", "site", "www", "htdocs", "docs"];
/// The ends of names that show a project's folder, which a build must not copy for publishing.
const PRIVATE: [&str; 6] = ["node_modules", ".key", ".pem", ".db", ".sqlite", ".sqlite3"];
/// A sample is enough to say what is at stake.
pub const MAX_PAGES: usize = 200;

pub fn of_folder(disk: &dyn Disk, place: &str) -> Result<Choice, Error> {
    if place.contains(char::is_control) {
        return Err(Error::Unprintable);
    }
    let top = Path::new(place);
    disk.list(top).map_err(|error| match error.kind() {
        ErrorKind::PermissionDenied => Error::Disk(top.into(), error),
        _ => Error::NoFolder(place.into()),
    })?;
    let tool = tools::of_project(|file| files::exists(disk, &top.join(file)), &package(disk, top)?);
    let exported = tool.and_then(|tool| files::first_built(disk, top, tool.exports.as_slice()));
    let upstream = |port| format!("http://localhost:{port}");
    let choice = |way, seen| Ok(Choice { place: place.into(), tool, way, seen });
    let dir = match (exported, tool.map(|tool| &tool.makes)) {
        (Some(dir), _) => dir,
        (_, Some(Makes::Server(port))) => {
            let way = Way::Proxy { upstream: upstream(port), is_running: false };
            return choice(way, Seen::default());
        }
        (_, Some(Makes::Middleware(port))) => {
            return choice(Way::Middleware { upstream: upstream(port) }, Seen::default());
        }
        (_, Some(Makes::Folder(own))) => files::first_built(disk, top, own)
            .or_else(|| files::first_built(disk, top, &OUTPUTS))
            .unwrap_or(top.join(&own[0])),
        _ => root(disk, place)?,
    };
    let seen = survey(disk, &dir);
    let dir = path_of(if dir == top { top } else { dir.strip_prefix(".").unwrap_or(&dir) });
    let (out, is_built) = (files::free_name(disk), seen.pages > 0);
    choice(Way::Build { dir, out, is_built, site: None }, seen)
}

fn package(disk: &dyn Disk, top: &Path) -> Result<Value, Error> {
    let file = top.join("package.json");
    let Ok(bytes) = disk.read(&file) else { return Ok(Value::Null) };
    serde_json::from_str(&hedgerow_config::text(&bytes)).map_err(|it| Error::Package(file, it))
}

/// The site's folder, where no tool says which it is. Pages that lie just anywhere below it may be
/// templates or reports, so they show no site.
fn root(disk: &dyn Disk, place: &str) -> Result<PathBuf, Error> {
    let (top, mut usual) = (Path::new(place), OUTPUTS.iter().chain(&ROOTS));
    let is_usual = usual.clone().any(|name| top.ends_with(name));
    let has_page = files::names(disk, top).iter().any(|name| is_page(Path::new(name)));
    let inner = usual.find_map(|name| Some(top.join(name)).filter(|it| files::has_index(disk, it)));
    let root = match inner {
        Some(inner) if !(is_usual || files::has_index(disk, top)) => inner,
        _ if has_page || is_usual && files::pages(disk, top).next().is_some() => top.into(),
        _ => return Err(Error::NoSite(place.into())),
    };
    let is_private =
        |name: &String| name.starts_with(".env") || PRIVATE.iter().any(|end| name.ends_with(end));
    match files::names(disk, &root).into_iter().find(is_private) {
        Some(name) => Err(Error::Private(root.join(name.replace(char::is_control, "?")))),
        None => Ok(root),
    }
}

fn survey(disk: &dyn Disk, folder: &Path) -> Seen {
    let (mut count, mut contacts) = (0, BTreeSet::new());
    for html in files::pages(disk, folder).take(MAX_PAGES).filter_map(|it| disk.read(&it).ok()) {
        count += 1;
        contacts.extend(hedgerow_html::exposed_contacts(&html, Format::Markup, ""));
    }
    Seen { pages: count, contacts: contacts.len() }
}
