use baton_app::AppError;
use baton_app::resume::Demo;
use baton_session::text::one_line;
use baton_session::{Body, CARRY_ON, Kind, NoticeKind};

use crate::Context;
use crate::ui::{Output, resume, sessions, style};

pub fn run(context: &Context) -> Result<(), AppError> {
    let demo = context.app.demo()?;
    if context.json {
        return Ok(context.ui.print_json(&demo)?);
    }
    let Demo { resumed, closing_note, limit, before, after } = demo;
    let (mut out, columns) = (context.ui.stdout(), context.ui.width().unwrap_or(usize::MAX));
    out.spans(&[(style::ACCENT, "$ baton run claude --then codex")])?;
    out.spans(&[(
        style::HEADING,
        "\nClaude Code works on a sample task, until it meets its usage limit:\n",
    )])?;
    summarise(&mut out, columns, &before, resumed.source.cwd.as_deref().unwrap_or_default())?;
    out.line("")?;
    limit.iter().try_for_each(|limit| out.hanging(&[(style::ACCENT, "baton: ")], style::HEADING, limit))?;
    resume::outcome(&context.ui, &mut out, &resumed)?;
    out.spans(&[(style::HEADING, "\nRead back from the new Codex session, in Codex's own tools:\n")])?;
    summarise(&mut out, columns, &after, &resumed.cwd)?;
    out.spans(&[(style::HEADING, "\nIt ends with this note for the model:\n")])?;
    // Its last line is JSON, for baton itself.
    let note = closing_note.as_deref().unwrap_or_default().trim_end();
    out.block((style::DIM, "  │ "), style::PLAIN, note.rsplit_once('\n').map_or(note, |(words, _)| words))?;
    out.spans(&[(style::HEADING, "\nCodex would now start, with this prompt:\n")])?;
    out.block((style::DIM, "  │ "), style::PLAIN, CARRY_ON)?;
    out.line("\nThat was in a temporary folder. In a project of your own, start with `baton run`,")?;
    out.line("or move a task at any time with `baton resume --in AGENT`.")?;
    Ok(out.finish()?)
}

fn summarise(out: &mut Output, columns: usize, bodies: &[Body], cwd: &str) -> Result<(), AppError> {
    for body in bodies {
        let (name, text, status) = match body {
            Body::Notice { notice: NoticeKind::Handoff, .. } => continue,
            Body::Notice { notice, content } => (notice.name(), content.text.clone(), None),
            Body::Tool(call) => (call.name.as_str(), call.subject(), call.trouble()),
            _ => (body.kind().name(), body.text().to_owned(), None),
        };
        let name_style = match body.kind() {
            Kind::Prompt => style::USER,
            Kind::Reply => style::AGENT,
            Kind::Tool => style::ACCENT,
            Kind::Reasoning | Kind::Compaction | Kind::Notice => style::DIM,
        };
        let slashed = |text: &str| text.replace('\\', "/");
        let text = one_line(&slashed(&text).replace(&format!("{}/", slashed(cwd)), ""), usize::MAX);
        let status = status.map(|status| format!("  [{status}]")).unwrap_or_default();
        let name = format!("  {name:13} ");
        out.spans(&[
            (name_style, &name),
            (style::PLAIN, &sessions::fit(&text, columns.saturating_sub(name.len() + status.len()).max(20))),
            (style::FAILURE, &status),
        ])?;
    }
    Ok(())
}
