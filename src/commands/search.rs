use std::io;
use std::path::PathBuf;

use baton_app::AppError;
use baton_app::sessions::{SearchHit, SearchMatch, SearchQuery, SearchResults, by_task};
use baton_history::{Field, Progress};
use baton_session::Session;
use clap::builder::PossibleValuesParser;

use crate::Context;
use crate::args::{FilterArgs, HostArg};
use crate::ui::progress::IndexBar;
use crate::ui::{Output, Ui, inline, sessions, style};

const EARLY_HITS: usize = 5;
const KINDS: [&str; 9] =
    ["prompt", "reply", "tool", "call", "output", "reasoning", "compaction", "notice", "title"];

/// Find sessions by what was said, run or printed in them
///
/// A session must hold every word, in any letter case. A word matches the start of a word or of a
/// part of a name, so `cart` finds `sumCartTotal` and `src/carts.rs`. Words in double quotes must
/// stand together. Other punctuation is searched for as it is. With OR between two words, either will
/// do, and not:WORD leaves out the sessions that hold WORD.
///
/// If nothing matches, baton tries other endings, near spellings and then most of the words, and says so.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  baton search discount rounding           Sessions with both words
  baton search '\"connection reset\"' -p .   This phrase, in this project
  baton search cart OR basket not:stripe   Either word, in sessions without the third
  baton search --kind call -- --force      Commands that used a flag
  baton search --file src/cart.rs          Sessions that changed this file
  baton search --regex 'E0[45]\\d\\d'        A regular expression")]
pub struct Args {
    /// Words and "quoted phrases"
    #[arg(required_unless_present = "file")]
    query: Vec<String>,

    /// The query is a regular expression
    #[arg(long, short = 'e', conflicts_with = "host")]
    regex: bool,

    /// If nothing matches, do not try other endings, other spellings or fewer words
    #[arg(long)]
    exact: bool,

    #[command(flatten)]
    filter: FilterArgs,

    /// Search only these kinds of event; `tool` means both `call` and `output`
    #[arg(long = "kind", short, value_name = "KIND", value_delimiter = ',', value_parser = PossibleValuesParser::new(KINDS), ignore_case = true)]
    kinds: Vec<String>,

    /// Only sessions that changed this file, or one below this directory
    #[arg(long, short, value_name = "PATH", conflicts_with = "host")]
    file: Option<PathBuf>,

    /// Show at most this many sessions
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,

    /// Show a row for every matching session, instead of one row for each task
    #[arg(long)]
    copies: bool,

    /// Search the index as it is, without first adding new or changed sessions
    #[arg(long, conflicts_with = "host")]
    no_update: bool,

    #[command(flatten)]
    host: HostArg,
}

