//! The tags that load the scripts and the stylesheet.

use std::collections::BTreeSet;

use hedgerow_core::veil;

use crate::assets::Asset;
use crate::draft::Draft;
use crate::facts::{self, FRAMEWORK, Hydration};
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

    /// On a page with veiled text, the parser waits for it, so that no script and no person meets
    /// that markup. Any other page has it for the pages that its router may fetch.
    pub fn add_unveil(&mut self, loading: &Loading, unveil: &Asset, is_veiled: bool) {
        // A later release's file has the same name, so its hash is given only where a policy asks.
        let checked = Some(unveil).filter(|unveil| loading.lists_hash(unveil));
        let address = self.address(loading, unveil.name(), checked);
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

        let mut settings = String::new();
        if self.hydration == Hydration::Islands {
            settings += " data-static";
            if (0..tree.elements.len()).any(|element| self.marks.is(element, FRAMEWORK)) {
                settings += &format!(r#" data-exclude="{}""#, veil::FRAMEWORK_ROOT);
            }
        }
        let script = Some(script).filter(|_| plan.delivery != Delivery::ServedWithCollector);
        let address = self.address(loading, script.map_or(COLLECTORS_SCRIPT, Asset::name), script);
        // The first Hedgerow to start stays at work, and that should be the owner's.
        let own = facts::own_tags(tree).last();
        let after_own =
            own.filter(|_| base_tag(tree).is_none()).map(|tag| tree.elements[tag].end.end);
        let tag = format!("<script defer src={address}{settings}></script>");
        self.edits.insert(after_own.unwrap_or(at).max(at), tag);

        let unveil = plan.unveil.iter().flat_map(|unveil| loading.to_load(Some(unveil)));
        let remedies: BTreeSet<_> =
            loading.to_load(script).into_iter().chain(unveil).chain(loading.to_run()).collect();
        remedies.into_iter().map(Warning::Blocked).chain(own.map(|_| Warning::SecondTag)).collect()
    }
}
