//! `job`, `resume` and `status`: a store entry's verification steps, with a sealed checkpoint after each.

use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_identity::OwnKeys;
use baton_session::CheckStatus;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{RunOptions, Runner, Step, StepOutcome};
use crate::agents_handoff::hashing::self_hash;
use crate::format::place::EntryPlace;
use crate::format::{TIMELINE, disk, layout, names};
use crate::gate::evidence::last_check;
use crate::{Error, NAMESPACE, Store};

const FORMAT: u32 = 1;
const SEAL: &str = "checkpoint_sha256";
const SIGNATURE: &str = "signature";

pub struct Job<'a> {
    /// Go on from the checkpoint, and not from the first step.
    pub resume: bool,
    /// Stop once so many steps have passed.
    pub steps: Option<usize>,
    /// Stop before this step, counted from 1, as a kill would.
    pub fail_at: Option<usize>,
    pub how: RunOptions<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobStatus {
    /// It is running, or was killed or stopped between steps.
    Incomplete,
    Failed,
    Complete,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Checkpoint {
    pub format: u32,
    pub session: String,
    pub project: String,
    /// The store entry's timeline, as it was when the job started.
    pub timeline_sha256: Option<String>,
    pub cwd: String,
    pub status: JobStatus,
    pub steps: Vec<Step>,
    /// How many of them have passed.
    pub completed: usize,
    /// Those, and then one that has not.
    pub results: Vec<StepOutcome>,
    pub updated_at: String,
}

impl Store<'_> {
    pub fn job(&self, prefix: &str, job: &Job<'_>) -> Result<Checkpoint, Error> {
        let (entry, report) = self.load_prefix(&self.lock_for_reading()?, prefix)?;
        let (place, path) = (&entry.place, self.checkpoint_path(&entry.place)?);
        self.state_folder(&["checkpoints"])?;
        let _running = disk::lock(&path.with_extension("lock"), Duration::from_secs(1))?;
        let earlier = match self.read_checkpoint(place, &path) {
            earlier if job.resume => Some(earlier?),
            Err(newer @ Error::State(baton_state::Error::NewerFormat { .. })) => return Err(newer),
            Ok(_) | Err(_) => None,
        };
        report.require(|_| true)?;

        let cwd = job.how.cwd.clone().or(earlier.as_ref().map(|earlier| earlier.cwd.clone().into()));
        let how = RunOptions { cwd, policy: job.how.policy.clone(), ..job.how };
        let runner = Runner::new(self, &entry, last_check(&entry, self.root())?.as_ref(), &how)?;
        let mut checkpoint = Checkpoint {
            format: FORMAT,
            session: place.folder.clone(),
            project: place.project.clone(),
            timeline_sha256: entry.details.files.get(TIMELINE).cloned(),
            cwd: runner.cwd.to_string_lossy().into_owned(),
            status: JobStatus::Incomplete,
            steps: runner.steps.clone(),
            completed: 0,
            results: Vec::new(),
            updated_at: String::new(),
        };
        if let Some(earlier) = earlier {
            let work = |it: &Checkpoint| (it.steps.clone(), it.cwd.clone(), it.timeline_sha256.clone());
            if work(&earlier) != work(&checkpoint) {
                return Err(Error::StaleCheckpoint { place: place.to_string() });
            }
            checkpoint = earlier;
        }

        let end = job.steps.unwrap_or(usize::MAX).min(runner.steps.len());
        let to_run = runner.steps.get(checkpoint.completed..end).unwrap_or_default();
        runner.permit(to_run)?;
        if !job.resume {
            self.write_checkpoint(&path, &mut checkpoint)?;
        }
        for step in to_run {
            if job.fail_at == Some(checkpoint.completed + 1) {
                break;
            }
            let finished = runner.run(step)?;
            checkpoint.results.truncate(checkpoint.completed);
            checkpoint.completed += usize::from(finished.status == CheckStatus::Passed);
            checkpoint.status = match finished.status {
                CheckStatus::Passed if checkpoint.completed == runner.steps.len() => JobStatus::Complete,
                CheckStatus::Passed => JobStatus::Incomplete,
                CheckStatus::Failed | CheckStatus::Interrupted | CheckStatus::Unknown => JobStatus::Failed,
            };
            checkpoint.results.push(finished);
            self.write_checkpoint(&path, &mut checkpoint)?;
            if checkpoint.status == JobStatus::Failed {
                break;
            }
        }
        Ok(checkpoint)
    }

    pub fn job_status(&self, prefix: &str) -> Result<Checkpoint, Error> {
        let place = self.lock_for_reading().and_then(|_lock| layout::find(self.root(), prefix))?.place;
        self.read_checkpoint(&place, &self.checkpoint_path(&place)?)
    }

    /// Named after the store entry, and after its project too if another's checkpoint has that name.
    fn checkpoint_path(&self, place: &EntryPlace) -> Result<PathBuf, Error> {
        let path = |name: &str| self.state_dir().join("checkpoints").join(format!("{name}.json"));
        let (plain, qualified) = (path(&place.folder), path(&names::distinct(&place.folder, &place.project)));
        let owner = disk::read(&plain)?.and_then(|bytes| serde_json::from_slice::<Checkpoint>(&bytes).ok());
        let is_anothers = owner.is_some_and(|it| {
            it.project != place.project
                && EntryPlace { project: it.project, folder: place.folder.clone() }.is_taken(self.root())
        });
        Ok(if is_anothers || qualified.exists() { qualified } else { plain })
    }

    /// Anyone can work out a hash again, so it is signed too.
    fn write_checkpoint(&self, path: &Path, checkpoint: &mut Checkpoint) -> Result<(), Error> {
        checkpoint.updated_at = self.now();
        let mut document = json!(checkpoint).as_object().cloned().unwrap_or_default();
        document.insert(SIGNATURE.to_owned(), self.sign(self_hash(&document, SIGNATURE).as_bytes())?.into());
        document.insert(SEAL.to_owned(), self_hash(&document, SEAL).into());
        disk::replace_json(path, &document)
    }

    fn read_checkpoint(&self, place: &EntryPlace, path: &Path) -> Result<Checkpoint, Error> {
        let broken = |reason| Error::BrokenSeal { path: path.to_owned(), reason };
        let bytes = disk::read(path)?.ok_or_else(|| Error::NoCheckpoint { place: place.to_string() })?;
        let mut document: Map<String, Value> =
            serde_json::from_slice(&bytes).map_err(|_| broken("it is not JSON"))?;
        Error::unless_known(document.get("format"), FORMAT, path)?;
        if document.shift_remove(SEAL) != Some(self_hash(&document, SEAL).into()) {
            return Err(broken("it does not match its own hash"));
        }
        let signature = document.get(SIGNATURE).and_then(Value::as_str).unwrap_or_default();
        let signer = baton_identity::verify(signature, NAMESPACE, self_hash(&document, SIGNATURE).as_bytes());
        let own = OwnKeys::load(self.env, self.settings)?;
        if !signer.is_ok_and(|signer| own.contains(&signer.fingerprint)) {
            return Err(broken("it is not signed by you"));
        }
        let checkpoint = serde_json::from_value::<Checkpoint>(document.into()).ok();
        checkpoint
            .filter(|it| it.session == place.folder)
            .ok_or_else(|| broken("it belongs to another store entry"))
    }
}
