//! The tags that load the bundle and the stylesheet.

use std::borrow::Cow;
use std::collections::BTreeSet;

use hedgerow_core::veil;

use crate::assets::Asset;
use crate::csp;
use crate::draft::{Context, Draft};
use crate::facts::{self, FRAMEWORK, Hydration};
use crate::outline::{HEAD, Tree};
use crate::report::Warning;

/// On both tags. Its value is the version of all the markup that a build writes.
pub const MARK: &str = "data-hedgerow";
pub const VERSION: &str = "1";
/// On the script, if the build has a veil: the name of the veil's elements.
pub const VEIL_NAME: &str = "data-unveil";

impl Draft<'_> {
    pub fn add_tags(&mut self, script: &Asset) -> Vec<Warning> {
        let (tree, plan) = (self.tree, self.plan);
        let root = plan.base.clone().unwrap_or_else(|| root_of(tree, self.context));
        let root = self.codec.escape(&root);
        let mut settings = String::new();
        if self.hydration == Hydration::Islands {
            settings += " data-static";
            if (0..tree.elements.len()).any(|element| self.marks.is(element, FRAMEWORK)) {
                settings += &format!(r#" data-exclude="{}""#, veil::FRAMEWORK_ROOT);
            }
        }
        if plan.veil.is_some() {
            settings += &format!(r#" {VEIL_NAME}="{}""#, plan.name);
        }
        let (sheet, mark) = (&plan.stylesheet, format!(r#"{MARK}="{VERSION}""#));
        let link = format!(
            r#"<link rel="stylesheet" href="{root}{}" integrity="{}" {mark}>"#,
            sheet.name(),
            sheet.integrity
        );
        let tag = format!(
            r#"<script defer src="{root}{}" integrity="{}" {mark}{settings}></script>"#,
            script.name(),
            script.integrity
        );

        // A URL is resolved as its tag is parsed, so ahead of `<base>` it is the page's own.
        let sets_base = |&base: &usize| {
            tree.value(base, "href").is_some() && tree.elements[base].parent == HEAD
        };
        let base_tag = tree.named("base").find(sets_base);
        let at = base_tag.map_or(tree.head_end, |base| tree.elements[base].start.start);
        self.edits.insert(at, link);
        // The first Hedgerow to start stays at work, and that should be the owner's.
        let own = facts::own_tags(tree).last();
        let after_own = own.filter(|_| base_tag.is_none()).map(|tag| tree.elements[tag].end.end);
        self.edits.insert(after_own.unwrap_or(at).max(at), tag);

        // One header can hold several policies.
        let sent = self.context.policies.iter().flat_map(|header| header.split(',')).map(Cow::from);
        let policies = facts::headers(tree, "content-security-policy").chain(sent);
        let remedies: BTreeSet<_> =
            policies.flat_map(|policy| csp::remedies(&policy, &script.integrity)).collect();
        remedies.into_iter().map(Warning::Blocked).chain(own.map(|_| Warning::SecondTag)).collect()
    }
}

/// How a page reaches the site's root. An app's shell or an error page is served at many depths,
/// and shows the way in the URLs of its own files. A relative URL suits any other page, under any
/// path.
fn root_of(tree: &Tree, context: &Context) -> String {
    let sources = tree.named("script").filter_map(|script| tree.attribute(script, "src"));
    let mut urls =
        sources.chain(tree.named("link").filter_map(|link| tree.attribute(link, "href")));
    let shown = urls.find_map(|url| {
        let path = url.split(['?', '#']).next()?;
        let is_from_root = path.starts_with('/') && !path.starts_with("//") && !path.contains('\\');
        let is_asset = [".js", ".mjs", ".css"].iter().any(|ending| path.ends_with(ending));
        let mut cuts = path.match_indices('/').map(|(at, _)| path.split_at(at + 1));
        let (root, _) =
            cuts.find(|(_, rest)| is_from_root && is_asset && (context.has_file)(rest))?;
        Some(root.to_owned())
    });
    shown.unwrap_or_else(|| match context.path {
        "404.html" | "200.html" => "/".into(),
        path => "../".repeat(path.matches('/').count()),
    })
}
