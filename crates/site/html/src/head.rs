//! The tags that load the scripts and the stylesheet.

use std::collections::BTreeSet;

use crate::assets::Asset;
use crate::draft::{Draft, Draw};
use crate::loading::Loading;
use crate::outline::{HEAD, Tree};
use crate::own::{self, Own};
use crate::report::Warning;
use crate::scripts::{COLLECTORS_SCRIPT, Scripts};
use crate::site::Delivery;

/// On every tag. Its value is the version of all the markup that a build writes.
pub const MARK: &str = "data-hedgerow";
pub const VERSION: &str = "1";
/// On a script, if the build has a veil: the name of the veil's elements.
pub const VEIL_NAME: &str = "data-unveil";
/// On a script: the id of the notice that was written.
pub const NOTICE_ID: &str = "data-hedgerow-notice";
/// Beside that, if the notice was drawn for this visitor: the id of the snapshot that it came from.
const SNAPSHOT_ID: &str = "data-hedgerow-snapshot";

/// A URL is resolved as its tag is parsed, so ahead of `<base>` it is the page's own.
fn base_tag(tree: &Tree) -> Option<usize> {
    let sets_base =
        |&base: &usize| tree.value(base, "href").is_some() && tree.elements[base].parent == HEAD;
    tree.named("base").find(sets_base).map(|base| tree.elements[base].start.start)
}

pub fn place_for_tags(tree: &Tree) -> usize {
    base_tag(tree).unwrap_or(tree.head_end)
}

impl<'a> Draft<'a> {
    /// The attributes of a tag, from the value of its `src` or `href` on.
    fn address(&self, loading: &Loading, name: &str, checked: Option<&Asset>) -> String {
        let mut attributes = format!(r#""{}{name}""#, self.codec.escape(&loading.root));
        if let Some(asset) = checked {
            attributes += &format!(r#" integrity="{}""#, asset.integrity());
            // A browser checks a file from another origin only under CORS.
            attributes.extend(
                loading.foreign_host().map(|_| format!(" {}", self.tree.flag("crossorigin"))),
            );
        }
        // A page in UTF-16 would have its scripts read so too.
        attributes.extend(self.codec.is_wide().then_some(r#" charset="utf-8""#));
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
        self.edits.insert(place_for_tags(self.tree), tag);
    }

    /// On a page with veiled text, it goes ahead of that and the parser waits for it, so that no
    /// script meets that markup. Any other page has it for the pages that its router may fetch.
    pub fn add_unveil(&mut self, loading: &Loading, unveil: &Asset, veiled_from: Option<usize>) {
        let address = self.lasting_address(loading, unveil);
        let (defer, name) = (format!(" {}", self.tree.flag("defer")), &self.site.name);
        let defer = if veiled_from.is_some() { "" } else { &defer };
        let tag = format!(r#"<script{defer} src={address} {VEIL_NAME}="{name}"></script>"#);
        self.edits.insert(place_for_tags(self.tree).min(veiled_from.unwrap_or(usize::MAX)), tag);
    }

    pub fn add_stylesheet(&mut self, loading: &Loading) {
        let sheet = &self.site.stylesheet;
        let address = self.address(loading, sheet.name(), Some(sheet));
        let tag = format!(r#"<link rel="stylesheet" href={address}{}"#, self.tree.void_end());
        self.edits.insert(place_for_tags(self.tree), tag);
    }

    /// Links the smallest script that will do. Returns it, with any that it may fetch.
    pub fn add_script(
        &mut self,
        loading: &Loading,
        scripts: &'a Scripts,
        notice: &str,
        draw: Option<&Draw>,
    ) -> (Vec<&'a Asset>, Vec<Warning>) {
        let tree = self.tree;
        let Own { settings, has_config, is_template, problems } = own::read(tree);
        // A policy that allows scripts by their hashes alone lets none fetch another.
        let rests = !has_config && loading.to_load(None).is_empty();
        let linked = match &scripts.notice {
            _ if rests => vec![&scripts.rest, &scripts.module, &scripts.full],
            Some(smaller) if !is_template && !settings.needs_full() => vec![smaller],
            _ => vec![&scripts.full],
        };
        let is_fixed = rests || self.site.delivery != Delivery::ServedWithCollector;
        let script = is_fixed.then_some(linked[0]);
        let address = self.address(loading, script.map_or(COLLECTORS_SCRIPT, Asset::name), script);
        // The first Hedgerow to start stays at work, and that should be the owner's.
        let (own, at) = (own::tags(tree).last(), place_for_tags(tree));
        let after_own =
            own.filter(|_| base_tag(tree).is_none()).map(|tag| tree.elements[tag].end.end);
        let mut ids = format!(r#"{NOTICE_ID}="{notice}""#);
        ids.extend(draw.map(|draw| format!(r#" {SNAPSHOT_ID}="{}""#, draw.snapshot.id().as_str())));
        let tag = format!("<script {} src={address} {ids}></script>", tree.flag("defer"));
        self.edits.insert(after_own.unwrap_or(at).max(at), tag);

        let small = scripts.unveil.iter().chain([&scripts.lift]);
        let small = small.flat_map(|asset| loading.to_load(Some(asset)));
        let remedies: BTreeSet<_> =
            loading.to_load(script).into_iter().chain(small).chain(loading.to_run()).collect();
        let warnings = remedies.into_iter().map(Warning::Blocked);
        let warnings = warnings.chain(own.map(|_| Warning::SecondTag));
        (linked, warnings.chain(problems.into_iter().map(Warning::Setting)).collect())
    }
}
