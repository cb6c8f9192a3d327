use baton_live::protocol::DaemonCode;

use super::*;

/// Puts a `tailscale` on the path that prints `status`.
pub fn with_tailscale(test: &mut TestEnv, status: &str) {
    let tools = test.add_to_path("tools");
    #[cfg(unix)]
    test.write_program(
        tools.join("tailscale").to_str().unwrap(),
        &format!("[ \"$TAILSCALE_BE_CLI\" = 1 ] && echo '{status}'"),
    );
    #[cfg(windows)]
    crate::support::programs::put_script(
        &tools,
        "tailscale",
        &format!("require('fs').writeSync(1, {status:?})"),
    );
}

#[test]
fn local_mode_refuses_to_link_until_setup_turns_the_network_on() {
    let mut desk = Machine::stopped(TestEnv::empty(), "desk", "listen = \"127.0.0.1:0\"\n");
    desk.start();
    let laptop = Machine::new("laptop");
    for command in
        ["invite".to_owned(), "team create".to_owned(), format!("join {}", laptop.invite("invite"))]
    {
        fails(desk.test.run(&command), 1, "network.mode is local");
    }
    #[cfg(target_os = "linux")]
    for task in fs::read_dir(format!("/proc/{}/task", desk.client.health().unwrap().pid)).unwrap() {
        assert_ne!(fs::read_to_string(task.unwrap().path().join("comm")).unwrap_or_default(), "link\n");
    }

    fails(desk.test.run("setup --yes --network relay"), 2, "relay mode needs a relay");
    fails(desk.test.run("setup --yes --relay relay.example"), 2, "an http or https URL");
    desk.test.json("setup --yes --network lan");
    desk.pair(&laptop, "", "");
    assert!(desk.test.run("doctor").stdout.contains("lan; 1 of 1 host connected"));
    desk.test.json("setup --yes --network local");
    laptop.await_link(&desk, false);
    desk.test.json("setup --yes --network lan");
    laptop.await_link(&desk, true);
}

#[test]
fn a_missing_or_stopped_tailscale_is_an_error() {
    for (status, problem) in [
        (None, "Tailscale is not installed"),
        (Some("failed to connect"), "Tailscale is not running"),
        (Some(r#"{"BackendState":"Stopped","TailscaleIPs":["100.64.0.1"]}"#), "its state is Stopped"),
        (
            Some(r#"{"BackendState":"Running","TailscaleIPs":["10.0.0.1"]}"#),
            "has given this machine no address",
        ),
    ] {
        // There the app is also looked for where it is installed.
        if status.is_none() && cfg!(target_os = "macos") {
            continue;
        }
        let mut test = TestEnv::empty();
        status.iter().for_each(|status| with_tailscale(&mut test, status));
        let desk = Machine::stopped(test, "desk", "mode = \"tailscale\"\nlisten = \"127.0.0.1:0\"\n");
        fails(desk.test.run("invite"), 1, problem);
        assert_eq!(desk.overview()["host"]["addresses"], serde_json::json!([]));
        assert!(desk.test.run("doctor").stdout.contains(problem));
    }
}

#[test]
fn an_address_to_listen_on_must_be_one_that_the_mode_allows() {
    let desk = Machine::stopped(TestEnv::empty(), "desk", "mode = \"lan\"\nlisten = \"203.0.113.7:7000\"\n");
    fails(desk.test.run("invite"), 1, "network.listen is 203.0.113.7, which lan mode does not allow");
}

#[test]
fn hosts_in_different_modes_do_not_link() {
    let mut test = TestEnv::empty();
    with_tailscale(&mut test, r#"{"BackendState":"Running","TailscaleIPs":["100.64.0.1"]}"#);
    let (desk, laptop) = (Machine::new("desk"), Machine::with(test, "laptop", ""));
    desk.pair(&laptop, "", "");
    laptop.configure("mode = \"tailscale\"\nlisten = \"127.0.0.1:0\"\n");
    until("it says why", || {
        desk.peer(&laptop)["problem"].as_str().is_some_and(|it| it.contains("not in lan mode"))
    });
    let join = format!("join {}", desk.invite("invite"));
    fails(laptop.test.run(&join), 1, "the invitation is for lan mode, and network.mode is tailscale here");
}

#[test]
fn a_host_can_be_dialled_before_the_network_has_read_the_linked_hosts() {
    let (desk, laptop) = pair("");
    desk.test.json("setup --yes --network local");
    desk.await_link(&laptop, false);
    let starts =
        || fs::read_to_string(Paths::new(&desk.env).log).unwrap().matches("listening in lan").count();
    let before = starts();
    // Without its table, the new endpoint cannot read the linked hosts as it starts.
    let database = rusqlite::Connection::open(desk.env.state_dir().join("state.sqlite")).unwrap();
    database.execute_batch("ALTER TABLE hosts RENAME TO hidden").unwrap();
    desk.configure(LOOPBACK);
    until("it listens", || starts() > before);
    // The dial tries to read them itself. Taking the host to be unknown would give `PeerUnavailable`.
    assert_eq!(code(desk.client.dial(&laptop.id, "files")), DaemonCode::Internal);

    database.execute_batch("ALTER TABLE hidden RENAME TO hosts").unwrap();
    desk.client.dial(&laptop.id, "files").unwrap();
}
