//! Streams between a local socket and a service of another host.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use baton_live::protocol::{DaemonCode, DaemonRefusal, remote, short_host};
use baton_live::{Service, Splice};
use baton_os::ipc;
use iroh::endpoint::{Connection, RecvStream, SendStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::{Endpoint, TIMEOUT};
use crate::wire::{self, Hello, Opening};

/// How long a caller waits for a link that is being made, and then for its stream.
const LINK_WAIT: Duration = Duration::from_secs(5);
const OPEN_WAIT: Duration = Duration::from_secs(8);
const BULK_BUFFER: usize = 256 << 10;
const LIVE_BUFFER: usize = 8 << 10;

impl Endpoint {
    pub fn open_stream(self: &Arc<Self>, host_id: &str, service: &str) -> Result<Splice, DaemonRefusal> {
        let unavailable = |why: &str| {
            DaemonCode::PeerUnavailable
                .refuse(format!("cannot reach the host {}: {why}", self.trust.describe(host_id)))
        };
        // An endpoint can be found before it has read the trusted hosts, and that reading can fail.
        if self.link(host_id).is_none() {
            self.sync_hosts()?;
        }
        let link = self.link(host_id).ok_or_else(|| unavailable("it is not linked with this one"))?;
        let is_live = service == remote::SERVICE;
        let (connection, send, receive) = self.runtime.block_on(async {
            if link.connection().is_none() {
                link.wanted.notify_one();
                let mut connections = link.connections.subscribe();
                let is_up = |connections: &Vec<(Connection, String)>| {
                    connections.iter().any(|(it, _)| it.close_reason().is_none())
                };
                drop(timeout(LINK_WAIT, connections.wait_for(is_up)).await);
            }
            let why = || link.problem.lock().clone().unwrap_or_else(|| "it does not answer".to_owned());
            let connection = link.connection().ok_or_else(|| unavailable(&why()))?;
            let open = async {
                let (mut send, mut receive) = connection.open_bi().await?;
                send.set_priority(is_live.into())?;
                wire::write(&mut send, &Opening::Service(service.to_owned())).await?;
                let exists = is_live || wire::read(&mut receive).await?;
                io::Result::Ok(exists.then_some((send, receive)))
            };
            match timeout(OPEN_WAIT, open).await {
                Ok(Ok(Some((send, receive)))) => Ok((connection, send, receive)),
                Ok(Ok(None)) => {
                    let message = format!(
                        "the host {} has no service {service:?}; its baton may be older",
                        self.trust.describe(host_id)
                    );
                    Err(DaemonCode::Unsupported.refuse(message))
                }
                Ok(Err(_)) => Err(unavailable("the link broke")),
                Err(_) => Err(unavailable("it does not answer")),
            }
        })?;
        let endpoint = self.clone();
        Ok(Box::new(move |socket| drop(endpoint.spawn(splice(connection, send, receive, socket, is_live)))))
    }

    /// Returns when the connection has ended.
    pub(super) async fn serve_streams(self: &Arc<Self>, connection: &Connection, host_id: &str) {
        // QUIC bounds the streams that are open, and this the threads that serve them or streams now closed.
        let threads = Arc::new(Semaphore::new(super::links::MAX_STREAMS as usize));
        while let Ok((send, receive)) = connection.accept_bi().await {
            let Ok(permit) = threads.clone().acquire_owned().await else { return };
            // A stream that fails is closed, which is all that its opener needs to know.
            self.spawn(self.clone().serve_stream(
                connection.clone(),
                host_id.to_owned(),
                send,
                receive,
                permit,
            ));
        }
    }

    async fn serve_stream(
        self: Arc<Self>,
        connection: Connection,
        host_id: String,
        mut send: SendStream,
        mut receive: RecvStream,
        permit: OwnedSemaphorePermit,
    ) -> io::Result<()> {
        let name = match timeout(TIMEOUT, wire::read(&mut receive)).await?? {
            Opening::Service(name) => name,
            Opening::Hello(hello) => return self.answer_later_hello(host_id, hello, send).await,
        };
        let daemon: Arc<dyn Service> = self.daemon.clone();
        let service = self.services.iter().chain([&daemon]).find(|it| it.name() == name).cloned();
        let is_live = name == remote::SERVICE;
        send.set_priority(is_live.into())?;
        if !is_live {
            wire::write(&mut send, &service.is_some()).await?;
        }
        let Some(service) = service else { return Ok(()) };
        let (ours, theirs) = ipc::Stream::pair()?;
        enlarge_buffer(&theirs, is_live);
        std::thread::Builder::new().spawn(move || {
            // The daemon logs its own faults, and fails only when the other host has gone.
            if let Err(error) = service.serve(&host_id, theirs)
                && !is_live
            {
                tracing::warn!("cannot serve {name} to {}: {error}", short_host(&host_id));
            }
            drop(permit);
        })?;
        splice(connection, send, receive, ours, is_live).await
    }

    /// A linked host greets again to pass on a roster. It cannot redeem an invitation that way.
    async fn answer_later_hello(
        self: &Arc<Self>,
        host_id: String,
        hello: Hello,
        mut send: SendStream,
    ) -> io::Result<()> {
        let link = self.link(&host_id).ok_or(io::ErrorKind::NotConnected)?;
        let _greeting = link.greeting.lock().await;
        let (answer, _) = self.answer(host_id, Hello { enrolment: None, ..hello }).await;
        timeout(TIMEOUT, wire::write(&mut send, &answer)).await?
    }
}

/// Each direction ends by itself, and both end with the connection.
async fn splice(
    connection: Connection,
    mut send: SendStream,
    mut receive: RecvStream,
    socket: ipc::Stream,
    is_live: bool,
) -> io::Result<()> {
    enlarge_buffer(&socket, is_live);
    let mut socket = ipc::AsyncStream::new(socket)?;
    let (mut from_local, mut to_local) = socket.split();
    let size = if is_live { LIVE_BUFFER } else { BULK_BUFFER };
    let outward = async move {
        let mut buffer = Vec::with_capacity(size);
        while let Ok(1..) = from_local.read(&mut buffer).await {
            if send.write_all(&buffer).await.is_err() {
                return from_local.close();
            }
            buffer.clear();
        }
    };
    let inward = async move {
        let mut buffer = vec![0; size];
        while let Ok(Some(length)) = receive.read(&mut buffer).await {
            if to_local.write_all(&buffer[..length]).await.is_err() {
                break;
            }
        }
        to_local.close();
    };
    // Dropping a stream finishes it, or tells the other end to stop.
    tokio::select! {
        biased;
        _ = connection.closed() => {}
        ((), ()) = async { tokio::join!(outward, inward) } => {}
    }
    Ok(())
}

/// A larger buffer moves a file in fewer copies.
fn enlarge_buffer(socket: &ipc::Stream, is_live: bool) {
    if !is_live {
        socket.request_send_buffer(4 * BULK_BUFFER);
    }
}
