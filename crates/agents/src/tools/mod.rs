//! What the agents' tool tables share.

pub(crate) mod patch;

use baton_session::{
    Action, CompletedCall, Content, FileChange, FileEdit, Outcome, PlanChange, PlanItem, PlanStatus,
    Replacement, SearchTarget, ToolResult, frame,
};
use serde_json::{Map, Value, json};

use crate::read::json::Json;

/// The MCP server in a tool's name of the form `PREFIX SERVER SEPARATOR TOOL`, if it has that form.
pub(crate) fn server_in<'a>(name: &'a str, prefix: &str, separator: &str) -> Vec<&'a str> {
    let parts = name.strip_prefix(prefix).and_then(|rest| rest.split_once(separator));
    parts.map(|(server, _)| server).into_iter().collect()
}

pub(crate) fn shell(input: Json<'_>, command: &str, workdir: &str) -> Option<Action> {
    Some(Action::Shell { command: input.string(command)?, workdir: input.string(workdir) })
}

pub(crate) fn read(input: Json<'_>, path: &str) -> Option<Action> {
    Some(Action::Read {
        path: input.string(path)?,
        first_line: input.count("offset"),
        lines: input.count("limit"),
    })
}

/// Both lines are included, and count from 1.
pub(crate) fn read_range(path: String, first_line: Option<u64>, last_line: Option<u64>) -> Action {
    let lines = last_line.map(|last| last.saturating_sub(first_line.unwrap_or(1).saturating_sub(1)));
    Action::Read { path, first_line, lines }
}

pub(crate) fn write(input: Json<'_>, path: &str) -> Option<Action> {
    write_as(input, path, "content")
}

pub(crate) fn write_as(input: Json<'_>, path: &str, content: &str) -> Option<Action> {
    Some(Action::Write { path: input.string(path)?, content: input.text(content).to_owned() })
}

/// One replacement or, under `edits`, several. `keys` name the old text, the new, and the flag for all.
pub(crate) fn edit(input: Json<'_>, path: &str, keys: [&str; 3]) -> Option<Action> {
    let [old, new, all] = keys;
    let replacement = |edit: Json<'_>| {
        Some(Replacement {
            old: edit.get(old).as_str()?.to_owned(),
            new: edit.text(new).to_owned(),
            all: edit.flag(all),
        })
    };
    let replacements: Vec<_> = input.get("edits").items().chain([input]).filter_map(replacement).collect();
    Some(Action::update(input.string(path)?, Some(replacements).filter(|all| !all.is_empty())?))
}

pub(crate) fn search(
    input: Json<'_>,
    target: SearchTarget,
    path: &[&str],
    include: &[&str],
) -> Option<Action> {
    search_as(input, target, &["pattern"], path, include)
}

/// Each list has the keys under which that argument may be.
pub(crate) fn search_as(
    input: Json<'_>,
    target: SearchTarget,
    pattern: &[&str],
    path: &[&str],
    include: &[&str],
) -> Option<Action> {
    let field = |keys| input.first_of(keys).as_str().map(str::to_owned);
    let pattern = field(pattern).filter(|pattern| !pattern.is_empty())?;
    Some(Action::Search { target, pattern, path: field(path), include: field(include) })
}

pub(crate) fn plan(items: Json<'_>, text: &str) -> Option<Action> {
    let item = |item: Json<'_>| PlanItem {
        text: item.text(text).to_owned(),
        status: PlanStatus::parse(item.text("status")),
    };
    items
        .is_array()
        .then(|| Action::Plan { change: PlanChange::Set { items: items.items().map(item).collect() } })
}

pub(crate) fn subagent(input: Json<'_>, description: &str, prompt: &str) -> Option<Action> {
    Some(Action::Subagent { description: input.text(description).to_owned(), prompt: input.string(prompt)? })
}

/// A call in the target's own terms.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub name: String,
    pub input: Value,
}

/// Arguments that are `null` are left out.
pub(crate) fn call(name: &str, mut input: Value) -> Call {
    if let Value::Object(fields) = &mut input {
        fields.retain(|_, value| !value.is_null());
    }
    Call { name: name.to_owned(), input }
}

