//! What to listen on, given the settings and this machine's addresses.
//!
//! iroh has no address policy of its own. Outside relay mode, no socket is bound to all interfaces or to an
//! address that the mode forbids, so iroh neither listens there nor tells other hosts of one.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use baton_state::Settings;
use iroh::{RelayUrl, TransportAddr};
use netwatch::interfaces::{IpNet, State};

use crate::NetworkMode;
use crate::wire::MAX_ADDRESSES;

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

/// The endpoint is made anew whenever this changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ListenPlan {
    pub mode: NetworkMode,
    pub name: String,
    pub binds: Vec<Bind>,
    /// `None` leaves the choice to baton.
    pub port: Option<u16>,
    pub relay: Option<RelayUrl>,
    pub uses_mdns: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bind {
    /// It also sends to what is within no prefix, as in a LAN with routers.
    pub is_default_route: bool,
    pub address: IpAddr,
    /// It sends to the addresses within this.
    pub prefix: u8,
}

impl ListenPlan {
    /// `own` are the machine's addresses that the mode can use. The error is for the user.
    pub fn new(settings: &Settings, name: String, own: Vec<Bind>) -> Result<Self, String> {
        let (mode, listen) = (NetworkMode::of(settings), settings.network_listen());
        let relay = match (mode, settings.relay_url()) {
            (NetworkMode::Relay, Some(url)) => {
                Some(url.parse().map_err(|_| format!("network.relay is not a URL: {url}"))?)
            }
            (NetworkMode::Relay, None) => {
                return Err("network.mode is relay, but network.relay is not set".to_owned());
            }
            (NetworkMode::Local | NetworkMode::Lan | NetworkMode::Tailscale, _) => None,
        };
        let whole = |address: IpAddr| Bind { is_default_route: true, address, prefix: 0 };
        let binds =
            match (mode, listen.map(|listen| listen.ip().to_canonical()).filter(|ip| !ip.is_unspecified())) {
                (NetworkMode::Relay, None) => {
                    vec![whole(Ipv4Addr::UNSPECIFIED.into()), whole(Ipv6Addr::UNSPECIFIED.into())]
                }
                (_, None) => {
                    [own, vec![Bind { is_default_route: false, address: LOOPBACK, prefix: 8 }]].concat()
                }
                (_, Some(address)) => {
                    let is_ours = mode != NetworkMode::Tailscale
                        || address.is_loopback()
                        || own.iter().any(|bind| bind.address == address);
                    let Some(prefix) = mode.prefix(address).filter(|_| is_ours) else {
                        return Err(format!(
                            "network.listen is {address}, which {} mode does not allow",
                            mode.name()
                        ));
                    };
                    let is_default_route =
                        mode == NetworkMode::Relay || (mode == NetworkMode::Lan && !address.is_loopback());
                    vec![Bind { is_default_route, address, prefix }]
                }
            };
        let port = listen.map(|listen| listen.port()).filter(|port| *port != 0);
        Ok(Self {
            mode,
            name,
            binds,
            port,
            relay,
            uses_mdns: mode == NetworkMode::Lan && settings.uses_mdns(),
        })
    }

    pub fn allows(&self, address: &TransportAddr) -> bool {
        match address {
            TransportAddr::Ip(address) => self.mode.allows(address.ip()),
            TransportAddr::Relay(url) => self.relay.as_ref() == Some(url),
            _ => false,
        }
    }

    /// Those of another host's addresses that may be dialled.
    pub fn allowed(&self, addresses: &[SocketAddr]) -> Vec<SocketAddr> {
        let is_allowed = |address: &SocketAddr| address.port() != 0 && self.mode.allows(address.ip());
        addresses.iter().copied().filter(is_allowed).take(MAX_ADDRESSES).collect()
    }
}

pub(crate) fn on_tailnet(addresses: Vec<IpAddr>) -> Vec<Bind> {
    let bind = |address| {
        Some(Bind { is_default_route: false, address, prefix: NetworkMode::Tailscale.prefix(address)? })
    };
    addresses.into_iter().filter_map(bind).collect()
}

/// A link-local IPv6 address means nothing without its interface, and a temporary one does not last.
pub(crate) fn on_lan(state: &State) -> Vec<Bind> {
    let mut found = Vec::new();
    for interface in state.interfaces.values().filter(|interface| interface.is_up()) {
        let is_aside = state.default_route_interface.as_deref() != Some(interface.name());
        for net in interface.addrs() {
            let (address, prefix) = match net {
                IpNet::V4(net) => (IpAddr::V4(net.addr()), net.prefix_len()),
                IpNet::V6 { net, flags, .. }
                    if net.addr().is_unique_local() && !flags.temporary && !flags.tentative =>
                {
                    (IpAddr::V6(net.addr()), net.prefix_len())
                }
                IpNet::V6 { .. } => continue,
            };
            if let Some(widest) = NetworkMode::Lan.prefix(address).filter(|_| !address.is_loopback()) {
                found.push((is_aside, Bind { is_default_route: false, address, prefix: prefix.max(widest) }));
            }
        }
    }
    found.sort();
    let mut binds: Vec<Bind> = found.into_iter().map(|(_, bind)| bind).take(MAX_ADDRESSES).collect();
    for is_ipv4 in [true, false] {
        let first = binds.iter_mut().find(|bind| bind.address.is_ipv4() == is_ipv4);
        first.into_iter().for_each(|bind| bind.is_default_route = true);
    }
    binds
}
