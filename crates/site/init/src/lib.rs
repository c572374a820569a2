//! `hedgerow init`: chooses how to protect a site, and writes its first `hedgerow.toml`.
//!
//! [`of_folder`] and [`of_page`] look at a site, and give a [`Choice`]. [`init`] writes the
//! settings for that, and returns what to tell the owner. What is known of generators and
//! frameworks is in `data/tools.toml`.
//!
//! It uses no network, and reaches files only through a [`Disk`], so that `npx hedgerow` runs the
//! same code.

mod choice;
mod folder;
mod page;
mod settings;
mod tools;
mod words;

use std::io;
use std::path::{Path, PathBuf};

pub use choice::Choice;
use choice::Settings;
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
        "found no HTML page and no known framework in {0}. Name the folder of your built site, or \
         the address where it runs"
    )]
    NoSite(String),
    #[error("the folder's name has a control character, which a command could not show")]
    Unprintable,
}

/// Writes `hedgerow.toml` in the current folder, unless there is one. `builder` is how the owner
/// runs a build.
pub fn init(disk: &dyn Disk, choice: &Choice, builder: &str) -> Result<String, Error> {
    let (here, file) = (Path::new("."), Path::new(".").join(DEFAULT_FILE));
    let failed = |error| Error::Disk(DEFAULT_FILE.into(), error);
    let _lock = disk.lock(here).map_err(failed)?;
    let names = folder::names(&disk.list(here).map_err(failed)?);
    let settings = match settings::text(&choice.way) {
        None => Settings::Needless,
        // The proxy keeps its database beside its settings.
        _ if tools::of_project(&names, &[]).is_some_and(|tool| tool.published) => {
            Settings::WouldBePublished
        }
        _ if names.iter().any(|name| name == DEFAULT_FILE) => Settings::LeftAsItIs,
        Some(text) => {
            disk.write(&file, text.as_bytes(), None).map_err(failed)?;
            Settings::Written
        }
    };
    Ok(words::advice(choice, settings, builder))
}
