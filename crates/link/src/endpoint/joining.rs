//! Redeeming another host's invitation.

use std::sync::Arc;

use baton_live::protocol::{DaemonCode, DaemonRefusal, short_host};
use baton_session::text::{one_line, printable};
use iroh::RelayUrl;

use super::Endpoint;
use super::dialling::greet;
use crate::invitation::InvitationCode;
use crate::wire::{Enrolment, Hello, HelloReply};
use crate::{Error, GrantChange};

impl Endpoint {
    pub fn join(
        self: &Arc<Self>,
        enrolment: Enrolment,
        code: InvitationCode,
        sharing: GrantChange,
        name: Option<String>,
    ) -> Result<(), Error> {
        let denied = |message| Err(Error::refused(DaemonCode::PolicyDenied, message));
        if code.mode != self.plan.mode {
            let (theirs, ours) = (code.mode.name(), self.plan.mode.name());
            return denied(format!("the invitation is for {theirs} mode, and network.mode is {ours} here"));
        }
        if let Some(url) = code.relay.as_ref().filter(|url| url.parse::<RelayUrl>().ok() != self.plan.relay) {
            let url = one_line(&printable(url), 200);
            return denied(format!("the invitation is for the relay {url}, which is not network.relay here"));
        }
        self.await_relay()?;
        let id = hex::encode(code.host);
        let hello = Hello { enrolment: Some(enrolment), ..self.hello_for(&id, None)? };
        let greeted = self.runtime.block_on(async {
            let connection = self.connect(&id, &code.addresses).await?;
            match greet(&connection, hello).await? {
                HelloReply::Welcome { hello, was_known } => {
                    Ok((connection, self.without_forbidden_addresses(hello), was_known))
                }
                HelloReply::Refused { reason, .. } => {
                    Err(Error::refused(DaemonCode::PolicyDenied, reason.to_string()))
                }
            }
        });
        let (connection, theirs, was_known) = greeted.map_err(|error: Error| {
            let refusal = DaemonRefusal::from(error);
            Error::refused(refusal.code, format!("cannot join the host {}: {refusal}", short_host(&id)))
        })?;
        self.trust.join(&code, &theirs, was_known, &sharing, name.as_deref())?;
        self.sync_hosts()?;
        self.link(&id)
            .iter()
            .for_each(|link| self.adopt(connection.clone(), &link.pairing, theirs.run.clone()));
        Ok(())
    }
}
