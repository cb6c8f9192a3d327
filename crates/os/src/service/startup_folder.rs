//! Windows runs each script in the user's Startup folder at login. That needs no administrator, and the Task
//! Manager lists it among the startup apps.

use std::path::PathBuf;

use super::manager::{Caveat, Definition, Error, Folders, MARK, Manager, Runner};

pub(super) struct StartupFolder;

impl Manager for StartupFolder {
    fn name(&self) -> &'static str {
        "Windows"
    }

    fn path(&self, folders: &Folders) -> PathBuf {
        folders.app_data.join("Microsoft/Windows/Start Menu/Programs/Startup/baton.cmd")
    }

    fn supervises(&self) -> bool {
        false
    }

    fn caveat(&self, _runner: &Runner) -> Option<Caveat> {
        Some(Caveat {
            problem: "Windows lets other hosts connect only once you have allowed it",
            remedy: "allow baton in Windows Security > Firewall & network protection",
        })
    }

    /// `chcp` makes cmd read the lines after it as UTF-8.
    fn render(&self, definition: &Definition) -> Result<String, Error> {
        let mut lines = vec![
            "@echo off".to_owned(),
            format!("rem {MARK}, which replaces any edit."),
            "setlocal DisableDelayedExpansion".to_owned(),
            "chcp 65001 >nul".to_owned(),
        ];
        for (name, value) in &definition.variables {
            lines.push(format!("set {}", quote(&format!("{name}={value}"))?));
        }
        lines.push(format!("{} {}", quote(&definition.program)?, definition.arguments.join(" ")));
        Ok(lines.join("\r\n") + "\r\n")
    }
}

/// Inside double quotes, only `%` is special, and nothing escapes a quote.
fn quote(text: &str) -> Result<String, Error> {
    match text.contains(|c: char| c == '"' || c.is_control()) {
        true => Err(Error::BadPath { manager: StartupFolder.name(), path: text.to_owned() }),
        false => Ok(format!("\"{}\"", text.replace('%', "%%"))),
    }
}
