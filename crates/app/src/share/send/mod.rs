//! Sending a session to a git inbox or a linked host.
//!
//! The user may agree in advance. An agent's shell is refused, and a tool call sends only if the user answers yes
//! to this very plan.

mod plan;

use baton_bundle::EncryptedCopy;
use baton_history::shared::SharedSession;
use baton_inbox::{Packing, PreparedSend, SendInput, SendReceipt};
use baton_remote::outbox::{self, QueuedBundle};
use schemars::JsonSchema;
use serde::Serialize;

pub use plan::{SendPlan, SendReport};

use super::offered_card::CardOffer;
use super::{PackingOptions, host};
use crate::caller::Caller;
use crate::{App, AppError, OpenSession, Prompter, message};

pub struct SendRequest {
    pub subject: SendSubject,
    /// A contact, `gh:LOGIN` or a linked host.
    pub to: String,
    pub packing: PackingOptions,
    /// The plan is only to be shown, so an agent's shell may make it too.
    pub dry_run: bool,
    /// The user has agreed in advance. It has no effect for a tool call.
    pub yes: bool,
}

pub enum SendSubject {
    /// A session, a bundle or a share link, as the user wrote it. `None` is this checkout's latest work.
    Reference(Option<String>),
    /// A session that an agent's view has admitted.
    Session(Box<SharedSession>),
    ShareLink(String),
}

/// It has arrived, or is queued. Until it is acknowledged, sending the same again counts as the same attempt.
#[must_use]
pub struct CompletedSend<'a> {
    pub report: SendReport,
    app: &'a App,
    receipt: SendReceipt,
}

/// The result of `baton send --withdraw`.
#[derive(Serialize, JsonSchema)]
pub struct WithdrawnBundles {
    pub withdrawn: Vec<QueuedBundle>,
}

impl CompletedSend<'_> {
    /// Records that the user has been told.
    pub fn acknowledge(self) -> Result<(), AppError> {
        Ok(self.receipt.finish(&self.app.env)?)
    }
}

