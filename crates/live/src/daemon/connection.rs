//! One client: the greeting, one request, and its answer or stream.

use std::io::{self, BufReader};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use serde::Serialize;

use super::bell::Wakeup;
use super::checks::check_filter;
use super::follower::Follower;
use super::hub::{Hub, Listener};
use super::report;
use crate::line::{self, write};
use crate::mailbox::MAX_WAITING;
use crate::protocol::{
    Announcement, DaemonCode, DaemonRefusal, DaemonRequest, FeedFilter, Fetch, Greeting, MAX_REQUEST,
    VERSION, new_id,
};

const TIMEOUT: Duration = Duration::from_secs(10);
/// How often a listener is offered what an earlier process left unconfirmed.
const OFFER_AGAIN: Duration = Duration::from_secs(30);

/// It never blocks, and the client gets on with its request while a thread is started for that.
pub(super) fn greet(socket: &UnixStream) -> io::Result<()> {
    // Elsewhere, the modes of the socket and its folder are all that keeps other users out.
    #[cfg(target_os = "linux")]
    if rustix::net::sockopt::socket_peercred(socket)?.uid != rustix::process::geteuid() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    write(
        socket,
        &Greeting {
            protocol: VERSION,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            pid: std::process::id(),
        },
    )
}

pub(super) fn serve(hub: &Arc<Hub>, socket: UnixStream) -> io::Result<()> {
    socket.set_read_timeout(Some(TIMEOUT))?;
    socket.set_write_timeout(Some(TIMEOUT))?;
    let Ok(request) = line::read(BufReader::new(&socket), MAX_REQUEST) else {
        return write(
            &socket,
            &Err::<(), _>(DaemonRefusal::new(
                DaemonCode::InvalidArgument,
                "the request is too long, or cannot be read",
            )),
        );
    };
    match request {
        DaemonRequest::Health => write(&socket, &hub.health()),
        DaemonRequest::Stop => hub.stop.send(socket).map_err(io::Error::other),
        DaemonRequest::Sessions { caller } => write(&socket, &hub.sessions(caller.as_ref())),
        DaemonRequest::Standing { caller } => write(&socket, &hub.standing(&caller)),
        DaemonRequest::Announce(announcement) => write(&socket, &hub.announce(&announcement)),
        DaemonRequest::Leave { who } => write(&socket, &hub.leave(&who)),
        DaemonRequest::SessionOf { agent, processes } => write(&socket, &hub.session_of(&agent, &processes)),
        DaemonRequest::Send { id, from, to, text, reply_to, is_users } => {
            write(&socket, &hub.send(id, from, &to, text, reply_to, is_users))
        }
        DaemonRequest::Publish { id, from, text, reply_to } => {
            write(&socket, &hub.publish(id, from, text, reply_to))
        }
        DaemonRequest::Receipts { from, id } => write(&socket, &hub.receipts(from.as_ref(), id.as_deref())),
        DaemonRequest::Fetch(request) => fetch(hub, &socket, &request),
        DaemonRequest::Acknowledge { who, ids } => {
            let acknowledged = hub.lock().mailbox.acknowledge(&who, &ids, hub.env.now());
            write(&socket, &acknowledged.map_err(DaemonRefusal::from))
        }
        DaemonRequest::Subscribe { caller, target, filter } => {
            write(&socket, &hub.subscribe(&caller, &target, filter))
        }
        DaemonRequest::Unsubscribe { caller, target } => write(&socket, &hub.unsubscribe(&caller, &target)),
        DaemonRequest::SetName { who, name } => write(&socket, &hub.set_name(&who, &name)),
        DaemonRequest::SetPrivate { who, is_private } => write(&socket, &hub.set_private(&who, is_private)),
        DaemonRequest::Listen(announcement) => listen(hub, &socket, &announcement),
        DaemonRequest::Follow { target, filter } => follow(hub, &socket, &target, filter),
        DaemonRequest::Locate { caller, target } => write(&socket, &hub.locate(&target, caller.as_ref())),
        DaemonRequest::Admits { host_id, to } => write(&socket, &hub.admits(&host_id, &to)),
        DaemonRequest::Deliver { host_id, letter } => write(&socket, &hub.deliver(&host_id, letter)),
        DaemonRequest::Control { command } => write(&socket, &hub.abroad.transport.control(command)),
        DaemonRequest::Dial { host_id, service } => match hub.abroad.transport.open(&host_id, &service) {
            Ok(splice) => write(&socket, &Ok::<(), DaemonRefusal>(())).map(|()| splice(socket)),
            Err(refusal) => write(&socket, &Err::<(), _>(refusal)),
        },
    }
}

