//! The script and the stylesheet that a build adds to the site's root.

use base64::prelude::*;
use hedgerow_core::markup::Placement;
use sha2::{Digest, Sha384};

const HASH_DIGITS: usize = 12;

pub struct Asset {
    /// Changes with the content, so that the file can be cached for ever.
    name: String,
    content: String,
    /// For the `integrity` attribute, and for a CSP.
    pub(crate) integrity: String,
}

impl Asset {
    pub(crate) fn new(extension: &str, content: String) -> Self {
        let hash = Sha384::digest(&content);
        let name = format!("hedgerow.{}.{extension}", &format!("{hash:x}")[..HASH_DIGITS]);
        Self { name, content, integrity: format!("sha384-{}", BASE64_STANDARD.encode(hash)) }
    }

    /// Styles the notices of a build. If it fails to load, their `popover` attribute still hides
    /// them.
    pub(crate) fn stylesheet(class: &str, placement: Placement) -> Self {
        let mut rules = format!(".{class}{{{}}}", placement.in_text().style());
        if placement.style() != placement.in_text().style() {
            rules = format!(":not(body)>{rules}body>.{class}{{{}}}", placement.style());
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

    /// Whether a file of the site's root came from some build.
    pub fn is_ours(name: &str) -> bool {
        matches!(name.split('.').collect::<Vec<_>>()[..], ["hedgerow", hash, "js" | "css"]
            if hash.len() == HASH_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }
}
