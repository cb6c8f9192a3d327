//! The settings of links to other hosts.

use super::spec::{Shape, Spec};

pub const SPECS: &[Spec] = &[
    Spec { key: "network.listen", shape: Shape::Address, default: || "".into() },
    Spec {
        key: "network.mode",
        shape: Shape::OneOf(&["local", "lan", "tailscale", "relay"]),
        default: || "local".into(),
    },
];
