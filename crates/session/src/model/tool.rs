//! Tool calls in a neutral form. Readers map each agent's tools onto [`Action`] and writers map it
//! back, so no code knows about a pair of agents.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::IntoStaticStr;

use crate::shell::{Edits, as_posix};
use crate::{Outcome, PlanChange, ToolResult, path};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ToolCall {
    /// The tool's name, as the agent recorded it.
    pub name: String,
    /// Its arguments, as the agent recorded them.
    pub input: Value,
    pub action: Action,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<ToolResult>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(tag = "type", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Shell {
        command: String,
        workdir: Option<String>,
    },
    /// `first_line` counts from 1.
    Read {
        path: String,
        first_line: Option<u64>,
        lines: Option<u64>,
    },
    Edit {
        files: Vec<FileEdit>,
    },
    Write {
        path: String,
        content: String,
    },
    Search {
        target: SearchTarget,
        pattern: String,
        path: Option<String>,
        include: Option<String>,
    },
    Plan {
        change: PlanChange,
    },
    Subagent {
        description: String,
        prompt: String,
    },
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SearchTarget {
    /// The pattern is a regular expression over what files hold.
    Text,
    /// The pattern is a glob over their names.
    Names,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileEdit {
    pub path: String,
    #[serde(flatten)]
    pub change: FileChange,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum FileChange {
    Update { replacements: Vec<Replacement>, moved_to: Option<String> },
    Create { content: String },
    Delete,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// Every occurrence, rather than the only one.
    pub all: bool,
}

impl ToolCall {
    /// Whether it is one of the tools that baton gives an agent, under any agent's prefix.
    pub fn is_batons_own(&self) -> bool {
        self.name.split(|c: char| !c.is_alphanumeric()).any(|part| part == "baton")
    }

    /// What was called on what: a command, a path, a pattern. It may span lines.
    pub fn subject(&self) -> String {
        match &self.action {
            Action::Shell { command, .. } => command.clone(),
            Action::Read { path, .. } | Action::Write { path, .. } => path.clone(),
            Action::Edit { .. } => self.action.changed_paths().join(", "),
            Action::Search { pattern, path: Some(path), .. } => format!("{pattern} in {path}"),
            Action::Search { pattern, path: None, .. } => pattern.clone(),
            Action::Plan { change: PlanChange::Set { items } } => {
                items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join("; ")
            }
            Action::Plan { change: PlanChange::Add { text } } => text.clone(),
            Action::Subagent { description, .. } if !description.is_empty() => description.clone(),
            Action::Subagent { prompt, .. } => prompt.clone(),
            Action::Plan { change: PlanChange::Update { .. } } | Action::Other => match &self.input {
                Value::String(text) => text.clone(),
                Value::Null => String::new(),
                input => input.to_string(),
            },
        }
    }

    /// What went wrong with it, if anything did.
    pub fn trouble(&self) -> Option<String> {
        let Some(result) = &self.result else { return Some("no result".to_owned()) };
        match (result.outcome, result.exit_code) {
            (Outcome::Ok, _) => None,
            (Outcome::Failed, Some(code)) => Some(format!("exit {code}")),
            (Outcome::Failed, None) => Some("failed".to_owned()),
            (Outcome::Interrupted, _) => Some("interrupted".to_owned()),
            (Outcome::Running, _) => Some("left running".to_owned()),
            (Outcome::Unrecorded, _) => Some("result not recorded".to_owned()),
        }
    }

    /// Whether it has plainly changed files of `project` that no test or build within it has seen.
    pub fn leaves_untested_work(&self, project: Option<&str>) -> bool {
        let outcome = self.result.as_ref().map(|result| result.outcome);
        match &self.action {
            Action::Shell { command, workdir } => {
                !Edits::of(&as_posix(command), workdir.as_deref()).untested(project, outcome).is_empty()
            }
            action => {
                matches!(outcome, Some(Outcome::Ok | Outcome::Unrecorded))
                    && !action.changed_paths().is_empty()
            }
        }
    }

    /// Visits every string among the arguments, in their recorded and their neutral form.
    pub fn edit_arguments(&mut self, edit: &mut dyn FnMut(Option<&str>, &mut String)) {
        edit_json(None, &mut self.input, edit);
        self.action.edit_text(&mut |text| edit(None, text));
    }
}

/// A value goes by the name of its field, unless a flag before it or a `name` beside it says what it is.
fn edit_json(field: Option<&str>, value: &mut Value, edit: &mut dyn FnMut(Option<&str>, &mut String)) {
    match value {
        Value::String(text) => edit(field, text),
        Value::Number(number) => {
            let mut text = number.to_string();
            edit(field, &mut text);
            if text != number.to_string() {
                *value = text.into();
            }
        }
        Value::Array(items) => {
            let mut flag = None;
            for item in items {
                let is_option = item.as_str().is_some_and(|word| word.starts_with('-'));
                let before =
                    std::mem::replace(&mut flag, as_name(item).filter(|word| word.starts_with("--")));
                edit_json(before.as_deref().filter(|_| !is_option).or(field), item, edit);
            }
        }
        Value::Object(fields) => {
            let is_label = |name: &str| name.eq_ignore_ascii_case("name") || name.eq_ignore_ascii_case("key");
            let label =
                fields.iter().filter(|(name, _)| is_label(name)).find_map(|(_, label)| as_name(label));
            let (mut edited, mut new_names) = (String::new(), Vec::new());
            for (index, (name, value)) in fields.iter_mut().enumerate() {
                let label = label.as_deref().filter(|_| name.eq_ignore_ascii_case("value"));
                edit_json(label.or(Some(name)), value, edit);
                edited.clone_from(name);
                edit(None, &mut edited);
                new_names.extend((edited != *name).then(|| (index, edited.clone())));
            }
            if !new_names.is_empty() {
                let mut all = Vec::from_iter(std::mem::take(fields));
                new_names.into_iter().for_each(|(index, name)| all[index].0 = name);
                fields.extend(all);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

fn as_name(value: &Value) -> Option<String> {
    const LONGEST: usize = 100;
    value.as_str().filter(|text| text.len() <= LONGEST && !text.contains('=')).map(str::to_owned)
}

impl Action {
    /// Replacements in one file.
    pub fn update(path: String, replacements: Vec<Replacement>) -> Self {
        Self::Edit {
            files: vec![FileEdit { path, change: FileChange::Update { replacements, moved_to: None } }],
        }
    }

    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// The files that this changes if it succeeds.
    pub fn changed_paths(&self) -> Vec<&str> {
        match self {
            Self::Write { path, .. } => vec![path],
            Self::Edit { files } => files
                .iter()
                .flat_map(|file| {
                    let moved_to = match &file.change {
                        FileChange::Update { moved_to, .. } => moved_to.as_deref(),
                        FileChange::Create { .. } | FileChange::Delete => None,
                    };
                    [Some(file.path.as_str()), moved_to]
                })
                .flatten()
                .collect(),
            Self::Shell { .. }
            | Self::Read { .. }
            | Self::Search { .. }
            | Self::Plan { .. }
            | Self::Subagent { .. }
            | Self::Other => Vec::new(),
        }
    }

    /// [`Self::changed_paths`], or the files that the patches in a script name.
    pub fn edited_files(&self) -> Vec<String> {
        match self {
            Self::Shell { command, workdir } if command.contains("apply_patch") => {
                Edits::of(command, workdir.as_deref()).patched
            }
            other => other.changed_paths().into_iter().map(str::to_owned).collect(),
        }
    }

    /// [`Self::edited_files`], with those that a script plainly writes.
    pub fn written_files(&self) -> Vec<String> {
        let mut files = self.edited_files();
        if let Self::Shell { command, workdir } = self {
            files.extend(Edits::of(command, workdir.as_deref()).changed);
        }
        files
    }

    /// Makes its paths independent of the session's directory, given the one that it ran in.
    pub fn resolve_paths(&mut self, directory: &str) {
        if let Self::Shell { workdir: path, .. } | Self::Search { path, .. } = self {
            path.get_or_insert_default();
        }
        self.edit_paths(&mut |path| *path = path::absolute(Some(directory), path));
    }

    pub fn edit_paths(&mut self, edit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::Shell { workdir: path, .. } | Self::Search { path, .. } => path.iter_mut().for_each(edit),
            Self::Read { path, .. } | Self::Write { path, .. } => edit(path),
            Self::Edit { files } => {
                for FileEdit { path, change } in files {
                    edit(path);
                    if let FileChange::Update { moved_to: Some(path), .. } = change {
                        edit(path);
                    }
                }
            }
            Self::Plan { .. } | Self::Subagent { .. } | Self::Other => {}
        }
    }

    /// How many calls this takes in an agent whose tools make one replacement at a time.
    pub fn steps(&self) -> usize {
        let Self::Edit { files } = self else { return 1 };
        let steps = files.iter().map(|file| match &file.change {
            FileChange::Update { replacements, .. } => replacements.len(),
            FileChange::Create { .. } | FileChange::Delete => 1,
        });
        steps.sum::<usize>().max(1)
    }

    fn edit_text(&mut self, edit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::Shell { command, workdir } => std::iter::once(command).chain(workdir).for_each(edit),
            Self::Read { path, .. } => edit(path),
            Self::Write { path, content } => [path, content].into_iter().for_each(edit),
            Self::Edit { files } => files.iter_mut().for_each(|file| file.edit_text(edit)),
            Self::Search { pattern, path, include, .. } => {
                std::iter::once(pattern).chain(path).chain(include).for_each(edit);
            }
            Self::Plan { change: PlanChange::Set { items } } => {
                items.iter_mut().for_each(|item| edit(&mut item.text));
            }
            Self::Plan { change: PlanChange::Add { text } } => edit(text),
            Self::Plan { change: PlanChange::Update { id, text, .. } } => {
                std::iter::once(id).chain(text).for_each(edit);
            }
            Self::Subagent { description, prompt } => [description, prompt].into_iter().for_each(edit),
            Self::Other => {}
        }
    }
}

impl FileEdit {
    fn edit_text(&mut self, edit: &mut dyn FnMut(&mut String)) {
        edit(&mut self.path);
        match &mut self.change {
            FileChange::Update { replacements, moved_to } => {
                let sides = replacements.iter_mut().flat_map(|each| [&mut each.old, &mut each.new]);
                sides.chain(moved_to).for_each(edit);
            }
            FileChange::Create { content } => edit(content),
            FileChange::Delete => {}
        }
    }
}
