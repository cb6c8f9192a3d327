//! Sessions are in `data/sessions/<id>/`. Tasks are in `tasks/<id>/`, below `data` or an extension's folder.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use baton_state::Env;

use super::Cline;
use crate::read::json::with_parsed;
use crate::read::{Node, editors, side_file};
use crate::{Discovery, Source};

const EXTENSIONS: [&str; 3] = ["saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline", "kilocode.kilo-code"];
const OTHER_EDITORS: [&str; 2] = ["Cursor", "Windsurf"];

pub(super) fn discover(env: &Env, found: &mut Discovery) {
    let root = env.path_var("CLINE_DIR").unwrap_or_else(|| env.home().join(".cline"));
    let data: Arc<Path> = env.path_var("CLINE_DATA_DIR").unwrap_or_else(|| root.join("data")).into();
    for folder in found.list(&env.path_var("CLINE_SESSION_DATA_DIR").unwrap_or_else(|| data.join("sessions")))
    {
        let [own, messages] = [".json", ".messages.json"]
            .map(|end| found.file(folder.path.join(format!("{}{end}", folder.name))));
        if messages.is_some() {
            found.sources.extend(source(&data, &folder.name, [own, messages]));
        }
    }
    tasks(&data, true, found);
    for user in editors::user_folders(env, &[&editors::VS_CODE[..], &OTHER_EDITORS].concat()) {
        EXTENSIONS
            .iter()
            .for_each(|extension| tasks(&user.join("globalStorage").join(extension).into(), false, found));
    }
    // Moving to another editor copies the tasks.
    found.keep_best(|source| source.modified);
    found.own_sources().iter_mut().for_each(|source| source.superseded.clear());
}

fn tasks(root: &Arc<Path>, is_resumable: bool, found: &mut Discovery) {
    let folders = found.list(&root.join("tasks"));
    let mut directories = if folders.is_empty() { HashMap::new() } else { directories(root) };
    for folder in folders {
        let mut file = |name: &str| found.file(folder.path.join(name));
        let messages = file("api_conversation_history.json").or_else(|| file("claude_messages.json"));
        let shown = file("ui_messages.json");
        if messages.is_some() || shown.is_some() {
            let source = source(root, &folder.name, [file("history_item.json"), messages, shown]);
            let cwd = directories.remove(&folder.name);
            found.sources.extend(source.map(|source| Source { cwd, is_resumable, ..source }));
        }
    }
}

fn source<const N: usize>(root: &Arc<Path>, id: &str, files: [Option<Node>; N]) -> Option<Source> {
    let mut files = files.into_iter().flatten();
    let first = files.next()?;
    Some(
        files.fold(
            Source::new(&Cline, Some(root), id, first.path).with_file(first.stat),
            Source::with_later_file,
        ),
    )
}

/// By the ids of the tasks.
fn directories(root: &Path) -> HashMap<String, String> {
    with_parsed(side_file::text(&root.join("state/taskHistory.json")), |history| {
        history
            .items()
            .filter_map(|task| task.string("id").zip(task.string("cwdOnTaskInitialization")))
            .collect()
    })
    .unwrap_or_default()
}
