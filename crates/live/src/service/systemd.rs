use std::path::{Path, PathBuf};

use baton_agents::install::Launch;
use baton_state::Env;

use super::{Error, MARK, Manager, run};

const UNIT: &str = "baton.service";

pub(super) struct Systemd;

impl Manager for Systemd {
    fn name(&self) -> &'static str {
        "systemd"
    }

    fn path(&self, env: &Env) -> PathBuf {
        env.xdg_config().join("systemd/user").join(UNIT)
    }

    /// It restarts after any exit, and so takes over once a daemon that was run by hand has ended.
    fn definition(&self, launch: &Launch, log: &Path) -> Result<String, Error> {
        let log = log.to_string_lossy();
        let bad = |path: &str| Error::BadPath { manager: self.name(), path: path.to_owned() };
        // systemd refuses these in a program's path, however they are escaped.
        if launch.program.contains(|c: char| c.is_control() || "\"'\\".contains(c)) {
            return Err(bad(&launch.program));
        }
        if log.contains(char::is_control) {
            return Err(bad(&log));
        }
        let variables = launch.variables.iter().map(|(name, value)| quote(&format!("{name}={value}")));
        let variables: String = variables.map(|pair| format!("Environment={pair}\n")).collect();
        Ok(format!(
            "# {MARK}, which replaces any edit.\n\
             [Unit]\n\
             Description=baton: messages between coding agents\n\n\
             [Service]\n\
             ExecStart={} service run\n\
             {variables}\
             StandardError=append:{}\n\
             UMask=0077\n\
             Restart=always\n\
             RestartSec=10\n\n\
             [Install]\n\
             WantedBy=default.target\n",
            quote(&launch.program),
            log.replace('%', "%%"),
        ))
    }

    fn probe(&self, env: &Env) -> Result<(), Error> {
        systemctl(env, &["show", "--property=Version"])
    }

    fn is_active(&self, env: &Env) -> bool {
        systemctl(env, &["is-active", UNIT]).is_ok()
    }

    fn enable(&self, env: &Env) -> Result<(), Error> {
        systemctl(env, &["daemon-reload"])?;
        systemctl(env, &["enable", UNIT])
    }

    fn disable(&self, env: &Env) -> Result<(), Error> {
        systemctl(env, &["disable", UNIT])
    }

    fn forget(&self, env: &Env) -> Result<(), Error> {
        systemctl(env, &["daemon-reload"])
    }

    fn start(&self, env: &Env) -> Result<(), Error> {
        systemctl(env, &["start", UNIT])
    }

    fn stop(&self, env: &Env) -> Result<(), Error> {
        systemctl(env, &["stop", UNIT])
    }
}

fn systemctl(env: &Env, arguments: &[&str]) -> Result<(), Error> {
    run(env, "systemctl", &[&["--user"], arguments].concat())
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
