//! The verbs that build, read and move handoffs.

use baton_app::{AppError, ErrorCode};
use baton_session::text::{count, one_line};
use baton_store::{self, Built, Config, EntrySigner, MIN_FRESH_MS, Saved, Store};
use clap::builder::NonEmptyStringValueParser;
use serde_json::json;

use super::{report, unless_none};
use crate::ui::{inline, style};
use crate::{Context, language};

#[derive(Debug, clap::Args)]
struct Source {
    /// A transcript, a log, or a session's id
    #[arg(long, visible_alias = "handoff", value_name = "FILE|SESSION", value_parser = NonEmptyStringValueParser::new())]
    source: String,
    /// The handoff's id [default: the session's]
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// What ran the session [default: its agent]
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// The project [default: where the handoff is, or the session's directory]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Skip a log's lines that are not JSON
    #[arg(long)]
    allow_bad_lines: bool,
}

/// Make a handoff of a session, or add its new turns to the one that it has
///
/// Secrets are redacted, and the handoff is signed. Nothing is lost or repeated if the source has been
/// rewritten, or is still being written.
#[derive(Debug, clap::Args)]
pub struct Build {
    #[command(flatten)]
    source: Source,
    /// The model that ran it
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The objective [default: the first request]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    objective: Option<String>,
    /// Let --harness replace the stored one
    #[arg(long, requires = "harness")]
    force_harness: bool,
    /// Let --model replace the stored one
    #[arg(long, requires = "model")]
    force_model: bool,
}

/// Build, unless the handoff was built a moment ago
#[derive(Debug, clap::Args)]
pub struct Auto {
    #[command(flatten)]
    source: Source,
    /// How long a handoff is left alone after a build
    #[arg(long, value_name = "MS", default_value_t = MIN_FRESH_MS)]
    min_fresh_ms: u64,
}

impl Source {
    fn request(&self, context: &Context) -> Result<baton_store::Build, AppError> {
        // Why there is no such source is for the store to say, with its own exit codes.
        if let Some(mut view) = context.app.agent_view()?
            && let Ok(source) = baton_history::resolve(&context.app.env, &self.source)
            && source.read_summary().is_ok()
        {
            view.admit(&source, &self.source)?;
        }
        Ok(baton_store::Build {
            source: self.source.clone(),
            session: self.session.clone(),
            harness: self.harness.clone(),
            project: self.project.clone(),
            allow_bad_lines: self.allow_bad_lines,
            ..baton_store::Build::default()
        })
    }
}

pub fn build(context: &Context, store: &Store<'_>, args: &Build) -> Result<(), AppError> {
    let built = store.build(&baton_store::Build {
        model: args.model.clone(),
        objective: args.objective.clone(),
        force_harness: args.force_harness,
        force_model: args.force_model,
        ..args.source.request(context)?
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
    print(context, &built, &[format!("handoff: {line}")])
}

pub fn auto(context: &Context, store: &Store<'_>, args: &Auto) -> Result<(), AppError> {
    let built = store.auto(&args.source.request(context)?, args.min_fresh_ms)?;
    context.ui.warn(&built.warnings);
    let mut result = json!(built);
    result["action"] = if built.built { "captured" } else { "skip-fresh" }.into();
    report(context, true, &result)
}

pub fn list(context: &Context, store: &Store<'_>, filter: Option<&str>) -> Result<(), AppError> {
    let listing = store.list(filter)?;
    context.ui.warn(&listing.warnings);
    if listing.handoffs.is_empty() && !context.json {
        context.ui.hint(match filter {
            Some(_) => "no project or handoff has that name; `baton store list` shows them all",
            None => "there are none; `baton store build --source SESSION` makes one",
        });
    }
    let line =
        |baton_store::IndexRow { project, id, harness, turns, revisions, updated, .. }: &baton_store::IndexRow| {
            inline(&format!(
                "[{project}] {id}  harness={harness}  turns={turns}  rev={revisions}  updated={updated}"
            ))
        };
    print(context, &listing, &listing.handoffs.iter().map(line).collect::<Vec<_>>())
}

pub fn show(context: &Context, store: &Store<'_>, prefix: &str) -> Result<(), AppError> {
    let (handoff, markdown) = store.show(prefix)?;
    let faults = match store.verify(prefix) {
        Ok(report) => report.faults.into_iter().map(|it| it.reason).collect(),
        Err(error) => vec![language::describe(&error)],
    };
    if !faults.is_empty() {
        context.ui.warn(&[format!("{} does not verify: {}", handoff.id, faults.join("; "))]);
    }
    if context.json {
        return Ok(context.ui.print_json(&json!({ "handoff": handoff, "markdown": markdown }))?);
    }
    let mut out = context.ui.paged(&context.app.env);
    out.block((style::PLAIN, ""), style::PLAIN, &markdown)?;
    Ok(out.finish()?)
}

pub fn verify(context: &Context, store: &Store<'_>, prefix: &str) -> Result<(), AppError> {
    let report = store.verify(prefix)?;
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
    print(context, &report, &[line])?;
    unless_none(
        ErrorCode::Failed,
        &format!("{} does not verify", report.id),
        report.faults.into_iter().map(|it| it.reason),
    )
}

pub fn moved(context: &Context, verb: &str, saved: &Saved) -> Result<(), AppError> {
    let Saved { id, project, revision, dir, .. } = saved;
    print(context, saved, &[format!("handoff: {verb} {id} project={project} rev={revision} -> {dir}")])
}

pub fn config(context: &Context, config: &Config) -> Result<(), AppError> {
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
