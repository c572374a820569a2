//! Where an endpoint is, and the HTTP client that reaches it.

use std::error::Error as _;
use std::str::FromStr;
use std::time::Duration;

use reqwest::Client;
use url::{Host, Url};

const COMPLETIONS: &str = "/chat/completions";

/// Such as `https://api.example/v1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BaseUrl(Url);

impl FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut url = Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("must be an http(s) URL")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("must not hold a user name or password");
        }
        let path = url.path().trim_end_matches('/').trim_end_matches(COMPLETIONS).to_owned();
        url.set_path(&path);
        Ok(Self(url))
    }
}

impl BaseUrl {
    pub fn has_path(&self) -> bool {
        self.0.path() != "/"
    }

    /// Keeps the query, which some providers need.
    pub fn join(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        url.set_path(&format!("{}/{path}", self.0.path().trim_end_matches('/')));
        url
    }

    pub fn client(&self) -> reqwest::Result<Client> {
        client_for(&self.0)
    }
}

/// Follows no redirect, and takes no proxy to this machine.
pub fn client_for(url: &Url) -> reqwest::Result<Client> {
    let builder = client().redirect(reqwest::redirect::Policy::none());
    if is_local(url) { builder.no_proxy() } else { builder }.build()
}

pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// An HTTP client with TLS.
pub fn client() -> reqwest::ClientBuilder {
    // The other provider adds post-quantum key exchange, but minutes of C to every install.
    #[allow(deprecated)]
    rustls::crypto::ring::default_provider().install_default().ok();
    Client::builder().connect_timeout(Duration::from_secs(15))
}

/// An error with its causes, which hold the part that helps.
pub fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
}
