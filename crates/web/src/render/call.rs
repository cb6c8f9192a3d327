//! A tool call: one line that says what it did, and the rest folded below it.

use baton_session::text::{count, one_line};
use baton_session::{Action, FileChange, PlanChange, PlanItem, PlanStatus, ToolCall, ToolResult, path};
use maud::{Markup, html};

use super::Renderer;
use super::diff::{Diff, diff};
use super::event::PREVIEW_CHARS;
use super::markdown::markdown;

/// A diff that changes no more lines than this is shown unfolded.
const SHORT_DIFF: usize = 30;

/// A command of no more bytes than this fits in its summary, even in a narrow window.
const SHORT_COMMAND: usize = 24;

/// What a call did to one file.
struct FileDiff {
    heading: String,
    hunks: Vec<Diff>,
}

impl Renderer<'_> {
    /// `end` goes below its output.
    pub(super) fn call(&self, call: &ToolCall, end: &Markup) -> Markup {
        let files = self.file_diffs(&call.action);
        let hunks = || files.iter().flat_map(|file| &file.hunks);
        let (added, removed): (usize, usize) =
            (hunks().map(|it| it.added).sum(), hunks().map(|it| it.removed).sum());
        let has_failed = call.result.as_ref().is_some_and(ToolResult::is_error);
        let has_images = call.result.as_ref().is_some_and(|result| !result.content.images.is_empty());
        let is_plan = matches!(call.action, Action::Plan { change: PlanChange::Set { .. } });
        let is_open = !has_failed && (is_plan || has_images || (1..=SHORT_DIFF).contains(&(added + removed)));
        let output = call.result.as_ref().map_or("", |result| result.content.text.trim_end());
        let (verb, subject) = self.summary(call);
        html! {
            details open[is_open] {
                summary title=(call.name) {
                    span.verb { (verb) }
                    span.subject.literal[!matches!(call.action, Action::Plan { .. } | Action::Subagent { .. })] { (one_line(&subject, PREVIEW_CHARS)) }
                    @if added > 0 { span.plus { "+" (added) } }
                    @if removed > 0 { span.minus { "−" (removed) } }
                    @if let Some(trouble) = call.trouble() { span.badge.bad[has_failed] { (trouble) } }
                }
                div.inside {
                    (self.arguments(call))
                    @for file in &files {
                        @if files.len() > 1 || file.hunks.is_empty() { div.file { (file.heading) } }
                        @for hunk in &file.hunks { (hunk.markup) }
                    }
                    @if output.is_empty() {
                    } @else if matches!(call.action, Action::Subagent { .. }) {
                        (markdown(output, &self.highlighter))
                    } @else if !has_failed && (is_plan || !files.is_empty()) {
                        details.result { summary { "Result" } pre.output { (output) } }
                    } @else {
                        pre.output { (output) }
                    }
                    (end)
                }
            }
        }
    }

    fn summary<'c>(&self, call: &'c ToolCall) -> (&'c str, String) {
        match &call.action {
            Action::Shell { command, .. } => {
                let here = format!("cd {} && ", self.session.cwd.as_deref().unwrap_or("."));
                ("Ran", command.strip_prefix(&here).unwrap_or(command).to_owned())
            }
            Action::Read { path, .. } => ("Read", self.short_path(path).into_owned()),
            Action::Write { path, .. } => ("Wrote", self.short_path(path).into_owned()),
            Action::Edit { .. } => {
                let paths = call.action.changed_paths().into_iter().map(|path| self.short_path(path));
                ("Edited", Vec::from_iter(paths).join(", "))
            }
            Action::Search { pattern, path, .. } => {
                let place = path.as_deref().filter(|path| Some(*path) != self.session.cwd.as_deref());
                (
                    "Searched",
                    place.map_or(pattern.clone(), |path| format!("{pattern} in {}", self.short_path(path))),
                )
            }
            Action::Plan { change: PlanChange::Set { items } } => {
                let done = items.iter().filter(|item| item.status == PlanStatus::Completed).count();
                ("Planned", format!("{done} of {} done", count(items.len(), "step")))
            }
            Action::Plan { .. } => ("Planned", call.subject()),
            Action::Subagent { .. } => ("Delegated", call.subject()),
            Action::Other => (&call.name, call.subject()),
        }
    }

    /// What the summary has no room for.
    fn arguments(&self, call: &ToolCall) -> Markup {
        match &call.action {
            Action::Shell { command, .. } if command.len() <= SHORT_COMMAND && !command.contains('\n') => {
                html! {}
            }
            Action::Shell { command, .. } => self.highlighter.block(command, "sh"),
            Action::Plan { change: PlanChange::Set { items } } => plan(items),
            Action::Subagent { prompt, .. } => markdown(prompt, &self.highlighter),
            Action::Edit { .. } | Action::Write { .. } | Action::Read { .. } | Action::Search { .. } => {
                html! {}
            }
            Action::Plan { .. } | Action::Other => match &call.input {
                serde_json::Value::Null => html! {},
                serde_json::Value::String(text) => self.highlighter.block(text, ""),
                input => self.highlighter.block(&format!("{input:#}"), "json"),
            },
        }
    }

    fn file_diffs(&self, action: &Action) -> Vec<FileDiff> {
        let of = |file: &str, note: &str, sides: &mut dyn Iterator<Item = (&str, &str)>| {
            let language = path::names(file).next_back().unwrap_or_default();
            let hunks = sides.map(|(old, new)| diff(old, new, language, &self.highlighter)).collect();
            FileDiff { heading: format!("{}{note}", self.short_path(file)), hunks }
        };
        let created = |file: &str, content: &str| of(file, "", &mut std::iter::once(("", content)));
        match action {
            Action::Write { path, content } => vec![created(path, content)],
            Action::Edit { files } => Vec::from_iter(files.iter().map(|file| match &file.change {
                FileChange::Create { content } => created(&file.path, content),
                FileChange::Delete => of(&file.path, " was deleted", &mut std::iter::empty()),
                FileChange::Update { replacements, moved_to } => {
                    let note =
                        moved_to.as_ref().map(|to| format!(" → {}", self.short_path(to))).unwrap_or_default();
                    of(&file.path, &note, &mut replacements.iter().map(|each| (&*each.old, &*each.new)))
                }
            })),
            _ => Vec::new(),
        }
    }
}

pub(super) fn plan(items: &[PlanItem]) -> Markup {
    html! { ul.plan { @for item in items { li data-status=(item.status.name()) { (item.text) } } } }
}
