use baton_session::{Action, FileChange, FileEdit, Image, PlanChange, path, split_script};
use serde_json::json;

use crate::read::json::Json;
use crate::tools::{self, Call, call, patch};

pub(super) const PATCH_TOOL: &str = "apply_patch";

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    match name {
        "exec_command" | "shell" | "shell_command" | "local_shell" | "container.exec" => {
            let given = input.first_of(&["cmd", "command"]);
            let command = script(given)?;
            let text = given.items().last().and_then(Json::as_str).unwrap_or(&command);
            let workdir = input.first_of(&["workdir", "working_directory"]).as_str().map(str::to_owned);
            let patch = patch_in_shell(&command, text, workdir.clone());
            Some(patch.unwrap_or(Action::Shell { command, workdir }))
        }
        PATCH_TOOL => patch::parse(input.as_str().unwrap_or(input.text("input"))),
        "view_image" => tools::read(input, "path"),
        "update_plan" => tools::plan(input.get("plan"), "step"),
        "spawn_agent" => tools::subagent(input, "task_name", "message"),
        _ => None,
    }
}

/// Older models apply a patch through the shell, as an argument or a here-document. A script that
/// also runs something else stays a script, since an edit could not carry the rest.
fn patch_in_shell(command: &str, text: &str, mut directory: Option<String>) -> Option<Action> {
    command.lines().next().filter(|line| line.contains(PATCH_TOOL))?;
    let mut steps = split_script(command);
    // `apply_patch "$(cat <<EOF …)"` is one patch.
    steps.retain(|step| !step.is_substituted);
    steps.pop_if(|last| last.words.first().is_some_and(|word| word == PATCH_TOOL))?;
    for step in &steps {
        match &step.words[..] {
            [program, path] if program == "cd" => {
                directory = Some(path::absolute(directory.as_deref(), path))
            }
            _ => return None,
        }
    }
    let Action::Edit { mut files } = patch::parse(text)? else { return None };
    let resolve = |path: &mut String| *path = path::absolute(directory.as_deref(), path);
    for file in &mut files {
        resolve(&mut file.path);
        if let FileChange::Update { moved_to: Some(path), .. } = &mut file.change {
            resolve(path);
        }
    }
    Some(Action::Edit { files })
}

/// A command as one would type it, from a string or from the arguments of a process.
pub(super) fn script(command: Json<'_>) -> Option<String> {
    let words: Vec<&str> = command.one_or_many().filter_map(Json::as_str).collect();
    match words[..] {
        [] => None,
        [script] | [_, "-lc" | "-c", script] | [_, .., "-Command", script] => Some(script.to_owned()),
        _ => shlex::try_join(words).ok(),
    }
}

/// Codex reads and searches through the shell. A patch's input is its text.
pub(super) fn write(action: &Action) -> Option<Vec<Call>> {
    let patch = |files: &[FileEdit]| call(PATCH_TOOL, patch::render(files).into());
    let has_no_text = |file: &FileEdit| matches!(&file.change, FileChange::Update { replacements, moved_to: None } if replacements.is_empty());
    Some(vec![match action {
        Action::Shell { command, workdir } => {
            call("exec_command", json!({ "cmd": command, "workdir": workdir }))
        }
        Action::Read { path, .. } if is_image(path) => call("view_image", json!({ "path": path })),
        Action::Read { .. } | Action::Search { .. } => {
            call("exec_command", json!({ "cmd": tools::as_command(action)? }))
        }
        Action::Edit { files } if files.iter().any(has_no_text) => return None,
        Action::Edit { files } => patch(files),
        Action::Write { path, content } => {
            patch(&[FileEdit { path: path.clone(), change: FileChange::Create { content: content.clone() } }])
        }
        Action::Plan { change: PlanChange::Set { items } } => {
            call("update_plan", json!({ "plan": tools::plan_items(tools::not_cancelled(items), "step") }))
        }
        Action::Subagent { description, prompt } => {
            call("spawn_agent", json!({ "task_name": description, "message": prompt }))
        }
        Action::Plan { .. } | Action::Other => return None,
    }])
}

fn is_image(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    ["png", "jpg", "jpeg", "gif", "webp"].contains(&extension.as_str())
}

/// An image in a message or in the output of a tool.
pub(super) fn image(part: Json<'_>) -> Option<Image> {
    Image::from_data_url(part.text("image_url")).or_else(|| part.image("mimeType", "data"))
}
