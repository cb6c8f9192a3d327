use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::manager::{Caveat, Definition, Error, Folders, MARK, Manager, Runner};

const LABEL: &str = "baton.daemon";
const STOP_LIMIT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(20);

pub(super) struct Launchd;

impl Manager for Launchd {
    fn name(&self) -> &'static str {
        "launchd"
    }

    fn path(&self, folders: &Folders) -> PathBuf {
        folders.home.join(format!("Library/LaunchAgents/{LABEL}.plist"))
    }

    /// No program can ask what the user has chosen.
    fn caveat(&self, _runner: &Runner) -> Option<Caveat> {
        Some(Caveat {
            problem: "macOS lets the service reach the local network only once you have allowed it",
            remedy: "turn baton on in System Settings > Privacy & Security > Local Network",
        })
    }

    fn render(&self, definition: &Definition) -> Result<String, Error> {
        let variable =
            |(name, value): &(String, String)| Ok(format!("    <key>{name}</key>{}\n", string(value)?));
        let variables = definition.variables.iter().map(variable).collect::<Result<String, Error>>()?;
        let arguments =
            definition.arguments.iter().map(|word| string(word)).collect::<Result<String, Error>>()?;
        Ok(format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- {MARK}, which replaces any edit. -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key>
  <array>{}{arguments}</array>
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
            string(&definition.program)?,
            string(&definition.log.to_string_lossy())?,
        ))
    }

    fn probe(&self, runner: &Runner) -> Result<(), Error> {
        runner.run("launchctl", &["print", &domain()])
    }

    /// A job that is loaded is kept alive.
    fn is_active(&self, runner: &Runner) -> bool {
        runner.run("launchctl", &["print", &job()]).is_ok()
    }

    /// Deleting the definition undoes this, whereas `launchctl disable` would outlast it.
    fn enable(&self, runner: &Runner) -> Result<(), Error> {
        runner.run("launchctl", &["enable", &job()])
    }

    fn start(&self, runner: &Runner, path: &Path) -> Result<(), Error> {
        runner.run("launchctl", &["bootstrap", &domain(), &path.to_string_lossy()])
    }

    /// `bootout` can return while the job is still loaded, and loading it again would then fail.
    fn stop(&self, runner: &Runner) -> Result<(), Error> {
        if self.is_active(runner) {
            runner.run("launchctl", &["bootout", &job()])?;
        }
        let began = Instant::now();
        while self.is_active(runner) && began.elapsed() < STOP_LIMIT {
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}

fn domain() -> String {
    format!("gui/{}", crate::process::user_id())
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
