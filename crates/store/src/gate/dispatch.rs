//! `dispatch`: gives a store entry that passes the gate, and a task, to the next agent.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use baton_agents::{Agent, Source, neutral};
use baton_handoff::{BundleContext, ResumeOptions, Resumed, hand_off};
use baton_os::FileError;
use baton_session::{Provenance, Session};
use schemars::JsonSchema;
use serde::Serialize;

use crate::build::reading;
use crate::format::TIMELINE;
use crate::format::contract::FIELDS;
use crate::format::entry::StoreEntry;
use crate::format::manifest::HASH;
use crate::format::replay::Replay;
use crate::jobs::{CommandRequest, Exit, RequestOrigin, Risk, RunOptions, Runtime, process};
use crate::{Build, Built, Error, Gate, Store, Verification};

/// Unattended work may take a night.
const TIME_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug, Default)]
pub struct Dispatch {
    pub task: String,
    pub role: Option<String>,
    pub parent: Option<String>,
    /// The gate runs the verification steps.
    pub rerun: bool,
    /// With none, no agent is started.
    pub live: Option<Agent>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Envelope {
    pub from_handoff: String,
    pub project: String,
    pub role: String,
    #[serde(rename = "parentTaskId")]
    pub parent_task_id: String,
    pub objective: String,
    pub evidence: String,
    #[serde(rename = "evidenceRequirements")]
    pub evidence_requirements: [&'static str; 7],
    #[serde(rename = "dispatchedAt")]
    pub dispatched_at: String,
    pub broker_mode: &'static str,
    pub handoff_dir: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Dispatched {
    GateRejected {
        gate: Gate,
    },
    DryRun {
        envelope: Envelope,
    },
    /// `checkpoint` is the store entry of the new session, however the agent ended.
    Dispatched {
        envelope: Envelope,
        resumed: Box<Resumed>,
        run: Exit,
        checkpoint: Box<Built>,
    },
}

impl Store<'_> {
    pub fn dispatch(
        &self,
        prefix: &str,
        request: &Dispatch,
        how: &RunOptions<'_>,
    ) -> Result<Dispatched, Error> {
        let (entry, report) = self.load_prefix(&self.lock_for_reading()?, prefix)?;
        let gate = self.judge(&entry, report.clone(), request.rerun.then_some(how))?;
        if !gate.ok {
            return Ok(Dispatched::GateRejected { gate });
        }
        let id = entry.place.folder.clone();
        let envelope = Envelope {
            project: entry.place.project.clone(),
            role: request.role.clone().unwrap_or_else(|| "implementation-agent".to_owned()),
            parent_task_id: request.parent.clone().unwrap_or_else(|| format!("handoff:{id}")),
            from_handoff: id,
            objective: request.task.clone(),
            evidence: entry.manifest.text(HASH).to_owned(),
            evidence_requirements: FIELDS,
            dispatched_at: self.now(),
            broker_mode: if request.live.is_some() { "live" } else { "dry-run" },
            handoff_dir: entry.place.dir(self.root()).to_string_lossy().into_owned(),
        };
        let Some(agent) = request.live else {
            return Ok(Dispatched::DryRun { envelope });
        };

        let program = agent.program(self.env)?;
        let cwd = self.working_directory(&entry, how.cwd.as_deref())?;
        let runtime = Runtime::new(self, how.policy.as_deref(), &cwd)?;
        let action = format!("start {} on {}", agent.label(), entry.place);
        let permission = CommandRequest {
            risk: Some(Risk::R1),
            targets: vec![cwd.clone()],
            origin: RequestOrigin::User,
            action,
        };
        // The user typed `--live`, which is the approval that a policy may ask for.
        runtime.permit(&[permission], &|_| true)?;

        let resumed = self.write_session(&entry, &report, &envelope, agent, &cwd)?;
        let session = resumed.id.as_deref().unwrap_or_default();
        let mut command = self.env.command_in(program, &cwd);
        command.args(agent.headless_command(self.env, session)?.into_iter().skip(1));
        (how.announce)(&format!("{} in {}, as session {session}", agent.label(), cwd.display()));
        let run = process::run(&mut command, request.task.as_bytes(), TIME_LIMIT)?;

        let source = format!("{}:{session}", agent.name());
        let build = Build { source, objective: Some(request.task.clone()), ..Build::default() };
        let checkpoint = self.build_from(reading::locate(self.env, &build.source)?, &build, Some(&entry))?;
        Ok(Dispatched::Dispatched {
            envelope,
            resumed: Box::new(resumed),
            run,
            checkpoint: Box::new(checkpoint),
        })
    }

    fn write_session(
        &self,
        entry: &StoreEntry,
        report: &Verification,
        envelope: &Envelope,
        agent: Agent,
        cwd: &Path,
    ) -> Result<Resumed, Error> {
        let folder = self.env.temporary_folder("baton-dispatch-")?;
        let source = self.as_source(entry, &folder.path().join("session.jsonl"))?;
        let provenance = match report.signer.clone() {
            Some(signer) if !signer.is_you => Some(Provenance::Signed {
                fingerprint: signer.fingerprint,
                contact: signer.name,
                is_addressed_to_you: false,
            }),
            _ => entry.details.adopted.then_some(Provenance::Unsigned),
        };
        // The id keeps two dispatches from being given the same session.
        let about = serde_json::json!({
            "dispatch": uuid::Uuid::new_v4().to_string(),
            "from_handoff": entry.place.to_string(),
            "role": envelope.role,
            "parentTaskId": envelope.parent_task_id,
            "evidenceRequirements": FIELDS,
        });
        let note = format!("{about}\n{}", entry.contract.0);
        let context = BundleContext {
            provenance: provenance.as_ref(),
            note: Some(&note),
            subagent_changes: &entry.details.subagent_changes,
            checkpoint: None,
            lacks_code: false,
            code_left_out: Vec::new(),
            subdirectory: "",
        };
        let request =
            ResumeOptions { cwd: Some(cwd.to_owned()), ..ResumeOptions::new(self.settings, Some(agent)) };
        Ok(hand_off(self.env, &source, agent, &request, Some(&context))?)
    }

    /// The stored turns, and not the original session, which may have changed or gone.
    fn as_source(&self, entry: &StoreEntry, path: &Path) -> Result<Source, Error> {
        let session = Session {
            id: entry.manifest.text("session").to_owned(),
            agent: entry.details.agent.clone().unwrap_or_else(|| "generic".to_owned()),
            cwd: entry.details.cwd.clone(),
            ..Session::default()
        };
        let write = || {
            let mut out = BufWriter::new(File::create(path)?);
            neutral::write_header(&mut out, &session)?;
            for event in Replay::of(&entry.turns).events() {
                neutral::write_event(&mut out, &event.map_err(std::io::Error::other)?)?;
            }
            out.flush()
        };
        write().map_err(FileError::at("write", path))?;
        Ok(neutral::source(path, &entry.place.dir(self.root()).join(TIMELINE))?)
    }
}
