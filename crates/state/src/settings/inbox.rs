//! The settings of the git inbox, and its language.

use super::spec::{Shape, Spec};

pub const SPECS: &[Spec] = &[
    Spec { key: "github.api_url", shape: Shape::Url, default: || "https://api.github.com".into() },
    Spec {
        key: "ui.language",
        shape: Shape::OneOf(&["auto", "en", "zh", "zh-CN"]),
        default: || "auto".into(),
    },
];
