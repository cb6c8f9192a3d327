//! `resume` for a bundle or an unsigned brief: say what came and from whom, ask, and only then act.

use std::io;
use std::path::{Path, PathBuf};

use baton_app::error::rejection;
use baton_app::resume::incoming::{IncomingSession, Readiness};
use baton_app::{App, AppError, Language, OpenSession};
use baton_bundle::{Bundle, TrustStatus, Verdict, is_bundle};
use baton_git::{Applied, ApplyTarget, Checkout, CodeState, REPLACED};
use baton_handoff::{ResumeOptions, Resumed};
use baton_session::text::one_line;
use baton_state::Env;
use serde::Serialize;

use super::resume;
use crate::Context;
use crate::ui::{Output, Ui, ask, bundles, sessions, style};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "For a bundle")]
pub struct ReceiveArgs {
    /// Bring its commits and changes into this checkout, all or nothing
    #[arg(long)]
    apply: bool,

    /// Bring them into a new git worktree instead, at DIR or beside the repository
    #[arg(long, value_name = "DIR")]
    worktree: Option<Option<PathBuf>>,

    /// With --host, bring this file even if it holds a secret; repeat it for several
    #[arg(long, value_name = "PATH", requires = "host")]
    pub include: Vec<PathBuf>,

    /// Take another person's session without being asked
    #[arg(long, short)]
    pub yes: bool,

    /// Take it although its signer is not a contact
    #[arg(long)]
    allow_unknown_signer: bool,
}

/// What it adds to the JSON of `resume`.
#[derive(Serialize)]
struct Details<'a> {
    bundle: Option<&'a Verdict>,
    readiness: &'a Readiness,
    applied: Option<Applied>,
}

impl ReceiveArgs {
    pub fn wants_code(&self) -> bool {
        self.apply || self.worktree.is_some()
    }

    /// `--worktree fix.baton` reads as a directory for the worktree.
    pub fn check(&self, env: &Env) -> Result<(), AppError> {
        let Some(file) = self.worktree.iter().flatten().find(|dir| is_bundle(&env.resolve(dir))) else {
            return Ok(());
        };
        let error = AppError::usage("--worktree takes a directory, and was given a bundle");
        Err(error.hint(format!("put the file first: baton resume {} --worktree", file.display())))
    }

    fn place(&self, context: &Context) -> ApplyTarget {
        let resolve = |dir: &Option<PathBuf>| dir.as_ref().map(|dir| context.app.env.resolve(dir));
        self.worktree.as_ref().map_or(ApplyTarget::Here, |dir| ApplyTarget::Worktree(resolve(dir)))
    }
}

/// `wants_latest` if the user named no session.
pub fn run(
    context: &Context,
    named: &OpenSession,
    request: &ResumeOptions<'_>,
    args: &ReceiveArgs,
    wants_latest: bool,
) -> Result<Resumed, AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let bundle = named.bundle.as_ref();
    let mut arrival =
        IncomingSession::new(env, &named.source, bundle, request.cwd.as_deref().unwrap_or(env.cwd()))?;
    if wants_latest {
        arrival.prefer_local_head(env)?;
    }
    let language = Language::of(env, &context.app.settings);
    arrival.provenance =
        arrival.provenance.map(|provenance| baton_app::language::provenance(language, provenance));
    if let Some(verdict) = bundle.map(|bundle| &bundle.verdict) {
        match (rejection(Path::new(&arrival.session.path), verdict), verdict.status) {
            (Some(_), TrustStatus::UnknownSigner) if args.allow_unknown_signer => {}
            (Some(error), TrustStatus::UnknownSigner) => {
                return Err(error.hint("or take it is with --allow-unknown-signer"));
            }
            (Some(error), _) => return Err(error),
            (None, _) => {}
        }
    }
    let must_ask = arrival.provenance.as_ref().filter(|_| !args.yes && !request.dry_run);
    if !context.json || must_ask.is_some() {
        let mut out = if context.json { ui.stderr() } else { ui.stdout() };
        print_arrival(ui, &mut out, &arrival, bundle)?;
        out.finish()?;
    }
    // All that can be known to fail is found before the question, and before anything is written.
    let target = arrival.target(env, request)?;
    let apply =
        |dry_run| args.wants_code().then(|| arrival.apply(env, args.place(context), dry_run)).transpose();
    let mut applied = apply(true)?.flatten();
    if args.wants_code() && applied.is_none() {
        ui.warn(&["it holds no code, so there is nothing to apply".to_owned()]);
    }
    if arrival.provenance.is_some() && applied.is_some() && !request.dry_run {
        context.app.refuse_inside_agent("resume --apply")?;
    }
    if let Some(provenance) = must_ask {
        let code = if applied.is_some() { ", and apply its code" } else { "" };
        if !ask::confirm(
            &format!("Continue this session from {} in {}{code}?", provenance.sender(), target.label()),
            "--yes",
        )? {
            return Err(AppError::declined("nothing was resumed"));
        }
    }
    if !request.dry_run {
        applied = apply(false)?.flatten();
    }
    if let Some(applied) = applied.as_ref().filter(|_| !context.json) {
        let mut out = ui.stdout();
        print_applied(ui, &mut out, applied, bundle, request.dry_run)?;
        out.finish()?;
    }
    let resumed = arrival.resume(env, request, applied.as_ref())?;
    let details =
        Details { bundle: bundle.map(|bundle| &bundle.verdict), readiness: &arrival.readiness, applied };
    resume::report(context, &resumed, request, &details)?;
    if !args.wants_code()
        && bundle
            .and_then(|bundle| bundle.manifest.code.as_ref())
            .is_some_and(|code| !code.parts().is_empty())
    {
        ui.hint("its code was not applied; --apply or --worktree does that");
    }
    Ok(resumed)
}

