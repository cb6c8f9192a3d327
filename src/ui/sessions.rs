//! Sessions as rows and headings.

use std::collections::HashSet;
use std::io;

use baton_app::sessions::{Coverage, project_of};
use baton_history::Snippet;
use baton_history::shared::OWN_PROJECT_ONLY;
use baton_session::Session;
use baton_session::text::{one_line as squeeze, printable};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Output, Ui, inline, style};

pub const PROJECT_COLUMNS: usize = 24;

pub fn one_line(ui: &Ui, session: &Session) -> String {
    let age = ui.age(session.updated_at);
    inline(&format!("{:8}  {}  {age}  {}", session.agent, session.short_id(), label(session)))
}

/// A line of a table.
#[derive(Clone, Copy)]
pub enum Row<'a> {
    Session(&'a Session),
    /// A task, by its head.
    Task(&'a Session),
    /// Another session of the task above.
    UnderTask(&'a Session),
}

impl<'a> Row<'a> {
    pub fn session(self) -> &'a Session {
        let (Self::Session(session) | Self::Task(session) | Self::UnderTask(session)) = self;
        session
    }

    /// The label, after signs for its host, for a subagent, for a session that only the archive has, and for a scripted run.
    pub fn label(self) -> String {
        let (session, sign) = (self.session(), |is_so: bool, sign| if is_so { sign } else { "" });
        let (start, label) = match self {
            Self::Session(_) => (String::new(), session.label()),
            Self::Task(_) => (agents_of(session), session.task_label()),
            // Only the end of a copy's title tells it from the others.
            Self::UnderTask(_) => {
                let added =
                    session.label().strip_prefix(session.task_label()).filter(|added| !added.is_empty());
                ("└ ".to_owned(), added.map_or(session.label(), |added| added.trim_matches([' ', '(', ')'])))
            }
        };
        let signs = [
            sign(session.is_subagent, "↳ "),
            sign(session.archived, "[archived] "),
            sign(session.is_scripted && !session.is_subagent, "[script] "),
        ]
        .concat();
        let host = session.host.as_ref().map(|host| format!("[on {host}] ")).unwrap_or_default();
        squeeze(&printable(&[&start, &host, &signs, label].concat()), usize::MAX)
    }
}

/// `[claude → codex] `, if the work has been in any agent but this session's.
fn agents_of(Session { agent, agents, .. }: &Session) -> String {
    const MAX_STEPS: usize = 3;
    let mut steps: Vec<&String> = agents.iter().chain([agent]).collect();
    steps.dedup();
    let (is_short, mut seen) = (steps.len() <= MAX_STEPS, HashSet::new());
    let names: Vec<&str> =
        steps.into_iter().filter(|name| is_short || seen.insert(*name)).map(String::as_str).collect();
    match names[..] {
        [_] => String::new(),
        _ => format!("[{}] ", names.join(if is_short { " → " } else { ", " })),
    }
}

/// One row for each session.
pub fn table(ui: &Ui, out: &mut Output, sessions: &[&Session]) -> io::Result<()> {
    rows(ui, out, &sessions.iter().copied().map(Row::Session).collect::<Vec<_>>())
}

/// Each is cut to the terminal's width.
pub fn rows(ui: &Ui, out: &mut Output, rows: &[Row<'_>]) -> io::Result<()> {
    let cells = |session: &Session| {
        let (agent, id) = (session.agent.clone(), session.short_id().to_owned());
        [agent, id, ui.age(session.updated_at), fit(&project(session), PROJECT_COLUMNS)]
    };
    let cells: Vec<_> = rows.iter().map(|row| cells(row.session())).collect();
    out.table([style::ACCENT, style::ID, style::DIM, style::PLAIN], &cells, |index, used| {
        let columns = ui.width().map_or(usize::MAX, |width| width.saturating_sub(used).max(20));
        fit(&rows[index].label(), columns)
    })
}

pub fn heading(ui: &Ui, out: &mut Output, session: &Session) -> io::Result<()> {
    out.hanging(&[], style::HEADING, &label(session))?;
    let facts = [
        session.cwd.as_deref().map(|cwd| ui.tilde(cwd)),
        session.branch.clone(),
        Some(ui.age(session.updated_at)),
        session.archived.then(|| "archived".to_owned()),
    ];
    let facts: String = facts.iter().flatten().map(|fact| format!(" · {fact}")).collect();
    out.spans(&[(style::ID, &inline(&session.reference())), (style::DIM, &inline(&facts))])
}

pub fn label(session: &Session) -> String {
    squeeze(&printable(session.label()), usize::MAX)
}

pub fn project(session: &Session) -> String {
    squeeze(&printable(project_of(session).unwrap_or("-")), usize::MAX)
}

/// Says why there may be fewer sessions than the reader expected.
pub fn explain(ui: &Ui, coverage: &Coverage) {
    if coverage.is_history_empty {
        ui.hint(&crate::language::say(&baton_app::error::no_sessions_hint()));
    }
    if coverage.is_own_project_only {
        ui.hint(OWN_PROJECT_ONLY);
    }
}

/// `text` cut to `columns` on screen.
pub fn fit(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// A snippet's pieces cut to `columns`, with its first highlight still in view.
pub fn fit_snippet(snippet: &Snippet, columns: usize) -> Vec<(String, bool)> {
    let mut spans: Vec<(String, bool)> =
        snippet.spans().into_iter().map(|(text, is_match)| (text.to_owned(), is_match)).collect();
    if let [(lead, false), _, ..] = &mut spans[..]
        && snippet.text.width() > columns
    {
        let reversed: String = lead.chars().rev().collect();
        *lead = fit(&reversed, columns / 3).chars().rev().collect();
    }
    let mut left = columns;
    let mut fitted = Vec::new();
    for (index, (text, is_match)) in spans.iter().enumerate() {
        // A piece that fills the line must leave room to say that there is more.
        let is_cut = text.width() + usize::from(index + 1 < spans.len()) > left;
        if is_cut {
            fitted.push((fit(&format!("{text}  "), left), *is_match));
            break;
        }
        left -= text.width();
        fitted.push((text.clone(), *is_match));
    }
    fitted
}
