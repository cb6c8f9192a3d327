//! Hosts that dial this one. iroh proves which key has connected, and admits any.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use baton_live::protocol::short_host;
use baton_live::{log, with_causes};
use iroh::endpoint::{Incoming, IncomingAddr};
use tokio::time::timeout;

use super::gate::Source;
use super::links::close;
use super::{GOODBYE, Station, TIMEOUT};
use crate::Error;
use crate::wire::{self, Hello, HelloReply, Opening, RefusalReason};

impl Station {
    pub(super) async fn accept_all(self: Arc<Self>) {
        while let Some(incoming) = self.endpoint.accept().await {
            let address = incoming.remote_addr();
            let source = if let IncomingAddr::Ip(address) = &address {
                Some(address.ip().to_canonical())
            } else {
                None
            };
            // An address that the mode forbids is not even told so.
            let Some(ticket) = self.plan.allows(&address.into()).then(|| self.gate.enter(source)).flatten()
            else {
                incoming.ignore();
                continue;
            };
            let station = self.clone();
            self.spawn(async move {
                // A stranger's failures are not worth a line of the log, which it could then fill.
                drop(timeout(TIMEOUT, station.accept(incoming, source)).await);
                drop(ticket);
            });
        }
    }

    async fn accept(self: &Arc<Self>, incoming: Incoming, source: Source) -> io::Result<()> {
        let connection = incoming.await.map_err(io::Error::other)?;
        let (mut send, mut receive) = connection.accept_bi().await?;
        let Opening::Hello(hello) = wire::read(&mut receive).await? else { return Ok(()) };
        let (host_id, run) = (connection.remote_id().to_string(), hello.run.clone());
        let is_enrolment = hello.enrolment.is_some();
        let (answer, pairing) = if is_enrolment && !self.gate.may_try(source, Instant::now()) {
            (HelloReply::Refused { reason: RefusalReason::TooOften, roster: None }, None)
        } else {
            self.answer(host_id, hello).await
        };
        let is_welcome = pairing.is_some();
        if let Some(pairing) = pairing {
            self.adopt(connection.clone(), &pairing, run);
        }
        if is_welcome && is_enrolment {
            self.gate.refund(source);
            let station = self.clone();
            self.spawn(async move { station.send_rosters().await });
        }
        wire::write(&mut send, &answer).await?;
        send.finish()?;
        if !is_welcome {
            // It hangs up when it has read the answer.
            drop(timeout(GOODBYE, connection.closed()).await);
            close(&connection);
        }
        Ok(())
    }

    /// Also returns the host's pairing, if it is welcome.
    pub(super) async fn answer(
        self: &Arc<Self>,
        host_id: String,
        hello: Hello,
    ) -> (HelloReply, Option<String>) {
        let hello = self.screened(hello);
        self.aside(move |station| station.judge(&host_id, &hello)).await.unwrap_or_else(|error| {
            log(format_args!("cannot answer a host: {}", with_causes(&error)));
            (HelloReply::Refused { reason: RefusalReason::Fault, roster: None }, None)
        })
    }

    fn judge(self: &Arc<Self>, host_id: &str, hello: &Hello) -> Result<(HelloReply, Option<String>), Error> {
        let admission =
            hello.enrolment.as_ref().map(|enrolment| self.trust.redeem(host_id, hello, enrolment));
        let was_known = match admission.transpose()? {
            Some(Err(reason)) => return Ok((HelloReply::Refused { reason, roster: None }, None)),
            Some(Ok(was_known)) => {
                log(format_args!("{} has redeemed an invitation", short_host(host_id)));
                self.settle().map(|()| was_known)?
            }
            None => true,
        };
        let pairing = self.hear(host_id, hello)?;
        let own = self.hello_for(host_id, hello.roster.as_deref())?;
        let answer = match pairing {
            Some(_) => HelloReply::Welcome { hello: own, was_known },
            None => HelloReply::Refused { reason: RefusalReason::NotTrusted, roster: own.roster },
        };
        Ok((answer, pairing))
    }
}
