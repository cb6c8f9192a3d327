//! The feeds of other hosts' sessions. Each is fetched once, whole, and filtered here.

use std::collections::{HashMap, HashSet};
use std::io::BufReader;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use baton_session::Redactor;
use baton_session::name;
use baton_session::text::{count, one_line, printable};
use parking_lot::Mutex;

use super::super::hub::{Core, Hub};
use super::super::text::fit;
use crate::line;
use crate::mailbox::FeedEvent;
use crate::protocol::{DaemonCode, DaemonRefusal, MAX_ID, Message, MessageKind, SessionAddress, new_id};
use crate::remote::{Call, FeedPosition, Item, MAX_CALL};

/// How long a new subscriber waits for its feed to begin.
const START_WAIT: Duration = Duration::from_secs(3);
const START_POLL: Duration = Duration::from_millis(2);
/// A feed is read no faster than one event in this time, after a burst of a second's worth.
const PACE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(super) struct Imports(Mutex<HashMap<SessionAddress, Import>>);

#[derive(Default)]
struct Import {
    /// Of the last event. `None` before the feed has begun.
    mark: Option<FeedPosition>,
    stream: Option<UnixStream>,
}

impl Imports {
    /// Ends the feeds that nobody wants any more.
    pub fn keep_to(&self, wanted: &HashSet<SessionAddress>) {
        for (_, ended) in self.0.lock().extract_if(|place, _| !wanted.contains(place)) {
            // It fails only if it has ended already.
            ended.stream.iter().for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        }
    }
}

impl Core {
    pub(super) fn remote_targets(&self) -> rusqlite::Result<HashSet<SessionAddress>> {
        let subscribed = self.mailbox.subscribers()?.into_iter().filter_map(|each| each.target());
        let all = subscribed.chain(self.followers.iter().map(|follower| follower.target.clone()));
        Ok(all.filter(|place| place.host_id.is_some()).collect())
    }
}

impl Hub {
    /// An earlier daemon's feeds have no mark that their hosts know, so each begins with a gap.
    pub fn resume_imports(&self) -> rusqlite::Result<()> {
        let targets = self.lock().remote_targets()?.into_iter();
        let lost = || Import { mark: Some(FeedPosition::default()), stream: None };
        self.abroad.imports.0.lock().extend(targets.map(|place| (place, lost())));
        Ok(())
    }

    pub fn is_importing(&self, place: &SessionAddress) -> bool {
        self.abroad.imports.0.lock().get(place).is_some_and(|import| import.stream.is_some())
    }

    /// So that what the session does after this is in the feed.
    pub fn await_import(&self, place: &SessionAddress) {
        let (Some(host), began) = (&place.host_id, Instant::now()) else { return };
        self.abroad.retry_now(host);
        while !self.is_importing(place)
            && self.abroad.transport.is_linked(host)
            && began.elapsed() < START_WAIT
        {
            std::thread::sleep(START_POLL);
        }
    }

    pub(super) fn import(&self, place: &SessionAddress) -> Result<(), DaemonRefusal> {
        let imports = &self.abroad.imports.0;
        let after = imports.lock().entry(place.clone()).or_default().mark.clone();
        let call = Call::Follow { target: place.who.clone(), after: after.clone() };
        let (start, stream) =
            self.abroad.call::<FeedPosition>(place.host_id.as_deref().unwrap_or_default(), &call)?;
        let socket = stream.get_ref().set_read_timeout(None).and_then(|()| stream.get_ref().try_clone());
        let socket = socket.map_err(|error| DaemonRefusal::new(DaemonCode::Internal, error.to_string()))?;
        if after.is_some_and(|after| after != start) {
            self.take_in(place, gap("The feed was interrupted, so events may be missing.".to_owned()))?;
        }
        let (number, mark) = (start.number, Some(start));
        match imports.lock().get_mut(place) {
            Some(import) => *import = Import { mark, stream: Some(socket) },
            None => return Ok(()),
        }
        let read = self.read_feed(place, number, stream);
        match imports.lock().get_mut(place) {
            Some(import) => import.stream = None,
            None => return Ok(()),
        }
        read.and(Err(DaemonRefusal::new(DaemonCode::PeerUnavailable, "the feed has ended")))
    }

    fn read_feed(
        &self,
        place: &SessionAddress,
        mut last: u64,
        mut stream: BufReader<UnixStream>,
    ) -> Result<(), DaemonRefusal> {
        let mut due = Instant::now();
        while let Ok(item) = line::read::<Item>(&mut stream, MAX_CALL) {
            let missed = item.number.saturating_sub(last).saturating_sub(1);
            if missed > 0 {
                let text = format!(
                    "{} dropped: the link was too slow, or down for too long.",
                    count(missed as usize, "event")
                );
                self.take_in(place, gap(text))?;
            }
            last = item.number;
            self.take_in(place, item)?;
            if let Some(Import { mark: Some(mark), .. }) = self.abroad.imports.0.lock().get_mut(place) {
                mark.number = last;
            }
            due = due.max(Instant::now()) + PACE;
            std::thread::sleep(due.saturating_duration_since(Instant::now() + Duration::from_secs(1)));
        }
        Ok(())
    }

    fn take_in(&self, place: &SessionAddress, item: Item) -> rusqlite::Result<()> {
        // A feed wakes nobody, whatever its host calls the event.
        let kind = if item.kind == MessageKind::Direct { MessageKind::Announcement } else { item.kind };
        let text = fit(item.text, &mut Redactor::default()).0;
        let core = self.lock();
        let Some((_, name)) =
            core.mailbox.hosts()?.into_iter().find(|(id, _)| Some(id) == place.host_id.as_ref())
        else {
            return Ok(());
        };
        let message = Message {
            id: new_id(),
            kind,
            from: Some(place.who.clone()),
            from_name: name::received(&item.from_name),
            text: String::new(),
            reply_to: item.reply_to.map(|earlier| one_line(&printable(&earlier), MAX_ID)),
            at: self.env.now(),
            host_id: place.host_id.clone(),
            host_name: Some(name),
        };
        let event = FeedEvent { kind, text, tool: item.tool };
        core.tell_followers(&event, &message);
        core.mailbox.together(|| core.tell_subscribers(&event, &message))
    }
}

fn gap(text: String) -> Item {
    Item {
        number: 0,
        kind: MessageKind::Gap,
        from_name: "baton".to_owned(),
        text,
        tool: None,
        reply_to: None,
    }
}