impl Args {
    /// Those that were given, as flags.
    fn filters(&self) -> Vec<String> {
        let kinds = (!self.kinds.is_empty()).then(|| format!("--kind {}", self.kinds.join(",")));
        let file = self.file.as_ref().map(|file| format!("--file {}", file.display()));
        self.filter.as_flags().chain(kinds).chain(file).collect()
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    let kinds: Vec<String> = args.kinds.iter().map(|kind| kind.to_lowercase()).collect();
    let query = SearchQuery {
        text: args.query.join(" "),
        is_regex: args.regex,
        is_exact: args.exact,
        file: args.file.clone(),
        filter: args.filter.to_filter(context, true)?,
        fields: kinds.iter().flat_map(|kind| Field::named(kind)).collect(),
        limit: args.limit,
        update_index: !args.no_update,
        host: args.host.name.clone(),
    };
    let (mut bar, mut has_early_hits) = (IndexBar::default(), false);
    let results = app.search(&query, &mut |progress| {
        bar.show(progress);
        if progress == Progress::Stored && bar.is_visible() && !has_early_hits {
            has_early_hits = show_early_hits(context, &query, &bar);
        }
    })?;
    drop(bar);
    ui.warn(&results.warnings);
    if let Some(relaxed) = results.searched_for.as_ref().filter(|_| !json) {
        ui.note(&format!("No exact matches; {relaxed}"));
    }
    if *json {
        ui.print_json(&results)?;
    } else {
        print(context, &results, args.copies)?;
    }
    // `-pytz` is `--project ytz`, whatever was meant.
    let filters = args.filters().join(" and ");
    if !json && results.hits.is_empty() && !filters.is_empty() {
        ui.hint(&inline(&format!("the search was limited by {filters}")));
    }
    if !json && !args.regex {
        let has_missed = results.hits.is_empty() || results.searched_for.is_some();
        // Nearly every session has the word "not", so that slip does find something.
        let mut words = query.text.split_whitespace().filter(|word| has_missed || word.starts_with("NOT"));
        let shows =
            |it: &Session| format!("that is a session's id; `baton show {}` prints it", it.short_reference());
        let hint = results
            .named
            .as_ref()
            .map(shows)
            .or_else(|| words.find_map(|word| likely_slip(word, &query.text)));
        hint.iter().for_each(|hint| ui.hint(hint));
    }
    // The process is about to end, and freeing the catalog would only delay that.
    std::mem::forget(results);
    Ok(())
}

/// What the user may have meant by a word of a query that had no exact match.
fn likely_slip(word: &str, query: &str) -> Option<String> {
    Some(match word.split_once(':').unwrap_or((word, "")) {
        (name @ ("agent" | "project" | "since" | "until"), value) if !value.is_empty() => {
            format!("only the picker takes {name}: in a query; here, write --{name} {value}")
        }
        ("not", _) if query.split_whitespace().all(|word| word.starts_with("not:")) => {
            "not: leaves sessions out of a search, so add a word to search for".to_owned()
        }
        ("not", value) if !value.is_empty() => {
            "not: leaves out every session that has its word anywhere".to_owned()
        }
        ("NOT", _) => "to leave sessions out, write not:WORD".to_owned(),
        ("or", "") => "to find either of two words, write OR in capitals".to_owned(),
        _ if word.starts_with('(') && !word.contains(')') && query.contains(" OR ") => {
            "OR joins the two words beside it, so leave out the parentheses".to_owned()
        }
        _ => return None,
    })
}

/// Shows what the index has so far under its progress bar. Returns whether that is as many hits as fit there.
fn show_early_hits(Context { app, ui, .. }: &Context, query: &SearchQuery, bar: &IndexBar) -> bool {
    let query =
        SearchQuery { update_index: false, is_exact: true, limit: EARLY_HITS, host: None, ..query.clone() };
    let Ok(SearchResults { hits, .. }) = app.search(&query, &mut |_| {}) else { return false };
    let columns = ui.stderr_width().unwrap_or(80).saturating_sub(1);
    let lines = hits.iter().flat_map(|SearchHit { session, best, .. }| {
        let snippet = sessions::fit_snippet(&best.snippet, columns.saturating_sub(4));
        let snippet: String = snippet.into_iter().map(|(text, _)| text).collect();
        [sessions::fit(&sessions::one_line(ui, session), columns), format!("    {snippet}")]
    });
    bar.show_below(&lines.collect::<Vec<_>>());
    hits.len() == EARLY_HITS
}

fn print(Context { app, ui, .. }: &Context, results: &SearchResults, unfolds: bool) -> io::Result<()> {
    let Some(first) = results.hits.first() else {
        ui.note("No matches.");
        sessions::explain(ui, &results.coverage);
        return Ok(());
    };
    let mut out = ui.paged(&app.env);
    print_hits(ui, &mut out, &results.hits, unfolds)?;
    out.finish()?;
    if results.has_more {
        ui.hint("more sessions match; raise --limit, or add a word");
    }
    if ui.width().is_some() {
        let (id, SearchMatch { position, off_branch, .. }) = (first.session.short_id(), &first.best);
        let (head, flag) = (first.head().short_id(), if *off_branch { " --off-branch" } else { "" });
        let origin = results.origin.as_ref().map(|origin| &origin.name);
        let [host, head_host] = [&first.session, first.head()]
            .map(|it| it.host.as_ref().or(origin).map(|name| format!(" --host {name}")).unwrap_or_default());
        ui.hint(&format!(
            "`baton show {id}{host}{flag} -e {position}` prints the first match, and `baton resume {head}{head_host}` continues"
        ));
    }
    Ok(())
}

fn print_hits<'a>(ui: &Ui, out: &mut Output, hits: &'a [SearchHit], unfolds: bool) -> io::Result<()> {
    let groups = match unfolds {
        true => hits.iter().map(|hit| vec![hit]).collect(),
        false => by_task(hits, |hit| hit.head()),
    };
    let row = |group: &[&'a SearchHit]| match unfolds {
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
                let host = hit.session.host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
                out.spans(&[(
                    style::DIM,
                    &inline(&format!("  in {}{host}", hit.session.short_reference())),
                )])?;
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
    SearchMatch { position, field, snippet, off_branch, .. }: &SearchMatch,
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
