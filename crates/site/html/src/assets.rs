//! The scripts and the stylesheet that protected pages link.

use std::sync::OnceLock;

use base64::prelude::*;
use hedgerow_core::markup::Placement;
use sha2::{Digest, Sha384};
use siphasher::sip::SipHasher13;

const HASH_DIGITS: usize = 12;
/// These two are the same in every build and release, so that a cached page always finds them.
pub(crate) const UNVEIL: &str = "hedgerow.unveil.js";
pub(crate) const LIFT: &str = "hedgerow.lift.js";

pub struct Asset {
    name: String,
    content: String,
    integrity: OnceLock<String>,
}

impl Asset {
    /// Named for its content, so that it can be cached for ever.
    pub(crate) fn new(extension: &str, content: String) -> Self {
        let hash = format!("{:016x}", SipHasher13::new().hash(content.as_bytes()));
        let name = format!("hedgerow.{}.{extension}", &hash[..HASH_DIGITS]);
        Self { name, content, integrity: OnceLock::new() }
    }

    /// For the `integrity` attribute, and for a CSP. It is slow to compute as WebAssembly starts,
    /// and the large scripts seldom need it.
    pub(crate) fn integrity(&self) -> &str {
        let hash = || format!("sha384-{}", BASE64_STANDARD.encode(Sha384::digest(&self.content)));
        self.integrity.get_or_init(hash)
    }

    pub(crate) fn lasting(name: &str, content: String) -> Self {
        Self { name: name.into(), ..Self::new("js", content) }
    }

    /// Whether its name changes with its content.
    pub fn is_immutable(&self) -> bool {
        ![UNVEIL, LIFT].contains(&self.name.as_str())
    }

    /// Styles the notices of a build. If it fails to load, their `popover` attribute still hides
    /// them.
    pub(crate) fn stylesheet(class: &str, placement: Placement, veils: bool) -> Self {
        let mut rules = format!(".{class}{{{}}}", placement.in_text().style());
        if placement.style() != placement.in_text().style() {
            // Of the copies that people see, only the last is not inert.
            let seen = format!(".{class}:not([inert]){{{}}}", placement.style());
            rules = format!("[inert]{rules}{seen}");
        }
        // The fillers of `spans` are popovers too, which browsers from before 2024 would show.
        rules.extend(veils.then(|| format!("{class}>[popover]{{display:none!important}}")));
        Self::new("css", rules + "\n")
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Changes with its content.
    pub fn version(&self) -> &str {
        if self.is_immutable() { &self.name } else { &self.content }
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
