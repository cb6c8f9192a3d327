//! Which addresses a host may dial, and accept from.

use std::net::IpAddr;

use baton_state::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum NetworkMode {
    Local,
    Lan,
    Tailscale,
    Relay,
}

impl NetworkMode {
    pub const ALL: [Self; 4] = [Self::Local, Self::Lan, Self::Tailscale, Self::Relay];

    pub fn of(settings: &Settings) -> Self {
        Self::named(settings.network_mode()).unwrap_or(Self::Local)
    }

    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub(crate) fn allows(self, address: IpAddr) -> bool {
        self.prefix(address).is_some()
    }

    /// The prefix length of the allowed range that the address is in.
    pub(crate) fn prefix(self, address: IpAddr) -> Option<u8> {
        match (self, address.to_canonical()) {
            (Self::Local, _) => None,
            (Self::Relay, ip) => (!ip.is_unspecified() && !ip.is_multicast()).then_some(0),
            (_, ip) if ip.is_loopback() => Some(if ip.is_ipv4() { 8 } else { 128 }),
            (Self::Lan, IpAddr::V4(ip)) => match ip.octets() {
                [10, ..] => Some(8),
                [172, 16..=31, ..] => Some(12),
                [192, 168, ..] | [169, 254, ..] => Some(16),
                _ => None,
            },
            (Self::Lan, IpAddr::V6(ip)) if ip.is_unique_local() => Some(7),
            (Self::Lan, IpAddr::V6(ip)) => ip.is_unicast_link_local().then_some(10),
            (Self::Tailscale, IpAddr::V4(ip)) => matches!(ip.octets(), [100, 64..=127, ..]).then_some(10),
            (Self::Tailscale, IpAddr::V6(ip)) => {
                matches!(ip.segments(), [0xfd7a, 0x115c, 0xa1e0, ..]).then_some(48)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mode_allows_its_own_ranges_to_their_edges() {
        let modes = |address: &str| {
            let allowing = NetworkMode::ALL.into_iter().filter(|mode| mode.allows(address.parse().unwrap()));
            allowing.map(NetworkMode::name).collect::<Vec<_>>().join(" ")
        };
        for (expected, addresses) in [
            ("lan tailscale relay", "127.0.0.1 127.255.0.9 ::1 fd7a:115c:a1e0::1"),
            ("lan relay", "10.255.0.1 172.16.0.1 172.31.255.1 192.168.0.1 169.254.3.4 fc00::1 fe80::1"),
            ("lan relay", "::ffff:10.0.0.1 fd7a:115c:a1e1::1"),
            ("tailscale relay", "100.64.0.1 100.127.255.254"),
            (
                "relay",
                "172.15.255.1 172.32.0.1 100.63.255.1 100.128.0.1 203.0.113.7 ::ffff:203.0.113.7 2001:db8::1",
            ),
            ("", "0.0.0.0 :: 224.0.0.251 ff02::fb"),
        ] {
            addresses.split(' ').for_each(|address| assert_eq!(modes(address), expected, "{address}"));
        }
    }
}
