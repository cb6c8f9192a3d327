//! `baton setup`: makes a plan, and carries it out after one confirmation.

use std::path::PathBuf;

use baton_agents::install::SetupDirection;
use baton_live::Client;
use baton_live::service::LoginService;
use baton_state::Settings;

use super::choices::Choices;
use super::folders;
use super::plan::{SetupPlan, Step};
use super::report::{ManualStep, SetupReport};
use super::request::{SetupAction, SetupPrompter, SetupRequest};
use crate::error::setup::edit_failure;
use crate::{App, AppError, Prompter};

impl App {
    /// Asks what the request leaves open, if there is a `prompter`. It writes nothing.
    pub fn plan_setup(
        &self,
        request: SetupRequest,
        prompter: Option<&dyn SetupPrompter>,
    ) -> Result<SetupPlan, AppError> {
        let (env, launch) = (&self.env, self.launch()?);
        let (agents, service) = (super::select_agents(&request.agents)?, LoginService::new(env));
        let (steps, changes_service) = if let SetupAction::Add(options) = &request.action {
            let prompter = prompter.filter(|_| !request.is_agreed && !request.is_dry_run);
            let choices = Choices { app: self, request: &request, options, launch: &launch, prompter };
            (choices.steps(agents)?, choices.wants_service(&service)?)
        } else {
            let steps = agents.into_iter().map(|agent| {
                Step::plan(env, Some(agent), &agent.entries(env, &launch), SetupDirection::Remove)
            });
            let removes_service =
                request.agents.is_empty() && !request.skip_service && service.is_installed();
            (steps.collect::<Result<_, _>>()?, removes_service)
        };
        let is_purge = matches!(request.action, SetupAction::Purge);
        let folders_to_delete = if is_purge { folders::existing(env) } else { Vec::new() };
        Ok(SetupPlan {
            request,
            launch,
            steps,
            service: changes_service.then_some(service),
            folders_to_delete,
        })
    }

    pub fn run_setup(&self, plan: &SetupPlan, prompter: &dyn Prompter) -> Result<SetupReport, AppError> {
        let report = SetupReport {
            applied: plan.will_write(),
            changes: plan.files(),
            service: plan.service().map(|change| change.action),
            program: plan.launch.program.clone(),
            variables: plan.launch.variables.clone(),
            backups: Vec::new(),
            left: Vec::new(),
            kept: None,
            deleted: None,
            daemon_remains: false,
        };
        match plan.request.action {
            SetupAction::Add(_) => {
                let backups = self.confirm_and_apply(plan, prompter)?;
                Ok(SetupReport { backups, left: self.manual_steps(plan), kept: Some(Vec::new()), ..report })
            }
            SetupAction::Remove => {
                let backups = self.confirm_and_apply(plan, prompter)?;
                let daemon_remains =
                    !plan.request.is_dry_run && Client::if_running(&self.env).health().is_ok();
                Ok(SetupReport {
                    backups,
                    kept: Some(folders::existing(&self.env)),
                    daemon_remains,
                    ..report
                })
            }
            SetupAction::Purge => Ok(SetupReport { deleted: Some(self.purge(plan, prompter)?), ..report }),
        }
    }

    /// Returns the backups.
    fn confirm_and_apply(&self, plan: &SetupPlan, prompter: &dyn Prompter) -> Result<Vec<String>, AppError> {
        if !plan.will_write() {
            return Ok(Vec::new());
        }
        confirm(plan, prompter, "Make these changes?")?;
        let backups = self.apply_setup(plan)?;
        if let Some(warning) = self.reload_network() {
            prompter.warn(warning);
        }
        if plan.is_adding() {
            self.archive_expiring_sessions(prompter)?;
        }
        Ok(backups.iter().map(|path| path.to_string_lossy().into_owned()).collect())
    }

    /// Returns the folders that were deleted, or that would be.
    fn purge(&self, plan: &SetupPlan, prompter: &dyn Prompter) -> Result<Vec<folders::OwnFolder>, AppError> {
        if !plan.will_write() {
            return Ok(plan.folders_to_delete.clone());
        }
        self.refuse_inside_agent("setup --purge")?;
        let question =
            "Delete all this for good, including your keys and any session that only the archive has?";
        confirm(plan, prompter, question)?;
        // Restoring the agents' files needs the records in baton's folders, so it comes first.
        self.apply_setup(plan)?;
        Client::if_running(&self.env).stop()?;
        Ok(folders::delete_all(&self.env)?)
    }

    fn apply_setup(&self, plan: &SetupPlan) -> Result<Vec<PathBuf>, AppError> {
        let changes =
            || plan.steps.iter().flat_map(|step| step.changes.iter().map(|change| (step.agent, change)));
        // A file may have been damaged while the question was open. In that case no file is written.
        for (agent, change) in changes() {
            change.check(&self.env).map_err(|error| edit_failure(agent, error))?;
        }
        let midway = |error: AppError| {
            error.hint("the changes before this one were made; run the command again to make the rest")
        };
        let mut backups = Vec::new();
        for (agent, change) in changes() {
            backups
                .extend(change.apply(&self.env).map_err(|error| midway(edit_failure(agent, error)))?.backup);
        }
        if let Some(service) = &plan.service {
            let changed = if plan.is_adding() {
                service.install(&plan.launch).map(drop)
            } else {
                service.uninstall().map(drop)
            };
            changed.map_err(|error| midway(error.into()))?;
        }
        Ok(backups)
    }

    /// An agent deletes its expired sessions as it starts, before any of baton's hooks has run.
    fn archive_expiring_sessions(&self, prompter: &dyn Prompter) -> Result<(), AppError> {
        if Settings::resolve(&self.env, &[])?.archive_before_cleanup() {
            match baton_history::archive::before_cleanup(&self.env) {
                Ok(report) => report.warnings.into_iter().for_each(|warning| prompter.warn(warning.into())),
                Err(error) => prompter.warn(format!("nothing was archived: {}", error.describe()).into()),
            }
        }
        Ok(())
    }

    fn manual_steps(&self, plan: &SetupPlan) -> Vec<ManualStep> {
        let mut manual = Vec::new();
        for step in plan.steps.iter().filter(|_| !plan.request.is_dry_run) {
            let Some(agent) = step.agent else { continue };
            let obstacles = agent.obstacles(&self.env).into_iter();
            let texts = obstacles.map(|obstacle| format!("{}: {}", obstacle.problem, obstacle.remedy));
            let advice = agent
                .advice()
                .into_iter()
                .chain(agent.limit(&self.env))
                .filter(|_| !step.is_empty())
                .map(str::to_owned);
            manual.extend(texts.chain(advice).map(|text| ManualStep { agent: agent.name(), text }));
        }
        manual
    }
}

fn confirm(plan: &SetupPlan, prompter: &dyn Prompter, question: &str) -> Result<(), AppError> {
    if plan.needs_confirmation() && !prompter.confirm(question.into(), "--yes")? {
        return Err(AppError::declined("nothing was changed"));
    }
    Ok(())
}
