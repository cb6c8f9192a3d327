//! Reads the transcripts that someone follows, or in which a push is to be confirmed.
//!
//! It polls their sizes. File events would need a watch for each, and macOS is reported to send none
//! for an append to a file that is held open.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use baton_agents::{Agent, Source};
use baton_session::{Redactor, SessionKey};
use jiff::{SignedDuration, Timestamp};

use super::descriptions::may_be;
use super::hub::{Core, Hub};
use super::search::Search;
use super::tail::Tail;
use super::{log, report};
use crate::mailbox::{FeedEvent, Position, Subscriber};
use crate::protocol::{DaemonRefusal, MessageKind, SessionAddress};

/// How often sizes are compared while a person watches or a push is fresh, and otherwise.
const EAGER: Duration = Duration::from_millis(15);
const CALM: Duration = Duration::from_secs(1);
/// How often it is settled which transcripts are wanted, and missing ones are looked for.
const REVIEW: Duration = Duration::from_secs(2);
const FRESH_PUSH: SignedDuration = SignedDuration::from_secs(3);
/// After this, a push is confirmed only when its session fetches or is pushed to again.
const OLD_PUSH: SignedDuration = SignedDuration::from_hours(1);
/// How long a reader that is no longer wanted keeps its place, so that the next push of an exchange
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

/// Of the file, and of a database's log.
type Stamp = [Option<(u64, i64, i64)>; 2];

pub(super) fn run(hub: &Arc<Hub>) {
    let (mut pause, mut reviewed_at) = (None, None::<Instant>);
    let mut searches = Default::default();
    loop {
        if reviewed_at.is_none_or(|at| at.elapsed() > REVIEW) {
            pause = report("choose what to follow", review(hub, &mut searches)).unwrap_or(Some(CALM));
            reviewed_at = Some(Instant::now());
        }
        let mut tails = hub.tails();
        tails.0.retain(|who, reader| {
            reader.unwanted_since.is_some() || Instant::now() < reader.rest_until || reader.read(hub, who)
        });
        drop(tails);
        if hub.reader.wait(pause) || pause.is_none() {
            // A burst of pushes is reviewed as one.
            std::thread::sleep(EAGER);
            reviewed_at = None;
        }
    }
}

/// Starts and stops readers. Returns how long to pause between looks, or `None` if nothing is wanted.
fn review(hub: &Hub, [for_targets, for_files]: &mut [Search; 2]) -> Result<Option<Duration>, DaemonRefusal> {
    let now = hub.env.now();
    let mut subscribers = hub.lock().mailbox.subscribers()?;
    subscribers.retain(|each| each.target_agent.is_none());
    let is_due =
        for_targets.is_due(subscribers.iter().map(|each| each.target_id.clone()).collect(), Instant::now());
    for each in subscribers.iter_mut().filter(|_| is_due) {
        if let Ok(found) = hub.locate_known(&each.target_id, Some(&each.who)) {
            (each.target_agent, each.target_host) = (Some(found.who.agent), found.host_id);
            hub.lock().mailbox.found_target(each)?;
            hub.abroad.bell.ring();
        }
    }
    let mut tails = hub.tails();
    let core = hub.lock();
    let local = |place: SessionAddress| place.host_id.is_none().then_some(place.who);
    let watched: Vec<SessionKey> =
        core.followers.iter().filter_map(|follower| local(follower.target.clone())).collect();
    let is_watched = !watched.is_empty() || core.exports.iter().any(|export| export.is_read());
    let mut followed: HashSet<SessionKey> =
        core.mailbox.subscribers()?.iter().filter_map(Subscriber::target).filter_map(local).collect();
    followed.extend(watched.into_iter().chain(core.exports.iter().map(|export| export.target.clone())));
    let pushes = core
        .mailbox
        .recipients()?
        .into_iter()
        .filter_map(|(who, _, at)| Some((who, now.duration_since(at?).abs())));
    let pushes: HashMap<SessionKey, SignedDuration> = pushes.filter(|(_, age)| *age < OLD_PUSH).collect();
    let is_eager = is_watched || pushes.values().any(|age| *age < FRESH_PUSH);
    let announced = core.mailbox.announced(None)?;
    drop(core);

    let wanted: HashSet<&SessionKey> = followed.iter().chain(pushes.keys()).collect();
    tails.0.retain(|who, reader| {
        reader.unwanted_since =
            reader.unwanted_since.or(Some(Instant::now())).filter(|_| !wanted.contains(who));
        reader.unwanted_since.is_none_or(|since| since.elapsed() < LINGER)
    });
    let missing: Vec<&SessionKey> = wanted.iter().copied().filter(|who| !tails.0.contains_key(who)).collect();
    if for_files.is_due(missing.iter().map(|who| who.reference()).collect(), Instant::now()) {
        for agent in Agent::ALL {
            let own: Vec<_> = missing.iter().filter(|who| who.agent == agent.name()).collect();
            let sources = if own.is_empty() { continue } else { agent.discover(&hub.env).sources };
            own.into_iter().for_each(|who| tails.start(hub, who, &sources));
        }
    }
    let lingering = (!tails.0.is_empty()).then_some(LINGER);
    drop(tails);
    for each in announced.iter().filter(|each| {
        followed.contains(&each.who) && each.process.is_some_and(|process| !process.is_alive())
    }) {
        hub.leave(&each.who)?;
    }
    Ok((!wanted.is_empty() || !subscribers.is_empty())
        .then_some(if is_eager { EAGER } else { CALM })
        .or(lingering))
}

