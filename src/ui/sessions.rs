//! Sessions as rows and headings.

use std::io;

use baton_history::Snippet;
use baton_session::Session;
use baton_session::text::{one_line as squeeze, printable};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Output, Ui, inline, style};

const PROJECT_COLUMNS: usize = 24;

pub fn one_line(ui: &Ui, session: &Session) -> String {
    let age = ui.age(session.updated_at);
    inline(&format!("{:8}  {}  {age}  {}", session.agent, session.short_id(), label(session)))
}

/// One row for each session, cut to the terminal's width.
pub fn table(ui: &Ui, out: &mut Output, sessions: &[&Session]) -> io::Result<()> {
    let cells = |session: &&Session| {
        let (agent, id) = (session.agent.clone(), session.short_id().to_owned());
        [agent, id, ui.age(session.updated_at), fit(&project(session), PROJECT_COLUMNS)]
    };
    let rows: Vec<_> = sessions.iter().map(cells).collect();
    out.table([style::ACCENT, style::ID, style::DIM, style::PLAIN], &rows, |index, used| {
        let columns = ui.width().map_or(usize::MAX, |width| width.saturating_sub(used).max(20));
        fit(&marked_label(sessions[index]), columns)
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

/// The label, after signs for a subagent and for a session that only the archive has.
pub fn marked_label(session: &Session) -> String {
    let sign = |is_so: bool, sign| if is_so { sign } else { "" };
    [sign(session.parent.is_some(), "↳ "), sign(session.archived, "[archived] "), &label(session)].concat()
}

/// The name of the session's directory.
pub fn project(session: &Session) -> String {
    let name = session.cwd.as_deref().and_then(|cwd| cwd.rsplit(['/', '\\']).find(|part| !part.is_empty()));
    squeeze(&printable(name.unwrap_or("-")), usize::MAX)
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
