//! Reads the transcripts that someone follows, or in which a push is to be confirmed.
//!
//! It polls their sizes. File events would need a watch for each, and macOS is reported to send none
//! for an append to a file that is held open.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use baton_agents::{Agent, Source};
use baton_os::fs::modified_parts;
use baton_session::{Redactor, SessionKey};
use jiff::{SignedDuration, Timestamp};

use super::descriptions::may_be;
use super::retry_backoff::RetryBackoff;
use super::tail::Tail;
use super::{Daemon, DaemonState, log_failure};
use crate::mailbox::{FeedEvent, Position, Subscriber};
use crate::protocol::{DaemonRefusal, MessageKind, SessionAddress};

/// How often sizes are compared while a person watches or a push is fresh, and otherwise.
const FAST_POLL: Duration = Duration::from_millis(15);
const SLOW_POLL: Duration = Duration::from_secs(1);
/// How often it is settled which transcripts are wanted, and missing ones are looked for.
const REVIEW: Duration = Duration::from_secs(2);
const FRESH_PUSH: SignedDuration = SignedDuration::from_secs(3);
/// After this, a push is confirmed only when its session fetches or is pushed to again.
const OLD_PUSH: SignedDuration = SignedDuration::from_hours(1);
/// How long a reader that is no longer wanted keeps its position, so that the next push of an exchange
/// does not have the whole transcript read again.
const LINGER: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(super) struct Tails(HashMap<SessionKey, Reader>);

struct Reader {
    source: Source,
    cursor: Option<Vec<u8>>,
    stamp: Stamp,
    /// A store that is read whole at each change gets at most a fifth of a core.
    rest_until: Instant,
    /// It is not polled after this.
    unwanted_since: Option<Instant>,
    tail: Tail,
}

/// The size and modification time of the transcript, and of its write-ahead log if it is a database.
type Stamp = [Option<(u64, (i64, i64))>; 2];

pub(super) fn run(daemon: &Arc<Daemon>) {
    let (mut pause, mut reviewed_at) = (None, None::<Instant>);
    let mut backoffs = Default::default();
    loop {
        if reviewed_at.is_none_or(|at| at.elapsed() > REVIEW) {
            pause = log_failure("choose what to follow", review(daemon, &mut backoffs))
                .unwrap_or(Some(SLOW_POLL));
            reviewed_at = Some(Instant::now());
        }
        let mut tails = daemon.tails();
        tails.0.retain(|key, reader| {
            reader.unwanted_since.is_some() || Instant::now() < reader.rest_until || reader.read(daemon, key)
        });
        drop(tails);
        if daemon.reader_wakeup.wait(pause) || pause.is_none() {
            // A burst of pushes is reviewed as one.
            std::thread::sleep(FAST_POLL);
            reviewed_at = None;
        }
    }
}

/// Starts and stops readers. Returns how long to pause between looks, or `None` if nothing is wanted.
fn review(
    daemon: &Daemon,
    [for_targets, for_files]: &mut [RetryBackoff; 2],
) -> Result<Option<Duration>, DaemonRefusal> {
    let now = daemon.env.now();
    let has_unknown_targets = find_targets(daemon, for_targets)?;
    let mut tails = daemon.tails();
    let state = daemon.lock();
    let local = |address: SessionAddress| address.host_id.is_none().then_some(address.key);
    let watched: Vec<SessionKey> =
        state.followers.iter().filter_map(|follower| local(follower.target.clone())).collect();
    let is_watched = !watched.is_empty() || state.outbound_feeds.iter().any(|feed| feed.is_read());
    let mut followed: HashSet<SessionKey> =
        state.mailbox.subscribers()?.iter().filter_map(Subscriber::target).filter_map(local).collect();
    followed.extend(watched.into_iter().chain(state.outbound_feeds.iter().map(|feed| feed.target.clone())));
    let pushes = state
        .mailbox
        .recipients()?
        .into_iter()
        .filter_map(|(key, _, at)| Some((key, now.duration_since(at?).abs())));
    let pushes: HashMap<SessionKey, SignedDuration> = pushes.filter(|(_, age)| *age < OLD_PUSH).collect();
    let is_urgent = is_watched || pushes.values().any(|age| *age < FRESH_PUSH);
    let announced = state.mailbox.announced(None)?;
    drop(state);

    let wanted: HashSet<&SessionKey> = followed.iter().chain(pushes.keys()).collect();
    tails.set_wanted(daemon, &wanted, for_files);
    let lingering = (!tails.0.is_empty()).then_some(LINGER);
    drop(tails);
    for each in announced.iter().filter(|each| {
        followed.contains(&each.key) && each.process.is_some_and(|process| !process.is_alive())
    }) {
        daemon.leave(&each.key)?;
    }
    Ok((!wanted.is_empty() || has_unknown_targets)
        .then_some(if is_urgent { FAST_POLL } else { SLOW_POLL })
        .or(lingering))
}

/// Looks for the sessions that were subscribed to before they existed. Returns whether there were any.
fn find_targets(daemon: &Daemon, backoff: &mut RetryBackoff) -> Result<bool, DaemonRefusal> {
    let mut subscribers = daemon.lock().mailbox.subscribers()?;
    subscribers.retain(|each| each.target_agent.is_none());
    let is_due =
        backoff.is_due(subscribers.iter().map(|each| each.target_id.clone()).collect(), Instant::now());
    for each in subscribers.iter_mut().filter(|_| is_due) {
        if let Ok(found) = daemon.locate_known(&each.target_id, Some(&each.key)) {
            (each.target_agent, each.target_host) = (Some(found.key.agent), found.host_id);
            daemon.lock().mailbox.found_target(each)?;
            daemon.remote_hosts.wakeup.notify();
        }
    }
    Ok(!subscribers.is_empty())
}