impl Tails {
    /// Reads a session to its present end. Returns when a person last prompted it.
    pub fn catch_up(&mut self, hub: &Hub, who: &SessionKey) -> Option<Timestamp> {
        if !self.0.contains_key(who) {
            self.start(hub, who, &Agent::named(&who.agent)?.discover(&hub.env).sources);
            hub.reader.ring();
        }
        let reader = self.0.get_mut(who)?;
        if reader.read(hub, who) { reader.tail.prompted_at } else { self.0.remove(who).and(None) }
    }

    /// A redactor that knows the secrets in a session's transcript.
    pub fn redactor(&mut self, hub: &Hub, who: &SessionKey) -> Redactor {
        self.catch_up(hub, who);
        self.0.get(who).map(|reader| reader.tail.redactor.with_no_count()).unwrap_or_default()
    }

    pub fn is_reading(&self, who: &SessionKey) -> bool {
        self.0.contains_key(who)
    }

    fn start(&mut self, hub: &Hub, who: &SessionKey, sources: &[Source]) {
        let core = hub.lock();
        let Some(source) = sources.iter().find(|source| may_be(source, &who.id)) else {
            // One that was never read may be yet to begin.
            if core.mailbox.position(who).is_ok_and(|place| place != Position::default()) {
                report("store a feed", core.pass_over_unheard(who));
            }
            return;
        };
        // With an audience, it goes on from where it was; a session that is new to it is all news.
        let resumed = core
            .is_followed(who)
            .and_then(|is_followed| is_followed.then(|| core.mailbox.position(who)).transpose());
        let tail = Tail::after(report("read the mailbox", resumed).flatten().unwrap_or(Position::END));
        self.0.insert(
            who.clone(),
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

impl Core {
    /// For a transcript that could not be read. If nobody follows it yet, all of it is history, and the
    /// place that is stored would make news of that for whoever is about to.
    fn pass_over_unheard(&self, who: &SessionKey) -> rusqlite::Result<()> {
        if self.is_followed(who)? { Ok(()) } else { self.mailbox.set_position(who, Position::END) }
    }
}

impl Reader {
    /// Returns false if it must be started anew, as when its file has moved.
    fn read(&mut self, hub: &Hub, who: &SessionKey) -> bool {
        let (stamp, began) = (self.stamp(), Instant::now());
        if stamp == self.stamp && self.cursor.is_some() {
            return true;
        }
        let reading = self.source.read(self.cursor.as_deref(), &mut |change| self.tail.apply(change));
        let reading =
            reading.inspect_err(|error| log(format_args!("cannot read {}: {error}", who.reference())));
        let Ok(reading) = reading else {
            report("store a feed", hub.lock().pass_over_unheard(who));
            return false;
        };
        if self.cursor.replace(reading.cursor()).is_some() {
            self.rest_until = Instant::now() + 4 * began.elapsed();
        }
        self.stamp = stamp;

        let news = self.tail.take_news();
        let core = hub.lock();
        let confirm = || news.seen.iter().try_for_each(|id| core.mailbox.confirm(who, id, hub.env.now()));
        let is_followed = core.mailbox.together(confirm).and_then(|()| core.is_followed(who));
        drop(core);
        if !news.seen.is_empty() {
            hub.courier.ring();
        }
        let gap = news.gap.map(|reason| FeedEvent::new(MessageKind::Gap, reason));
        let shared = is_followed.and_then(|is_followed| {
            let events: Vec<FeedEvent> = gap.into_iter().chain(news.events).filter(|_| is_followed).collect();
            hub.share(who, &events, Some(self.tail.position()))
        });
        report("store a feed", shared).is_some()
    }

    fn stamp(&self) -> Stamp {
        ["", "-wal"].map(|ending| {
            let mut path = self.source.path().as_os_str().to_owned();
            path.push(ending);
            std::fs::metadata(path)
                .ok()
                .map(|metadata| (metadata.len(), metadata.mtime(), metadata.mtime_nsec()))
        })
    }
}
