//! One line of an access log.

use std::borrow::Cow;
use std::net::{IpAddr, SocketAddr};

/// Why a line cannot be read. It completes a sentence that starts with "the line".
pub type Problem = &'static str;

/// A server's own message, such as an error, which no figure lacks.
pub const NO_REQUEST: Problem = "is no request";
pub const NO_TIME: Problem = "has a time that cannot be read";

#[derive(Debug, PartialEq)]
pub struct Entry<'a> {
    /// `None` if the log has a name in its place, or hides it.
    pub address: Option<IpAddr>,
    /// Unix milliseconds.
    pub time: i64,
    /// The path and the query. Empty if the request had none.
    pub target: Cow<'a, str>,
    pub status: u16,
    /// Empty if the request had none.
    pub agent: Cow<'a, [u8]>,
    /// The `Signature-Agent` header.
    pub signer: Option<String>,
    /// How many bytes at the line's end say nothing of the above.
    pub tail: usize,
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

/// nginx and Apache write a byte outside ASCII as `\xHH`, which in a URL is `%HH`.
pub fn target(logged: &[u8]) -> Cow<'_, str> {
    match String::from_utf8_lossy(logged) {
        Cow::Borrowed(plain) if !plain.contains('\\') => path_and_query(plain).into(),
        escaped => path_and_query(&escaped.replace("\\x", "%")).to_owned().into(),
    }
}

/// Servers write a dash for a header that was not sent.
pub fn is_blank(field: &[u8]) -> bool {
    matches!(field, b"" | b"-")
}
