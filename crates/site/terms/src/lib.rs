//! The owner's terms, in each form that software looks for outside a page's text.
//!
//! ```text
//! purposes, [crawlers] ─▶ Terms ─┬─▶ text ─▶ Markdown, a 403, the plain page, robots.txt
//!                                └─▶ Stance ─▶ headers, <meta>, tdmrep.json, licence, robots.txt
//! the site's own files ─▶ Statements ─┘
//! ```
//!
//! What the site states by itself wins. That takes more than leaving its files alone: in TDMRep a
//! header outranks `tdmrep.json`, and in `Content-Usage` any no outranks a yes. So a [`Stance`]
//! holds back whatever would overrule the [`Statements`].
//!
//! It touches no file or network, so a build, the proxy and the middleware all say the same. The
//! crate is internal. The files' names are public, and so is what a later build must take out.

pub mod licence;
pub mod markdown;
mod stance;
mod statements;
mod terms;

pub use stance::Stance;
pub use statements::Statements;
pub use terms::Terms;

/// These two are at a host's root.
pub const ROBOTS: &str = "robots.txt";
pub const RESERVATIONS: &str = ".well-known/tdmrep.json";
/// These two are beside the scripts.
pub const PAGE: &str = "hedgerow.terms.txt";
pub const LICENCE: &str = "hedgerow.license.xml";

pub const LICENCE_TYPE: &str = "application/rsl+xml";
/// The content of [`RESERVATIONS`].
pub const ALL_RESERVED: &str = r#"[{"location": "/", "tdm-reservation": 1}]"#;

/// Whether this is a scheme and a host, and so safe to write into robots.txt.
pub fn is_origin(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-:[]".contains(&byte);
    let host = text.strip_prefix("https://").or(text.strip_prefix("http://"));
    host.is_some_and(|host| !host.is_empty() && host.bytes().all(is_plain))
}
