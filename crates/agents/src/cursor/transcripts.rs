//! `projects/<folder>/agent-transcripts/<id>/<id>.jsonl`, with subagents below it. Older ones have no folder of their
//! own, and may be text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_os::platform::IS_WINDOWS;

use super::Cursor;
use crate::read::Node;
use crate::{Discovery, Source};

pub(super) fn discover(root: &Arc<Path>, found: &mut Discovery) {
    for project in found.list(&root.join("projects")) {
        let files = found.list_deep(&project.path.join("agent-transcripts"), 2);
        let cwd = files.first().and_then(|_| project_directory(&project.name));
        let source = |file: &Node| {
            let id = file.stem(".jsonl").or(file.stem(".txt"))?;
            let folder = file.path.parent().filter(|folder| folder.ends_with("subagents"));
            let parent = folder.and_then(|folder| Some(folder.parent()?.file_name()?.to_str()?.to_owned()));
            let source = Source::new(&Cursor, Some(root), id, file.path.clone()).with_file(file.stat);
            let cwd = cwd.as_ref().and_then(|cwd| cwd.to_str().map(str::to_owned));
            Some(Source { cwd, parent, is_resumable: false, ..source })
        };
        found.sources.extend(files.iter().filter_map(source));
    }
}

/// On Windows the name starts with the drive's letter.
fn project_directory(name: &str) -> Option<PathBuf> {
    match name.split_once('-').filter(|(drive, _)| IS_WINDOWS && drive.len() == 1) {
        Some((drive, rest)) => directory_named(format!(r"{}:\", drive.to_uppercase()).as_ref(), rest),
        None => directory_named(Path::new("/"), name),
    }
}

/// A project's folder is named after its path, with `-` between the words. That cannot be reversed, so this looks
/// below `dir` for a directory that would get the `name`.
fn directory_named(dir: &Path, name: &str) -> Option<PathBuf> {
    dir.read_dir().ok()?.flatten().find_map(|entry| {
        let own = entry.file_name().into_string().ok()?;
        let mut words = own.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let rest = words.try_fold(name, |rest, word| {
            rest.trim_start_matches('-')
                .strip_prefix(word)
                .filter(|rest| rest.is_empty() || rest.starts_with('-'))
        })?;
        match rest.trim_start_matches('-') {
            _ if rest == name => None,
            "" => Some(entry.path()).filter(|path| path.is_dir()),
            rest => directory_named(&entry.path(), rest),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folders_name_leads_back_to_a_directory_that_exists() {
        let home = tempfile::tempdir().unwrap();
        for dir in ["my/kiln", "my kiln/.v2_a", "my-kilns"] {
            std::fs::create_dir_all(home.path().join(dir)).unwrap();
        }
        let found = |name| directory_named(home.path(), name);
        assert_eq!(found("my-kiln-v2-a"), Some(home.path().join("my kiln/.v2_a")));
        assert_eq!(found("my-kiln--v2-a"), Some(home.path().join("my kiln/.v2_a")));
        assert_eq!(found("my-kilns"), Some(home.path().join("my-kilns")));
        assert_eq!(found("my-kil"), None);
    }
}
