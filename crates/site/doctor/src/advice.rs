//! What kind of site a page comes from, and so how its owner can keep text out of the raw HTML.

use reqwest::header::{HeaderMap, LAST_MODIFIED, SET_COOKIE};

/// As their `<meta name="generator">` has them, in lower case.
const STATIC_GENERATORS: [&str; 9] =
    ["astro", "docusaurus", "eleventy", "gatsby", "hugo", "jekyll", "mkdocs", "vitepress", "zola"];

#[derive(Clone, Copy)]
pub enum Kind {
    /// A build, the proxy or the middleware has rewritten it.
    Rewritten {
        is_veiled: bool,
    },
    Files,
    Rendered,
}

impl Kind {
    pub fn of(headers: &HeaderMap, html: &[u8]) -> Self {
        let html = hedgerow_html::text_of(html).to_lowercase();
        let is_generated = |name: &&str| html.contains(&format!(r#"content="{name}"#));
        let is_file = headers.contains_key(LAST_MODIFIED) && !headers.contains_key(SET_COOKIE);
        if html.contains(r#" data-hedgerow="1""#) {
            Self::Rewritten { is_veiled: html.contains(" data-unveil=") }
        } else if is_file || STATIC_GENERATORS.iter().any(is_generated) {
            Self::Files
        } else {
            Self::Rendered
        }
    }

    /// The step that protects the raw HTML. `flag` is empty, or starts with a space.
    pub fn step(self, flag: &str) -> String {
        match self {
            Self::Rewritten { .. } => format!("Add{flag} to the build or the proxy."),
            Self::Files => format!("Run `hedgerow build DIR{flag}` on the built site."),
            Self::Rendered => format!(
                "A server writes this page: put `hedgerow proxy --upstream URL{flag}` in front of \
                 it, or use `hedgerow/server`."
            ),
        }
    }
}
