//! `hedgerow.toml`: the page's settings at the top, and a section for each command.
//!
//! A command brings the type of its own section, which is also the type of its flags, and passes
//! over the others'. Values are checked while they are parsed, so that an error shows their line.
//!
//! It must not touch the file system or the environment. The caller passes a [`Read`], so that the
//! same code runs in the native program and as WebAssembly in Node.js.

use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use hedgerow_core::builtin::{self, Purposes};
use hedgerow_core::field::{self, FieldError};
use hedgerow_core::markup::Placement;
use hedgerow_core::notice::Notice;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_core::veil::Mode;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

/// Whether built-in notices take a page's language unless the owner says. `docs/measurements.md`
/// has the figures behind it.
pub const TRANSLATE: bool = true;

/// Read from the current folder when no file is named.
const DEFAULT_FILE: &str = "hedgerow.toml";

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
    Notices(FieldError),
    #[error(
        "the notice {0} of [[notices]] is in {1} too, with other words. Give it a new id, or take \
         it out"
    )]
    Reworded(String, String),
}

/// How a caller reads a file.
pub type Read<'a> = &'a dyn Fn(&Path) -> io::Result<Vec<u8>>;

/// Keys are spelled as in the page's JSON. TOML's usual spellings work too.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[serde(bound(serialize = "Selector: Serialize"))]
#[serde(bound(deserialize = "Selector: Deserialize<'de>, Build: Deserialize<'de> + Default, \
                             Serve: Deserialize<'de> + Default, \
                             Proxy: Deserialize<'de> + Default"))]
pub struct Config<Selector, Build, Serve, Proxy = IgnoredAny> {
    #[serde(rename = "version", skip_serializing)]
    _version: Option<Version>,
    pub purposes: Option<Purposes>,
    pub placement: Option<Placement>,
    #[serde(rename = "static")]
    pub is_static: Option<bool>,
    pub exclude: Option<Selector>,
    #[serde(alias = "exclude-paths", alias = "exclude_paths")]
    pub exclude_paths: Option<Vec<PathPattern>>,
    pub endpoint: Option<Endpoint>,
    #[serde(alias = "require-consent", alias = "require_consent")]
    pub require_consent: Option<bool>,
    #[serde(default, deserialize_with = "Veil::checked")]
    pub veil: Option<Veil<Selector>>,
    #[serde(skip_serializing)]
    translate: Option<bool>,
    /// Whether the pages that a build or a server writes load the page module.
    #[serde(skip_serializing)]
    pub script: Option<bool>,
    #[serde(skip_serializing)]
    pub snapshot: Option<PathBuf>,
    #[serde(default, skip_serializing)]
    notices: Vec<Notice>,
    #[serde(default, skip_serializing)]
    pub crawlers: hedgerow_crawlers::Settings,
    #[serde(default, skip_serializing)]
    pub build: Build,
    #[serde(default, skip_serializing)]
    pub serve: Serve,
    #[serde(default, skip_serializing)]
    pub proxy: Proxy,
    /// Where the file's relative paths start.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Veil<Selector> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<Selector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contacts: Option<bool>,
    #[serde(default)]
    pub mode: Mode,
}

impl<Selector> Veil<Selector> {
    pub fn has_contacts(&self) -> bool {
        self.contacts == Some(true)
    }

    /// Whether it covers anything.
    pub fn is_on(&self) -> bool {
        self.selector.is_some() || self.has_contacts()
    }

    /// Refuses a section that does not say what to veil, which would be off without a word.
    fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Self>, D::Error>
    where
        Selector: Deserialize<'de>,
    {
        match Option::deserialize(deserializer)? {
            Some(Self { selector: None, contacts: None, .. }) => {
                Err(serde::de::Error::custom("veil needs `contacts = true`, a `selector` or both"))
            }
            veil => Ok(veil),
        }
    }
}