fn print_arrival(
    ui: &Ui,
    out: &mut Output,
    arrival: &IncomingSession<'_>,
    bundle: Option<&Bundle>,
) -> io::Result<()> {
    let what = match bundle {
        Some(bundle) if bundle.verdict.link.is_some() => "Share link: ",
        Some(_) => "Bundle: ",
        None => "Unsigned brief: ",
    };
    out.spans(&[(style::HEADING, what), (style::PLAIN, &one_line(&sessions::label(&arrival.session), 100))])?;
    let readiness = &arrival.readiness;
    if let Some(bundle) = bundle {
        bundles::cover(ui, out, bundle)?;
        if let Some((code, checkout)) = bundle.manifest.code.as_ref().zip(readiness.checkout.as_ref()) {
            out.field("checkout", &describe(checkout, code))?;
        }
    }
    let missing = match &readiness.missing_programs[..] {
        [] => "all on PATH".to_owned(),
        missing => format!("missing here: {}", missing.join(", ")),
    };
    if !readiness.needs.programs.is_empty() {
        out.field("programs", &format!("{} ({missing})", readiness.needs.programs.join(", ")))?;
    }
    if !readiness.needs.mcp_servers.is_empty() {
        out.field("MCP", &format!("{} (not checked)", readiness.needs.mcp_servers.join(", ")))?;
    }
    Ok(())
}

fn describe(checkout: &Checkout, code: &CodeState) -> String {
    let base = match checkout {
        Checkout { root: None, .. } => return "this directory is not in a git repository".to_owned(),
        Checkout { has_base: false, .. } => "does not have the base commit; fetch it",
        _ if code.base.is_none() => "needs no base commit",
        Checkout { at_base: true, .. } => "is at the base commit",
        Checkout { .. } => "has the base commit",
    };
    let remote = (code.remote.is_some() && !checkout.same_remote).then_some("has another remote");
    let facts = [Some(base), remote, checkout.has_local_changes.then_some("has local changes")];
    facts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn print_applied(
    ui: &Ui,
    out: &mut Output,
    applied: &Applied,
    bundle: Option<&Bundle>,
    dry_run: bool,
) -> io::Result<()> {
    let verb = match (applied.already_there, dry_run) {
        (true, _) => "The code is already in ",
        (false, true) => "Would apply the code in ",
        (false, false) => "Applied the code in ",
    };
    out.spans(&[(style::HEADING, verb), (style::PLAIN, &ui.path(&applied.root))])?;
    let branch = applied.branch.as_deref().unwrap_or("none; HEAD is detached");
    let new = if applied.is_new_branch { " (new)" } else { "" };
    let left = applied.switched_from.as_ref().map(|from| format!("; you were on {from}, which is unchanged"));
    out.field("branch", &format!("{branch}{new}{}", left.unwrap_or_default()))?;
    let is_own = bundle.is_some_and(|bundle| bundle.verdict.provenance().is_none());
    let sent_on = bundle.and_then(|bundle| bundle.manifest.code.as_ref()?.branch.as_ref());
    if let Some(own) = applied.switched_from.as_ref().filter(|from| is_own && Some(*from) == sent_on) {
        out.field(
            "to join",
            &format!("commit the work, and then run `git merge {own}` to add your own commits"),
        )?;
    }
    if !applied.replaced.is_empty() {
        out.field(
            "replaced",
            &format!("the earlier state of {}", one_line(&applied.replaced.join(", "), 200)),
        )?;
        out.field("to undo", &format!("git restore --source {REPLACED} FILE"))?;
    }
    if !applied.kept.is_empty() {
        out.field("kept", &format!("your changes to {}", one_line(&applied.kept.join(", "), 200)))?;
    }
    Ok(())
}
