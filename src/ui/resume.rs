//! What `resume` received, applied and wrote.

use std::io;

use baton_agents::Agent;
use baton_app::resume::{
    Checkout, CodeState, IncomingReport, IncomingSession, REPLACED, ResumeKind, ResumeReport, Resumed,
};
use baton_session::text::{count, one_line};

use super::{Output, Ui, bundles, inline, sessions, style};

pub fn outcome(ui: &Ui, out: &mut Output, resumed: &Resumed) -> io::Result<()> {
    let agent = Agent::named(resumed.agent).map_or(resumed.agent, Agent::label);
    let verb = match (resumed.how, resumed.dry_run) {
        (ResumeKind::Original, false) => "Resuming in",
        (ResumeKind::Original, true) => "Would resume in",
        (ResumeKind::Copied, false) => "Handed over to",
        (ResumeKind::Copied, true) => "Would hand over to",
        (ResumeKind::Reused, false) => "Reusing the unchanged copy in",
        (ResumeKind::Reused, true) => "Would reuse the unchanged copy in",
    };
    let title = resumed.title.as_deref().map_or_else(|| sessions::label(&resumed.source), inline);
    out.spans(&[(style::HEADING, &format!("{verb} {agent}: ")), (style::PLAIN, &title)])?;
    let origin = if resumed.source.archived { " (archived, so it goes on as a new session)" } else { "" };
    out.field("from", &(resumed.source.reference() + origin))?;
    out.field("in", &ui.tilde(&resumed.cwd))?;
    if resumed.how != ResumeKind::Original {
        out.field("carried", &carried(resumed))?;
        out.field("left out", &left_out(resumed))?;
    }
    Ok(())
}

/// The notices that travel are what the model was given beside the prompts, such as attached files.
fn carried(resumed: &Resumed) -> String {
    let mut carried = resumed.carried.clone();
    let notices = std::mem::take(&mut carried.notices);
    let mut phrases = carried.phrases();
    phrases.extend((notices > 0).then(|| count(notices, "context message")));
    format!("{} (about {} tokens)", phrases.join(", "), carried.tokens)
}

/// The notices that stay behind are mostly the agent's own, such as errors and interruptions.
fn left_out(resumed: &Resumed) -> String {
    let mut omitted = resumed.omitted.clone();
    let notices = std::mem::take(&mut omitted.notices);
    let mut phrases = Vec::from_iter((notices > 0).then(|| count(notices, "status message")));
    phrases.extend(omitted.phrases());
    if phrases.is_empty() { "nothing".to_owned() } else { phrases.join(", ") }
}

/// What came, from whom, and whether it can go on here.
pub fn incoming(ui: &Ui, out: &mut Output, incoming: &IncomingSession) -> io::Result<()> {
    let (bundle, readiness) = (incoming.bundle(), incoming.readiness());
    let what = match bundle {
        Some(bundle) if bundle.verdict.link.is_some() => "Share link: ",
        Some(_) => "Bundle: ",
        None => "Unsigned brief: ",
    };
    out.spans(&[
        (style::HEADING, what),
        (style::PLAIN, &one_line(&sessions::label(incoming.session()), 100)),
    ])?;
    bundle.iter().try_for_each(|bundle| bundles::cover(ui, out, bundle))?;
    if let Some((code, checkout)) = incoming.code().zip(readiness.checkout.as_ref()) {
        out.field("checkout", &describe(checkout, code))?;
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
        Checkout { root: None, .. } => {
            return "is not a git repository, or git is missing or too old".to_owned();
        }
        Checkout { has_base: false, .. } => "does not have the base commit; fetch it",
        _ if code.base.is_none() => "needs no base commit",
        Checkout { at_base: true, .. } => "is at the base commit",
        Checkout { .. } => "has the base commit",
    };
    let remote = (code.remote.is_some() && !checkout.same_remote).then_some("has another remote");
    let facts = [Some(base), remote, checkout.has_local_changes.then_some("has local changes")];
    facts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// Prints nothing if no code was applied.
pub fn applied(ui: &Ui, out: &mut Output, report: &ResumeReport) -> io::Result<()> {
    let Some(IncomingReport { applied: Some(applied), branch_to_merge, .. }) = &report.incoming else {
        return Ok(());
    };
    let verb = match (applied.already_there, report.resumed.dry_run) {
        (true, _) => "The code is already in ",
        (false, true) => "Would apply the code in ",
        (false, false) => "Applied the code in ",
    };
    out.spans(&[(style::HEADING, verb), (style::PLAIN, &ui.path(&applied.root))])?;
    let branch = applied.branch.as_deref().unwrap_or("none; HEAD is detached");
    let new = if applied.is_new_branch { " (new)" } else { "" };
    let left = applied.switched_from.as_ref().map(|from| format!("; you were on {from}, which is unchanged"));
    out.field("branch", &format!("{branch}{new}{}", left.unwrap_or_default()))?;
    if let Some(own) = branch_to_merge {
        out.field(
            "to merge",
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
