//! What kind of site a page comes from, and so how its owner can keep text out of the raw HTML.

use reqwest::header::{HeaderMap, LAST_MODIFIED, SET_COOKIE};
use url::Url;

use crate::visit::{Fetched, fetch, peek};

#[derive(Clone, Copy)]
pub enum Kind {
    /// A build, the proxy or the middleware has rewritten it.
    Rewritten {
        veils_contacts: bool,
        /// By the proxy or the middleware.
        is_served: bool,
    },
    Files,
    Rendered,
}

impl Kind {
    pub fn of(headers: &HeaderMap, html: &[u8]) -> Self {
        let is_file = headers.contains_key(LAST_MODIFIED) && !headers.contains_key(SET_COOKIE);
        if hedgerow_html::is_rewritten(html) {
            Self::Rewritten { veils_contacts: false, is_served: false }
        } else if is_file || hedgerow_init::is_generated(html) {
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

/// Adds what only Hedgerow's script shows. A page that lacks one may be an exception on a site
/// that has it, so the home page is asked too.
pub async fn refine(kind: Kind, url: &Url, raw: &Fetched) -> Kind {
    let mut script = hedgerow_html::script_of(&raw.body).and_then(|it| url.join(&it).ok());
    if script.is_none()
        && let Ok(home) = url.join("/")
    {
        let page = peek(&home, "*/*").await.unwrap_or_default();
        script = hedgerow_html::script_of(&page).and_then(|it| home.join(&it).ok());
    }
    let Some(script) = script else { return kind };
    let Ok(Ok(Fetched { headers, body })) = fetch(&script).await else { return kind };
    Kind::Rewritten {
        veils_contacts: hedgerow_html::text_of(&body).contains(r#""contacts":true"#),
        is_served: headers.contains_key("hedgerow-served"),
    }
}
