//! The front doors of the commands: `hedgerow.toml`, and the flags that go over it.
//!
//! The file has the settings of `hedgerow-settings` at the top, then `[crawlers]`, and a section
//! for each command. A command brings the type of the sections that it reads, and the others are
//! passed over. An error shows its line.
//!
//! It must not touch the file system or the environment. The caller passes a [`Read`], so that the
//! same code runs in the native program and as WebAssembly in Node.js.

mod flags;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

pub use flags::Flags;
use hedgerow_core::field::FieldError;
use hedgerow_core::hint::did_you_mean;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_settings::{Door, Plan, Settings, SnapshotSource};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;

/// Read from the current folder when no file is named.
pub const DEFAULT_FILE: &str = "hedgerow.toml";
/// The keys that are not in the table of settings.
const SECTIONS: [&str; 5] = ["version", "crawlers", "build", "serve", "proxy"];

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{file}: {1}", file = .0.display())]
    Read(PathBuf, io::Error),
    #[error("{file}: {1}", file = .0.display())]
    Toml(PathBuf, Box<toml::de::Error>),
    #[error("{file}: {1}", file = .0.display())]
    Snapshot(PathBuf, FieldError),
    #[error(transparent)]
    Options(#[from] serde_json::Error),
    #[error("{0}")]
    Setting(String),
}

/// How a caller reads a file.
pub type Read<'a> = &'a dyn Fn(&Path) -> io::Result<Vec<u8>>;

pub struct Config {
    pub settings: Settings,
    pub crawlers: hedgerow_crawlers::Settings,
    /// Where the file's relative paths start.
    pub folder: PathBuf,
}

/// The sections that every command reads.
#[derive(Deserialize)]
struct Common {
    #[serde(rename = "version")]
    _version: Option<Version>,
    #[serde(default)]
    crawlers: hedgerow_crawlers::Settings,
}

impl Config {
    /// Reads `named`, or else `hedgerow.toml` if there is one.
    pub fn load<Sections: DeserializeOwned>(
        named: Option<&Path>,
        read: Read,
    ) -> Result<(Self, Sections), Error> {
        let file = named.unwrap_or(Path::new(DEFAULT_FILE));
        let bytes = match read(file) {
            Err(error) if named.is_none() && error.kind() == io::ErrorKind::NotFound => Vec::new(),
            result => result.map_err(|error| Error::Read(file.into(), error))?,
        };
        let (text, wrong) = (text(&bytes), |error| Error::Toml(file.into(), Box::new(error)));
        let folder = file.parent().unwrap_or(Path::new(""));
        let mut config = Self::new(toml::from_str(&text).map_err(wrong)?, folder);
        let entries: BTreeMap<Spanned<String>, Value> = toml::from_str(&text).map_err(wrong)?;
        for (key, value) in &entries {
            let line = text[..key.span().start].matches('\n').count() + 1;
            config.take(key.get_ref(), value, &format!("{}, line {line}: ", file.display()))?;
        }
        Ok((config, toml::from_str(&text).map_err(wrong)?))
    }

    /// The same keys as a JSON object, whose paths start at `folder`.
    pub fn from_options<Sections: DeserializeOwned>(
        json: &str,
        folder: &Path,
    ) -> Result<(Self, Sections), Error> {
        // Through a `Value`, so that a message names no line of JSON that the user never wrote.
        let options: Value = serde_json::from_str(json)?;
        let mut config = Self::new(Common::deserialize(&options)?, folder);
        for (key, value) in options.as_object().into_iter().flatten() {
            config.take(key, value, "")?;
        }
        Ok((config, Sections::deserialize(&options)?))
    }

    fn new(Common { crawlers, .. }: Common, folder: &Path) -> Self {
        Self { settings: Settings::default(), crawlers, folder: folder.into() }
    }

    fn take(&mut self, key: &str, value: &Value, origin: &str) -> Result<(), Error> {
        if SECTIONS.contains(&key) {
            return Ok(());
        }
        let read = self.settings.read(Door::Server, key, value, origin);
        read.map_err(|problem| Error::Setting(problem + &did_you_mean(SECTIONS, key)))?;
        if let ("snapshot", Some(SnapshotSource::File(file))) = (key, &mut self.settings.snapshot) {
            *file = self.folder.join(&file);
        }
        Ok(())
    }

    /// The plan of these settings, with `flags` laid over them.
    pub fn plan(&self, flags: &Flags, read: Read) -> Result<Plan, Error> {
        let mut settings = self.settings.clone();
        flags.apply(&mut settings).map_err(Error::Setting)?;
        let load = |file: &Path| load_snapshot(file, read).map_err(|error| error.to_string());
        Plan::new(settings, &load).map_err(Error::Setting)
    }
}

pub fn load_snapshot(file: &Path, read: Read) -> Result<Snapshot, Error> {
    let bytes = read(file).map_err(|error| Error::Read(file.into(), error))?;
    Snapshot::from_json(&text(&bytes)).map_err(|error| Error::Snapshot(file.into(), error))
}

/// Decodes a file as editors save it: UTF-8, or what its byte order mark says.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The version of a TOML file of ours. It may be left out while there is only one.
#[derive(Deserialize)]
#[serde(try_from = "u32")]
pub struct Version;

impl TryFrom<u32> for Version {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<Self, Self::Error> {
        (number == 1).then_some(Self).ok_or("version must be 1; a newer one needs a newer Hedgerow")
    }
}
