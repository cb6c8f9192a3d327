//! Keeping a link to each trusted host.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use baton_live::protocol::DaemonCode;
use baton_session::text::{one_line, printable};
use baton_state::describe;
use iroh::endpoint::Connection;
use iroh::{EndpointAddr, PublicKey, TransportAddr};
use tokio::time::timeout;

use super::links::{HostLink, close};
use super::{Endpoint, TIMEOUT, same_key};
use crate::Error;
use crate::host::random;
use crate::wire::{self, Hello, HelloReply, Opening, RefusalReason};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(20);
/// A shorter link counts as a failure.
const STEADY: Duration = Duration::from_secs(5);
/// TLS's alert that the two ends have no protocol in common.
const NO_PROTOCOL: &str = "error 120";
/// What each end's TLS says of a key that is not the one that was dialled.
const OTHER_KEY: [&str; 2] = ["UnknownIssuer", "error 48"];

impl Endpoint {
    pub(super) async fn keep_linked(self: Arc<Self>, link: Arc<HostLink>) {
        let keep = async {
            let (mut pause, mut connections) = (Duration::ZERO, link.connections.subscribe());
            // So that the two seldom dial at once.
            let lag = if self.trust.own_id < link.id { FIRST_PAUSE / 10 } else { FIRST_PAUSE };
            loop {
                let jittered = pause.mul_f32(0.75 + f32::from(u8::from_le_bytes(random())) / 512.0);
                drop(timeout(lag + jittered, link.wanted.notified()).await);
                if link.connection().is_none() {
                    let problem = self.reach(&link).await.err().map(|error| describe(&error));
                    *link.problem.lock() = problem;
                    link.was_tried.send_replace(true);
                }
                let linked_at = Instant::now();
                drop(connections.wait_for(Vec::is_empty).await);
                pause = if linked_at.elapsed() > STEADY {
                    Duration::ZERO
                } else {
                    (2 * pause).clamp(FIRST_PAUSE, MAX_PAUSE)
                };
            }
        };
        let mut is_over = link.is_over.subscribe();
        tokio::select! {
            () = keep => {}
            _ = is_over.wait_for(|is_over| *is_over) => {}
        }
    }

    async fn reach(self: &Arc<Self>, link: &HostLink) -> Result<(), Error> {
        let id = link.id.clone();
        let (hello, mut addresses) = self
            .run_blocking(move |endpoint| {
                let route = endpoint
                    .trust
                    .read(|database| Ok(database.routes()?))?
                    .into_iter()
                    .find(|it| it.host_id == id);
                Ok((endpoint.hello_for(&id, None)?, route.map(|route| route.addresses).unwrap_or_default()))
            })
            .await?;
        addresses.splice(..0, self.discovered.lock().get(&link.id).cloned().unwrap_or_default());
        let connection = self.connect(&link.id, &addresses).await?;
        match self.exchange(&connection, hello).await {
            Ok((pairing, run)) => self.adopt(connection, &pairing, run),
            Err(_) if same_key::was_refused(&connection) => return Err(unavailable(same_key::OURS)),
            Err(error) => return Err(error).inspect_err(|_| close(&connection)),
        }
        Ok(())
    }

    /// Greets a trusted host, and takes in its answer. Returns its pairing and its run.
    pub(super) async fn exchange(
        self: &Arc<Self>,
        connection: &Connection,
        hello: Hello,
    ) -> Result<(String, String), Error> {
        let (theirs, refusal) = match greet(connection, hello).await? {
            HelloReply::Welcome { hello, .. } => (self.without_forbidden_addresses(hello), None),
            HelloReply::Refused { reason, roster } => (Hello { roster, ..Hello::default() }, Some(reason)),
        };
        let (id, run) = (connection.remote_id().to_string(), theirs.run.clone());
        let record_hello = move |endpoint: &Arc<Self>| {
            if refusal == Some(RefusalReason::NotTrusted) {
                endpoint.note_distrust(&id);
            }
            endpoint.record_hello(&id, &theirs)
        };
        match (self.run_blocking(record_hello).await?, refusal) {
            (_, Some(reason)) => Err(unavailable(reason.to_string())),
            (None, None) => Err(unavailable("it is no longer trusted")),
            (Some(pairing), None) => Ok((pairing, run)),
        }
    }

    /// Only at addresses that the mode allows, and through no relay but this host's own.
    pub(super) async fn connect(&self, host_id: &str, addresses: &[SocketAddr]) -> Result<Connection, Error> {
        let key: PublicKey = host_id.parse().map_err(|_| unavailable("its id is not a key"))?;
        let mut allowed = self.plan.allowed(addresses);
        // Two machines can have one address, as on their bridges for containers, and this one would answer first.
        allowed.retain(|address| !self.quic.bound_sockets().contains(address));
        let relay = self.plan.relay.clone().map(TransportAddr::Relay);
        let target =
            EndpointAddr::from_parts(key, allowed.iter().copied().map(TransportAddr::Ip).chain(relay));
        if target.is_empty() {
            let message =
                format!("it has no address that {} mode allows ({})", self.plan.mode.name(), list(addresses));
            return Err(Error::refused(DaemonCode::PolicyDenied, message));
        }
        let route = self
            .plan
            .relay
            .as_ref()
            .map_or_else(|| format!("at {}", list(&allowed)), |url| format!("through {url}"));
        tracing::debug!(host = host_id, "dialling {route}");
        match timeout(TIMEOUT, self.quic.connect(target, &wire::protocol(self.plan.mode))).await {
            Ok(Ok(connection)) => Ok(connection),
            Ok(Err(error)) if describe(&error).contains(NO_PROTOCOL) => Err(unavailable(format!(
                "it is not in {} mode, or does not speak version {} of the protocol",
                self.plan.mode.name(),
                wire::VERSION
            ))),
            Ok(Err(error)) if OTHER_KEY.iter().any(|sign| describe(&error).contains(sign)) => {
                Err(unavailable(format!(
                    "another host answers {route}; if baton was reinstalled there, revoke this host and pair again"
                )))
            }
            Ok(Err(error)) => {
                Err(unavailable(format!("it cannot be reached {route}: {}", sanitized(&error))))
            }
            Err(_) => Err(unavailable(format!("it does not answer {route}"))),
        }
    }
}

pub(super) async fn greet(connection: &Connection, hello: Hello) -> Result<HelloReply, Error> {
    let exchange = async {
        let (mut send, mut receive) = connection.open_bi().await?;
        wire::write(&mut send, &Opening::Hello(hello)).await?;
        send.finish()?;
        wire::read(&mut receive).await
    };
    let answer = timeout(TIMEOUT, exchange).await.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()));
    answer.map_err(|error| unavailable(format!("it did not answer the greeting: {}", sanitized(&error))))
}

fn list(addresses: &[SocketAddr]) -> String {
    let all: Vec<String> = addresses.iter().map(ToString::to_string).collect();
    if all.is_empty() { "none is known".to_owned() } else { all.join(", ") }
}

/// An error may quote the other host.
fn sanitized(error: &dyn std::error::Error) -> String {
    one_line(&printable(&describe(error)), 200)
}

fn unavailable(message: impl Into<String>) -> Error {
    Error::refused(DaemonCode::PeerUnavailable, message)
}
