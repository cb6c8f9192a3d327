//! Both managers on any system. The tests of the binary cover its own system's from end to end.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;

fn launch(program: &str) -> Launch {
    let variables = vec![("XDG_STATE_HOME".to_owned(), r#"/a "b"\c/50%h/$x&<y>"#.to_owned())];
    Launch { program: program.to_owned(), variables }
}

#[test]
fn a_unit_keeps_each_path_one_word() {
    let unit =
        systemd::Systemd.definition(&launch("/my bin/100%/$baton"), Path::new("/50% off/log")).unwrap();
    let lines: Vec<&str> = unit.lines().skip_while(|line| *line != "[Service]").skip(1).take(3).collect();
    let expected = [
        r#"ExecStart="/my bin/100%%/$baton" service run"#,
        r#"Environment="XDG_STATE_HOME=/a \"b\"\\c/50%%h/$x&<y>""#,
        "StandardError=append:/50%% off/log",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_property_list_escapes_markup() {
    let list = launchd::Launchd.definition(&launch("/R&D/baton"), Path::new("/log")).unwrap();
    assert!(list.contains("<array><string>/R&amp;D/baton</string><string>service</string>"), "{list}");
    assert!(list.contains(r#"<string>/a "b"\c/50%h/$x&amp;&lt;y&gt;</string>"#), "{list}");
}

#[test]
fn a_path_cannot_add_a_line() {
    for manager in [&systemd::Systemd as &dyn Manager, &launchd::Launchd] {
        let refused = manager.definition(&launch("/a\nExecStartPre=/b"), Path::new("/log"));
        assert!(matches!(refused, Err(Error::BadPath { .. })), "{}", manager.name());
    }
}

#[test]
fn launchd_loads_the_definition_and_unloads_it() {
    let home = tempfile::tempdir().unwrap();
    let env = Env::isolated(home.path()).with_var("PATH", home.path());
    symlink(
        concat!(env!("CARGO_MANIFEST_DIR"), "/src/service/fake-launchctl"),
        home.path().join("launchctl"),
    )
    .unwrap();
    let service = LoginService { env: env.clone(), manager: &launchd::Launchd };
    let definition = service.definition(&launch("/bin/baton")).unwrap();
    baton_os::fs::write_new(&service.path(), definition.as_bytes()).unwrap();
    assert!(service.is_current(&launch("/bin/baton")) && !service.is_current(&launch("/opt/baton")));

    service.manager.start(&env).unwrap();
    assert!(service.is_active());
    assert!(service.uninstall().unwrap());

    let (domain, path) = (format!("gui/{}", rustix::process::getuid().as_raw()), service.path());
    let calls = format!("bootstrap {domain} {}\nbootout {domain}/baton.daemon\n", path.display());
    assert_eq!((fs::read_to_string(home.path().join("calls")).unwrap(), path.exists()), (calls, false));
}
