//! The settings of links to other hosts.

use std::net::SocketAddr;

use super::Settings;
use super::spec::{Shape, Spec};

pub const SPECS: &[Spec] = &[
    Spec { key: "network.listen", shape: Shape::Address, default: || "".into() },
    Spec { key: "network.mdns", shape: Shape::Boolean, default: || false.into() },
    Spec {
        key: "network.mode",
        shape: Shape::OneOf(&["local", "lan", "tailscale", "relay"]),
        default: || "local".into(),
    },
    Spec { key: "network.name", shape: Shape::Text, default: || "".into() },
    Spec { key: "network.relay", shape: Shape::Url, default: || "".into() },
];

impl Settings {
    pub fn network_mode(&self) -> &str {
        self.text("network.mode")
    }

    /// The one address to listen on, if the user chose it.
    pub fn network_listen(&self) -> Option<SocketAddr> {
        self.text("network.listen").parse().ok()
    }

    pub fn uses_mdns(&self) -> bool {
        self.is_on("network.mdns")
    }

    /// The label that this host offers to others, if the user chose one.
    pub fn host_name(&self) -> Option<&str> {
        self.given("network.name")
    }

    pub fn relay_url(&self) -> Option<&str> {
        self.given("network.relay")
    }
}
