//! A site, known by its origin.

use std::str::FromStr;

use hedgerow_settings::from_text;
use sha2::{Digest, Sha256};
use url::Url;

/// A site that may report to this collector.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// Spelled as a browser's `Origin` header spells it.
    pub(crate) origin: String,
    /// Derived from the origin, so that collectors need not agree on a numbering.
    pub(crate) id: i64,
}

impl Site {
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// With its port, unless that is the scheme's own.
    pub fn host(&self) -> &str {
        self.origin.rsplit('/').next().unwrap_or_default()
    }

    pub fn id(&self) -> i64 {
        self.id
    }
}

impl FromStr for Site {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_origin = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.path() == "/"
                && url.query().is_none()
                && !text.contains('*')
        };
        let url = Url::parse(text).ok().filter(is_origin);
        let url = url.ok_or_else(|| {
            format!("{text:?} is not an origin such as https://www.example.com, with no path")
        })?;
        let origin = url.origin().ascii_serialization();
        let id = Sha256::digest(&origin)[..6].iter().fold(0, |id, byte| id << 8 | i64::from(*byte));
        Ok(Self { origin, id })
    }
}

from_text!(Site);
