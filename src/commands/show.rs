use std::ops::RangeInclusive;

use baton_app::AppError;
use baton_app::sessions::{
    EventSelection, SessionDetails, ShowRequest, ShownEvent, ShownKinds, ShownSession,
};
use baton_history::shared::FullEvent;
use baton_session::text::count;

use crate::Context;
use crate::args::{HostArg, SessionArg};
use crate::ui::events::EventPrinter;
use crate::ui::{Output, Ui, bundles, inline, markdown, sessions, style, to_json, usage};

/// Print a session's conversation
///
/// Turns that were rewound are left out, and turns from before a compaction are shown. Each event has a
/// number, which you can give to --events.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// Only these events: 7, 7..12, 7.. or ..12
    #[arg(long, short, value_name = "RANGE", value_parser = parse_range)]
    events: Option<RangeInclusive<usize>>,

    /// Only the last N events
    #[arg(long, value_name = "N", conflicts_with = "events")]
    last: Option<usize>,

    /// Only the prompts
    #[arg(long)]
    prompts: bool,

    /// Leave out the calls of tools, and their output
    #[arg(long, conflicts_with = "prompts")]
    no_tools: bool,

    /// Only the events that hold these words, which are written as for `baton search`
    #[arg(long, value_name = "WORDS", conflicts_with = "last", allow_hyphen_values = true)]
    find: Option<String>,

    /// Print only the events that the transcript holds but does not link to the conversation
    #[arg(long, conflicts_with = "host")]
    off_branch: bool,

    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,

    /// Print one web page to share, without secrets. It has no script and loads nothing
    #[arg(long, conflicts_with_all = ["json", "markdown"])]
    html: bool,

    /// Do not shorten long tool output on a terminal
    #[arg(long)]
    full: bool,

    /// Replace secrets, as a handoff does
    #[arg(long)]
    redact: bool,

    /// Leave the secrets in the page of --html
    #[arg(long, requires = "html", conflicts_with = "redact")]
    no_redact: bool,

    #[command(flatten)]
    host: HostArg,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    let events = match (args.events.clone(), args.last) {
        (Some(range), _) => EventSelection::Range(range),
        (None, last) => last.map_or(EventSelection::All, EventSelection::Last),
    };
    let kinds = match (args.prompts, args.no_tools) {
        (true, _) => ShownKinds::Prompts,
        (_, true) => ShownKinds::AllButTools,
        _ => ShownKinds::All,
    };
    // A brief would quote the parts that were left out.
    let is_whole = matches!(events, EventSelection::All)
        && kinds == ShownKinds::All
        && args.find.is_none()
        && !args.off_branch;
    let request = ShowRequest {
        events,
        kinds,
        find: args.find.clone(),
        off_branch: args.off_branch,
        redact: args.redact || (args.html && !args.no_redact),
        needs_files_changed: *json,
        needs_overview: args.html && is_whole,
    };
    let mut shown = app.show(args.session.locate(context, &args.host)?, &request, context)?;
    ui.warn(&shown.details.warnings);
    if *json {
        return print_json(ui, &mut shown);
    }
    let (mut out, mut has_events) = (if args.html { ui.stdout() } else { ui.paged(&app.env) }, true);
    if args.html {
        print_html(ui, &mut out, &mut shown)?;
    } else if args.markdown {
        print_markdown(&mut out, &mut shown)?;
    } else {
        let is_narrowed = args.events.is_some() || args.find.is_some();
        has_events =
            print_text(ui, &mut out, &mut shown, ui.width().is_some() && !args.full && !is_narrowed)?;
    }
    out.finish()?;
    if !has_events && args.find.is_some() {
        ui.note("No event has all of those words.");
    } else if !has_events && (args.prompts || args.no_tools) {
        ui.note("No event there is of the kind that you asked for.");
    }
    ui.warn(&shown.finish());
    if let Some(secrets @ 1..) = shown.details.secrets_redacted {
        ui.note(&format!("{} redacted", count(secrets, "secret")));
    }
    Ok(())
}

/// Returns whether it printed any event.
fn print_text(ui: &Ui, out: &mut Output, shown: &mut ShownSession, fold: bool) -> Result<bool, AppError> {
    sessions::heading(ui, out, &shown.session)?;
    usage::of_session(out, shown.session.model.as_deref(), shown.details.tokens)?;
    shown.opened_bundle.iter().try_for_each(|bundle| bundles::cover(ui, out, bundle))?;
    let SessionDetails { lineage, .. } = &shown.details;
    let origin = lineage.origin.iter().map(|origin| ("handed over from", origin));
    for (relation, other) in origin.chain(lineage.copies.iter().map(|copy| ("handed over to", copy))) {
        out.spans(&[(style::DIM, &inline(&format!("{relation} {}", other.reference())))])?;
    }
    let user = shown.user.clone();
    let (mut printer, mut has_events) = (EventPrinter { out, user: &user, fold }, false);
    while let Some(FullEvent { position, event, agent, .. }) = shown.next_event()? {
        has_events = true;
        printer.print(position, event.at, &event.body, agent.as_deref().unwrap_or(&shown.session.agent))?;
    }
    if !shown.details.subagents.is_empty() {
        out.spans(&[(style::HEADING, "\nSubagents")])?;
    }
    for subagent in &shown.details.subagents {
        let (id, label) = (inline(&subagent.reference()), sessions::label(subagent));
        out.spans(&[(style::PLAIN, "  "), (style::ID, &id), (style::PLAIN, "  "), (style::PLAIN, &label)])?;
    }
    Ok(has_events)
}

fn print_html(ui: &Ui, out: &mut Output, shown: &mut ShownSession) -> Result<(), AppError> {
    if let images @ 1.. = baton_web::write_page(shown, &mut |html| out.text(html))? {
        ui.note(&format!("The page holds {}. baton cannot see secrets in an image.", count(images, "image")));
    }
    Ok(())
}

fn print_markdown(out: &mut Output, shown: &mut ShownSession) -> Result<(), AppError> {
    markdown::heading(out, &shown.session)?;
    while let Some(FullEvent { position, event, agent, .. }) = shown.next_event()? {
        let other_agent = agent.as_deref().filter(|agent| *agent != shown.session.agent);
        markdown::event(out, position, &event.body, other_agent)?;
    }
    Ok(())
}

/// One object, written in pieces so that only one event is in memory at a time.
fn print_json(ui: &Ui, shown: &mut ShownSession) -> Result<(), AppError> {
    let (mut out, mut separator) = (ui.stdout(), "");
    out.json(&format!("{{\"session\":{},\"events\":[", to_json(&shown.session)?))?;
    while let Some(event) = shown.next_event()? {
        out.json(std::mem::replace(&mut separator, ","))?;
        out.json(&to_json(&ShownEvent::new(&event, &shown.session.agent))?)?;
    }
    let late_warnings = shown.finish();
    out.line(&format!("],{}", &to_json(&shown.details)?[1..]))?;
    out.finish()?;
    ui.warn(&late_warnings);
    Ok(())
}

fn parse_range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once("..").or(text.split_once(['-', ':'])).unwrap_or((text, text));
    let number =
        |text: &str, default| if text.trim().is_empty() { Some(default) } else { text.trim().parse().ok() };
    match (number(first, 1), number(last, usize::MAX)) {
        (Some(first @ 1..), Some(last)) if first <= last => Ok(first..=last),
        _ => Err("events count from 1; write 7, 7..12, 7.. or ..12"),
    }
}
