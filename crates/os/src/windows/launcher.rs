//! The `.cmd` files with which npm, pnpm and Yarn put a package's program on `PATH`.
//!
//! cmd would read the arguments as its own syntax, cut them at a line break, and ask "Terminate batch job?" after
//! Ctrl-C. So baton starts the program that the file would have started.

use std::path::{Path, PathBuf};

const MAX_BYTES: u64 = 16 << 10;
/// Each stands for the launcher's own folder.
const OWN_FOLDER: [&str; 2] = [r"%dp0%\", r"%~dp0\"];

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Launcher {
    /// The options of Node, if the target is a script for it.
    pub node_options: Option<Vec<String>>,
    pub target: PathBuf,
}

impl Launcher {
    /// `None` for a batch file of any other kind.
    pub fn read(path: &Path) -> Option<Self> {
        let text = String::from_utf8(crate::fs::read_at_most(path, MAX_BYTES).ok()?).ok()?;
        Self::parse(&text, path.parent()?).filter(|launcher| launcher.target.is_file())
    }

    /// Its last call is `[NODE OPTIONS] "FOLDER\TARGET" %*`.
    fn parse(text: &str, folder: &Path) -> Option<Self> {
        let call = text.lines().rev().find_map(|line| line.trim().strip_suffix("%*"))?;
        let (before, target) = call.trim_end().strip_suffix('"')?.rsplit_once('"')?;
        let target =
            OWN_FOLDER.iter().find_map(|own| target.strip_prefix(own)).filter(|it| !it.contains('%'))?;
        let words: Vec<&str> = before.rsplit(['&', '@']).next()?.split_whitespace().collect();
        let node_options = match words[..] {
            [] if target.ends_with(".exe") => None,
            ["node" | "\"%_prog%\"", ref options @ ..] if text.contains(r"\node.exe") => {
                Some(options.iter().map(|option| (*option).to_owned()).collect())
            }
            _ => return None,
        };
        Some(Self { node_options, target: folder.join(target) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Option<(Option<String>, String)> {
        let found = Launcher::parse(text, Path::new(r"C:\npm"))?;
        Some((found.node_options.map(|options| options.join(" ")), found.target.display().to_string()))
    }

    #[test]
    fn a_launcher_names_a_script_for_node_or_a_program() {
        let script = "SET \"_prog=%dp0%\\node.exe\"\r\nendLocal & title x & \"%_prog%\" --no-warnings \"%dp0%\\m\\a.js\" %*\r\n";
        assert_eq!(parse(script), Some((Some("--no-warnings".into()), r"C:\npm\m\a.js".into())));
        let branches = "@IF EXIST \"%~dp0\\node.exe\" (\n) ELSE (\n  node  \"%~dp0\\..\\a b.js\" %*\n)\n";
        assert_eq!(parse(branches), Some((Some(String::new()), r"C:\npm\..\a b.js".into())));
        assert_eq!(parse("\"%dp0%\\m\\a.exe\"   %*\r\n"), Some((None, r"C:\npm\m\a.exe".into())));
    }

    #[test]
    fn any_other_batch_file_is_left_to_cmd() {
        for text in ["@echo %*", "python \"%~dp0\\a.py\" %*", "\"%HOME%\\a.exe\" %*", "\"%dp0%\\a.cmd\" %*"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
