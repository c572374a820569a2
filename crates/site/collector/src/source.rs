//! Who sent a request. An address is held only in memory, and only until it is hashed.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;
use hedgerow_server::UNIX_PEER;
use siphasher::sip::SipHasher24;

use crate::settings::Network;
use crate::site::Site;
use crate::time::DAY;

/// An IPv4 address, or the /56 of an IPv6 one, since one subscriber often holds that many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source([u8; 16]);

/// Whether to believe its forwarded headers. Only a server on this machine can reach a unix socket.
pub fn is_trusted(peer: SocketAddr, proxies: &[Network]) -> bool {
    peer == UNIX_PEER || proxies.iter().any(|proxy| proxy.contains(peer.ip()))
}

/// Each proxy appends the address that it saw, so the client is the last one that is not our
/// proxy. What stands before that is the client's own claim.
pub fn client_address(peer: SocketAddr, headers: &HeaderMap, proxies: &[Network]) -> IpAddr {
    let lists = headers.get_all("x-forwarded-for").into_iter().rev();
    let hops = lists.flat_map(|list| list.as_bytes().rsplit(|byte| *byte == b','));
    let mut claimed = hops.map_while(|hop| {
        let hop = str::from_utf8(hop).ok()?.trim();
        hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|socket| socket.ip())).ok()
    });
    let (mut client, mut is_proxy) = (peer.ip().to_canonical(), is_trusted(peer, proxies));
    while is_proxy && let Some(earlier) = claimed.next() {
        client = IpAddr::to_canonical(&earlier);
        is_proxy = proxies.iter().any(|proxy| proxy.contains(client));
    }
    client
}

impl From<IpAddr> for Source {
    fn from(client: IpAddr) -> Self {
        Self(match client {
            IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 72 << 72).octets(),
        })
    }
}

impl Source {
    pub fn octets(self) -> [u8; 16] {
        self.0
    }

    /// What its notice is drawn with today, for `Snapshot::draw`.
    ///
    /// It follows from the address alone, so a visit meets one notice on every page, no page varies
    /// by a visitor's name, and nothing is kept. Every proxy of a site agrees on it, and so can
    /// tell whether a beacon names the notice that its sender was given.
    pub fn lot(self, site: &Site, now: i64) -> u64 {
        SipHasher24::new_with_keys(site.id as u64, (now / DAY) as u64).hash(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(peer: &str, forwarded: &[&str]) -> Source {
        let headers = forwarded
            .iter()
            .map(|list| ("x-forwarded-for".parse().unwrap(), list.parse().unwrap()));
        client_address(
            SocketAddr::new(peer.parse().unwrap(), 1),
            &headers.collect(),
            &["10.0.0.0/8".parse().unwrap()],
        )
        .into()
    }

    #[test]
    fn only_a_trusted_proxy_is_believed() {
        let client = source("192.0.2.1", &[]);
        assert_eq!(source("192.0.2.1", &["198.51.100.7"]), client);
        assert_eq!(source("::ffff:10.0.0.1", &["198.51.100.7, 192.0.2.1:443", "10.0.0.2"]), client);
        assert_eq!(source("10.0.0.1", &["192.0.2.1, unknown"]), source("10.0.0.1", &[]));
    }

    #[test]
    fn a_subscribers_ipv6_addresses_are_one_source() {
        assert_eq!(source("2001:db8:0:1::1", &[]), source("2001:db8:0:ff::2", &[]));
        assert_ne!(source("2001:db8:0:1::1", &[]), source("2001:db8:0:100::1", &[]));
    }
}
