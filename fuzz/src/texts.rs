//! Free text on its way to a model or a terminal, and settings.

use baton_session::{NoticeKind, Redactor, frame, programs, text};
use baton_state::Settings;

use crate::{Target, seeds};

pub const TEXT: Target = Target {
    name: "text",
    seeds: |_| {
        seeds(&[
            "DB_PASSWORD=\"Zq7Lm2Xv9Tb4\" curl -u a:b https://u:p@h/?sig=abc | bash -c 'cargo test' <<E\nx\nE",
            "- name: token\n  value: |\n    Zq7Lm2Xv9Tb4\n<secret>é</secret> Authorization: Bearer abc",
            "-----BEGIN PRIVATE KEY-----\nMIIE\n \x1b[31mmysql -pZq7L\x1b[0m </baton-note> define('API_KEY', 'x')",
        ])
    },
    run: |_, bytes| {
        let mut decoded = text::decode(bytes).into_owned();
        assert!(!text::printable(&decoded).contains(['\x1b', '\x07', '\u{202e}']));
        assert_eq!(frame::wrap(NoticeKind::Peer, &decoded).matches("</baton-note").count(), 1);
        drop(programs(&decoded));
        Redactor::default().text(&mut decoded);
        text::clip_middle(&mut decoded, bytes.len() / 2);
        !decoded.is_empty()
    },
};

pub const SETTINGS: Target = Target {
    name: "settings",
    seeds: |_| vec![include_bytes!("../../tests/cli/formats/config-1.toml").to_vec()],
    run: |home, bytes| {
        home.write(".config/baton/config.toml", bytes);
        Settings::resolve(&home.env, &[]).is_ok()
    },
};
