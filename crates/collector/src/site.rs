//! A site that may report to this collector.

use std::str::FromStr;

use url::Url;

/// An origin, spelled as a browser's `Origin` header spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site(String);

impl Site {
    pub fn as_str(&self) -> &str {
        &self.0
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
        match Url::parse(text).ok().filter(is_origin) {
            Some(url) => Ok(Self(url.origin().ascii_serialization())),
            None => Err(format!("{text:?} is not an origin such as https://www.example.com, with no path")),
        }
    }
}
