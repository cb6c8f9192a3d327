//! The changes that set-up has settled on, and what is said of them before and after.

use std::io;
use std::path::{Path, PathBuf};

use baton_agents::Agent;
use baton_agents::install::{self, ConfigChange, ConfigEntry, FileAction, Launch, SetupDirection};
use baton_app::{App, AppError};
use baton_live::Client;
use baton_live::service::LoginService;
use baton_state::Env;
use serde_json::{Value, json};

use crate::Context;
use crate::ui::{Output, Ui, style};

const KEEPS: &str = "a compressed, unredacted copy of each session that Claude Code or Gemini CLI would delete after 30 \
    days, in baton's archive. A session that you delete or prune loses its copy. --no-archive turns this off";

pub struct Plan {
    pub direction: SetupDirection,
    launch: Launch,
    steps: Vec<Step>,
    /// To be installed, or uninstalled.
    service: Option<LoginService>,
    backups: Vec<PathBuf>,
}

/// The files of one agent, or baton's own.
pub struct Step {
    pub agent: Option<Agent>,
    pub changes: Vec<ConfigChange>,
}

impl Step {
    pub fn new(
        env: &Env,
        agent: Agent,
        entries: &[ConfigEntry],
        direction: SetupDirection,
    ) -> Result<Self, install::Error> {
        Ok(Self { agent: Some(agent), changes: ConfigChange::plan(env, entries, direction)? })
    }

    pub fn is_empty(&self) -> bool {
        self.pending().next().is_none()
    }

    fn pending(&self) -> impl Iterator<Item = &ConfigChange> {
        self.changes.iter().filter(|change| change.action != FileAction::Keep)
    }
}

