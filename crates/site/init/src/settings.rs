//! The text of a first `hedgerow.toml`.

use crate::choice::Way;

const COMMON: &str = include_str!("../data/settings.toml");

/// TOML reads a JSON string as it is.
fn quoted(text: &str) -> serde_json::Value {
    text.into()
}

pub fn text(way: &Way) -> Option<String> {
    let section = match way {
        Way::Build { dir, out, site, .. } => format!(
            "[build]\n\
             # Your built site, which stays as it is.\n\
             dir = {}\n\
             # The protected copy. Publish this folder.\n\
             out = {}\n\
             # Your site's public address, so that robots.txt can name its licence.\n\
             {}site = {}\n",
            quoted(dir),
            quoted(out),
            if site.is_some() { "" } else { "# " },
            quoted(site.as_deref().unwrap_or("https://www.example.com")),
        ),
        Way::Proxy { upstream, .. } | Way::Middleware { upstream } => format!(
            "[proxy]\n\
             # Where your site runs. Once the proxy is live, visitors must have no way to this.\n\
             upstream = {}\n\
             # Where the protected site is served.\n\
             listen = \"127.0.0.1:8788\"\n\
             # Pages a minute for one named crawler.\n\
             # crawlerRate = 60\n\n\
             [serve]\n\
             # The nginx or Caddy in front of the proxy, whose X-Forwarded-For is believed.\n\
             trustedProxies = [\"127.0.0.1\"]\n",
            quoted(upstream),
        ),
        Way::Tag { origin } => format!(
            "[serve]\n\
             # The site that may report automated visits to `hedgerow serve`.\n\
             sites = [{}]\n",
            quoted(origin),
        ),
        Way::Protected => return None,
    };
    Some(format!("{COMMON}\n{section}"))
}
