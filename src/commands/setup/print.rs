//! What `baton setup` prints before and after it makes its changes.

use std::io;
use std::path::Path;

use baton_agents::Agent;
use baton_agents::install::Launch;
use baton_app::setup::{OwnFolder, ServiceChange, SetupPlan, SetupReport, SetupStatus};

use crate::ui::{Output, Ui, style};

const ARCHIVE_NOTICE: &str = "a compressed, unredacted copy of each session that Claude Code or Gemini CLI would \
    delete after 30 days, in baton's archive. A session that you delete or prune loses its copy. --no-archive turns \
    this off";

pub fn status(ui: &Ui, status: &SetupStatus) -> io::Result<()> {
    let mut out = ui.stdout();
    for agent in &status.agents {
        let absent = if agent.installed { "" } else { " is not installed" };
        out.spans(&[(style::HEADING, label(agent.agent)), (style::DIM, absent)])?;
        for entry in agent.entries.iter().filter(|_| agent.installed) {
            out.field(entry.state, &format!("{:10}  {}", entry.name, ui.tilde(&entry.path)))?;
        }
    }
    out.finish()
}

pub fn plan(ui: &Ui, mut out: Output, plan: &SetupPlan) -> io::Result<()> {
    let sign = if plan.is_adding() { '+' } else { '-' };
    for files in plan.files().chunk_by(|one, next| one.agent == next.agent) {
        out.spans(&[(style::HEADING, files[0].agent.map_or("Settings", label))])?;
        for file in files {
            out.field(
                file.action,
                &format!("{}  {sign} {}", ui.tilde(&file.path), file.descriptions.join(", ")),
            )?;
        }
    }
    if plan.turns_on_archive() {
        out.field("keeps", ARCHIVE_NOTICE)?;
    }
    if let Some(ServiceChange { action, path, manager }) = plan.service() {
        out.spans(&[(style::HEADING, "Service")])?;
        out.field(action, &format!("{}  {sign} the daemon, run by {manager}", ui.path(&path)))?;
    }
    if let Some(Launch { program, variables }) = plan.launch() {
        let variables: Vec<_> =
            variables.iter().map(|(name, value)| format!("{name}={}", ui.tilde(value))).collect();
        out.spans(&[(style::HEADING, "Each agent")])?;
        out.field("runs", &ui.tilde(program))?;
        out.fields("with", &variables)?;
    }
    folders(ui, &mut out, "To be deleted", plan.folders_to_delete())?;
    out.finish()
}

pub fn outcome(ui: &Ui, plan: &SetupPlan, report: &SetupReport) -> io::Result<()> {
    let heading = match plan.is_adding() {
        true if plan.is_empty() => "Nothing to change",
        false if plan.is_empty() => "Nothing to remove",
        _ if !report.applied => "Dry run: nothing was changed",
        true if plan.launch().is_none() => "Done",
        true => "Done. Restart any agent that is open, so that it gets baton's tools",
        false => "Removed baton's entries",
    };
    let mut out = ui.stdout();
    out.spans(&[(style::HEADING, heading)])?;
    if let Some(folder) = report.backups.first().and_then(|backup| Path::new(backup).parent()) {
        out.field("backups", &ui.path(folder))?;
    }
    let kept = report.kept.as_deref().unwrap_or_default();
    folders(ui, &mut out, "baton's own folders are kept; `baton setup --purge` deletes them", kept)?;
    if !report.left.is_empty() {
        out.spans(&[(style::HEADING, "Left for you to do")])?;
    }
    report.left.iter().try_for_each(|step| out.field(step.agent, &step.text))?;
    out.finish()?;
    if report.daemon_remains {
        ui.hint("the daemon is still running; `baton service stop` ends it");
    }
    Ok(())
}

pub fn purge_outcome(ui: &Ui, report: &SetupReport, is_dry_run: bool) {
    ui.note(match (report.applied, is_dry_run) {
        (true, _) => "Deleted. Only the program itself is left.",
        (false, true) => "Dry run: nothing was changed.",
        (false, false) => "Nothing to remove.",
    });
}

fn folders(ui: &Ui, out: &mut Output, heading: &str, folders: &[OwnFolder]) -> io::Result<()> {
    if !folders.is_empty() {
        out.spans(&[(style::HEADING, heading)])?;
    }
    folders.iter().try_for_each(|OwnFolder { kind, path, holds }| {
        out.field(kind, &format!("{}  ({holds})", ui.tilde(path)))
    })
}

fn label(agent: &'static str) -> &'static str {
    Agent::named(agent).map_or(agent, Agent::label)
}
