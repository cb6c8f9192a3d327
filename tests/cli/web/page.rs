//! `show --html`.

use super::write_hostile_session;
use crate::support::TestEnv;

#[test]
fn a_page_has_no_secret_unless_it_is_asked_for() {
    let (env, token) = (TestEnv::empty(), format!("ghp_{}", "Zx81Qm".repeat(6)));
    let mut log = env.claude_log("s1", 1);
    log.prompt(&format!("{} Use {token}", "word ".repeat(16)))
        .write(".env", "DB_PASSWORD=tenmoku-7741-glaze\n")
        .shell("git commit -m x", &format!("[main 1a2b3c4] Add {token}"))
        .reply("It is tenmoku-7741-glaze now.");
    let run = env.run("show s1 --html");
    assert!(!run.stdout.contains("ghp_") && !run.stdout.contains("tenmoku"), "{run}");
    assert!(run.stdout.contains("2 secrets redacted") && run.stderr.contains("2 secrets redacted"), "{run}");
    assert!(env.run("show s1 --html --no-redact").stdout.contains(&token));
    let mut env = env;
    env.vars.insert("CLAUDECODE", "1".to_owned());
    let run = env.run("show s1 --html --no-redact");
    assert!(run.code == Some(0) && !run.stdout.contains("ghp_"), "{run}");
}

#[test]
fn the_password_that_replaces_another_is_a_secret_too() {
    let env = TestEnv::empty();
    let mut log = env.claude_log("rotator", 1);
    log.prompt("Rotate it").shell("cat .env", "DB_PASSWORD=Zx81kqPw77Lm\n");
    log.edit(".env", "Zx81kqPw77Lm", "Nw44hhTr90Qs").shell("sed -i 's/Nw44hhTr90Qs/Qp27vvKd55Rt/' .env", "");
    log.edit("db.py", "Qp27vvKd55Rt", "environ[DB_PASSWORD]").reply("It is now Qp27vvKd55Rt.");
    for flags in ["--html", "--redact --json"] {
        let shown = env.run(&format!("show rotator {flags}")).stdout;
        assert!(shown.contains("environ"), "{shown}");
        assert!(["Zx81kq", "Nw44hh", "Qp27vv"].iter().all(|secret| !shown.contains(secret)), "{shown}");
    }
}

#[test]
fn a_part_of_a_session_tells_nothing_of_the_rest() {
    let env = TestEnv::empty();
    env.claude_log("s1", 1).prompt("A private matter").reply("A public answer").reply("A private end");
    let page = env.run("show s1 --html --events 2").stdout;
    assert!(page.contains("A public answer") && !page.contains("private"), "{page}");
}

#[test]
fn markup_in_a_session_stays_text() {
    let env = TestEnv::empty();
    write_hostile_session(&env);
    let run = env.run("show hostile --html");
    let tags = regex::Regex::new(r"<(\w+)[^>]*>").unwrap();
    let values = regex::Regex::new(r#""[^"]*""#).unwrap();
    for tag in tags.captures_iter(&run.stdout) {
        let attributes = values.replace_all(&tag[0], "");
        assert!(
            !["script", "svg", "iframe", "link", "form"].contains(&&tag[1]) && !attributes.contains(" on"),
            "{}",
            &tag[0]
        );
    }
    assert_eq!(run.stdout.matches("<img ").count(), 1);
    assert!(
        run.stdout.ends_with("</html>\n")
            && run.stdout.contains(r#"id="e9""#)
            && run.stderr.contains("image")
    );
}

#[test]
fn a_bundles_page_says_who_signed_it() {
    let env = TestEnv::empty();
    env.claude_log("s1", 1).prompt("Tame the ramp").reply("It is **tame**.");
    env.json("pack s1 --no-code --output ramp.baton --note Mind-the-cone");
    let page = env.run("show ramp.baton --html").stdout;
    for part in ["<title>Tame the ramp</title>", "<strong>tame</strong>", "signed by", "Mind-the-cone"] {
        assert!(page.contains(part), "{part}: {page}");
    }
}
