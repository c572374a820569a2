//! One line of an access log.

use std::borrow::Cow;
use std::net::{IpAddr, SocketAddr};

/// Why a line cannot be read.
pub type Problem = &'static str;

#[derive(Debug, PartialEq)]
pub struct Entry<'a> {
    /// `None` if the log has a name in its place, or hides it.
    pub address: Option<IpAddr>,
    /// Unix milliseconds.
    pub time: i64,
    /// The path and the query. Empty if the request had none.
    pub target: Cow<'a, str>,
    pub status: u16,
    pub agent: Cow<'a, [u8]>,
    /// The `Signature-Agent` header, which only Caddy logs.
    pub signer: Option<String>,
}

pub fn address(text: &str) -> Option<IpAddr> {
    text.parse().or_else(|_| text.parse::<SocketAddr>().map(|socket| socket.ip())).ok()
}

/// A request may give a whole URL.
pub fn path_and_query(target: &str) -> &str {
    let rest = match target.split_once("://") {
        Some((_, rest)) if !target.starts_with('/') => rest,
        _ => target,
    };
    rest.find('/').map_or("", |start| &rest[start..])
}
