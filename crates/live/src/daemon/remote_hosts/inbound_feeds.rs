//! The feeds of other hosts' sessions. Each is fetched once, whole, and filtered here.

use std::collections::{HashMap, HashSet};
use std::io::BufReader;
use std::net::Shutdown;
use std::time::{Duration, Instant};

use baton_os::ipc;
use baton_session::text::{count, one_line, printable};
use baton_session::{Redactor, name};
use parking_lot::Mutex;

use crate::daemon::text::clean_text;
use crate::daemon::{Daemon, DaemonState};
use crate::line;
use crate::mailbox::FeedEvent;
use crate::protocol::remote::{Call, FeedItem, FeedPosition, MAX_CALL};
use crate::protocol::{DaemonCode, DaemonRefusal, MAX_ID, Message, MessageKind, SessionAddress, new_id};

/// How long a new subscriber waits for its feed to begin.
const START_WAIT: Duration = Duration::from_secs(3);
const START_POLL: Duration = Duration::from_millis(2);
/// A feed is read no faster than one event in this time, after a burst of a second's worth.
const PACE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(super) struct InboundFeeds(Mutex<HashMap<SessionAddress, InboundFeed>>);

#[derive(Default)]
struct InboundFeed {
    /// The position of the last event. `None` before the feed has begun.
    position: Option<FeedPosition>,
    stream: Option<ipc::Stream>,
}

impl InboundFeeds {
    /// Ends the feeds that nobody wants any more.
    pub fn retain_only(&self, wanted: &HashSet<SessionAddress>) {
        for (_, ended) in self.0.lock().extract_if(|address, _| !wanted.contains(address)) {
            // It fails only if it has ended already.
            ended.stream.iter().for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        }
    }
}

impl DaemonState {
    pub(super) fn remote_targets(&self) -> rusqlite::Result<HashSet<SessionAddress>> {
        let subscribed = self.mailbox.subscribers()?.into_iter().filter_map(|each| each.target());
        let all = subscribed.chain(self.followers.iter().map(|follower| follower.target.clone()));
        Ok(all.filter(|address| address.host_id.is_some()).collect())
    }
}

impl Daemon {
    /// The positions in an earlier daemon's feeds are lost, so each begins with a gap.
    pub fn resume_inbound_feeds(&self) -> rusqlite::Result<()> {
        let targets = self.lock().remote_targets()?.into_iter();
        let lost = || InboundFeed { position: Some(FeedPosition::default()), stream: None };
        self.remote_hosts.inbound_feeds.0.lock().extend(targets.map(|address| (address, lost())));
        Ok(())
    }

    pub fn is_receiving_feed(&self, address: &SessionAddress) -> bool {
        self.remote_hosts.inbound_feeds.0.lock().get(address).is_some_and(|feed| feed.stream.is_some())
    }

    /// Waits for the feed to begin, so that it has whatever the session does next.
    pub fn await_inbound_feed(&self, address: &SessionAddress) {
        let (Some(host), began) = (&address.host_id, Instant::now()) else { return };
        self.remote_hosts.retry_now(host);
        while !self.is_receiving_feed(address)
            && self.remote_hosts.transport.is_linked(host)
            && began.elapsed() < START_WAIT
        {
            std::thread::sleep(START_POLL);
        }
    }

    pub(super) fn receive_feed(&self, address: &SessionAddress) -> Result<(), DaemonRefusal> {
        let inbound_feeds = &self.remote_hosts.inbound_feeds.0;
        let after = inbound_feeds.lock().entry(address.clone()).or_default().position.clone();
        let call = Call::Follow { target: address.key.clone(), after: after.clone() };
        let (start, stream) =
            self.remote_hosts.call::<FeedPosition>(address.host_id.as_deref().unwrap_or_default(), &call)?;
        let socket = stream.get_ref().set_read_timeout(None).and_then(|()| stream.get_ref().try_clone());
        let socket = socket.map_err(|error| DaemonCode::Internal.refuse(error.to_string()))?;
        if after.is_some_and(|after| after != start) {
            self.accept_item(address, gap("The feed was interrupted, so events may be missing.".to_owned()))?;
        }
        let (number, position) = (start.number, Some(start));
        match inbound_feeds.lock().get_mut(address) {
            Some(feed) => *feed = InboundFeed { position, stream: Some(socket) },
            None => return Ok(()),
        }
        let read = self.read_feed(address, number, stream);
        match inbound_feeds.lock().get_mut(address) {
            Some(feed) => feed.stream = None,
            None => return Ok(()),
        }
        read.and(Err(DaemonCode::PeerUnavailable.refuse("the feed has ended")))
    }

    fn read_feed(
        &self,
        address: &SessionAddress,
        mut last: u64,
        mut stream: BufReader<ipc::Stream>,
    ) -> Result<(), DaemonRefusal> {
        let mut due = Instant::now();
        while let Ok(item) = line::read::<FeedItem>(&mut stream, MAX_CALL) {
            let missed = item.number.saturating_sub(last).saturating_sub(1);
            if missed > 0 {
                let text = format!(
                    "{} dropped: the link was too slow, or down for too long.",
                    count(missed as usize, "event")
                );
                self.accept_item(address, gap(text))?;
            }
            last = item.number;
            self.accept_item(address, item)?;
            if let Some(InboundFeed { position: Some(position), .. }) =
                self.remote_hosts.inbound_feeds.0.lock().get_mut(address)
            {
                position.number = last;
            }
            due = due.max(Instant::now()) + PACE;
            std::thread::sleep(due.saturating_duration_since(Instant::now() + Duration::from_secs(1)));
        }
        Ok(())
    }

    fn accept_item(&self, address: &SessionAddress, item: FeedItem) -> rusqlite::Result<()> {
        // A feed wakes nobody, whatever its host calls the event.
        let kind = match item.kind {
            MessageKind::Direct | MessageKind::Conflict => MessageKind::Announcement,
            kind => kind,
        };
        let text = clean_text(item.text, &mut Redactor::default()).0;
        let state = self.lock();
        let Some((_, name)) =
            state.mailbox.hosts()?.into_iter().find(|(id, _)| Some(id) == address.host_id.as_ref())
        else {
            return Ok(());
        };
        let message = Message {
            id: new_id(),
            kind,
            from: Some(address.key.clone()),
            from_name: name::received(&item.from_name),
            text: String::new(),
            subject: None,
            reply_to: item.reply_to.map(|earlier| one_line(&printable(&earlier), MAX_ID)),
            at: self.env.now(),
            host_id: address.host_id.clone(),
            host_name: Some(name),
        };
        let event = FeedEvent { kind, text, tool: item.tool, subject: None };
        state.send_to_followers(&event, &message);
        state.mailbox.transaction(|| state.send_to_subscribers(&event, &message))
    }
}

fn gap(text: String) -> FeedItem {
    FeedItem {
        number: 0,
        kind: MessageKind::Gap,
        from_name: "baton".to_owned(),
        text,
        tool: None,
        reply_to: None,
    }
}
