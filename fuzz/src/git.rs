//! What git prints, and what else comes from a repository or its host.

use baton_agents::Source;
use baton_git::parsers::{
    CheckoutStatus, changes, header_len, index, is_safe, is_safe_link, is_same, show, tree, unquote,
    without_credentials, worktrees,
};
use baton_inbox::parsers::{
    ApiResponse, Authorship, Origins, RepositoryFacts, export, is_git_url, main_branch,
};

use crate::{Target, seeds, sessions};

pub const OUTPUT: Target = Target {
    name: "git-output",
    seeds: |_| {
        seeds(&[
            "c0ffee\0:000000 100644 0000 ab12 A\0a.txt\0:120000 000000 ab12 0000 D\0b/c\0",
            "040000 tree ab12\tinboxes\x00100644 blob cd34\tbaton.card\0",
            "100755 ab12 0\trun.sh\0",
            "# x\x001 M. N... 100644 100644 100644 ab cd a b\0u UU N... 1 2 3 4 ab cd ef c\0? d\0",
            "worktree /a\0HEAD ab12\0branch refs/heads/main\0\0worktree /b\0detached\0\0",
            "ref: refs/heads/trunk\tHEAD\nab12\tHEAD\nab12\trefs/heads/trunk\n",
            "# v2 git bundle\n-ab12 \ncd34 HEAD\n\nPACK",
        ])
    },
    run: |_, bytes| {
        let text = String::from_utf8_lossy(bytes);
        let branch = main_branch(&text, "refs/heads/main").map(|(_, name)| name);
        assert!(branch.is_none_or(|name| name.starts_with("refs/heads/") && !name.contains([':', '*', ' '])));
        [
            changes(bytes).is_some_and(|changes| !changes.is_empty()),
            tree(bytes).is_some(),
            index(bytes).is_some(),
            CheckoutStatus::parse(bytes).is_some_and(|status| !status.changed().is_empty()),
            !worktrees(bytes).is_empty(),
            branch.is_some(),
            header_len(bytes).is_some_and(|len| bytes[..len].ends_with(b"\n\n")),
        ]
        .contains(&true)
    },
};

/// A path, a link's target, or a remote's address.
pub const PATHS: Target = Target {
    name: "git-paths",
    seeds: |_| {
        seeds(&["src/窑.rs", r#""a\011b\377""#, "../x/./y", "https://u:p@host:1/a.git?t=1", "git@host:a/b"])
    },
    run: |_, bytes| {
        assert!(!show(bytes).contains(char::is_control));
        assert_eq!(unquote(&show(bytes)).as_deref(), Some(bytes));
        let text = String::from_utf8_lossy(bytes);
        assert!(is_same(&text, &text));
        let address = without_credentials(&text);
        let after_scheme = address.as_deref().and_then(|address| address.strip_prefix("https://"));
        assert!(after_scheme.is_none_or(|rest| !rest.replacen("git@", "", 1).contains('@')));

        let path = unquote(&text).filter(|path| is_safe(path));
        let is_odd =
            |name: &[u8]| [&b""[..], b"..", b".git"].iter().any(|odd| name.eq_ignore_ascii_case(odd));
        assert!(!path.iter().flat_map(|path| path.split(|byte| *byte == b'/')).any(is_odd));
        let is_link = is_safe_link(b"a/link", bytes);
        assert!(!is_link || bytes.split(|byte| *byte == b'/').filter(|name| name == b"..").count() <= 1);
        path.is_some() || is_link || address.is_some()
    },
};

/// The first byte chooses the status.
pub const GITHUB: Target = Target {
    name: "github",
    seeds: |_| {
        seeds(&[
            r#"0{"private":false,"description":"d","default_branch":"main","clone_url":"https://h/a/b.git"}"#,
            r#"0{"author":{"login":"a"},"commit":{"verification":{"verified":true,"reason":"valid"}}}"#,
            r#"1{"message":"Created, within the rate limit"}"#,
        ])
    },
    run: |_, bytes| {
        let Some((number, body)) = bytes.split_first() else { return false };
        let status = [200, 201, 301, 403, 404, 422, 429, 502][usize::from(number % 8)];
        let Ok(Ok(Some(json))) = ApiResponse::new(status, false, body).map(ApiResponse::found) else {
            return false;
        };
        assert!(is_git_url(&RepositoryFacts::parse(&json, "https://host/a/b.git").clone_url));
        drop(Authorship::parse("ab12", &json).map(|authorship| authorship.check_accounts("a")));
        true
    },
};

/// A link, or the session that is behind one.
pub const SHARES: Target = Target {
    name: "shares",
    seeds: |_| {
        seeds(&[
            "https://opncd.ai/share/a_B-1\n",
            "https://opencode.ai/s/a/\r\n",
            r#"[{"type":"session","data":{"id":"ses_1","title":"T","directory":"/k"}},
                {"type":"message","data":{"id":"m","role":"user","time":{"created":1}}},
                {"type":"part","data":{"id":"p","messageID":"m","type":"text","text":"Why?"}}]"#,
            r#"{"info":{"id":"ses_1","title":"T","directory":"/k"},"messages":
                {"m":{"id":"m","role":"user","time":{"created":1},"parts":[{"id":"p","type":"text","text":"Why?"}]}}}"#,
        ])
    },
    run: |home, bytes| {
        if let Some(link) = Origins::load(&home.settings).unwrap().link_in(&String::from_utf8_lossy(bytes)) {
            assert!(["https://opncd.ai/", "https://opencode.ai/"].iter().any(|it| link.url.starts_with(it)));
            assert!(!link.url.contains(['?', '#', '@', '\n', ' ']));
            return true;
        }
        let path = export(bytes).map(|export| home.write("share.json", export.to_string().as_bytes()));
        path.and_then(|path| Source::from_file(&path).ok())
            .is_some_and(|source| sessions::hand_off(home, &source))
    },
};
