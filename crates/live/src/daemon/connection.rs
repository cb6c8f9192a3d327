//! One client: the greeting, one request, and its answer or stream.

use std::io::{self, BufReader};
use std::sync::Arc;
use std::time::Duration;

use baton_os::ipc;

use super::streams::{follow, listen};
use super::{Daemon, log_failure};
use crate::line::{self, write};
use crate::protocol::{
    DaemonCode, DaemonRefusal, DaemonRequest, Fetch, Greeting, MAX_REQUEST, VERSION, new_id,
};

const TIMEOUT: Duration = Duration::from_secs(10);

/// It never blocks, and the client gets on with its request while a thread is started for that.
pub(super) fn greet(daemon: &Daemon, socket: &ipc::Stream) -> io::Result<()> {
    socket.check_peer()?;
    write(
        socket,
        &Greeting {
            protocol: VERSION,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            pid: std::process::id(),
            state_dir: Some(daemon.env.state_dir()).filter(|dir| dir.to_str().is_some()),
        },
    )
}

pub(super) fn serve(daemon: &Arc<Daemon>, socket: ipc::Stream) -> io::Result<()> {
    socket.set_read_timeout(Some(TIMEOUT))?;
    socket.set_write_timeout(Some(TIMEOUT))?;
    let Ok(request) = line::read(BufReader::new(&socket), MAX_REQUEST) else {
        return write(
            &socket,
            &Err::<(), _>(DaemonCode::InvalidArgument.refuse("the request is too long, or cannot be read")),
        );
    };
    match request {
        DaemonRequest::Health => write(&socket, &daemon.health()),
        DaemonRequest::Stop => daemon.stop.send(socket).map_err(io::Error::other),
        DaemonRequest::Sessions { caller } => write(&socket, &daemon.sessions(caller.as_ref())),
        DaemonRequest::Status { caller } => write(&socket, &daemon.session_status(&caller)),
        DaemonRequest::Announce(announcement) => write(&socket, &daemon.announce(&announcement)),
        DaemonRequest::Leave { key } => write(&socket, &daemon.leave(&key)),
        DaemonRequest::SessionOf { agent, processes } => {
            write(&socket, &daemon.session_of(&agent, &processes))
        }
        DaemonRequest::Send { id, from, to, text, reply_to, is_users } => {
            write(&socket, &daemon.send(id, from, &to, text, reply_to, is_users))
        }
        DaemonRequest::Publish { id, from, text, reply_to } => {
            write(&socket, &daemon.publish(id, from, text, reply_to))
        }
        DaemonRequest::Receipts { from, id } => {
            write(&socket, &daemon.receipts(from.as_ref(), id.as_deref()))
        }
        DaemonRequest::Withdraw { id } => write(&socket, &daemon.withdraw(&id)),
        DaemonRequest::Fetch(request) => fetch(daemon, &socket, &request),
        DaemonRequest::Acknowledge { key, ids } => {
            let acknowledged = daemon.lock().mailbox.acknowledge(&key, &ids, daemon.env.now());
            write(&socket, &acknowledged.map_err(DaemonRefusal::from))
        }
        DaemonRequest::Subscribe { caller, target, filter } => {
            write(&socket, &daemon.subscribe(&caller, &target, filter))
        }
        DaemonRequest::Unsubscribe { caller, target } => {
            write(&socket, &daemon.unsubscribe(&caller, &target))
        }
        DaemonRequest::SetName { key, name } => write(&socket, &daemon.set_name(&key, &name)),
        DaemonRequest::SetPrivate { key, is_private } => {
            write(&socket, &daemon.set_private(&key, is_private))
        }
        DaemonRequest::Listen(announcement) => listen(daemon, &socket, &announcement),
        DaemonRequest::Follow { target, filter, is_users } => {
            follow(daemon, &socket, &target, filter, is_users)
        }
        DaemonRequest::Locate { caller, target } => write(&socket, &daemon.locate(&target, caller.as_ref())),
        DaemonRequest::Admits { host_id, to } => write(&socket, &daemon.admits(&host_id, &to)),
        DaemonRequest::Deliver { host_id, outgoing } => write(&socket, &daemon.deliver(&host_id, outgoing)),
        DaemonRequest::Control { command } => write(&socket, &daemon.remote_hosts.transport.control(command)),
        DaemonRequest::Dial { host_id, service } => {
            match daemon.remote_hosts.transport.open(&host_id, &service) {
                Ok(splice) => write(&socket, &Ok::<(), DaemonRefusal>(())).map(|()| splice(socket)),
                Err(refusal) => write(&socket, &Err::<(), _>(refusal)),
            }
        }
    }
}

/// The messages are lent until the client hangs up. Those that it has not acknowledged by then wait again.
fn fetch(
    daemon: &Daemon,
    mut socket: &ipc::Stream,
    Fetch { key, scope, max_bytes }: &Fetch,
) -> io::Result<()> {
    socket.set_read_timeout(None)?;
    let token = new_id();
    let held = write(socket, &daemon.fetch(key, &token, *scope, *max_bytes))
        .and_then(|()| io::copy(&mut socket, &mut io::sink()));
    let state = daemon.lock();
    if log_failure("put messages back", state.mailbox.end_loan(&token)) != Some(false) {
        daemon.wake(&state, key);
    }
    held.map(drop)
}
