mod print;

use std::ops::RangeInclusive;

use baton_agents::{Loader, Transcript};
use baton_app::{AppError, OpenSession};
use baton_handoff::Relatives;
use baton_history::shared::{FullEvent, stays_in_its_session};
use baton_session::text::count;
use baton_session::{Entry, EventLoader, Lineage, Provenance, Redactor, Session};
use serde_json::Value;

use super::remote::{HostArg, Remote, RemoteEvents};
use crate::args::SessionArg;
use crate::{Context, language};
use print::print;

/// Print a session's conversation
///
/// Only the live branch is shown: turns that were rewound are not, and turns from before a
/// compaction are. Each event has a number, which --events takes.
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

    /// Print the events that left the conversation for no known reason, instead of the conversation
    #[arg(long, conflicts_with = "host")]
    off_branch: bool,

    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,

    /// Do not fold long tool output on a terminal
    #[arg(long)]
    full: bool,

    /// Replace secrets, as a hand-off does
    #[arg(long)]
    redact: bool,

    #[command(flatten)]
    host: HostArg,
}

/// Everything but the events, which are loaded one at a time.
struct Shown {
    session: Session,
    files_changed: Vec<String>,
    subagents: Vec<Session>,
    lineage: Relatives,
    warnings: Vec<String>,
    total: usize,
    /// Who typed the prompts.
    user: String,
    /// `None` on another host.
    named: Option<OpenSession>,
    origin: Option<Value>,
}

pub trait Events: Iterator<Item = Result<FullEvent, AppError>> {
    /// How many were redacted, if any would have been.
    fn secrets(&self) -> Option<usize>;

    /// What has turned out to be missing.
    fn gaps(&self) -> Vec<String> {
        Vec::new()
    }
}

struct LocalEvents<'a> {
    /// Each with its position.
    entries: Box<dyn Iterator<Item = (usize, &'a Entry)> + 'a>,
    /// By position, from 1.
    authors: Vec<&'a str>,
    bodies: Loader,
    redactor: Option<Redactor>,
}

impl Iterator for LocalEvents<'_> {
    type Item = Result<FullEvent, AppError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (position, entry) = self.entries.next()?;
        Some(self.bodies.load(entry).map_err(AppError::from).map(|mut event| {
            self.redactor.iter_mut().for_each(|redactor| redactor.event(&mut event.body));
            FullEvent {
                position,
                event,
                agent: Some(self.authors[position - 1].to_owned()),
                is_clipped: false,
            }
        }))
    }
}

impl Events for LocalEvents<'_> {
    fn secrets(&self) -> Option<usize> {
        self.redactor.as_ref().map(Redactor::secrets)
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    match args.host.remote(context)? {
        Some(remote) => show_remote(context, args, &remote),
        None => show_local(context, args),
    }
}

fn show_remote(context: &Context, args: &Args, remote: &Remote<'_>) -> Result<(), AppError> {
    let (session, peer) = (remote.session(&args.session)?, remote.peer());
    let brief = context.json.then(|| peer.brief((&session).into())).transpose()?;
    let mut events = RemoteEvents::new(peer, &session, args.events.as_ref(), args.last)?;
    let shown = Shown {
        session,
        files_changed: brief.map(|answer| answer.content.1.brief.files_changed).unwrap_or_default(),
        subagents: Vec::new(),
        lineage: Relatives::default(),
        warnings: Vec::new(),
        total: events.total,
        user: if remote.host.grants.mine {
            "you".to_owned()
        } else {
            format!("user of {}", remote.host.name)
        },
        named: None,
        origin: Some(remote.origin()),
    };
    print(context, args, &shown, &mut events)
}

fn show_local(context: &Context, args: &Args) -> Result<(), AppError> {
    let env = &context.app.env;
    let named = args.session.open(context)?;
    let (Transcript { mut summary, outline, bodies }, mut redactor) =
        context.app.read(&named.source, args.redact)?;
    summary.warnings.extend(named.warning().as_ref().map(language::say));
    let all = if args.off_branch { &outline.detached } else { &outline.entries };
    let total = all.len();
    let wanted = match (&args.events, args.last) {
        (Some(range), _) if *range.start() > total => {
            return Err(AppError::usage(format!(
                "there is no event {}: the session has {}",
                range.start(),
                count(total, "event")
            )));
        }
        (Some(range), _) => range.start() - 1..total.min(*range.end()),
        (None, last) => total.saturating_sub(last.unwrap_or(total))..total,
    };
    let provenance = named.bundle.as_ref().and_then(|bundle| bundle.verdict.provenance());
    let (own, lineage) = (summary.session.agent.clone(), summary.lineage.clone());
    let mut shown = Shown {
        subagents: baton_history::subagents(env, &named.source, &summary),
        files_changed: outline.files_changed(summary.session.cwd.as_deref()),
        lineage: Relatives::default(),
        session: summary.session,
        warnings: summary.warnings,
        total,
        user: provenance.as_ref().map_or("you", Provenance::sender).to_owned(),
        named: Some(named),
        origin: None,
    };
    match Relatives::of(env, &shown.session) {
        Ok(lineage) => shown.lineage = lineage,
        Err(error) => shown.warnings.push(language::describe(&error)),
    }
    if let Some(redactor) = &mut redactor {
        std::iter::once(&mut shown.session)
            .chain(&mut shown.subagents)
            .for_each(|session| redactor.session(session));
        shown.files_changed.iter_mut().for_each(|path| redactor.text(path));
    }
    let is_for_agent = context.app.is_inside_agent();
    let entries = (wanted.start + 1..)
        .zip(&all[wanted])
        .filter(move |(_, it)| !is_for_agent || !stays_in_its_session(it));
    let entries = Box::new(entries);
    let authors = Lineage::credit(lineage.as_ref(), all, &own);
    print(context, args, &shown, &mut LocalEvents { entries, authors, bodies, redactor })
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
