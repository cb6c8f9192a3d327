//! `--host all`.

use serde_json::json;

use super::bundles::linked;
use super::sample;
use crate::link::{Machine, fails};
use crate::support::column;

#[test]
fn a_task_is_one_row_on_the_host_that_has_its_latest_work() {
    let (desk, laptop) = linked("--mine");
    sample(&laptop.test, "s2", "/work/glaze");
    let rows = |machine: &Machine, command: &str| {
        let printed = machine.test.run(command).stdout;
        Vec::from_iter(
            printed.lines().filter(|line| line.contains("kiln  ")).map(|line| line.contains("[on ")),
        )
    };
    assert_eq!((rows(&desk, "list --host all"), rows(&laptop, "list --host all")), (vec![false], vec![true]));
    assert!(desk.test.run("list --host all").stdout.contains("[on laptop] Overshoot wordtitle"));

    laptop.test.json("resume --host desk --in pi");
    for command in ["list --host all", "search overshoots --host all"] {
        assert_eq!((rows(&desk, command), rows(&laptop, command)), (vec![true], vec![false]), "{command}");
    }
    let sessions = desk.test.json("list --host all -p kiln")["sessions"].take();
    let heads: Vec<_> = sessions
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["agent"], it["host"], it["is_head"]]))
        .collect();
    assert_eq!(heads, [json!(["pi", "laptop", true]), json!(["claude", null, false])]);
    assert_eq!(desk.test.run("list --host all -n 1").stdout.lines().count(), 1);
    assert_eq!(column(&desk.test.json("search wordreply --host all")["hits"], "session/host"), ["laptop"]);
    fails(desk.test.run("resume --host all"), 2, "--host all is for");
}

#[test]
#[cfg(unix)]
fn a_host_that_is_silent_or_shares_nothing_does_not_hold_up_the_others() {
    use rustix::process::{Pid, Signal, kill_process};

    let [desk, laptop, slow, closed] = ["desk", "laptop", "slow", "closed"].map(Machine::new);
    sample(&laptop.test, "s2", "/work/glaze");
    [&laptop, &slow].iter().for_each(|other| desk.pair(other, "", "--all-projects --history"));
    desk.pair(&closed, "", "");
    let pid = Pid::from_raw(slow.client.health().unwrap().pid.cast_signed()).unwrap();
    kill_process(pid, Signal::STOP).unwrap();
    let listed = desk.test.json("list --host all");
    assert_eq!(column(&listed["sessions"], "host"), ["laptop"]);
    assert!(
        listed["warnings"]
            .as_array()
            .is_some_and(|all| all.len() == 1 && all[0].to_string().contains("slow ")),
        "{listed}"
    );
}

#[test]
fn a_copy_that_came_back_from_another_host_is_private_with_what_it_was_made_from() {
    let (desk, laptop) = linked("--mine");
    let mut ids = vec!["s1".to_owned()];
    for (machine, host) in [(&laptop, "desk"), (&desk, "laptop"), (&laptop, "desk")] {
        let resumed = machine.test.json(&format!("resume {} --host {host} --in pi", ids[ids.len() - 1]));
        ids.push(resumed["id"].as_str().unwrap().to_owned());
    }
    for (owner, asker, host, private, later) in
        [(&desk, &laptop, "desk", 0, 2), (&laptop, &desk, "laptop", 1, 3)]
    {
        let show = format!("show {} --host {host}", ids[later]);
        asker.test.json(&show);
        let key = baton_session::SessionKey::new(if private == 0 { "claude" } else { "pi" }, &ids[private]);
        owner.client.set_private(&key, true).unwrap();
        fails(asker.test.run(&show), 4, "shares no session");
    }
}
