//! A real handoff of a made-up session, in a home of its own.

use baton_agents::{Agent, Source, sample};
use baton_handoff::{ResumeOptions, Resumed};
use baton_session::{Body, EventLoader};
use baton_state::Env;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, usage};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Demo {
    #[serde(flatten)]
    pub resumed: Resumed,
    /// The note for the model that ends the copy.
    pub closing_note: Option<String>,
    /// What `baton run` says of the sample's limit.
    #[serde(skip)]
    pub limit: Option<String>,
    /// The events of the sample.
    #[serde(skip)]
    pub before: Vec<Body>,
    /// The events of the copy, as they were read back.
    #[serde(skip)]
    pub after: Vec<Body>,
}

impl App {
    pub fn demo(&self) -> Result<Demo, AppError> {
        let home = self.env.temporary_folder("baton-demo-")?;
        let (env, project) = (Env::isolated(home.path()), home.path().join("tides"));
        baton_os::fs::create_private_dir(&project)?;
        sample::write(&env)?;

        let source = baton_history::resolve(&env, sample::REFERENCE)?;
        let options = ResumeOptions {
            cwd: Some(project),
            ..ResumeOptions::new(&self.settings, Agent::named(sample::TARGET))
        };
        let mut resumed = baton_handoff::resume(&env, &source, &options)?;
        // This home has no Codex to register the session with.
        resumed.warnings.clear();
        let copy = baton_history::resolve(&env, resumed.id.as_deref().unwrap_or_default())?;
        let (before, after) = (bodies(&source)?, bodies(&copy)?);
        let limit = source.agent().zip(source.read_summary()?.quota.limit);
        let limit =
            limit.map(|(agent, limit)| format!("{}.", usage::describe_limit(agent, &limit, limit.seen_at)));
        Ok(Demo {
            resumed,
            closing_note: after.last().map(|note| note.text().to_owned()),
            limit,
            before,
            after,
        })
    }
}

fn bodies(source: &Source) -> Result<Vec<Body>, AppError> {
    let mut transcript = source.open()?;
    transcript.outline.entries.iter().map(|entry| Ok(transcript.bodies.load(entry)?.body)).collect()
}
