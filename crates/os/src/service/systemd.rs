use std::path::{Path, PathBuf};

use super::manager::{Caveat, Definition, Error, Folders, MARK, Manager, Runner};

const UNIT: &str = "baton.service";

pub(super) struct Systemd;

impl Manager for Systemd {
    fn name(&self) -> &'static str {
        "systemd"
    }

    fn path(&self, folders: &Folders) -> PathBuf {
        folders.xdg_config.join("systemd/user").join(UNIT)
    }

    fn caveat(&self, runner: &Runner) -> Option<Caveat> {
        let said = runner.output("loginctl", &["show-user", &crate::process::user_id(), "--property=Linger"]);
        (said.ok()?.trim_ascii() == b"Linger=no").then_some(Caveat {
            problem: "systemd stops the service when you log out",
            remedy: "run `loginctl enable-linger` to keep it running",
        })
    }

    /// It restarts after any exit, and so takes over once a daemon that was run by hand has ended.
    fn render(&self, definition: &Definition) -> Result<String, Error> {
        let log = definition.log.to_string_lossy();
        let bad = |path: &str| Error::BadPath { manager: self.name(), path: path.to_owned() };
        // systemd refuses these in a program's path, however they are escaped.
        if definition.program.contains(|c: char| c.is_control() || "\"'\\".contains(c)) {
            return Err(bad(&definition.program));
        }
        if log.contains(char::is_control) {
            return Err(bad(&log));
        }
        let variables = definition.variables.iter().map(|(name, value)| quote(&format!("{name}={value}")));
        let variables: String = variables.map(|pair| format!("Environment={pair}\n")).collect();
        let arguments: String =
            definition.arguments.iter().map(|word| format!(" {}", argument(word))).collect();
        Ok(format!(
            "# {MARK}, which replaces any edit.\n\
             [Unit]\n\
             Description=baton: messages between coding agents\n\n\
             [Service]\n\
             ExecStart={}{arguments}\n\
             {variables}\
             StandardError=append:{}\n\
             UMask=0077\n\
             Restart=always\n\
             RestartSec=10\n\n\
             [Install]\n\
             WantedBy=default.target\n",
            quote(&definition.program),
            log.replace('%', "%%"),
        ))
    }

    fn probe(&self, runner: &Runner) -> Result<(), Error> {
        systemctl(runner, &["show", "--property=Version"])
    }

    fn is_active(&self, runner: &Runner) -> bool {
        systemctl(runner, &["is-active", UNIT]).is_ok()
    }

    fn enable(&self, runner: &Runner) -> Result<(), Error> {
        systemctl(runner, &["daemon-reload"])?;
        systemctl(runner, &["enable", UNIT])
    }

    fn disable(&self, runner: &Runner) -> Result<(), Error> {
        systemctl(runner, &["disable", UNIT])
    }

    fn forget(&self, runner: &Runner) -> Result<(), Error> {
        systemctl(runner, &["daemon-reload"])
    }

    fn start(&self, runner: &Runner, _path: &Path) -> Result<(), Error> {
        systemctl(runner, &["start", UNIT])
    }

    fn stop(&self, runner: &Runner) -> Result<(), Error> {
        systemctl(runner, &["stop", UNIT])
    }
}

fn systemctl(runner: &Runner, arguments: &[&str]) -> Result<(), Error> {
    runner.run("systemctl", &[&["--user"], arguments].concat())
}

/// Leaves a plain word bare. systemd expands `$` in an argument, so that is doubled.
fn argument(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if is_plain { word.to_owned() } else { quote(&word.replace('$', "$$")) }
}

/// `$` stays: systemd expands it in neither a program's path nor `Environment`.
fn quote(word: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '%' => "%%".to_owned(),
        _ if c.is_ascii_control() => format!("\\x{:02x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", word.chars().map(escape).collect::<String>())
}
