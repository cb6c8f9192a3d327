//! Where a session stands, as read from its transcript.

use baton_agents::Transcript;
use baton_bundle::Bundle;
use baton_session::{Brief, Session, Tokens};
use schemars::JsonSchema;
use serde::Serialize;

use super::locate::{LocatedSession, Location};
use super::remote::{HostOrigin, Remote};
use crate::{App, AppError, BundleDetails, OpenSession, Prompter};

#[derive(Serialize, JsonSchema)]
pub struct BriefReport {
    pub session: Session,
    #[serde(flatten)]
    pub brief: Brief,
    /// What the session's own model calls used, without its subagents'. Null if none is recorded.
    pub tokens: Option<Tokens>,
    /// Present if the session was read from a bundle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bundle: Option<BundleDetails>,
    pub warnings: Vec<String>,
    /// The linked host that answered. Absent for this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<HostOrigin>,
    #[serde(skip)]
    pub opened_bundle: Option<Bundle>,
}

impl App {
    /// Secrets are replaced with `redact`, and always for an agent.
    pub fn brief(
        &self,
        session: LocatedSession,
        redact: bool,
        prompter: &dyn Prompter,
    ) -> Result<BriefReport, AppError> {
        let opened = match session.0 {
            Location::Remote(remote, session) => return remote.brief(*session),
            Location::Bundle(path) => self.open_bundle(&path, prompter)?,
            Location::Local(source) => OpenSession::plain(*source),
        };
        let (mut transcript, mut redactor) = self.read(&opened.source, redact)?;
        let preview = redactor.as_mut().map(|redactor| transcript.redacted_preview(redactor)).transpose()?;
        let mut report = self.brief_of(opened, transcript)?;
        if let Some(mut redactor) = redactor {
            redactor.session(&mut report.session);
            report.session.preview = preview.flatten();
            report.brief.edit_text(&mut |text| redactor.text(text));
        }
        Ok(report)
    }

    pub(super) fn brief_of(
        &self,
        opened: OpenSession,
        mut transcript: Transcript,
    ) -> Result<BriefReport, AppError> {
        let tokens = baton_history::usage::own_tokens(&self.env, &opened.source, &transcript);
        let brief = self.read_brief(&opened, &mut transcript)?;
        let mut summary = transcript.summary;
        summary.warnings.extend(opened.warning().map(|warning| warning.render(self.language())));
        Ok(BriefReport {
            session: summary.session,
            brief,
            tokens,
            bundle: opened.details(),
            warnings: summary.warnings,
            origin: None,
            opened_bundle: opened.bundle,
        })
    }

    pub(super) fn read_brief(
        &self,
        opened: &OpenSession,
        transcript: &mut Transcript,
    ) -> Result<Brief, AppError> {
        let Transcript { summary, outline, bodies, .. } = transcript;
        let subagent_changes = match &opened.bundle {
            Some(bundle) => bundle.manifest.subagent_changes.clone(),
            None => baton_history::subagent_changes(&self.env, &opened.source, summary),
        };
        Ok(Brief::of(outline, summary.session.cwd.as_deref(), &subagent_changes, bodies)?)
    }
}

impl Remote {
    fn brief(&self, session: Session) -> Result<BriefReport, AppError> {
        let answer = self.connection().brief((&session).into())?;
        let (brief, mut warnings) = (answer.content.1.brief, answer.content.1.warnings);
        if !answer.terms.is_full {
            warnings.push(format!("{} shares only the last reply, and how it ended", self.host.name));
        }
        Ok(BriefReport {
            session,
            brief,
            tokens: None,
            bundle: None,
            warnings,
            origin: Some(self.origin()),
            opened_bundle: None,
        })
    }
}
