use std::path::{Path, PathBuf};

use baton_agents::install::Launch;
use baton_state::Env;

use super::{Error, MARK, Manager, run};

const LABEL: &str = "baton.daemon";

pub(super) struct Launchd;

impl Manager for Launchd {
    fn name(&self) -> &'static str {
        "launchd"
    }

    fn path(&self, env: &Env) -> PathBuf {
        env.home().join(format!("Library/LaunchAgents/{LABEL}.plist"))
    }

    fn definition(&self, launch: &Launch, log: &Path) -> Result<String, Error> {
        let variable =
            |(name, value): &(String, String)| Ok(format!("    <key>{name}</key>{}\n", string(value)?));
        let variables = launch.variables.iter().map(variable).collect::<Result<String, Error>>()?;
        Ok(format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- {MARK}, which replaces any edit. -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key>
  <array>{}<string>service</string><string>run</string></array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>StandardErrorPath</key>{}
  <key>Umask</key><integer>63</integer>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
</dict>
</plist>
"#,
            string(&launch.program)?,
            string(&log.to_string_lossy())?,
        ))
    }

    fn probe(&self, env: &Env) -> Result<(), Error> {
        run(env, "launchctl", &["print", &domain()])
    }

    /// A job that is loaded is kept alive.
    fn is_active(&self, env: &Env) -> bool {
        run(env, "launchctl", &["print", &job()]).is_ok()
    }

    fn enable(&self, env: &Env) -> Result<(), Error> {
        run(env, "launchctl", &["enable", &job()])
    }

    /// Deleting the definition is enough, and `launchctl disable` would outlast it.
    fn disable(&self, _env: &Env) -> Result<(), Error> {
        Ok(())
    }

    fn forget(&self, _env: &Env) -> Result<(), Error> {
        Ok(())
    }

    fn start(&self, env: &Env) -> Result<(), Error> {
        run(env, "launchctl", &["bootstrap", &domain(), &self.path(env).to_string_lossy()])
    }

    /// `bootout` can return while the job is still loaded, and loading it again would then fail.
    fn stop(&self, env: &Env) -> Result<(), Error> {
        if self.is_active(env) {
            run(env, "launchctl", &["bootout", &job()])?;
        }
        let began = std::time::Instant::now();
        while self.is_active(env) && began.elapsed() < super::START_LIMIT {
            std::thread::sleep(super::POLL);
        }
        Ok(())
    }
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn job() -> String {
    format!("{}/{LABEL}", domain())
}

fn string(text: &str) -> Result<String, Error> {
    if text.contains(char::is_control) {
        return Err(Error::BadPath { manager: Launchd.name(), path: text.to_owned() });
    }
    Ok(format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")))
}