impl Plan {
    pub fn new(
        direction: SetupDirection,
        launch: Launch,
        steps: Vec<Step>,
        service: Option<LoginService>,
    ) -> Self {
        Self { direction, launch, steps, service, backups: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.iter().all(Step::is_empty) && self.service.is_none()
    }

    fn changes_an_agent(&self) -> bool {
        self.steps.iter().any(|step| step.agent.is_some() && !step.is_empty())
    }

    pub fn show(&self, ui: &Ui, out: &mut Output) -> io::Result<()> {
        let is_adding = self.direction == SetupDirection::Add;
        let line = |out: &mut Output, verb: &str, path: &Path, what: &str| {
            let sign = if is_adding { '+' } else { '-' };
            out.field(verb, &format!("{}  {sign} {what}", ui.path(path)))
        };
        for step in self.steps.iter().filter(|step| !step.is_empty()) {
            out.spans(&[(style::HEADING, step.agent.map_or("Settings", Agent::label))])?;
            for change in step.pending() {
                let what: Vec<_> = change.entries.iter().map(ConfigEntry::description).collect();
                line(out, change.action.verb(), &change.path, &what.join(", "))?;
            }
        }
        let mut settings = self.steps.iter().flat_map(Step::pending).flat_map(|change| &change.entries);
        if is_adding && settings.any(|entry| entry.description() == "archive.before_cleanup = true") {
            out.field("keeps", KEEPS)?;
        }
        if let Some(service) = &self.service {
            out.spans(&[(style::HEADING, "Service")])?;
            let verb = if is_adding { "install" } else { "uninstall" };
            line(out, verb, &service.path(), &format!("the daemon, run by {}", service.manager()))?;
        }
        if is_adding && self.changes_an_agent() {
            let Launch { program, variables } = &self.launch;
            let pinned: Vec<_> =
                variables.iter().map(|(name, value)| format!("{name}={}", ui.tilde(value))).collect();
            out.spans(&[(style::HEADING, "Each entry")])?;
            out.field("runs", &ui.tilde(program))?;
            out.fields("with", &pinned)?;
        }
        Ok(())
    }

    pub fn apply(&mut self, env: &Env) -> Result<(), AppError> {
        let changes = || self.steps.iter().flat_map(|step| &step.changes);
        // A file may have been damaged while the question was open, and then none is to be written.
        changes().try_for_each(|change| change.check(env).map(drop))?;
        let partly =
            |error: AppError| error.hint("the changes before this one were made; a second run does the rest");
        for change in changes() {
            self.backups.extend(change.apply(env).map_err(|error| partly(error.into()))?.backup);
        }
        let done = match (&self.service, self.direction) {
            (Some(service), SetupDirection::Add) => service.install(&self.launch).map(drop),
            (Some(service), SetupDirection::Remove) => service.uninstall().map(drop),
            (None, _) => Ok(()),
        };
        done.map_err(|error| partly(error.into()))
    }

    pub fn report(&self, context: &Context, is_dry_run: bool) -> Result<(), AppError> {
        let Context { app: App { env, .. }, ui, .. } = context;
        let left = if is_dry_run { Vec::new() } else { self.left_for_the_user(env) };
        if context.json {
            let mut report = self.json(!is_dry_run && !self.is_empty(), &left);
            report["kept"] = json!(self.kept_folders(env));
            return Ok(ui.print_json(&report)?);
        }
        let mut out = ui.stdout();
        let outcome = match self.direction {
            SetupDirection::Add if self.is_empty() => "Nothing to change",
            SetupDirection::Remove if self.is_empty() => "Nothing to remove",
            _ if is_dry_run => "Dry run: nothing was changed",
            SetupDirection::Add if !self.changes_an_agent() => "Done",
            SetupDirection::Add => "Done. Sessions that are open get baton when they are next started",
            SetupDirection::Remove => "Removed baton's entries",
        };
        out.spans(&[(style::HEADING, outcome)])?;
        if let Some(folder) = self.backups.first().and_then(|backup| backup.parent()) {
            out.field("backups", &ui.path(folder))?;
        }
        let folders = self.kept_folders(env);
        if !folders.is_empty() {
            out.spans(&[(
                style::HEADING,
                "baton's own folders are kept; `baton setup --purge` deletes them",
            )])?;
            super::purge::print(ui, &mut out, &folders)?;
        }
        if !left.is_empty() {
            out.spans(&[(style::HEADING, "Left for you")])?;
        }
        left.iter().try_for_each(|(agent, text)| out.field(agent.name(), text))?;
        out.finish()?;
        if self.direction == SetupDirection::Remove && !is_dry_run && Client::if_running(env).health().is_ok()
        {
            ui.hint("the daemon is still running; `baton service stop` ends it");
        }
        Ok(())
    }

    fn kept_folders(&self, env: &Env) -> Vec<super::purge::Folder> {
        if self.direction == SetupDirection::Remove { super::purge::folders(env) } else { Vec::new() }
    }

    fn left_for_the_user(&self, env: &Env) -> Vec<(Agent, String)> {
        let mut left = Vec::new();
        for step in self.steps.iter().filter(|_| self.direction == SetupDirection::Add) {
            let Some(agent) = step.agent else { continue };
            let obstacles =
                agent.obstacles(env).into_iter().map(|it| format!("{}: {}", it.problem, it.remedy));
            let advice = agent.advice().filter(|_| !step.is_empty()).map(str::to_owned);
            left.extend(obstacles.chain(advice).map(|text| (agent, text)));
        }
        left
    }

    pub fn json(&self, is_applied: bool, left: &[(Agent, String)]) -> Value {
        let change = |agent: Option<Agent>, change: &ConfigChange| {
            let entries: Vec<_> = change.entries.iter().map(ConfigEntry::name).collect();
            let (agent, path) = (agent.map(Agent::name), change.path.to_string_lossy());
            json!({ "agent": agent, "path": path, "action": change.action.verb(), "entries": entries })
        };
        let changes = self.steps.iter().flat_map(|step| step.pending().map(|it| change(step.agent, it)));
        let service = if self.direction == SetupDirection::Add { "install" } else { "uninstall" };
        json!({
            "applied": is_applied,
            "changes": Value::from_iter(changes),
            "service": self.service.as_ref().map(|_| service),
            "program": self.launch.program,
            "variables": Value::from_iter(self.launch.variables.clone()),
            "backups": Value::from_iter(self.backups.iter().map(|path| path.to_string_lossy())),
            "left": Value::from_iter(left.iter().map(|(agent, text)| json!({ "agent": agent.name(), "text": text }))),
        })
    }
}
