//! Checks the installation. Each check gives one line, and each fault comes with its remedy.

mod agents;
mod own;
mod sessions;
mod system;

use baton_agents::Agent;
use baton_session::text::count;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, ErrorCode, Message};

/// The result of `baton doctor`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct DoctorReport {
    /// Whether every check passed.
    pub ok: bool,
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    /// An agent's name, or `baton`.
    pub subject: &'static str,
    /// What was checked, such as `program` or `index`.
    pub check: String,
    pub ok: bool,
    /// What was found.
    pub detail: Message,
    /// How to fix the fault. Null if the check passed.
    pub remedy: Option<String>,
    /// The check passed, but found something that the user should know.
    #[serde(skip)]
    pub is_note: bool,
}

impl App {
    /// Changes nothing, and does not start the daemon. An agent that is `named` must be set up.
    pub fn doctor(&self, named: &[Agent]) -> Result<DoctorReport, AppError> {
        let (launch, mut checks) = (self.launch()?, Vec::new());
        let mut has_agent = Agent::ALL.iter().any(|agent| agent.is_present(&self.env));
        for &agent in Agent::ALL.iter().filter(|agent| named.is_empty() || named.contains(agent)) {
            let (is_named, of_sessions) = (!named.is_empty(), sessions::check(&self.env, agent));
            has_agent |= !of_sessions.is_empty();
            let own = match Agent::installable().any(|each| each == agent) {
                true => agents::check(self, agent, &launch, is_named),
                false => Vec::from_iter(
                    (is_named && of_sessions.is_empty()).then(|| Check::ok("sessions", "none found")),
                ),
            };
            checks.extend(
                own.into_iter().chain(of_sessions).map(|check| Check { subject: agent.name(), ..check }),
            );
        }
        if !has_agent {
            let remedy = "install one, or put it on PATH; `baton demo` works without one";
            checks.push(Check::fault("agents", "no agent was found on PATH or in your home folder", remedy));
        }
        checks.extend(system::check(&self.env, &launch));
        checks.extend(own::check(self, &launch));
        Ok(DoctorReport { ok: checks.iter().all(|check| check.ok), checks })
    }
}

impl DoctorReport {
    /// Fails if there is a fault.
    pub fn check(&self) -> Result<(), AppError> {
        match self.checks.iter().filter(|check| !check.ok).count() {
            0 => Ok(()),
            faults => Err(AppError::new(ErrorCode::Failed, format!("found {}", count(faults, "fault")))),
        }
    }
}

impl Check {
    fn ok(check: &str, detail: impl Into<Message>) -> Self {
        Self {
            subject: "baton",
            check: check.to_owned(),
            ok: true,
            detail: detail.into(),
            remedy: None,
            is_note: false,
        }
    }

    fn note(check: &str, detail: impl Into<Message>) -> Self {
        Self { is_note: true, ..Self::ok(check, detail) }
    }

    fn fault(check: &str, detail: impl Into<Message>, remedy: impl Into<String>) -> Self {
        Self { ok: false, remedy: Some(remedy.into()), ..Self::ok(check, detail) }
    }
}
