//! Hosts that were paired with `--mine` keep each other's recent tasks.

use baton_session::SessionKey;
use serde_json::json;

use super::bundles::linked;
use super::{TODAY, Transcript};
use crate::bundles::PASSWORD;
use crate::link::{Machine, fails, until};
use crate::support::{column, texts};

/// The records of the copies that `holder` keeps, as text.
fn held(holder: &Machine) -> Vec<String> {
    let folders = std::fs::read_dir(holder.env.cache_dir().join("kept")).into_iter().flatten().flatten();
    let files = folders.flat_map(|folder| std::fs::read_dir(folder.path()).into_iter().flatten().flatten());
    let records =
        files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|it| it == "json"));
    records.filter_map(|path| std::fs::read_to_string(path).ok()).collect()
}

#[track_caller]
fn holds(holder: &Machine, copies: usize) {
    until(&format!("it holds {copies} copies"), || held(holder).len() == copies);
}

#[test]
fn a_task_goes_on_with_its_latest_turn_and_code_after_its_host_has_stopped() {
    let (mut desk, mut laptop) = linked("--mine");
    holds(&laptop, 1);
    let first = held(&laptop);
    desk.test.write("kiln/ramp.py", "gain = 3\n");
    Transcript::new("s1", desk.test.project.to_str().unwrap())
        .prompt(TODAY, &format!("The kiln overshoots. Log in with {PASSWORD}"))
        .reply("2026-03-05T11:00:00Z", "The gain is three now.")
        .write(&desk.test, None);
    // Nothing tells the daemon of this turn.
    until("the new turn has been copied", || held(&laptop) != first);
    assert!(!desk.env.state_dir().join("packed").exists(), "it must not count as what the user last packed");
    desk.stop();
    laptop.restart_at("12:40:00");

    let listed = laptop.test.json("list --host all");
    assert_eq!(
        (column(&listed["sessions"], "id"), column(&listed["sessions"], "host")),
        (vec!["s1".to_owned()], vec!["desk".to_owned()])
    );
    assert!(
        column(&listed["sessions"], "preview")[0].starts_with("The kiln overshoots. Log in with [REDACTED")
    );
    assert_eq!(texts(&laptop.test.json("show s1 --host desk"), "reply"), ["The gain is three now."]);
    fails(laptop.test.run("resume nothing --host desk"), 1, "cannot reach the host desk");

    let run = laptop.test.run("--json resume --host desk --in pi --apply --no-launch");
    assert!(
        run.stderr.contains("desk cannot be reached, so this is the copy that it sent here 40 minutes ago"),
        "{run}"
    );
    let resumed: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(resumed["bundle"]["signer"]["is_you"], true);
    assert!(!laptop.test.run(&format!("show {}", resumed["id"])).stdout.contains(PASSWORD));
    assert_eq!(laptop.test.read("kiln/ramp.py"), "gain = 3\n");
    assert!(!laptop.test.project.join(".env").exists());

    laptop.test.vars.insert("BATON_TEST_NOW", "2026-03-13T12:00:00Z".into());
    fails(laptop.test.run("resume --host desk"), 1, "cannot reach the host desk");
}

#[test]
fn a_copy_is_deleted_while_its_session_is_private_or_either_host_says_no() {
    let (desk, laptop) = linked("--mine");
    let session = SessionKey::new("claude", "s1");
    holds(&laptop, 1);
    desk.client.set_private(&session, true).unwrap();
    holds(&laptop, 0);
    desk.client.set_private(&session, false).unwrap();
    holds(&laptop, 1);
    desk.test.json("config set network.share_tasks false");
    holds(&laptop, 0);
    desk.test.json("config unset network.share_tasks");
    holds(&laptop, 1);
    desk.test.json("peers deny laptop --mine");
    holds(&laptop, 0);
    desk.test.json("peers allow laptop --mine");
    holds(&laptop, 1);
    laptop.test.json("config set network.share_tasks false");
    holds(&laptop, 0);
}

#[test]
fn a_copy_is_deleted_whichever_host_revokes_the_other() {
    for is_holder in [true, false] {
        let (desk, laptop) = linked("--mine");
        holds(&laptop, 1);
        if is_holder {
            laptop.test.json("peers revoke desk")
        } else {
            desk.test.json("peers revoke laptop")
        };
        holds(&laptop, 0);
        assert_ne!(laptop.test.run("resume --host desk --in pi").code, Some(0));
    }
}

#[test]
fn a_host_that_is_not_the_users_own_keeps_nothing() {
    let home = super::Home::new();
    home.trust('a', "first", Default::default());
    let keep = json!({ "do": "keep", "sessions": [{ "session": "claude:s1", "mark": "1" }] });
    assert_eq!(home.dialled_by('a').raw("kept", &keep), json!({ "Ok": null }));
    home.trust('a', "first", baton_state::hosts::Grants { mine: true, ..Default::default() });
    assert_eq!(home.dialled_by('a').raw("kept", &keep), json!({ "Ok": ["1"] }));
}
