//! Which addresses say anything about a sender.

use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;

/// Behind these stands a proxy, a tunnel or a test, and not the sender.
static LOCAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let networks = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 \
                    192.168.0.0/16 198.18.0.0/15 224.0.0.0/3 ::/127 fc00::/7 fe80::/10";
    networks.split(' ').map(|network| network.parse().expect("each is a network")).collect()
});

pub fn is_public(address: IpAddr) -> bool {
    !LOCAL.iter().any(|network| network.contains(&address))
}
