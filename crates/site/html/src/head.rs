//! The tags that load the bundle and the stylesheet.

use std::collections::BTreeSet;
use std::path::Path;

use hedgerow_core::veil;

use super::Draft;
use super::facts::{self, FRAMEWORK, Hydration};
use super::tree::Tree;
use crate::csp;
use crate::site::Listing;
use crate::summary::Warning;

/// On both tags. Its value is the version of all the markup that a build writes.
pub const MARK: &str = "data-hedgerow";
pub const VERSION: &str = "1";
/// On the script, if the build has a veil: the name of the veil's elements.
pub const VEIL_NAME: &str = "data-unveil";

impl Draft<'_> {
    pub(super) fn add_tags(&mut self, file: &Path) -> Vec<Warning> {
        let (tree, plan) = (self.tree, self.plan);
        let base = plan.config.build.base.as_ref().map(|base| base.0.clone());
        let root = self.codec.escape(&base.unwrap_or_else(|| root_of(tree, file, plan.files)));
        let mut settings = String::new();
        if self.hydration == Hydration::Islands {
            settings += " data-static";
            if (0..tree.elements.len()).any(|it| self.marks.is(it, FRAMEWORK)) {
                settings += &format!(r#" data-exclude="{}""#, veil::FRAMEWORK_ROOT);
            }
        }
        if plan.config.veil.is_some() {
            settings += &format!(r#" {VEIL_NAME}="{}""#, plan.name);
        }
        let (script, sheet, mark) =
            (&plan.script, &plan.stylesheet, format!(r#"{MARK}="{VERSION}""#));
        let link = format!(
            r#"<link rel="stylesheet" href="{root}{}" integrity="{}" {mark}>"#,
            sheet.name, sheet.integrity
        );
        let tag = format!(
            r#"<script defer src="{root}{}" integrity="{}" {mark}{settings}></script>"#,
            script.name, script.integrity
        );

        // A URL is resolved as its tag is parsed, so ahead of `<base>` it is the page's own.
        let base_tag = tree
            .named("base")
            .find(|&it| tree.value(it, "href").is_some() && tree.elements[it].parent == 1);
        let at = base_tag.map_or(tree.head_end, |it| tree.elements[it].start.start);
        self.edits.insert(at, link);
        // The first Hedgerow to start stays at work, and that should be the owner's.
        let own = facts::own_tag(tree);
        let after_own = own.map(|it| tree.elements[it].end.end).filter(|_| base_tag.is_none());
        self.edits.insert(after_own.unwrap_or(at).max(at), tag);

        let policies = facts::headers(tree, "content-security-policy");
        let remedies: BTreeSet<_> =
            policies.flat_map(|it| csp::remedies(&it, &script.integrity)).collect();
        remedies.into_iter().map(Warning::Blocked).chain(own.map(|_| Warning::SecondTag)).collect()
    }
}

/// How a page reaches the site's root. An app's shell or an error page is served at many depths, and shows
/// the way in the URLs of its own files. A relative URL suits any other page, under any path.
fn root_of(tree: &Tree, file: &Path, files: &Listing) -> String {
    let sources = tree.named("script").filter_map(|it| tree.attribute(it, "src"));
    let mut urls = sources.chain(tree.named("link").filter_map(|it| tree.attribute(it, "href")));
    let shown = urls.find_map(|url| {
        let path = url
            .split(['?', '#'])
            .next()
            .filter(|it| it.starts_with('/') && !it.starts_with("//") && !it.contains('\\'))?;
        let is_asset = path.ends_with(".js") || path.ends_with(".mjs") || path.ends_with(".css");
        let mut cuts = path.match_indices('/').map(|(at, _)| path.split_at(at + 1));
        cuts.find(|(_, rest)| is_asset && files.contains_key(Path::new(rest)))
            .map(|(root, _)| root.to_owned())
    });
    shown.unwrap_or_else(|| match file.to_str() {
        Some("404.html" | "200.html") => "/".into(),
        _ => "../".repeat(file.components().count() - 1),
    })
}
