//! A session's feed, for another host. It is gathered for a while after the link breaks, so that the
//! host can go on from where it was.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use baton_os::ipc;
use baton_session::SessionKey;
use baton_state::hosts::Host;
use parking_lot::Mutex;

use super::{hide_internal, not_found};
use crate::daemon::streams::stream;
use crate::daemon::wakeup::Wakeup;
use crate::daemon::{Daemon, DaemonState};
use crate::line::write;
use crate::mailbox::{FeedEvent, MAX_WAITING};
use crate::protocol::remote::{FeedItem, FeedPosition};
use crate::protocol::{DaemonCode, DaemonRefusal, Message, new_id};

/// Room for the most that one reading of a transcript gives, with its gap.
const CAPACITY: usize = 2 * MAX_WAITING;
const KEPT_UNREAD: Duration = Duration::from_secs(3_600);
/// The most sessions of this host that another can follow.
const MAX_PER_HOST: usize = 64;

pub(in crate::daemon) struct OutboundFeed {
    pub target: SessionKey,
    cwd: Option<String>,
    host: (String, String),
    run: String,
    queue: Mutex<Queue>,
}

struct Queue {
    items: VecDeque<FeedItem>,
    last: u64,
    /// Wakes the one stream that reads the feed.
    reader: Option<Arc<Wakeup>>,
    read_at: Instant,
}

impl OutboundFeed {
    pub fn is_for(&self, host: &Host) -> bool {
        self.host.0 == host.id && self.host.1 == host.pairing
    }

    pub fn is_granted_to(&self, host: &Host) -> bool {
        self.is_for(host) && host.grants.covers(self.cwd.as_deref())
    }

    pub fn is_read(&self) -> bool {
        self.queue.lock().reader.is_some()
    }

    pub fn is_abandoned(&self) -> bool {
        !self.is_read() && self.queue.lock().read_at.elapsed() > KEPT_UNREAD
    }

    /// `message` is the event but for its text.
    pub fn offer(&self, FeedEvent { kind, text, tool, .. }: &FeedEvent, message: &Message) {
        let mut queue = self.queue.lock();
        if queue.items.len() == CAPACITY {
            queue.items.pop_front();
        }
        queue.last += 1;
        // The name is filled in as the item leaves, by the grants of that moment.
        let (from_name, reply_to) = (String::new(), message.reply_to.clone());
        let item = FeedItem {
            number: queue.last,
            kind: *kind,
            from_name,
            text: text.clone(),
            tool: tool.clone(),
            reply_to,
        };
        queue.items.push_back(item);
        queue.reader.iter().for_each(|wakeup| wakeup.notify());
    }

    /// Ends the stream that was reading it.
    pub(super) fn set_reader(&self, reader: Option<Arc<Wakeup>>) {
        let mut queue = self.queue.lock();
        queue.read_at = Instant::now();
        std::mem::replace(&mut queue.reader, reader).iter().for_each(|wakeup| wakeup.notify());
    }

    /// `None` if `reader` no longer is the one.
    fn after(&self, number: u64, reader: &Arc<Wakeup>) -> Option<Vec<FeedItem>> {
        let queue = self.queue.lock();
        queue.reader.as_ref().filter(|current| Arc::ptr_eq(current, reader))?;
        Some(queue.items.iter().filter(|item| item.number > number).cloned().collect())
    }
}

impl DaemonState {
    /// The events that those feeds had gathered are dropped.
    pub fn end_outbound_feeds(&mut self, is_over: impl Fn(&OutboundFeed) -> bool) {
        self.outbound_feeds.extract_if(.., |feed| is_over(feed)).for_each(|feed| feed.set_reader(None));
    }
}

impl Daemon {
    pub(super) fn serve_feed(
        &self,
        socket: &ipc::Stream,
        host: &Host,
        target: &SessionKey,
        after: Option<FeedPosition>,
    ) -> io::Result<()> {
        let feed = match self.open_outbound_feed(host, target) {
            Ok(feed) => feed,
            Err(refusal) => return write(socket, &Err::<(), _>(hide_internal(refusal))),
        };
        let (wakeup, is_open) = (Arc::new(Wakeup::default()), AtomicBool::new(true));
        feed.set_reader(Some(wakeup.clone()));
        self.reader_wakeup.notify();
        self.remote_hosts.wakeup.notify();
        let latest = FeedPosition { run: feed.run.clone(), number: feed.queue.lock().last };
        let start = after
            .filter(|position| position.run == latest.run && position.number <= latest.number)
            .unwrap_or(latest);
        let pass_on = || {
            let mut number = start.number;
            while let Some(items) = feed.after(number, &wakeup).filter(|_| is_open.load(Ordering::Relaxed)) {
                let name = || {
                    let host = self
                        .trusted(&host.id)
                        .ok()
                        .filter(|host| self.is_visible_to(host, target) == Ok(true))?;
                    Some(self.name_of(target, Some(&host)).ok()?.0)
                };
                let Some(from_name) = (if items.is_empty() { Some(String::new()) } else { name() }) else {
                    self.lock().end_outbound_feeds(|other| std::ptr::eq(other, &*feed));
                    break;
                };
                for item in items {
                    let item = FeedItem { from_name: from_name.clone(), ..item };
                    write(socket, &item)?;
                    number = item.number;
                }
                wakeup.wait(None);
            }
            Ok(())
        };
        stream(socket, &start, pass_on, || {
            is_open.store(false, Ordering::Relaxed);
            if feed.after(u64::MAX, &wakeup).is_some() {
                feed.set_reader(None);
            }
            wakeup.notify();
        })
    }

    pub(super) fn open_outbound_feed(
        &self,
        host: &Host,
        target: &SessionKey,
    ) -> Result<Arc<OutboundFeed>, DaemonRefusal> {
        if !self.is_visible_to(host, target)? {
            self.lock().end_outbound_feeds(|feed| feed.is_for(host) && feed.target == *target);
            return Err(not_found(target));
        }
        let cwd = self.directory_of(target)?.flatten();
        let mut tails = self.tails();
        tails.catch_up(self, target);
        let mut state = self.lock();
        if let Some(earlier) =
            state.outbound_feeds.iter().find(|each| each.is_for(host) && each.target == *target)
        {
            return Ok(earlier.clone());
        }
        let is_full = |state: &DaemonState| {
            state.outbound_feeds.iter().filter(|each| each.is_for(host)).count() >= MAX_PER_HOST
        };
        if is_full(&state) {
            state.end_outbound_feeds(|each| each.is_for(host) && !each.is_read());
        }
        if is_full(&state) {
            return Err(DaemonCode::QueueFull.refuse(format!("a host can follow {MAX_PER_HOST} sessions")));
        }
        let feed = Arc::new(OutboundFeed {
            target: target.clone(),
            cwd,
            host: (host.id.clone(), host.pairing.clone()),
            run: new_id(),
            queue: Mutex::new(Queue {
                items: VecDeque::new(),
                last: 0,
                reader: None,
                read_at: Instant::now(),
            }),
        });
        state.outbound_feeds.push(feed.clone());
        Ok(feed)
    }
}