impl<Selector, Build, Serve, Proxy> Config<Selector, Build, Serve, Proxy>
where
    Self: DeserializeOwned + Serialize,
{
    /// Reads `named`, or else `hedgerow.toml` if there is one.
    pub fn load(named: Option<&Path>, read: Read) -> Result<Self, Error> {
        let file = named.unwrap_or(Path::new(DEFAULT_FILE));
        let bytes = match read(file) {
            Err(error) if named.is_none() && error.kind() == io::ErrorKind::NotFound => Vec::new(),
            result => result.map_err(|error| Error::Read(file.into(), error))?,
        };
        let config: Self = toml::from_str(&text(&bytes))
            .map_err(|error| Error::Toml(file.into(), Box::new(error)))?;
        Ok(config.starting_at(file.parent().unwrap_or(Path::new(""))))
    }

    pub fn starting_at(mut self, folder: &Path) -> Self {
        self.folder = folder.into();
        self.snapshot = self.snapshot.map(|file| folder.join(file));
        self
    }

    /// The snapshot file or the built-in snapshot, with the owner's own notices added.
    pub fn snapshot(&self, read: Read) -> Result<Snapshot, Error> {
        let mut snapshot = self
            .snapshot
            .as_ref()
            .map_or(Ok(builtin::snapshot()), |file| load_snapshot(file, read))?;
        let mut added = Vec::new();
        for own in &self.notices {
            // A snapshot that a collector exported holds them already.
            match snapshot.notice(own.id().as_str()) {
                Some(held) if held.text() == own.text() => {}
                Some(_) => {
                    let file = self.snapshot.as_ref().map(|file| file.display().to_string());
                    let file = file.unwrap_or_else(|| "the built-in snapshot".into());
                    return Err(Error::Reworded(own.id().as_str().into(), file));
                }
                None => added.push(own),
            }
        }
        field::read("notices", &json!(added), |list| snapshot.add(list)).map_err(Error::Notices)?;
        Ok(if added.is_empty() { snapshot } else { snapshot.named_by_content() })
    }

    /// The settings that were given, as the page module takes them.
    pub fn for_page(&self) -> serde_json::Map<String, Value> {
        let Value::Object(mut settings) = json!(self) else {
            unreachable!("a struct is an object")
        };
        settings.retain(|_, value| !value.is_null());
        if !self.veil.as_ref().is_some_and(Veil::is_on) {
            settings.remove("veil");
        }
        if self.translates() {
            settings.insert("translations".into(), builtin::translation::setting());
        }
        settings
    }

    pub fn translates(&self) -> bool {
        self.translate.unwrap_or(TRANSLATE)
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

/// Wraps the page's bundle so that it starts with `settings`. The result is ASCII, as the bundle
/// is, so it reads the same whatever encoding a server claims for it.
pub fn configured_bundle(bundle: &str, settings: &str) -> String {
    // Its first line is a hint to the browser's compiler, which counts only before any code.
    let (hint, code) = bundle.split_at(bundle.find('\n').map_or(0, |end| end + 1));
    let mut script = format!("{hint}(hedgerowServed=>{{{code}}})(");
    for unit in settings.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => script.push(byte.into()),
            None => script += &format!("\\u{unit:04x}"),
        }
    }
    script + ")\n"
}

/// The version of a TOML file of ours. It may be left out while there is only one.
#[derive(Deserialize)]
#[serde(try_from = "u32")]
pub struct Version;

impl TryFrom<u32> for Version {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<Self, Self::Error> {
        if number == 1 {
            Ok(Self)
        } else {
            Err("version must be 1; a newer one needs a newer Hedgerow")
        }
    }
}

/// Makes a type that has `FromStr` readable from a string in a file.
#[macro_export]
macro_rules! from_text {
    ($($type:ty),*) => {$(
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(deserializer)?;
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

from_text!(PathPattern, Endpoint);

/// An entry of `excludePaths`.
#[derive(Clone, Serialize)]
pub struct PathPattern(pub String);

impl FromStr for PathPattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.starts_with(['/', '*']) {
            Ok(Self(text.into()))
        } else {
            Err("must start with / or *")
        }
    }
}

/// A collector's address.
#[derive(Clone, Serialize)]
pub struct Endpoint(pub String);

impl FromStr for Endpoint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lower = text.to_ascii_lowercase();
        let host = ["https://", "http://"]
            .iter()
            .find_map(|scheme| lower.strip_prefix(scheme)?.split('/').next());
        let starts_well =
            host.map_or(text.starts_with('/'), |host| !host.is_empty() && !host.contains('@'));
        if starts_well && !text.contains(|c: char| c.is_whitespace() || c == '?' || c == '#') {
            Ok(Self(text.trim_end_matches('/').to_owned() + "/"))
        } else {
            Err("must be an http(s) URL or start with /, with no query")
        }
    }
}