/// The calls that stand for `completed`, each with its result. Where `table` has no tool for it, the
/// call keeps its own name and arguments.
pub(crate) fn translate(
    completed: &CompletedCall,
    table: impl Fn(&Action) -> Option<Vec<Call>>,
) -> Vec<(Call, ToolResult)> {
    let original =
        || vec![Call { name: completed.name.clone(), input: Value::Object(Map::clone(&completed.input)) }];
    let calls = table(&completed.action).filter(|calls| !calls.is_empty()).unwrap_or_else(original);
    let outcome = if completed.result.is_error() { Outcome::Failed } else { Outcome::Ok };
    let earlier =
        ToolResult { content: Content::from(frame::SAME_RESULT.to_owned()), outcome, exit_code: None };
    let results = std::iter::repeat_n(earlier, calls.len() - 1).chain([completed.result.clone()]);
    calls.into_iter().zip(results).collect()
}

/// One call of `tool` for each replacement. `keys` are as for [`edit`].
pub(crate) fn one_by_one(tool: &str, path: (&str, &str), keys: [&str; 3], each: &[Replacement]) -> Vec<Call> {
    let ((path_key, path), [old_key, new_key, all_key]) = (path, keys);
    let edit = |Replacement { old, new, all }: &Replacement| {
        call(tool, json!({ path_key: path, old_key: old, new_key: new, all_key: all.then_some(true) }))
    };
    each.iter().map(edit).collect()
}

/// An edit as calls to tools that replace text and write files. They cannot move or delete one.
pub(crate) fn split_edit(
    files: &[FileEdit],
    replace: impl Fn(&str, &[Replacement]) -> Vec<Call>,
    create: impl Fn(&str, &str) -> Call,
) -> Option<Vec<Call>> {
    let each = |file: &FileEdit| match &file.change {
        FileChange::Update { replacements, moved_to: None } if !replacements.is_empty() => {
            Some(replace(&file.path, replacements))
        }
        FileChange::Create { content } => Some(vec![create(&file.path, content)]),
        FileChange::Update { .. } | FileChange::Delete => None,
    };
    Some(files.iter().map(each).collect::<Option<Vec<_>>>()?.concat())
}

/// The command that does what a read or a search did, for agents that use the shell for those.
pub(crate) fn as_command(action: &Action) -> Option<String> {
    let range;
    let words: Vec<&str> = match action {
        Action::Read { path, first_line: None, lines: None } => vec!["cat", path],
        Action::Read { path, first_line, lines } => {
            let first = first_line.unwrap_or(1).max(1);
            let last = lines.map_or("$".to_owned(), |lines| (first - 1).saturating_add(lines).to_string());
            range = format!("{first},{last}p");
            vec!["sed", "-n", &range, path]
        }
        Action::Search { target, pattern, path, include } => {
            let mut words = match target {
                SearchTarget::Text => vec!["rg", "-n", "-e", pattern],
                SearchTarget::Names => vec!["rg", "--files", "-g", pattern],
            };
            words.extend(include.iter().flat_map(|glob| ["-g", glob]).chain(path.as_deref()));
            words
        }
        _ => return None,
    };
    shlex::try_join(words).ok()
}

/// A command for a shell tool that has no argument for the directory.
pub(crate) fn in_directory(command: &str, workdir: Option<&str>, cwd: &str) -> String {
    match workdir.filter(|dir| *dir != cwd && *dir != ".").and_then(|dir| shlex::try_quote(dir).ok()) {
        Some(dir) => format!("cd {dir} && {command}"),
        None => command.to_owned(),
    }
}

/// A plan's items, with their text under `text`.
pub(crate) fn plan_items<'a>(items: impl IntoIterator<Item = &'a PlanItem>, text: &str) -> Vec<Value> {
    items.into_iter().map(|item| json!({ text: item.text, "status": item.status.name() })).collect()
}

/// For agents whose plans have no such status.
pub(crate) fn not_cancelled(items: &[PlanItem]) -> impl Iterator<Item = &PlanItem> {
    items.iter().filter(|item| item.status != PlanStatus::Cancelled)
}
