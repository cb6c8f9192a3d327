//! The requests whose connection stays open: listening for a session's messages, and following a feed.

use std::net::Shutdown;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use baton_os::ipc;
use serde::Serialize;

use super::checks::check_filter;
use super::delivery::process_key;
use super::follower::Follower;
use super::wakeup::Wakeup;
use super::{Daemon, Listener, log_failure};
use crate::line::write;
use crate::mailbox::MAX_WAITING;
use crate::protocol::{Announcement, DaemonRefusal, FeedFilter, Message};

/// How often a listener is offered what an earlier process left unconfirmed.
const OFFER_AGAIN: Duration = Duration::from_secs(30);

pub(super) fn listen(daemon: &Daemon, socket: &ipc::Stream, announcement: &Announcement) -> io::Result<()> {
    if let Err(refusal) = daemon.announce(announcement) {
        return write(socket, &Err::<(), _>(refusal));
    }
    let listener = Arc::new(Listener {
        key: announcement.key.clone(),
        wakeup: Wakeup::default(),
        served: Wakeup::default(),
    });
    let process = process_key(announcement.process);
    daemon.lock().listeners.push(listener.clone());
    let is_open = AtomicBool::new(true);
    let push_all = || {
        // What an earlier process was pushed may have arrived, and must not be pushed again.
        daemon.confirm_pushed(&listener.key);
        while is_open.load(Ordering::Relaxed) {
            match claim_next(daemon, &listener, &process) {
                Some(message) => push(daemon, &listener, socket, &message)?,
                None => _ = listener.wakeup.wait(Some(OFFER_AGAIN)),
            }
        }
        Ok(())
    };
    stream(socket, &(), push_all, || {
        is_open.store(false, Ordering::Relaxed);
        let mut state = daemon.lock();
        state.listeners.retain(|other| !Arc::ptr_eq(other, &listener));
        state.listener(&listener.key).into_iter().chain([&listener]).for_each(|each| each.wakeup.notify());
        daemon.delivery_wakeup.notify();
    })
}

/// `None` if no message waits, or if a newer listener has taken over the session.
fn claim_next(daemon: &Daemon, listener: &Arc<Listener>, process: &str) -> Option<Message> {
    let state = daemon.lock();
    state.listener(&listener.key).filter(|current| Arc::ptr_eq(current, listener))?;
    let claimed = state.mailbox.claim(&listener.key, process, MAX_WAITING, daemon.env.now());
    drop(state);
    log_failure("claim a message", claimed).flatten()
}

fn push(daemon: &Daemon, listener: &Listener, socket: &ipc::Stream, message: &Message) -> io::Result<()> {
    // A client ignores half a line, so a message that could not be written has not arrived.
    if let Err(error) = write(socket, &Ok::<_, DaemonRefusal>(message)) {
        let reason = "the session's listener disconnected";
        let queued = daemon.lock().mailbox.push_failed(&listener.key, &message.id, reason, true);
        log_failure("queue a message again", queued);
        return Err(error);
    }
    listener.served.notify();
    daemon.reader_wakeup.notify();
    Ok(())
}

pub(super) fn follow(
    daemon: &Arc<Daemon>,
    socket: &ipc::Stream,
    target: &str,
    filter: FeedFilter,
    is_users: bool,
) -> io::Result<()> {
    let target = match check_filter(&filter).and_then(|()| daemon.locate(target, None)) {
        Ok(target) => target,
        Err(refusal) => return write(socket, &Err::<(), _>(refusal)),
    };
    let follower = Arc::new(Follower::new(target, filter, is_users));
    let mut tails = daemon.tails();
    if follower.target.host_id.is_none() {
        tails.catch_up(daemon, &follower.target.key);
    }
    daemon.lock().followers.push(follower.clone());
    drop(tails);
    daemon.reader_wakeup.notify();
    daemon.await_inbound_feed(&follower.target);
    let is_open = AtomicBool::new(true);
    let pass_on = || {
        while is_open.load(Ordering::Relaxed) {
            follower.take().iter().try_for_each(|message| write(socket, &Ok::<_, DaemonRefusal>(message)))?;
            if let Some(refusal) = follower.refusal() {
                return write(socket, &Err::<(), _>(refusal));
            }
            follower.wakeup.wait(None);
        }
        Ok(())
    };
    stream(socket, &(), pass_on, || {
        is_open.store(false, Ordering::Relaxed);
        daemon.lock().followers.retain(|other| !Arc::ptr_eq(other, &follower));
        follower.wakeup.notify();
        daemon.remote_hosts.wakeup.notify();
    })
}

/// Gives `answer`, and runs `work` until the client hangs up. `end` must then make it return.
pub(super) fn stream(
    socket: &ipc::Stream,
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
