//! Hosts that dial this one. iroh proves which key has connected, and admits any.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use baton_live::protocol::short_host;
use baton_state::describe;
use iroh::endpoint::{Incoming, IncomingAddr};
use tokio::time::timeout;

use super::handshake_limiter::Source;
use super::links::close;
use super::{CLOSE_TIMEOUT, Endpoint, TIMEOUT};
use crate::Error;
use crate::wire::{self, Hello, HelloReply, Opening, RefusalReason};

impl Endpoint {
    pub(super) async fn accept_all(self: Arc<Self>) {
        while let Some(incoming) = self.quic.accept().await {
            let address = incoming.remote_addr();
            let source = if let IncomingAddr::Ip(address) = &address {
                Some(address.ip().to_canonical())
            } else {
                None
            };
            // An address that the mode forbids is not even told so.
            let Some(permit) =
                self.plan.allows(&address.into()).then(|| self.limiter.enter(source)).flatten()
            else {
                incoming.ignore();
                continue;
            };
            let endpoint = self.clone();
            self.spawn(async move {
                // A stranger's failures are not worth a line of the log, which it could then fill.
                drop(timeout(TIMEOUT, endpoint.accept(incoming, source)).await);
                drop(permit);
            });
        }
    }

    async fn accept(self: &Arc<Self>, incoming: Incoming, source: Source) -> io::Result<()> {
        let connection = incoming.await.map_err(io::Error::other)?;
        let (mut send, mut receive) = connection.accept_bi().await?;
        let Opening::Hello(hello) = wire::read(&mut receive).await? else { return Ok(()) };
        let (host_id, run) = (connection.remote_id().to_string(), hello.run.clone());
        let is_enrolment = hello.enrolment.is_some();
        let (answer, pairing) = if is_enrolment && !self.limiter.may_try(source, Instant::now()) {
            (HelloReply::Refused { reason: RefusalReason::TooOften, roster: None }, None)
        } else {
            self.answer(host_id, hello).await
        };
        let is_welcome = pairing.is_some();
        if let Some(pairing) = pairing {
            self.adopt(connection.clone(), &pairing, run);
        }
        if is_welcome && is_enrolment {
            self.limiter.refund(source);
            let endpoint = self.clone();
            self.spawn(async move { endpoint.send_rosters().await });
        }
        wire::write(&mut send, &answer).await?;
        send.finish()?;
        if !is_welcome {
            // It hangs up when it has read the answer.
            drop(timeout(CLOSE_TIMEOUT, connection.closed()).await);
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
        let hello = self.without_forbidden_addresses(hello);
        self.run_blocking(move |endpoint| endpoint.check_hello(&host_id, &hello)).await.unwrap_or_else(
            |error| {
                tracing::warn!("cannot answer a host: {}", describe(&error));
                (HelloReply::Refused { reason: RefusalReason::Fault, roster: None }, None)
            },
        )
    }

    fn check_hello(
        self: &Arc<Self>,
        host_id: &str,
        hello: &Hello,
    ) -> Result<(HelloReply, Option<String>), Error> {
        let admission =
            hello.enrolment.as_ref().map(|enrolment| self.trust.redeem(host_id, hello, enrolment));
        let was_known = match admission.transpose()? {
            Some(Err(reason)) => return Ok((HelloReply::Refused { reason, roster: None }, None)),
            Some(Ok(was_known)) => {
                tracing::info!("{} has redeemed an invitation", short_host(host_id));
                self.sync_hosts().map(|()| was_known)?
            }
            None => true,
        };
        let pairing = self.record_hello(host_id, hello)?;
        let own = self.hello_for(host_id, hello.roster.as_deref())?;
        let answer = match pairing {
            Some(_) => HelloReply::Welcome { hello: own, was_known },
            None => HelloReply::Refused { reason: RefusalReason::NotTrusted, roster: own.roster },
        };
        Ok((answer, pairing))
    }
}
