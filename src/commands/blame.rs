use std::io;

use baton_app::AppError;
use baton_app::sessions::{BlameMatch, BlameReport, Evidence, WrittenLines};
use baton_session::id;
use baton_session::text::{count, one_line};

use crate::Context;
use crate::ui::progress::IndexBar;
use crate::ui::{Output, Ui, inline, sessions, style};

const PROMPT_CHARS: usize = 300;
/// How many passages are named for one session.
const PASSAGES_SHOWN: usize = 6;

/// Name the sessions that wrote a line or a commit, and the prompts that asked for it
///
/// baton compares the lines with the edits in your sessions, so it needs no hook and writes nothing to the
/// repository. The answer survives a squash, a rebase and the renaming of a file.
///
/// Each session comes with its evidence. "committed" means that the session ran `git commit`, and git printed
/// this hash. "wrote" means that one of its edits added these very lines. "touched" means only that it changed
/// the file. A line that no session is known to have written may come from a person, a script or a formatter.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  baton blame src/cart.rs:42     Why is this line here?
  baton blame src/cart.rs:40-60  The same for some lines
  baton blame src/cart.rs        The same for a whole file
  baton blame HEAD~2             Which session made this commit?")]
pub struct Args {
    /// PATH, PATH:LINE, PATH:FIRST-LAST or a commit
    #[arg(value_name = "TARGET", value_hint = clap::ValueHint::FilePath)]
    target: String,

    /// The most sessions to name
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    let mut bar = IndexBar::default();
    let report = app.blame(&args.target, args.limit, &mut |progress| bar.show(progress))?;
    drop(bar);
    ui.warn(&report.warnings);
    if *json {
        return Ok(ui.print_json(&report)?);
    }
    let mut out = ui.paged(&app.env);
    if let Some(line) = &report.line {
        out.spans(&[(style::HEADING, &one_line(line, PROMPT_CHARS))])?;
    }
    if let Some(commit) = &report.commit {
        let rest = format!(" {}, {}", inline(&commit.subject), ui.age(Some(commit.committed_at)));
        out.spans(&[(style::DIM, "commit "), (style::ID, &commit.hash[..7]), (style::DIM, &rest)])?;
    }
    for (index, each) in report.matches.iter().enumerate() {
        if index > 0 || report.line.is_some() || report.commit.is_some() {
            out.line("")?;
        }
        print_match(ui, &mut out, &report, each)?;
    }
    out.finish()?;
    if let Some(gap) = gap(&report) {
        ui.note(&gap);
    }
    if report.has_more {
        ui.note("More sessions had a part in it. Raise --limit to see them.");
    }
    Ok(())
}

fn print_match(ui: &Ui, out: &mut Output, report: &BlameReport, each: &BlameMatch) -> io::Result<()> {
    let BlameMatch { session, position, prompt, at, .. } = each;
    let (reference, age) = (inline(&session.short_reference()), format!("  {}  ", ui.age(*at)));
    let label =
        sessions::fit(&sessions::label(session), ui.width().map_or(usize::MAX, |all| all.saturating_sub(30)));
    out.spans(&[(style::ID, &reference), (style::DIM, &age), (style::HEADING, &label)])?;
    if let Some(parent) = session.parent.as_ref().filter(|_| session.is_subagent) {
        let parent = format!("{}:{}", session.agent, id::short(parent));
        out.spans(&[(style::DIM, "  a subagent of "), (style::ID, &inline(&parent))])?;
    }
    let look = if each.evidence == Evidence::Touched { style::WARNING } else { style::ACCENT };
    out.hanging(&[(style::PLAIN, "  ")], look, &evidence(report, each))?;
    if let Some(prompt) = prompt {
        out.hanging(&[(style::DIM, "  asked: ")], style::PLAIN, &one_line(prompt, PROMPT_CHARS))?;
    }
    let command =
        baton_os::shell::Shell::USERS.join(["baton", "show", &reference, "--events", &position.to_string()]);
    out.spans(&[(style::DIM, "  open:  "), (style::PLAIN, &command)])
}

fn evidence(report: &BlameReport, BlameMatch { lines, commits, .. }: &BlameMatch) -> String {
    let these = if report.line.is_some() { "this line" } else { "these lines" };
    let wrote = match (&lines[..], &report.line) {
        ([], _) => None,
        (_, Some(_)) => Some("wrote this line".to_owned()),
        _ => Some(format!("wrote {}", passages(lines, report.is_commit))),
    };
    let committed = match &commits[..] {
        [] => None,
        _ if report.is_commit => Some("made this commit".to_owned()),
        [hash] => Some(format!("made the commit {hash}")),
        all => Some(format!("made {} of the commits", all.len())),
    };
    match (wrote, committed) {
        (Some(wrote), Some(committed)) => format!("{wrote}, and {committed}"),
        (Some(wrote), None) => wrote,
        (None, Some(committed)) if report.lines == 0 => committed,
        (None, Some(committed)) => format!("{committed}, but is not known to have written {these}"),
        (None, None) if report.is_commit => {
            "only touched a file of this commit, at some time before it".to_owned()
        }
        (None, None) => format!("only touched the file, and is not known to have written {these}"),
    }
}

/// Such as `lines 3-9, 12`, or `a.rs:3-9, b.rs:12` with the paths.
fn passages(all: &[WrittenLines], has_paths: bool) -> String {
    let mut joined: Vec<WrittenLines> = all.to_vec();
    joined.dedup_by(|next, earlier| {
        let follows = next.path == earlier.path && next.first == earlier.last + 1;
        earlier.last = if follows { next.last } else { earlier.last };
        follows
    });
    let name = |WrittenLines { path, first, last, .. }: &WrittenLines| {
        let path = if has_paths { format!("{}:", inline(path)) } else { String::new() };
        if first == last { format!("{path}{first}") } else { format!("{path}{first}-{last}") }
    };
    let mut names: Vec<String> = joined.iter().take(PASSAGES_SHOWN).map(name).collect();
    names.extend(joined.len().checked_sub(PASSAGES_SHOWN + 1).map(|more| count(more + 1, "more passage")));
    let noun = match &joined[..] {
        _ if has_paths => "",
        [only] if only.first == only.last => "line ",
        _ => "lines ",
    };
    format!("{noun}{}", names.join(", "))
}

/// What is not known.
fn gap(BlameReport { matches, lines, lines_credited, is_commit, .. }: &BlameReport) -> Option<String> {
    let unknown = match lines - lines_credited {
        _ if *is_commit && matches.is_empty() => "made this commit".to_owned(),
        0 if *lines == 0 && matches.is_empty() => "changed this".to_owned(),
        0 => return None,
        1 if *lines == 1 => "written this line".to_owned(),
        all if all == *lines => "written these lines".to_owned(),
        some => format!("written {some} of the {lines} lines that are not blank"),
    };
    Some(format!("No session is known to have {unknown}."))
}
