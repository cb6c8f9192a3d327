//! The system's own spelling of paths, and paths as bytes.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use crate::platform::IS_WINDOWS;
pub use crate::system::files::{path_from_bytes, path_to_bytes};

const DEVICES: [&str; 6] = ["AUX", "CON", "CONIN$", "CONOUT$", "NUL", "PRN"];

pub trait RealPath {
    /// Absolute, with no links in it, and spelt as other programs spell it.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        let real = dunce::canonicalize(self)?;
        let on_share = real.to_str().and_then(|text| text.strip_prefix(r"\\?\UNC\"));
        Ok(on_share.map(|rest| format!(r"\\{rest}").into()).unwrap_or(real))
    }
}

/// `path` with the system's own separator throughout. Windows accepts `/` too, but people there do not expect it.
pub fn native(path: &Path) -> Cow<'_, Path> {
    match path.to_str().filter(|text| IS_WINDOWS && text.contains('/')) {
        Some(text) => Cow::Owned(text.replace('/', r"\").into()),
        None => Cow::Borrowed(path),
    }
}

/// Whether a file on this system can have this name, and no other file or device answers to it.
pub fn can_be_name(name: &str) -> bool {
    !["", ".", ".."].contains(&name) && !name.contains(['/', '\0']) && (!IS_WINDOWS || suits_windows(name))
}

fn suits_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_port = port.is_some_and(|number| number.chars().count() == 1 && "123456789¹²³".contains(number));
    !(is_port
        || DEVICES.contains(&stem.as_str())
        || name.ends_with(['.', ' '])
        || name.contains(|c| c < ' ' || r#"<>:"\|?*"#.contains(c)))
}

/// The folder that holds `path`, which is `.` for a bare name.
pub(super) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_refuses_devices_streams_and_names_that_it_would_shorten() {
        for name in
            ["aux.c", "NUL", "con .txt", "com1.log", "LPT²", "a:b", "what?", "a.", "a ", r"a\b", "a\nb"]
        {
            assert!(!suits_windows(name), "{name}");
        }
        for name in ["auxiliary.c", "com10", "com", "null", ".con", "a b.txt", "päckchen"] {
            assert!(suits_windows(name), "{name}");
        }
    }

    #[test]
    fn a_real_path_is_spelt_as_the_working_directory_is() {
        let here = std::env::current_dir().unwrap();
        assert_eq!(Path::new("src/..").real_path().unwrap().as_os_str(), here.as_os_str());
    }
}
