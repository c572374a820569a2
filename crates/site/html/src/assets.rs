//! The scripts and the stylesheet that protected pages link.

use base64::prelude::*;
use hedgerow_core::markup::Placement;
use sha2::{Digest, Sha384};

const HASH_DIGITS: usize = 12;
/// These two are the same in every build and release, so that a cached page always finds them.
pub(crate) const UNVEIL: &str = "hedgerow.unveil.js";
pub(crate) const LIFT: &str = "hedgerow.lift.js";

pub struct Asset {
    name: String,
    content: String,
    /// For the `integrity` attribute, and for a CSP.
    pub(crate) integrity: String,
}

impl Asset {
    /// Named for its content, so that it can be cached for ever.
    pub(crate) fn new(extension: &str, content: String) -> Self {
        let hash = Sha384::digest(&content);
        let name = format!("hedgerow.{}.{extension}", &format!("{hash:x}")[..HASH_DIGITS]);
        Self { name, content, integrity: format!("sha384-{}", BASE64_STANDARD.encode(hash)) }
    }

    pub(crate) fn lasting(name: &str, content: &str) -> Self {
        Self { name: name.into(), ..Self::new("js", content.into()) }
    }

    /// Whether its name changes with its content.
    pub fn is_immutable(&self) -> bool {
        ![UNVEIL, LIFT].contains(&self.name.as_str())
    }

    /// Styles the notices of a build. If it fails to load, their `popover` attribute still hides
    /// them.
    pub(crate) fn stylesheet(class: &str, placement: Placement) -> Self {
        let mut rules = format!(".{class}{{{}}}", placement.in_text().style());
        if placement.style() != placement.in_text().style() {
            // Of the copies that people see, only the last is not inert.
            let seen = format!(".{class}:not([inert]){{{}}}", placement.style());
            rules = format!("[inert]{rules}{seen}");
        }
        // The fillers of `spans` are popovers too, which browsers from before 2024 would show.
        Self::new("css", format!("{rules}{class}>[popover]{{display:none!important}}\n"))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn content(&self) -> &str {
        &self.content
    }

    /// Whether cached pages would break without this file of some build. Without what unveils them,
    /// people would get the fallback line. Without what lifts the notice, they would not hydrate.
    pub fn serves_cached_pages(name: &str, content: &[u8]) -> bool {
        name == LIFT || memchr::memmem::find(content, b".dataset.unveil").is_some()
    }

    /// Whether a file of the site's root came from some build.
    pub fn is_ours(name: &str) -> bool {
        [UNVEIL, LIFT].contains(&name)
            || matches!(name.split('.').collect::<Vec<_>>()[..], ["hedgerow", hash, "js" | "css"]
            if hash.len() == HASH_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }
}
