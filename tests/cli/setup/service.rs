//! `PATH` never has the machine's own service manager.

use serde_json::json;

use super::succeed;
use crate::support::TestEnv;

/// Stops the daemon, however the test ends.
pub struct Stopper<'a>(pub &'a TestEnv);

impl Drop for Stopper<'_> {
    fn drop(&mut self) {
        self.0.run("service stop");
    }
}

#[test]
fn with_no_service_the_commands_act_on_the_daemon_itself() {
    let env = TestEnv::empty();
    let _stopper = Stopper(&env);
    assert_eq!(env.json("service status")["running"], false);
    assert!(env.files().is_empty());

    let pid = |command| env.json(command)["daemon"]["pid"].as_u64().unwrap();
    let first = pid("service start");
    assert_eq!([pid("service start"), pid("service status")], [first; 2]);
    assert_ne!(pid("service restart"), first);
    succeed(&env, "service stop");
    assert_eq!(env.json("service status")["daemon"], json!(null));
}

#[cfg(target_os = "linux")]
mod systemd {
    use insta::assert_snapshot;

    use super::super::{install_in, shown};
    use super::*;
    use crate::support::ROOT;

    const UNIT: &str = ".config/systemd/user/baton.service";

    fn with_systemd() -> TestEnv {
        let mut env = TestEnv::empty();
        env.vars.insert("PATH", format!("{ROOT}/tests/cli/setup:{ROOT}/tests/cli/bin"));
        env
    }

    #[test]
    fn the_service_takes_over_from_the_daemon_and_is_removed_again() {
        let env = with_systemd();
        let _stopper = Stopper(&env);
        let on_demand = env.json("service start");
        let installed = env.json("service install");
        assert_ne!(installed["daemon"]["pid"], on_demand["daemon"]["pid"]);
        assert_eq!(installed["service"]["active"], true);
        assert_eq!(env.json("service install")["daemon"]["pid"], installed["daemon"]["pid"]);
        let unit = shown(env.read(UNIT)).replace(env.home.to_str().unwrap(), "$HOME").replace(ROOT, "$ROOT");

        succeed(&env, "service restart");
        let stopped = env.run("service stop");
        let uninstalled = env.run("service uninstall");
        assert!(!env.home.join(UNIT).exists());
        assert_snapshot!(format!("{unit}\n{}\n{stopped}{uninstalled}", env.read("calls")));
    }

    #[test]
    fn setup_installs_it_only_when_told_to_and_keeps_it_current() {
        let mut env = with_systemd();
        succeed(&env, "setup --yes --agents pi");
        assert!(!env.home.join(UNIT).exists());
        succeed(&env, "setup --yes --agents pi --service");

        let link = install_in(&mut env, "moved");
        let _stopper = Stopper(&env);
        assert!(env.run("doctor --agents pi").stdout.contains("fix: run `baton service install`"));
        succeed(&env, "setup --yes --agents pi");
        assert!(env.read(UNIT).contains(link.to_str().unwrap()));
        assert_eq!(env.json("setup --yes --remove --agents pi")["service"], json!(null));
        assert_eq!(env.json("setup --yes --remove")["service"], "uninstall");
        assert!(!env.home.join(UNIT).exists());
    }

    #[test]
    fn without_systemd_nothing_is_written() {
        let (missing, mut unreachable) = (TestEnv::empty(), with_systemd());
        unreachable.vars.insert("FAKE_FAILURE", "Failed to connect to bus".to_owned());
        assert_snapshot!(format!(
            "{}{}",
            missing.run("service install"),
            unreachable.run("setup --yes --service")
        ));
        assert!(missing.files().is_empty() && unreachable.files().is_empty());
    }
}
