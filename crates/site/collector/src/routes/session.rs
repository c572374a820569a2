//! The dashboard's cookie: an expiry time and a random id, signed with the admin token.
//!
//! So every collector accepts it, and changing the token ends every session. Only the ids of those
//! that were signed out are stored.

use axum::http::{HeaderMap, header};
use hmac::{Hmac, Mac};
use sha2::Sha256;

use crate::time::HOUR;

/// With the sign that follows its name.
pub const COOKIE: &str = "hedgerow_session=";
pub const LIFE: i64 = 12 * HOUR;

pub struct Session {
    pub expiry: i64,
    pub id: String,
}

impl Session {
    pub fn begin(now: i64) -> Self {
        let id = getrandom::u64().expect("the system has a source of randomness");
        Self { expiry: now + LIFE, id: format!("{id:x}") }
    }

    /// The session that a request claims, and the cookie's whole value.
    pub fn claimed(headers: &HeaderMap) -> Option<(Self, &str)> {
        let lists = headers.get_all(header::COOKIE).iter().filter_map(|list| list.to_str().ok());
        let mut pairs = lists.flat_map(|list| list.split(';'));
        let value = pairs.find_map(|pair| pair.trim().strip_prefix(COOKIE))?;
        let mut parts = value.split('.');
        Some((Self { expiry: parts.next()?.parse().ok()?, id: parts.next()?.into() }, value))
    }

    pub fn signed(&self, token: &str) -> String {
        let mac = Hmac::<Sha256>::new_from_slice(token.as_bytes()).expect("HMAC takes any key");
        let claim = format!("{}.{}", self.expiry, self.id);
        format!("{claim}.{:x}", mac.chain_update(&claim).finalize().into_bytes())
    }
}
