//! `verify-gate` and `promote`: whether a store entry's contract is whole, and borne out by its session.

pub(crate) mod dispatch;
pub(crate) mod evidence;

use std::collections::BTreeMap;

use baton_identity::Identity;
use baton_session::CheckStatus;
use schemars::JsonSchema;
use serde::Serialize;

use crate::build::extend::extend;
use crate::build::reading::{self, Reading};
use crate::format::entry::StoreEntry;
use crate::format::manifest::{CONTRACT_HASH, HASH};
use crate::format::{MANIFEST, disk};
use crate::jobs::{RunOptions, Runner, StepOutcome};
use crate::{EntryCheck, EntryFault, EntrySigner, Error, Store, Verification};
use evidence::{last_check, never_ran};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Gate {
    pub ok: bool,
    /// `VERIFIED` or `REJECTED`.
    pub verdict: &'static str,
    pub session: String,
    pub id: String,
    pub project: String,
    pub checks: BTreeMap<EntryCheck, bool>,
    pub reasons: Vec<String>,
    /// What could not be judged.
    pub notes: Vec<String>,
    pub signed: bool,
    pub signer: Option<EntrySigner>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rerun: Vec<StepOutcome>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Promoted {
    /// `VERIFIED` or `FORCED`. `None` if it was not promoted.
    pub promoted_gate: Option<&'static str>,
    #[serde(flatten)]
    pub gate: Gate,
}

impl Store<'_> {
    pub fn gate(&self, prefix: &str, rerun: Option<&RunOptions<'_>>) -> Result<Gate, Error> {
        let (entry, report) = self.load_prefix(&self.lock_for_reading()?, prefix)?;
        self.judge(&entry, report, rerun)
    }

    /// `force` overrides the contract and the session, but never signs an edited record.
    pub fn promote(
        &self,
        prefix: &str,
        force: bool,
        rerun: Option<&RunOptions<'_>>,
    ) -> Result<Promoted, Error> {
        let root = self.root();
        let (judged, mut report) = self.load_prefix(&self.lock_for_reading()?, prefix)?;
        // The new contract is about to be judged.
        report.faults.retain(|fault| fault.check != EntryCheck::Promotion);
        let is_intact = report.require_record().is_ok();
        let mut gate = self.judge(&judged, report, rerun)?;
        if !(gate.ok || (force && is_intact)) {
            return Ok(Promoted { promoted_gate: None, gate });
        }

        // No lock was held while the commands ran.
        let lock = self.lock_for_writing()?;
        let (mut entry, report) = self.load(root, judged.place.clone())?;
        report.require_record()?;
        if entry.manifest.text(HASH) != judged.manifest.text(HASH) || entry.contract != judged.contract {
            let reasons = "it changed while it was being judged".to_owned();
            return Err(Error::Damaged { place: judged.place.to_string(), reasons });
        }
        let dir = entry.place.dir(root);
        disk::replace(&dir.join("manifest.json.bak"), &disk::read(&dir.join(MANIFEST))?.unwrap_or_default())?;
        let stamp = if gate.ok { "VERIFIED" } else { "FORCED" };
        let manifest = &mut entry.manifest;
        manifest.set(CONTRACT_HASH, entry.contract.hash().unwrap_or_default());
        manifest.set("updated_at", self.now());
        manifest.set("promoted_at", self.now());
        manifest.set("promoted_by", Identity::load_or_create(self.env, self.settings)?.card().name.as_str());
        manifest.set("promoted_gate", stamp);
        self.save(&lock, &mut entry, None)?;
        gate.ok = true;
        Ok(Promoted { promoted_gate: Some(stamp), gate })
    }

    pub(crate) fn judge(
        &self,
        entry: &StoreEntry,
        report: Verification,
        rerun: Option<&RunOptions<'_>>,
    ) -> Result<Gate, Error> {
        use EntryCheck::{Contract, Counts, Evidence, Payload, Session, Sha, Signature};
        let (is_intact, contract) = (report.faults.is_empty(), &entry.contract);
        let mut notes = Vec::new();
        let current = self.current(entry, &report, &mut notes)?;
        let Verification { id, session, project, signed, signer, mut faults, .. } = report;
        let mut fail = |check, reason| faults.push(EntryFault { check, reason });
        let mut checks = BTreeMap::from(
            [Sha, Counts, Payload, Signature, Contract, Evidence, Session].map(|it| (it, true)),
        );

        if !contract.missing().is_empty() {
            fail(Contract, format!("the contract lacks {}", contract.missing().join(", ")));
        }
        if contract.claims_done() && contract.value("EVIDENCE").is_none_or(|text| text.is_empty()) {
            fail(Evidence, "RESULT is DONE, and EVIDENCE is empty".to_owned());
        }
        let last = last_check(current.as_ref().unwrap_or(entry), self.root())?;
        let mut finished = Vec::new();
        // Nothing is run from a store entry that has been tampered with.
        if let Some(rerun) = rerun.filter(|_| is_intact) {
            let runner = Runner::new(self, entry, last.as_ref(), rerun)?;
            runner.permit(&runner.steps)?;
            finished = runner.steps.iter().map(|step| runner.run(step)).collect::<Result<_, _>>()?;
            checks.insert(EntryCheck::Rerun, true);
            for step in finished.iter().filter(|step| step.status != CheckStatus::Passed) {
                fail(EntryCheck::Rerun, step.describe());
            }
        }
        // The steps include the session's last check, so their passing is the newer evidence.
        let has_passed_again =
            !finished.is_empty() && finished.iter().all(|step| step.status == CheckStatus::Passed);
        if contract.claims_done() && !has_passed_again {
            let objections = match last {
                None => vec!["the session shows no test or build".to_owned()],
                Some(last) => last.objections,
            };
            let never_ran = never_ran(current.as_ref().unwrap_or(entry), contract.commands())?;
            objections
                .into_iter()
                .chain(never_ran)
                .for_each(|why| fail(Session, format!("RESULT is DONE, but {why}")));
        }

        checks.extend(faults.iter().map(|fault| (fault.check, false)));
        let (ok, reasons) = (faults.is_empty(), faults.into_iter().map(|fault| fault.reason).collect());
        let verdict = if ok { "VERIFIED" } else { "REJECTED" };
        Ok(Gate {
            ok,
            verdict,
            session,
            id,
            project,
            checks,
            reasons,
            notes,
            signed,
            signer,
            rerun: finished,
        })
    }

    /// The store entry as a build would leave it now, so that a failure since the last build counts too.
    fn current(
        &self,
        entry: &StoreEntry,
        report: &Verification,
        notes: &mut Vec<String>,
    ) -> Result<Option<StoreEntry>, Error> {
        let Some(mark) = entry.details.source.as_ref().filter(|_| report.is_own()) else { return Ok(None) };
        let read = |source| Reading::of(self.env, source, self.scratch());
        match reading::locate(self.env, &mark.reference).and_then(read) {
            Ok(mut reading) => {
                let mut current = entry.clone();
                extend(&mut current, &mut reading)?;
                Ok(Some(current))
            }
            Err(error) => {
                notes.push(format!("only the stored turns were judged: {}", baton_state::describe(&error)));
                Ok(None)
            }
        }
    }
}
