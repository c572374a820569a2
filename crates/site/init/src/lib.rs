//! `hedgerow init`: chooses how to protect a site, and writes its first `hedgerow.toml`.
//!
//! [`of_folder`] and [`of_page`] look at a site, and give a [`Choice`]. [`init`] writes the
//! settings for that, and returns what to tell the owner. What is known of generators and
//! frameworks is in `data/tools.toml`.
//!
//! It uses no network, and reaches files only through a [`Disk`], so that `npx hedgerow` runs the
//! same code.

mod choice;
mod files;
mod folder;
mod page;
mod settings;
mod tools;
mod words;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub use choice::Choice;
use choice::{Settings, Way};
pub use folder::of_folder;
use hedgerow_build::Disk;
use hedgerow_config::DEFAULT_FILE;
pub use page::{is_address, is_generated, of_page};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{file}: {1}", file = .0.display())]
    Disk(PathBuf, io::Error),
    #[error("{file}: {1}", file = .0.display())]
    Package(PathBuf, serde_json::Error),
    #[error(
        "{0} is not a folder. Name your site's folder, or its address with http:// or https://"
    )]
    NoFolder(String),
    #[error(
        "found no site and no known framework in `{0}`. Name the folder of your built pages, or \
         the address where your site runs"
    )]
    NoSite(String),
    #[error(
        "a build would copy {} for publishing, since it is beside your pages. Name a folder that \
         holds only public files, or the address where your site runs",
        .0.display()
    )]
    Private(PathBuf),
    #[error("the folder's name has a control character, which a command could not show")]
    Unprintable,
}

/// Writes `hedgerow.toml` in the current folder, unless there is one. `builder` is how the owner
/// runs a build.
pub fn init(disk: &dyn Disk, choice: &Choice, builder: &str) -> Result<String, Error> {
    let (here, file) = (Path::new("."), Path::new(".").join(DEFAULT_FILE));
    let failed = |error| Error::Disk(DEFAULT_FILE.into(), error);
    let _lock = disk.lock(here).map_err(failed)?;
    // The proxy keeps its database beside its settings.
    let is_proxy = matches!(choice.way, Way::Proxy { .. } | Way::Middleware { .. });
    let is_settings = |(name, _): &(OsString, _)| name.eq_ignore_ascii_case(DEFAULT_FILE);
    let is_published = |folder: &Path| {
        let tool = tools::of_project(|file| files::exists(disk, &folder.join(file)), &().into());
        tool.is_some_and(|tool| tool.published)
    };
    let settings = match settings::text(&choice.way) {
        None => Settings::Needless,
        _ if is_proxy && disk.resolve(here).map_err(failed)?.ancestors().any(is_published) => {
            Settings::WouldBePublished
        }
        _ if disk.list(here).map_err(failed)?.iter().any(is_settings) => Settings::LeftAsItIs,
        Some(text) => {
            disk.write(&file, text.as_bytes(), None).map_err(failed)?;
            Settings::Written
        }
    };
    Ok(words::advice(choice, settings, builder))
}
