//! The folders of VS Code and of the editors that are built on it.

use std::path::Path;
use std::sync::Arc;

use baton_state::Env;
use percent_encoding::percent_decode_str;

use super::side_file;

/// The names of the folders that VS Code's own builds use.
pub(crate) const VS_CODE: [&str; 3] = ["Code", "Code - Insiders", "VSCodium"];

/// The `User` folders that exist of these editors. Every system's place is tried, since homes get copied.
pub(crate) fn user_folders(env: &Env, editors: &[&str]) -> Vec<Arc<Path>> {
    let mut bases = vec![env.xdg_config(), env.home().join("Library/Application Support"), env.app_data()];
    bases.retain(|base| base.is_dir());
    let local = editors.iter().flat_map(|editor| bases.iter().map(move |base| base.join(editor)));
    let on_remote_host = editors.contains(&VS_CODE[0]).then(|| env.home().join(".vscode-server/data"));
    local
        .chain(on_remote_host)
        .map(|folder| folder.join("User"))
        .filter(|user| user.is_dir())
        .map(Arc::from)
        .collect()
}

/// The project of a folder in `workspaceStorage`. That of a `.code-workspace` file is the file's folder.
pub(crate) fn project_of(workspace: &Path) -> Option<String> {
    let described = side_file::json(&workspace.join("workspace.json"));
    let beside_file = || Some(path_in(described["workspace"].as_str()?)?.rsplit_once('/')?.0.to_owned());
    described["folder"].as_str().and_then(path_in).or_else(beside_file)
}

/// The path in a `file://` or `vscode-remote://` URI.
pub(crate) fn path_in(uri: &str) -> Option<String> {
    let after_scheme = uri.split_once("://")?.1;
    let path = percent_decode_str(&after_scheme[after_scheme.find('/')?..]).decode_utf8_lossy();
    let has_drive = matches!(path.as_bytes(), [b'/', letter, b':', ..] if letter.is_ascii_alphabetic());
    Some(path[usize::from(has_drive)..].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_gives_its_path() {
        assert_eq!(path_in("file:///work/my%20kiln").unwrap(), "/work/my kiln");
        assert_eq!(path_in("file:///c%3A/work/kiln").unwrap(), "c:/work/kiln");
        assert_eq!(path_in("vscode-remote://ssh-remote%2Bbox/work/kiln").unwrap(), "/work/kiln");
        assert_eq!(path_in("untitled:1"), None);
    }
}
