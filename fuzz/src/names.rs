//! Names that reach a path, a URL or git's command line, and cards.

use baton_handoff::identity::{Card, Identity};
use baton_handoff::inbox::names::{Label, Login, Slug, is_git_url};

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
        let labels = [Label::of_link(&text), Label::of_bundle(&text)].into_iter().flatten();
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
        seeds(&[&identity.card().to_string(), &identity.card().signing_key()])
    },
    run: |_, bytes| {
        let Ok(card) = Card::parse(&String::from_utf8_lossy(bytes)) else { return false };
        assert_eq!(Card::parse(&card.to_string()).unwrap().fingerprint(), card.fingerprint());
        true
    },
};

fn is_one_part(name: &str) -> bool {
    !matches!(name, "" | "." | "..")
        && !name.contains(|c: char| c.is_control() || c.is_whitespace() || "/\\".contains(c))
}
