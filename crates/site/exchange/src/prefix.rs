//! The path under which Hedgerow's own files and routes are.

use std::str::FromStr;

const USUAL: &str = "/.hedgerow/";

/// With a slash at each end.
#[derive(Clone)]
pub struct Prefix(String);

impl Default for Prefix {
    fn default() -> Self {
        Self(USUAL.into())
    }
}

impl FromStr for Prefix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._~-".contains(letter);
        let is_name = |name: &str| name.chars().all(is_plain) && !name.trim_matches('.').is_empty();
        let path = text.strip_prefix('/').map(|path| path.strip_suffix('/').unwrap_or(path));
        path.filter(|path| path.split('/').all(is_name))
            .map(|path| Self(format!("/{path}/")))
            .ok_or("must be a path such as /hedgerow/ or /shop/hedgerow/")
    }
}

hedgerow_settings::from_text!(Prefix);

impl Prefix {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What follows it in a request's path or target. A server in front may have cut off the path
    /// that it mounts the site under, and a cached page may be from before the prefix was moved.
    pub fn strip<'a>(&self, path: &'a str) -> Option<&'a str> {
        let tails = self.0.match_indices('/').map(|(at, _)| &self.0[at..]);
        // Any other name could be a folder of the site's.
        let tails = tails.filter(|tail| tail.contains("hedgerow"));
        [self.as_str(), USUAL].into_iter().chain(tails).find_map(|start| path.strip_prefix(start))
    }
}
