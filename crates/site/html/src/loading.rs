//! How one page can load the assets: from where, with which nonce, and under which policies.

use std::borrow::Cow;

use crate::assets::Asset;
use crate::csp;
use crate::draft::Context;
use crate::facts;
use crate::outline::Tree;
use crate::site::Site;

pub struct Loading<'a> {
    /// Ends with a slash, or is empty.
    pub root: String,
    pub script_nonce: Option<String>,
    pub style_nonce: Option<String>,
    policies: Vec<Cow<'a, str>>,
    own_host: Option<&'a str>,
}

impl<'a> Loading<'a> {
    pub fn of(tree: &'a Tree, context: &Context<'a>, site: &Site) -> Self {
        // One header can hold several policies.
        let sent = context.policies.iter().flat_map(|header| header.split(',')).map(Cow::from);
        let policies: Vec<_> =
            sent.chain(facts::headers(tree, "content-security-policy")).collect();
        // A build sees no header, but the page's own tags show the nonce or its placeholder. Vite
        // also writes that into a `<meta>`.
        let nonce = |directive, tags: &[&str]| {
            let listed = policies.iter().find_map(|policy| csp::nonce(policy, directive));
            let mut elements = tags.iter().flat_map(|name| tree.named(name));
            let shown = || elements.find_map(|element| tree.attribute(element, "nonce"));
            listed.map(Cow::from).or_else(shown).map(String::from)
        };
        Self {
            root: site.assets_root.clone().unwrap_or_else(|| root_of(tree, context)),
            script_nonce: nonce(csp::SCRIPT, &["script", "meta"]),
            style_nonce: nonce(csp::STYLE, &["style", "link", "meta", "script"]),
            own_host: context.host,
            policies,
        }
    }

    /// The host of a CDN that serves the assets.
    pub fn foreign_host(&self) -> Option<&str> {
        let (scheme, rest) = self.root.split_once("//")?;
        rest.split('/').next().filter(|_| !scheme.contains('/'))
    }

    /// What the policies need before a script loads. `asset` is its content, if that is fixed.
    pub fn to_load(&self, asset: Option<&Asset>) -> Vec<String> {
        let tag = csp::Tag {
            hash: asset.map(Asset::integrity),
            nonce: self.script_nonce.as_deref(),
            host: self.foreign_host().or(self.own_host),
            is_foreign: self.foreign_host().is_some(),
        };
        self.policies.iter().filter_map(|policy| csp::to_load(policy, tag)).collect()
    }

    pub fn to_run(&self) -> impl Iterator<Item = String> {
        self.policies.iter().filter_map(|policy| csp::to_run(policy))
    }

    /// Whether inline code may be allowed by its hash, and so must not change.
    pub fn goes_by_hashes(&self) -> bool {
        self.policies.iter().any(|policy| policy.to_ascii_lowercase().contains("'sha"))
    }

    pub fn lists_hash(&self, asset: &Asset) -> bool {
        self.policies.iter().any(|policy| policy.contains(asset.integrity()))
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
