//! A session as a Markdown document.

use std::io;

use baton_session::text::printable;
use baton_session::{Action, Body, Session};

use super::{Output, events, inline, sessions};

pub fn heading(out: &mut Output, session: &Session) -> io::Result<()> {
    out.line(&format!("# {}\n", sessions::label(session)))?;
    let facts = [
        ("Session", Some(session.reference())),
        ("Directory", session.cwd.clone()),
        ("Branch", session.branch.clone()),
        ("Started", session.started_at.map(|time| format!("{time:.0}"))),
    ];
    facts.iter().try_for_each(|(name, value)| {
        value.iter().try_for_each(|value| out.line(&format!("- {name}: `{}`", inline(value))))
    })
}

/// `agent` is the one that the event was made in, if that is not the session's own.
pub fn event(out: &mut Output, position: usize, body: &Body, agent: Option<&str>) -> io::Result<()> {
    let agent = agent.map(|agent| format!(" ({})", inline(agent))).unwrap_or_default();
    match body {
        Body::Prompt(content) => out.line(&format!("\n## {position}. User\n\n{}", content.text.trim()))?,
        Body::Reply { text } => out.line(&format!("\n## {position}. Assistant{agent}\n\n{}", text.trim()))?,
        Body::Tool(call) => {
            let status = call.trouble().map(|status| format!(" ({status})")).unwrap_or_default();
            out.line(&format!("\n### {position}. Tool: {}{status}", inline(&call.name)))?;
            let is_change = matches!(call.action, Action::Edit { .. } | Action::Write { .. });
            fenced(
                out,
                if matches!(call.action, Action::Shell { .. }) { "sh" } else { "" },
                &call.subject(),
            )?;
            fenced(out, if is_change { "diff" } else { "" }, &events::details(&call.action))?;
            fenced(out, "", call.result.as_ref().map_or("", |result| &result.content.text))?;
        }
        Body::Reasoning { text } | Body::Compaction { text } => {
            aside(out, position, body.kind().name(), text)?
        }
        Body::Notice { notice, content } => aside(out, position, notice.name(), &content.text)?,
    }
    body.images().iter().try_for_each(|image| out.line(&format!("\n*[{}]*", events::media_type(image))))
}

fn aside(out: &mut Output, position: usize, name: &str, text: &str) -> io::Result<()> {
    out.line(&format!("\n### {position}. ({name})"))?;
    fenced(out, "", text)
}

/// The fence is longer than any run of backticks in the text, so the text cannot close it.
fn fenced(out: &mut Output, language: &str, text: &str) -> io::Result<()> {
    let text = printable(text);
    if text.trim().is_empty() {
        return Ok(());
    }
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    out.line(&format!("\n{fence}{language}\n{}\n{fence}", text.trim_end()))
}