/// The messages are lent until the client hangs up. Those that it has not acknowledged by then wait again.
fn fetch(hub: &Hub, mut socket: &UnixStream, Fetch { who, scope, max_bytes }: &Fetch) -> io::Result<()> {
    socket.set_read_timeout(None)?;
    let token = new_id();
    let held = write(socket, &hub.fetch(who, &token, *scope, *max_bytes))
        .and_then(|()| io::copy(&mut socket, &mut io::sink()));
    let core = hub.lock();
    if report("put messages back", core.mailbox.end_loan(&token)) != Some(false) {
        hub.wake(&core, who);
    }
    held.map(drop)
}

fn listen(hub: &Hub, socket: &UnixStream, announcement: &Announcement) -> io::Result<()> {
    if let Err(refusal) = hub.announce(announcement) {
        return write(socket, &Err::<(), _>(refusal));
    }
    let listener = Arc::new(Listener {
        who: announcement.who.clone(),
        bell: Wakeup::default(),
        served: Wakeup::default(),
    });
    let process = super::courier::process_key(announcement.process);
    hub.lock().listeners.push(listener.clone());
    let is_open = AtomicBool::new(true);
    let push_all = || {
        // What an earlier process was pushed may have arrived, and must not be pushed again.
        hub.confirm_pushed(&listener.who);
        while is_open.load(Ordering::Relaxed) {
            let core = hub.lock();
            let is_current =
                core.listener(&listener.who).is_some_and(|current| Arc::ptr_eq(current, &listener));
            let claimed =
                is_current.then(|| core.mailbox.claim(&listener.who, &process, MAX_WAITING, hub.env.now()));
            drop(core);
            let Some(message) = claimed.and_then(|claimed| report("claim a message", claimed)).flatten()
            else {
                listener.bell.wait(Some(OFFER_AGAIN));
                continue;
            };
            // Half a line is no message, so one that could not be written has not arrived.
            if let Err(error) = write(socket, &Ok::<_, DaemonRefusal>(&message)) {
                report(
                    "queue a message again",
                    hub.lock().mailbox.push_failed(
                        &listener.who,
                        &message.id,
                        "its listener went away",
                        true,
                    ),
                );
                return Err(error);
            }
            listener.served.ring();
            hub.reader.ring();
        }
        Ok(())
    };
    stream(socket, &(), push_all, || {
        is_open.store(false, Ordering::Relaxed);
        let mut core = hub.lock();
        core.listeners.retain(|other| !Arc::ptr_eq(other, &listener));
        core.listener(&listener.who).into_iter().chain([&listener]).for_each(|each| each.bell.ring());
        hub.courier.ring();
    })
}

fn follow(hub: &Arc<Hub>, socket: &UnixStream, target: &str, filter: FeedFilter) -> io::Result<()> {
    let target = match check_filter(&filter).and_then(|()| hub.locate(target, None)) {
        Ok(target) => target,
        Err(refusal) => return write(socket, &Err::<(), _>(refusal)),
    };
    let follower = Arc::new(Follower::new(target, filter));
    let mut tails = hub.tails();
    if follower.target.host_id.is_none() {
        tails.catch_up(hub, &follower.target.who);
    }
    hub.lock().followers.push(follower.clone());
    drop(tails);
    hub.reader.ring();
    hub.await_import(&follower.target);
    let is_open = AtomicBool::new(true);
    let pass_on = || {
        while is_open.load(Ordering::Relaxed) {
            follower.take().iter().try_for_each(|message| write(socket, &Ok::<_, DaemonRefusal>(message)))?;
            if let Some(refusal) = follower.refusal() {
                return write(socket, &Err::<(), _>(refusal));
            }
            follower.bell.wait(None);
        }
        Ok(())
    };
    stream(socket, &(), pass_on, || {
        is_open.store(false, Ordering::Relaxed);
        hub.lock().followers.retain(|other| !Arc::ptr_eq(other, &follower));
        follower.bell.ring();
        hub.abroad.bell.ring();
    })
}

/// Gives `answer`, and runs `work` until the client hangs up. `end` must then make it return.
pub(super) fn stream(
    socket: &UnixStream,
    answer: &(impl Serialize + Sync),
    work: impl FnOnce() -> io::Result<()> + Send,
    end: impl FnOnce(),
) -> io::Result<()> {
    thread::scope(|scope| {
        scope.spawn(|| {
            let done = write(socket, &Ok::<_, DaemonRefusal>(answer)).and_then(|()| work());
            socket.shutdown(Shutdown::Both).and(done)
        });
        let waited = socket.set_read_timeout(None).and_then(|()| io::copy(&mut { socket }, &mut io::sink()));
        end();
        waited.map(drop)
    })
}
