//! The tags that load the scripts and the stylesheet.

use std::collections::BTreeSet;

use crate::assets::Asset;
use crate::draft::Draft;
use crate::facts;
use crate::loading::Loading;
use crate::outline::{HEAD, Tree};
use crate::plan::Delivery;
use crate::report::Warning;

/// On every tag. Its value is the version of all the markup that a build writes.
pub const MARK: &str = "data-hedgerow";
pub const VERSION: &str = "1";
/// On a script, if the build has a veil: the name of the veil's elements.
pub const VEIL_NAME: &str = "data-unveil";
/// Where a collector serves the script.
const COLLECTORS_SCRIPT: &str = "hedgerow.js";

/// A URL is resolved as its tag is parsed, so ahead of `<base>` it is the page's own.
fn base_tag(tree: &Tree) -> Option<usize> {
    let sets_base =
        |&base: &usize| tree.value(base, "href").is_some() && tree.elements[base].parent == HEAD;
    tree.named("base").find(sets_base).map(|base| tree.elements[base].start.start)
}

impl Draft<'_> {
    /// The attributes of a tag, from the value of its `src` or `href` on.
    fn address(&self, loading: &Loading, name: &str, checked: Option<&Asset>) -> String {
        let mut attributes = format!(r#""{}{name}""#, self.codec.escape(&loading.root));
        if let Some(asset) = checked {
            attributes += &format!(r#" integrity="{}""#, asset.integrity);
            // A browser checks a file from another origin only under CORS.
            attributes.extend(loading.foreign_host().map(|_| " crossorigin"));
        }
        let nonce =
            if name.ends_with(".css") { &loading.style_nonce } else { &loading.script_nonce };
        attributes
            .extend(nonce.iter().map(|nonce| format!(r#" nonce="{}""#, self.codec.escape(nonce))));
        format!(r#"{attributes} {MARK}="{VERSION}""#)
    }

    /// As `address`, for a file that has the same name in a later release. So its hash is given
    /// only where a policy asks.
    fn lasting_address(&self, loading: &Loading, asset: &Asset) -> String {
        self.address(loading, asset.name(), Some(asset).filter(|asset| loading.lists_hash(asset)))
    }

    /// The parser waits for it, as it already waits for the stylesheet to paint.
    pub fn add_lift(&mut self, loading: &Loading, lift: &Asset) {
        let tag = format!("<script src={}></script>", self.lasting_address(loading, lift));
        self.edits.insert(base_tag(self.tree).unwrap_or(self.tree.head_end), tag);
    }

    /// On a page with veiled text, the parser waits for it, so that no script and no person meets
    /// that markup. Any other page has it for the pages that its router may fetch.
    pub fn add_unveil(&mut self, loading: &Loading, unveil: &Asset, is_veiled: bool) {
        let address = self.lasting_address(loading, unveil);
        let (defer, name) = (if is_veiled { "" } else { " defer" }, &self.plan.name);
        let tag = format!(r#"<script{defer} src={address} {VEIL_NAME}="{name}"></script>"#);
        self.edits.insert(base_tag(self.tree).unwrap_or(self.tree.head_end), tag);
    }

    pub fn add_tags(&mut self, loading: &Loading, script: Option<&Asset>) -> Vec<Warning> {
        let (tree, plan) = (self.tree, self.plan);
        let sheet = self.address(loading, plan.stylesheet.name(), Some(&plan.stylesheet));
        let at = base_tag(tree).unwrap_or(tree.head_end);
        self.edits.insert(at, format!(r#"<link rel="stylesheet" href={sheet}>"#));
        let Some(script) = script else { return Vec::new() };

        let script = Some(script).filter(|_| plan.delivery != Delivery::ServedWithCollector);
        let address = self.address(loading, script.map_or(COLLECTORS_SCRIPT, Asset::name), script);
        // The first Hedgerow to start stays at work, and that should be the owner's.
        let own = facts::own_tags(tree).last();
        let after_own =
            own.filter(|_| base_tag(tree).is_none()).map(|tag| tree.elements[tag].end.end);
        let tag = format!("<script defer src={address}></script>");
        self.edits.insert(after_own.unwrap_or(at).max(at), tag);

        let small = plan.unveil.iter().chain(&plan.lift);
        let small = small.flat_map(|asset| loading.to_load(Some(asset)));
        let remedies: BTreeSet<_> =
            loading.to_load(script).into_iter().chain(small).chain(loading.to_run()).collect();
        remedies.into_iter().map(Warning::Blocked).chain(own.map(|_| Warning::SecondTag)).collect()
    }
}
