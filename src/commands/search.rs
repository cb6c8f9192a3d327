use std::io;
use std::path::PathBuf;

use baton_app::{App, AppError};
use baton_history::shared::{Criteria, FoundSession};
use baton_history::{ChangedFile, Field, Index, MAX_WORDS, Match, Query, SearchRequest};
use baton_remote::history;
use baton_session::Session;
use baton_session::text::count;
use clap::builder::PossibleValuesParser;
use serde_json::{Value, json};

use super::remote::{self, HostArg, Remote};
use crate::Context;
use crate::args::FilterArgs;
use crate::ui::progress::IndexBar;
use crate::ui::{Output, Ui, inline, sessions, style};

const KINDS: [&str; 9] =
    ["prompt", "reply", "tool", "call", "output", "reasoning", "compaction", "notice", "title"];

/// Find sessions by what was said, run or printed in them
///
/// A session must hold every word, in any letter case. A word matches the start of a word or of a
/// part of a name, so `cart` finds `sumCartTotal` and `src/carts.rs`. Words in double quotes must
/// stand together. Other punctuation is searched for as it is.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  baton search discount rounding           Sessions with both words
  baton search '\"connection reset\"' -p .   This phrase, in this project
  baton search --kind call -- --force      Commands that used a flag
  baton search --file src/cart.rs          Sessions that changed this file
  baton search --regex 'E0[45]\\d\\d'        A regular expression")]
pub struct Args {
    /// Words and "quoted phrases"
    #[arg(required_unless_present = "file")]
    query: Vec<String>,

    /// The query is a regular expression; this reads every session
    #[arg(long, short = 'e', conflicts_with = "host")]
    regex: bool,

    #[command(flatten)]
    filter: FilterArgs,

    /// Only in these kinds of event; a tool event is a call and its output
    #[arg(long = "kind", short, value_name = "KIND", value_delimiter = ',', value_parser = PossibleValuesParser::new(KINDS), ignore_case = true)]
    kinds: Vec<String>,

    /// Only sessions that changed this file, or one below this directory
    #[arg(long, short, value_name = "PATH", conflicts_with = "host")]
    file: Option<PathBuf>,

    /// Show at most this many sessions
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,

    /// Show each of a task's sessions that matches, and not one row for the task
    #[arg(long)]
    copies: bool,

    /// Answer at once from the index as it stands
    #[arg(long, conflicts_with = "host")]
    no_update: bool,

    #[command(flatten)]
    host: HostArg,
}

/// What is printed, from this machine or another.
struct Results {
    hits: Vec<Hit>,
    has_more: bool,
    unindexed: usize,
    warnings: Vec<String>,
}

struct Hit {
    session: Session,
    /// The session with the latest work of its task, if that is another.
    head: Option<Session>,
    /// Never empty.
    matches: Vec<Match>,
    repeats: Option<String>,
}