impl Tails {
    /// Starts a reader for each wanted session, and drops the others once they have lingered.
    fn set_wanted(&mut self, daemon: &Daemon, wanted: &HashSet<&SessionKey>, backoff: &mut RetryBackoff) {
        self.0.retain(|key, reader| {
            reader.unwanted_since =
                reader.unwanted_since.or(Some(Instant::now())).filter(|_| !wanted.contains(key));
            reader.unwanted_since.is_none_or(|since| since.elapsed() < LINGER)
        });
        let missing: Vec<&SessionKey> =
            wanted.iter().copied().filter(|key| !self.0.contains_key(key)).collect();
        if !backoff.is_due(missing.iter().map(|key| key.reference()).collect(), Instant::now()) {
            return;
        }
        for agent in Agent::messageable() {
            let own: Vec<_> = missing.iter().filter(|key| key.agent == agent.name()).collect();
            let sources = if own.is_empty() { continue } else { agent.discover(&daemon.env).sources };
            own.into_iter().for_each(|key| self.start(daemon, key, &sources));
        }
    }

    /// Reads a session to its present end. Returns when a person last prompted it.
    pub fn catch_up(&mut self, daemon: &Daemon, key: &SessionKey) -> Option<Timestamp> {
        if !self.0.contains_key(key) {
            self.start(daemon, key, &Agent::named(&key.agent)?.discover(&daemon.env).sources);
            daemon.reader_wakeup.notify();
        }
        let reader = self.0.get_mut(key)?;
        if reader.read(daemon, key) { reader.tail.prompted_at } else { self.0.remove(key).and(None) }
    }

    /// A redactor that knows the secrets in a session's transcript.
    pub fn redactor(&mut self, daemon: &Daemon, key: &SessionKey) -> Redactor {
        self.catch_up(daemon, key);
        self.0.get(key).map(|reader| reader.tail.redactor.with_no_count()).unwrap_or_default()
    }

    pub fn is_reading(&self, key: &SessionKey) -> bool {
        self.0.contains_key(key)
    }

    fn start(&mut self, daemon: &Daemon, key: &SessionKey, sources: &[Source]) {
        let state = daemon.lock();
        let Some(source) = sources.iter().find(|source| may_be(source, &key.id)) else {
            // A session that was never read may not have a transcript yet.
            if state.mailbox.position(key).is_ok_and(|position| position != Position::default()) {
                log_failure("store a feed", state.skip_if_unfollowed(key));
            }
            return;
        };
        // A followed session is shared from its stored position, which is the start if it was never read.
        let resumed = state
            .is_followed(key)
            .and_then(|is_followed| is_followed.then(|| state.mailbox.position(key)).transpose());
        let tail = Tail::after(log_failure("read the mailbox", resumed).flatten().unwrap_or(Position::END));
        self.0.insert(
            key.clone(),
            Reader {
                source: source.clone(),
                cursor: None,
                stamp: [None; 2],
                rest_until: Instant::now(),
                unwanted_since: None,
                tail,
            },
        );
    }
}

impl DaemonState {
    /// For a transcript that could not be read. If nobody follows it yet, all of it is history, and the
    /// stored position would make that history look new to the next subscriber.
    fn skip_if_unfollowed(&self, key: &SessionKey) -> rusqlite::Result<()> {
        if self.is_followed(key)? { Ok(()) } else { self.mailbox.set_position(key, Position::END) }
    }
}

impl Reader {
    /// Returns false if it must be started anew, as when its file has moved.
    fn read(&mut self, daemon: &Daemon, key: &SessionKey) -> bool {
        let (stamp, began) = (self.stamp(), Instant::now());
        if stamp == self.stamp && self.cursor.is_some() {
            return true;
        }
        let reading = self.source.read(self.cursor.as_deref(), &mut |change| self.tail.apply(change));
        let reading = reading.inspect_err(|error| tracing::warn!("cannot read {}: {error}", key.reference()));
        let Ok(reading) = reading else {
            log_failure("store a feed", daemon.lock().skip_if_unfollowed(key));
            return false;
        };
        if self.cursor.replace(reading.cursor()).is_some() {
            self.rest_until = Instant::now() + 4 * began.elapsed();
        }
        self.stamp = stamp;

        let new_events = self.tail.take_new_events();
        let state = daemon.lock();
        let confirm =
            || new_events.seen.iter().try_for_each(|id| state.mailbox.confirm(key, id, daemon.env.now()));
        let is_followed = state.mailbox.transaction(confirm).and_then(|()| state.is_followed(key));
        drop(state);
        if !new_events.seen.is_empty() {
            daemon.delivery_wakeup.notify();
        }
        let gap = new_events.gap.map(|reason| FeedEvent::new(MessageKind::Gap, reason));
        let shared = is_followed.and_then(|is_followed| {
            let events: Vec<FeedEvent> =
                gap.into_iter().chain(new_events.events).filter(|_| is_followed).collect();
            daemon.share(key, &events, Some(self.tail.position()))
        });
        log_failure("store a feed", shared).is_some()
    }

    fn stamp(&self) -> Stamp {
        ["", "-wal"].map(|ending| {
            let mut path = self.source.path().as_os_str().to_owned();
            path.push(ending);
            std::fs::metadata(path).ok().map(|metadata| (metadata.len(), modified_parts(&metadata)))
        })
    }
}
