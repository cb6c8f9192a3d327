//! The verbs that build, read and move store entries.

use baton_app::AppError;
use baton_app::store::StoreClient;
use baton_session::text::{count, one_line};
use baton_store::{Build, Built, Config, EntrySigner, IndexRow, MIN_FRESH_MS, Saved};
use clap::builder::NonEmptyStringValueParser;

use super::print_report;
use crate::Context;
use crate::language::say;
use crate::ui::{inline, style};

#[derive(Debug, clap::Args)]
struct SourceArgs {
    /// A transcript, a log, or a session's id
    #[arg(long, visible_alias = "handoff", value_name = "FILE|SESSION", value_parser = NonEmptyStringValueParser::new())]
    source: String,
    /// The store entry's id [default: the session's]
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// What ran the session [default: its agent]
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// The project [default: the entry's present project, or the session's directory]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Skip a log's lines that are not JSON
    #[arg(long)]
    allow_bad_lines: bool,
}

/// Make a store entry from a session, or add the session's new turns to its entry
///
/// Secrets are redacted, and the entry is signed. Nothing is lost or repeated if the source has been
/// rewritten, or is still being written.
#[derive(Debug, clap::Args)]
pub struct BuildArgs {
    #[command(flatten)]
    source: SourceArgs,
    /// The model that ran the session
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The objective [default: the first request]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    objective: Option<String>,
    /// Let --harness replace the stored harness
    #[arg(long, requires = "harness")]
    force_harness: bool,
    /// Let --model replace the stored model
    #[arg(long, requires = "model")]
    force_model: bool,
}

/// Build, unless the store entry was built a moment ago
#[derive(Debug, clap::Args)]
pub struct AutoArgs {
    #[command(flatten)]
    source: SourceArgs,
    /// How long an entry is left alone after a build
    #[arg(long, value_name = "MS", default_value_t = MIN_FRESH_MS)]
    min_fresh_ms: u64,
}

impl SourceArgs {
    fn request(&self) -> Build {
        Build {
            source: self.source.clone(),
            session: self.session.clone(),
            harness: self.harness.clone(),
            project: self.project.clone(),
            allow_bad_lines: self.allow_bad_lines,
            ..Build::default()
        }
    }
}

pub fn build(context: &Context, store: &mut StoreClient<'_>, args: &BuildArgs) -> Result<(), AppError> {
    let built = store.build(&Build {
        model: args.model.clone(),
        objective: args.objective.clone(),
        force_harness: args.force_harness,
        force_model: args.force_model,
        ..args.source.request()
    })?;
    context.ui.warn(&built.warnings);
    let Built { saved: Saved { id, project, turns, revision, watermark, dir, .. }, new, .. } = &built;
    let counts = [("updated", built.updated), ("redacted", built.redacted), ("xlink-notes", built.links)];
    let more: String =
        counts.iter().filter(|(_, n)| *n > 0).map(|(name, n)| format!(" {name}={n}")).collect();
    let line = if built.built {
        format!("built {id} project={project} turns={turns} new={new} rev={revision}{more} -> {dir}")
    } else {
        format!("up-to-date ({id}, watermark {watermark}, rev {revision})")
    };
    print(context, &built, &[format!("store entry: {line}")])
}

pub fn auto(context: &Context, store: &mut StoreClient<'_>, args: &AutoArgs) -> Result<(), AppError> {
    let report = store.auto_build(&args.source.request(), args.min_fresh_ms)?;
    context.ui.warn(&report.result.build.warnings);
    print_report(context, &report)
}

pub fn list(context: &Context, store: &StoreClient<'_>, filter: Option<&str>) -> Result<(), AppError> {
    let listing = store.list(filter)?;
    context.ui.warn(&listing.warnings);
    if listing.handoffs.is_empty() && !context.json {
        context.ui.hint(match filter {
            Some(_) => "no project or store entry has that name; `baton store list` shows every entry",
            None => "the store is empty; `baton store build --source SESSION` makes an entry",
        });
    }
    let line = |IndexRow { project, id, harness, turns, revisions, updated, .. }: &IndexRow| {
        inline(&format!(
            "[{project}] {id}  harness={harness}  turns={turns}  rev={revisions}  updated={updated}"
        ))
    };
    print(context, &listing, &listing.handoffs.iter().map(line).collect::<Vec<_>>())
}

pub fn show(context: &Context, store: &StoreClient<'_>, entry: &str) -> Result<(), AppError> {
    let shown = store.show(entry)?;
    shown.warning.iter().for_each(|warning| context.ui.warn(&[say(warning)]));
    if context.json {
        return Ok(context.ui.print_json(&shown)?);
    }
    let mut out = context.ui.paged(&context.app.env);
    out.block((style::PLAIN, ""), style::PLAIN, &shown.markdown)?;
    Ok(out.finish()?)
}

pub fn verify(context: &Context, store: &StoreClient<'_>, entry: &str) -> Result<(), AppError> {
    let outcome = store.verify(entry)?;
    let report = &outcome.report;
    let signed = match &report.signer {
        None => "unsigned".to_owned(),
        Some(EntrySigner { is_you: true, .. }) => "signed by you".to_owned(),
        Some(EntrySigner { name: Some(name), .. }) => format!("signed by {name}"),
        Some(EntrySigner { fingerprint, .. }) => format!("signed by an unknown key, {fingerprint}"),
    };
    let name = one_line(&format!("{} [{}]", report.id, report.project), usize::MAX);
    let line = if report.ok {
        format!(
            "PASS {name}: manifest sha ok / timeline={} / llm json parses / {signed}",
            count(report.turns, "turn")
        )
    } else {
        format!("FAIL {name}")
    };
    print(context, report, &[line])?;
    outcome.into_result()
}

pub fn print_moved(context: &Context, verb: &str, saved: &Saved) -> Result<(), AppError> {
    let Saved { id, project, revision, dir, .. } = saved;
    print(context, saved, &[format!("store entry: {verb} {id} project={project} rev={revision} -> {dir}")])
}

pub fn print_config(context: &Context, config: &Config) -> Result<(), AppError> {
    let lines = [format!("root: {}", config.root.display()), format!("source: {}", config.source.name())];
    let file = config.file.iter().map(|file| format!("config: {file}"));
    print(context, config, &lines.into_iter().chain(file).collect::<Vec<_>>())
}

fn print(context: &Context, result: &impl serde::Serialize, lines: &[String]) -> Result<(), AppError> {
    if context.json {
        return Ok(context.ui.print_json(result)?);
    }
    let mut out = context.ui.stdout();
    lines.iter().try_for_each(|line| out.line(line))?;
    Ok(out.finish()?)
}