impl Hit {
    fn head(&self) -> &Session {
        self.head.as_ref().unwrap_or(&self.session)
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let request = request(context, args)?;
    let remote = args.host.remote(context)?;
    let results = match &remote {
        Some(remote) => search_there(remote, args, request)?,
        None => search_here(context, args, &request)?,
    };
    ui.warn(&results.warnings);
    if context.json {
        return Ok(
            ui.print_json(&remote::with_origin(remote.as_ref().map(Remote::origin), to_json(&results)))?
        );
    }
    let Some(first) = results.hits.first() else {
        ui.note("No matches.");
        if remote.is_none() {
            super::list::explain_if_there_are_none(context);
            super::list::explain_limit(context);
        }
        return Ok(());
    };
    let mut out = ui.paged(env);
    print(ui, &mut out, &results.hits, args.copies)?;
    out.finish()?;
    if results.has_more {
        ui.hint("more sessions match; raise --limit, or add a word");
    }
    if ui.width().is_some() {
        let (id, Match { position, off_branch, .. }) = (first.session.short_id(), &first.matches[0]);
        let (head, flag) = (first.head().short_id(), if *off_branch { " --off-branch" } else { "" });
        let host = remote.map(|remote| format!(" --host {}", remote.host.name)).unwrap_or_default();
        ui.hint(&format!(
            "`baton show {id}{host}{flag} -e {position}` prints the first match, and `baton resume {head}{host}` continues"
        ));
    }
    Ok(())
}

fn search_here(context: &Context, args: &Args, request: &SearchRequest) -> Result<Results, AppError> {
    let (mut view, catalog, index) =
        (context.app.agent_view()?, &mut context.app.catalog(&[]), Index::new(&context.app.env));
    let search = |request: &SearchRequest| {
        if args.no_update {
            return index.search_as_it_is(catalog, request);
        }
        let mut bar = IndexBar::default();
        index.search(catalog, request, &mut |progress| bar.show(progress))
    };
    let mut results = match &mut view {
        Some(view) => view.search_with(request, search)?,
        None => search(request),
    };
    if results.unindexed > 0 {
        let sessions = count(results.unindexed, "session");
        results.warnings.push(format!("this answer is partial: the index has not caught up with {sessions}"));
    }
    if request.query.as_ref().is_some_and(Query::is_cut) {
        results.warnings.push(format!("only the first {MAX_WORDS} words were searched for"));
    }
    let baton_history::Results { hits, has_more, unindexed, warnings } = results;
    let tasks = catalog.tasks_of_sources(&hits.iter().map(|hit| hit.source.clone()).collect::<Vec<_>>());
    let hit = |baton_history::Hit { mut session, matches, repeats, .. }| {
        tasks.describe(&mut session);
        let head =
            tasks.of(&session).filter(|_| !session.is_head).map(|task| task.head().summary.session.clone());
        let head =
            head.and_then(|head| view.as_mut().map_or(Some(head.clone()), |view| view.describe(&head)));
        Hit { session, head, matches, repeats }
    };
    Ok(Results { hits: hits.into_iter().map(hit).collect(), has_more, unindexed, warnings })
}

fn search_there(remote: &Remote<'_>, args: &Args, request: SearchRequest) -> Result<Results, AppError> {
    let query = Some(args.query.join(" "));
    let criteria = Criteria { query, fields: request.fields, ..history::criteria(request.filter) };
    let found = remote.peer().find_all(&criteria, Some(request.limit))?;
    let hit = |FoundSession { profile, matches }| Hit {
        session: history::titled(profile),
        head: None,
        matches,
        repeats: None,
    };
    let (hits, has_more) = (found.rows.into_iter().map(hit).collect(), found.next_cursor.is_some());
    Ok(Results { hits, has_more, unindexed: 0, warnings: found.warnings })
}

fn request(context: &Context, args: &Args) -> Result<SearchRequest, AppError> {
    let text = args.query.join(" ");
    let query = if args.regex && !text.is_empty() { Some(Query::regex(&text)?) } else { Query::words(&text) };
    if query.is_none() && args.file.is_none() {
        return Err(AppError::usage("the query is empty").hint("`baton list` shows every session"));
    }
    let kinds: Vec<String> = args.kinds.iter().map(|kind| kind.to_lowercase()).collect();
    Ok(SearchRequest {
        query,
        file: args.file.as_deref().map(|path| ChangedFile::new(&context.app.env, path)),
        filter: args.filter.to_filter(&context.app.env, true)?,
        fields: kinds.iter().flat_map(|kind| Field::named(kind)).collect(),
        limit: args.limit,
    })
}

fn print<'a>(ui: &Ui, out: &mut Output, hits: &'a [Hit], unfolds: bool) -> io::Result<()> {
    let groups = match unfolds {
        true => hits.iter().map(|hit| vec![hit]).collect(),
        false => sessions::by_task(hits, |hit| hit.head()),
    };
    let row = |group: &[&'a Hit]| match unfolds {
        true => sessions::Row::Session(&group[0].session),
        false => sessions::Row::Task(group[0].head()),
    };
    let (own, repeats): (Vec<_>, Vec<_>) =
        groups.iter().partition(|group| group.iter().any(|hit| hit.repeats.is_none()));
    for (number, group) in own.into_iter().enumerate() {
        if number > 0 {
            out.line("")?;
        }
        let row = row(group);
        sessions::rows(ui, out, &[row])?;
        for (index, hit) in group.iter().filter(|hit| hit.repeats.is_none()).enumerate() {
            if index > 0 || hit.session != *row.session() {
                out.spans(&[(style::DIM, &inline(&format!("  in {}", hit.session.short_reference())))])?;
            }
            hit.matches.iter().try_for_each(|each| print_match(ui, out, each))?;
        }
    }
    if !repeats.is_empty() {
        out.spans(&[(style::DIM, "\nThe same text is also in:")])?;
        sessions::rows(ui, out, &repeats.into_iter().map(|group| row(group)).collect::<Vec<_>>())?;
    }
    Ok(())
}

fn print_match(
    ui: &Ui,
    out: &mut Output,
    Match { position, field, snippet, off_branch }: &Match,
) -> io::Result<()> {
    let label =
        format!("{position:>6} {:10} {}", field.name(), if *off_branch { "[off branch] " } else { "" });
    let columns = ui.width().map_or(usize::MAX, |width| width.saturating_sub(label.len()).max(20));
    out.styled(style::DIM, &label)?;
    for (text, is_match) in sessions::fit_snippet(snippet, columns) {
        out.styled(if is_match { style::MATCH } else { style::PLAIN }, &text)?;
    }
    out.line("")
}

fn to_json(results: &Results) -> Value {
    let hit = |hit: &Hit| {
        let mut json = match_json(&hit.matches[0]);
        json["session"] = json!(hit.session);
        json["matches"] = hit.matches.iter().map(match_json).collect();
        json["repeats"] = json!(hit.repeats);
        json
    };
    json!({
        "hits": results.hits.iter().map(hit).collect::<Value>(),
        "has_more": results.has_more,
        "partial": results.unindexed > 0,
        "unindexed": results.unindexed,
        "warnings": results.warnings,
    })
}

/// Highlights count characters, which every language can index a string by.
fn match_json(Match { position, field, snippet, off_branch }: &Match) -> Value {
    let characters = |bytes: usize| snippet.text[..bytes].chars().count();
    let highlights = snippet.highlights.iter().map(|range| [characters(range.start), characters(range.end)]);
    json!({
        "snippet": snippet.text,
        "highlights": highlights.collect::<Vec<_>>(),
        "position": position,
        "kind": field.kind(),
        "field": field,
        "off_branch": off_branch,
    })
}
