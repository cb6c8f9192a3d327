//! Each manager on any system. The tests of the binary cover its own system's from end to end.

use super::*;

fn running(program: &str) -> Definition {
    let variables = vec![("XDG_STATE_HOME".to_owned(), r#"/a "b"\c/50%h/$x&<y>"#.to_owned())];
    let arguments = vec!["service".to_owned(), "run".to_owned()];
    Definition { program: program.to_owned(), arguments, variables, log: "/50% off/log".into() }
}

#[test]
fn a_unit_keeps_each_path_one_word() {
    let unit = systemd::Systemd.render(&running("/my bin/100%/$baton")).unwrap();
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
    let list = launchd::Launchd.render(&running("/R&D/baton")).unwrap();
    assert!(list.contains("<array><string>/R&amp;D/baton</string><string>service</string>"), "{list}");
    assert!(list.contains(r#"<string>/a "b"\c/50%h/$x&amp;&lt;y&gt;</string>"#), "{list}");
}

#[test]
fn a_startup_script_keeps_signs_as_text() {
    let variables = vec![("XDG_STATE_HOME".to_owned(), r"C:\R&D\50%".to_owned())];
    let script = startup_folder::StartupFolder
        .render(&Definition { variables, ..running(r"C:\a b\%x%.exe") })
        .unwrap();
    let expected = [r#"set "XDG_STATE_HOME=C:\R&D\50%%""#, r#""C:\a b\%%x%%.exe" service run"#, ""];
    assert!(script.ends_with(&expected.join("\r\n")), "{script}");
}

#[test]
fn a_path_cannot_add_a_line() {
    for manager in [&systemd::Systemd as &dyn Manager, &launchd::Launchd, &startup_folder::StartupFolder] {
        let refused = manager.render(&running("/a\nExecStartPre=/b"));
        assert!(matches!(refused, Err(Error::BadPath { .. })), "{}", manager.name());
    }
}

#[test]
#[cfg(unix)]
fn launchd_loads_the_definition_and_unloads_it() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().to_owned();
    let runner = Runner(Box::new(move |program| {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &folder).env("PATH", &folder);
        command
    }));
    fs::symlink(
        concat!(env!("CARGO_MANIFEST_DIR"), "/src/service/fake-launchctl"),
        home.path().join("launchctl"),
    )
    .unwrap();
    let manager = &launchd::Launchd;
    let service = Service {
        manager,
        path: manager.path(&Folders { home: home.path().into(), ..Folders::default() }),
        runner,
    };
    let definition = service.manager.render(&running("/bin/baton")).unwrap();
    fs::write_new(service.path(), definition.as_bytes()).unwrap();
    assert!(service.includes(&running("/bin/baton")) && !service.includes(&running("/opt/baton")));

    service.start().unwrap();
    assert!(service.is_active());
    assert!(service.uninstall().unwrap());

    let (domain, path) = (format!("gui/{}", crate::process::user_id()), service.path());
    let calls = format!("bootstrap {domain} {}\nbootout {domain}/baton.daemon\n", path.display());
    assert_eq!((std::fs::read_to_string(home.path().join("calls")).unwrap(), path.exists()), (calls, false));
}
