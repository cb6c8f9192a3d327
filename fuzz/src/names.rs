//! Names that reach a path, a URL or git's command line, and what says whom to trust.

use std::io::{Read, Write};

use baton_bundle::handoff_json::Additions;
use baton_identity::{Card, Identity, Lock, decrypt, encrypt};
use baton_inbox::parsers::{MessageName, Slug, Trust, card_of, is_git_url};
use baton_inbox::{InboxClient, Login};
use baton_store::{Store, Subject};

use crate::{Target, seeds};

pub const INBOX: Target = Target {
    name: "inbox-names",
    seeds: |_| {
        seeds(&[
            "2026-03-02T09-00-00Z--from-al-ice.txt",
            "2026-03-02T09-00-00Z--from-alice--0123abcd.baton",
            "alice_corp",
            "alice/inbox",
            "ssh://git@git.example:22/alice/inbox.git",
        ])
    },
    run: |_, bytes| {
        let text = String::from_utf8_lossy(bytes);
        let labels = [MessageName::of_link(&text), MessageName::of_bundle(&text)].into_iter().flatten();
        let slugs: Vec<_> = [Slug::parse(&text), Slug::in_url(&text)].into_iter().flatten().collect();
        let mut names: Vec<_> = labels.map(|label| label.sender).collect();
        names.extend(Login::parse(&text).map(|login| login.to_string()));
        names.extend(slugs.iter().map(|slug| slug.parts().0.to_owned()));
        assert!(names.iter().all(|name| is_one_part(name) && !name.starts_with('-')), "{names:?}");
        assert!(slugs.iter().all(|slug| is_one_part(slug.parts().1)));
        assert!(!is_git_url(&text) || !text.starts_with(['-', '/']));
        !names.is_empty()
    },
};

pub const CARDS: Target = Target {
    name: "cards",
    seeds: |home| {
        let identity = Identity::load_or_create(&home.env, &home.settings).unwrap();
        let line = identity.card().to_string();
        let signature =
            identity.sign("baton-card", format!("bob\n{line}\n").as_bytes(), &mut |_| None).unwrap();
        seeds(&[&line, &identity.card().signing_key(), &format!("{line}\n{signature}")])
    },
    run: |_, bytes| {
        let text = String::from_utf8_lossy(bytes);
        let Some(card) = Card::parse(&text).ok().or_else(|| card_of("bob", &text)) else { return false };
        assert_eq!(Card::parse(&card.to_string()).unwrap().fingerprint(), card.fingerprint());
        true
    },
};

pub const SEALED: Target = Target {
    name: "sealed",
    seeds: |home| {
        let identity = Identity::load_or_create(&home.env, &home.settings).unwrap();
        let mut sealed = encrypt(Lock::Cards(&[identity.card()]), Vec::new()).unwrap();
        sealed.write_all(b"content").unwrap();
        vec![sealed.finish().unwrap()]
    },
    run: |home, bytes| {
        let plain = decrypt(&home.env, &home.settings, bytes, &mut |_| None);
        plain.is_ok_and(|mut plain| plain.read_to_end(&mut Vec::new()).is_ok())
    },
};

/// The JSON files that a person writes. The first byte chooses which.
pub const FILES: Target = Target {
    name: "handoff-files",
    seeds: |_| {
        seeds(&[
            r#"0{"Trusted_Senders":[" Alice"],"require_signed_commits":false}"#,
            r#"1{"shared_repo":"team/inbox","p2p_repo_name":"inbox","private":true}"#,
            r#"2{"decisions":["a because b",{"decision":"c"}],"state":{"blockers":{"d":["e"]}},"next_action":{"objective":"f"}}"#,
            r#"3{"storage":{"path":"~/store"},"linking":{"enabled":false},"max_brief_tokens":9}"#,
            r#"4{"risk_to_level":{"R0":"READ_ONLY"},"grants":{"READ_ONLY":"allow"},"denied_roots":["$HOME/a"]}"#,
            r#"5{"capabilities":[{"id":"a","kind":"command","command":"make","args":["-v"]}]}"#,
        ])
    },
    run: |home, bytes| {
        const NAMES: [&str; 6] = [
            ".config/opencode/skills/opencode-handoff/trust.json",
            ".config/opencode/skills/opencode-handoff/config.json",
            "additions.json",
            "handoff.config.json",
            "permission-policy.json",
            "capability-registry.json",
        ];
        let Some((number, bytes)) = bytes.split_first() else { return false };
        let (env, settings, chosen) = (&home.env, &home.settings, usize::from(*number) % NAMES.len());
        let path = home.write(NAMES[chosen], bytes);
        let store = || Store::open(env, settings, Box::new(|_| None));
        let is_accepted = match chosen {
            0 => Trust::load(env).is_ok_and(|trust| trust.has_file),
            1 => InboxClient::new(env, settings).is_ok(),
            2 => Additions::from_file(&path)
                .map(|mut additions| additions.edit_text(&mut String::clear))
                .is_ok(),
            3 => store().is_ok_and(|store| store.config().file.is_some()),
            4 => store().unwrap().policies(Some(&path)).is_ok(),
            _ => store().unwrap().list_capabilities(&Subject::Registry(Some(path.clone()))).is_ok(),
        };
        std::fs::remove_file(path).unwrap();
        is_accepted
    },
};

fn is_one_part(name: &str) -> bool {
    !matches!(name, "" | "." | "..")
        && !name.contains(|c: char| c.is_control() || c.is_whitespace() || "/\\".contains(c))
}