impl App {
    /// Finds the recipient and packs the session. Nothing leaves.
    pub fn plan_send(&self, request: SendRequest, prompter: &dyn Prompter) -> Result<SendPlan<'_>, AppError> {
        let SendRequest { subject, to, packing, dry_run, yes } = request;
        if !dry_run {
            self.refuse_sending_from_agent_shell()?;
        }
        if self.is_tool_call() && (!packing.include.is_empty() || packing.directory.is_some()) {
            self.refuse_inside_agent("send --include or --cwd")?;
        }
        let input = self.send_input(subject, packing, prompter)?;
        if !matches!(input, SendInput::Link(_))
            && host::find(self, &to)?.is_none()
            && let CardOffer::NotTrusted(hint) = self.offer_card(&to, None, prompter)?
        {
            return Err(AppError::from(baton_identity::Error::NoContact { name: to })
                .without_hints()
                .hint(hint));
        }
        let (prepared, hint) = match input {
            SendInput::Session(packing) => {
                let prepare = |include| {
                    self.prepare_send(&to, SendInput::Session(Packing { include, ..packing.clone() }))
                };
                self.pack_including(&packing.include, !yes && !dry_run, prompter, prepare, |prepared| {
                    prepared.draft()?.manifest.code.as_ref()
                })?
            }
            ready_made => (self.prepare_send(&to, ready_made)?, None),
        };
        Ok(SendPlan { app: self, prepared, is_agreed: yes, hint })
    }

    /// Asks the user, who has been shown the plan's preview, and sends what was planned.
    pub fn run_send(
        &self,
        mut plan: SendPlan<'_>,
        prompter: &dyn Prompter,
    ) -> Result<CompletedSend<'_>, AppError> {
        self.refuse_sending_from_agent_shell()?;
        let must_ask = self.is_tool_call() || !plan.is_agreed;
        if must_ask
            && !prompter.confirm(message!("send-question", name = plan.prepared.recipient()), "--yes")?
        {
            return Err(AppError::declined(message!("nothing-sent")));
        }
        tracing::debug!(is_git_inbox = plan.prepared.route().is_some(), "sending");
        let receipt =
            plan.prepared.send(&mut |request| prompter.passphrase(request), |to, draft, identity| {
                host::deliver(self, to, draft, identity, prompter)
            })?;
        let report = SendReport {
            sent: !receipt.is_queued(),
            queued: receipt.is_queued(),
            already_sent: receipt.was_there(),
            file: receipt.file().map(str::to_owned),
            ..plan.report()
        };
        Ok(CompletedSend { report, app: self, receipt })
    }

    /// Takes back the bundles that wait for an offline host.
    pub fn withdraw_bundles(&self, host: &str) -> Result<WithdrawnBundles, AppError> {
        self.refuse_inside_agent("send --withdraw")?;
        let host = baton_link::find_host(&self.env, host)?;
        Ok(WithdrawnBundles { withdrawn: outbox::withdraw(&self.env, &host)? })
    }

    fn is_tool_call(&self) -> bool {
        matches!(self.caller, Caller::AgentTool(_))
    }

    fn refuse_sending_from_agent_shell(&self) -> Result<(), AppError> {
        if self.is_tool_call() { Ok(()) } else { self.refuse_inside_agent("send") }
    }

    fn send_input(
        &self,
        subject: SendSubject,
        packing: PackingOptions,
        prompter: &dyn Prompter,
    ) -> Result<SendInput, AppError> {
        let ready_made = match subject {
            SendSubject::Session(session) => return Ok(session_input(session.source, packing)),
            SendSubject::ShareLink(url) => SendInput::Link(url),
            SendSubject::Reference(Some(url))
                if url.starts_with("https://") || url.starts_with("http://") =>
            {
                SendInput::Link(url)
            }
            SendSubject::Reference(reference) => match self.open(reference.as_deref(), prompter) {
                Ok(OpenSession { bundle: Some(bundle), .. }) => SendInput::Bundle(Box::new(bundle)),
                Ok(OpenSession { source, .. }) => return Ok(session_input(source, packing)),
                Err(error) => {
                    SendInput::Encrypted(Box::new(self.encrypted_copy(reference.as_deref(), error)?))
                }
            },
        };
        if packing != PackingOptions::default() {
            return Err(AppError::usage(message!("flags-need-a-session")));
        }
        Ok(ready_made)
    }

    /// A bundle that cannot be opened may be one that the user encrypted to a contact. If it is not, `error`
    /// gets other hints, because its own are for whoever receives a bundle.
    fn encrypted_copy(&self, reference: Option<&str>, error: AppError) -> Result<EncryptedCopy, AppError> {
        let Some(path) = reference.and_then(|reference| self.bundle_path(reference)) else {
            let is_file = reference.is_some_and(|name| self.env.resolve(name.as_ref()).is_file());
            return Err(if is_file { error.hint(message!("hint-plain-file")) } else { error });
        };
        let copy = EncryptedCopy::recall(&self.env, &path)?;
        copy.ok_or_else(|| error.without_hints().hint(message!("hint-send-the-session")))
    }

    fn prepare_send(&self, to: &str, input: SendInput) -> Result<PreparedSend<'_>, AppError> {
        let linked_host = host::find_unless_contact(self, to)?;
        PreparedSend::new(&self.env, &self.settings, to, linked_host, input).map_err(|error| match error {
            // The user may have mistyped the name of a host.
            baton_inbox::Error::Identity(baton_identity::Error::NoContact { .. })
                if host::all(self).is_ok_and(|hosts| !hosts.is_empty()) =>
            {
                AppError::from(error).hint(message!("hint-peers"))
            }
            baton_inbox::Error::Identity(baton_identity::Error::NoContact { .. })
                if self.settings.shared_inbox().is_some() =>
            {
                AppError::from(error).hint(message!("hint-no-card"))
            }
            other => other.into(),
        })
    }
}

fn session_input(source: baton_agents::Source, packing: PackingOptions) -> SendInput {
    let PackingOptions { note, no_code, include, directory } = packing;
    SendInput::Session(Packing { source: Box::new(source), note, with_code: !no_code, include, directory })
}
