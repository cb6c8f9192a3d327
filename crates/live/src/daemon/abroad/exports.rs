//! A session's feed, for another host. It is gathered for a while after the link breaks, so that the
//! host can go on from where it was.

use std::collections::VecDeque;
use std::io;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use baton_session::SessionKey;
use baton_state::hosts::Host;
use parking_lot::Mutex;

use super::super::bell::Wakeup;
use super::super::connection::stream;
use super::super::hub::{Core, Hub};
use super::serving::{guarded, not_found};
use crate::line::write;
use crate::mailbox::{FeedEvent, MAX_WAITING};
use crate::protocol::{DaemonCode, DaemonRefusal, Message, new_id};
use crate::remote::{FeedPosition, Item};

/// Room for the most that one reading of a transcript gives, with its gap.
const ROOM: usize = 2 * MAX_WAITING;
const KEPT_UNREAD: Duration = Duration::from_secs(3_600);
/// The most sessions of this host that another can follow.
const MAX_PER_HOST: usize = 64;

pub(in crate::daemon) struct Export {
    pub target: SessionKey,
    cwd: Option<String>,
    host: (String, String),
    run: String,
    queue: Mutex<Queue>,
}

struct Queue {
    items: VecDeque<Item>,
    last: u64,
    /// Of the one stream that reads it.
    reader: Option<Arc<Wakeup>>,
    read_at: Instant,
}

impl Export {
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
    pub fn offer(&self, FeedEvent { kind, text, tool }: &FeedEvent, message: &Message) {
        let mut queue = self.queue.lock();
        if queue.items.len() == ROOM {
            queue.items.pop_front();
        }
        queue.last += 1;
        // The name is filled in as the item leaves, by the grants of that moment.
        let (from_name, reply_to) = (String::new(), message.reply_to.clone());
        let item = Item {
            number: queue.last,
            kind: *kind,
            from_name,
            text: text.clone(),
            tool: tool.clone(),
            reply_to,
        };
        queue.items.push_back(item);
        queue.reader.iter().for_each(|bell| bell.ring());
    }

    /// Ends the stream that was reading it.
    pub(super) fn set_reader(&self, reader: Option<Arc<Wakeup>>) {
        let mut queue = self.queue.lock();
        queue.read_at = Instant::now();
        std::mem::replace(&mut queue.reader, reader).iter().for_each(|bell| bell.ring());
    }

    /// `None` if `reader` no longer is the one.
    fn after(&self, number: u64, reader: &Arc<Wakeup>) -> Option<Vec<Item>> {
        let queue = self.queue.lock();
        queue.reader.as_ref().filter(|current| Arc::ptr_eq(current, reader))?;
        Some(queue.items.iter().filter(|item| item.number > number).cloned().collect())
    }
}

impl Core {
    /// What they had gathered is dropped.
    pub fn end_exports(&mut self, is_over: impl Fn(&Export) -> bool) {
        self.exports.extract_if(.., |export| is_over(export)).for_each(|export| export.set_reader(None));
    }
}

impl Hub {
    pub(super) fn export(
        &self,
        socket: &UnixStream,
        host: &Host,
        target: &SessionKey,
        after: Option<FeedPosition>,
    ) -> io::Result<()> {
        let export = match self.find_export(host, target) {
            Ok(export) => export,
            Err(refusal) => return write(socket, &Err::<(), _>(guarded(refusal))),
        };
        let (bell, is_open) = (Arc::new(Wakeup::default()), AtomicBool::new(true));
        export.set_reader(Some(bell.clone()));
        self.reader.ring();
        self.abroad.bell.ring();
        let latest = FeedPosition { run: export.run.clone(), number: export.queue.lock().last };
        let start =
            after.filter(|mark| mark.run == latest.run && mark.number <= latest.number).unwrap_or(latest);
        let pass_on = || {
            let mut number = start.number;
            while let Some(items) = export.after(number, &bell).filter(|_| is_open.load(Ordering::Relaxed)) {
                let name = || {
                    let host =
                        self.trusted(&host.id).ok().filter(|host| self.shows(host, target) == Ok(true))?;
                    Some(self.name_of(target, Some(&host)).ok()?.0)
                };
                let Some(from_name) = (if items.is_empty() { Some(String::new()) } else { name() }) else {
                    self.lock().end_exports(|other| std::ptr::eq(other, &*export));
                    break;
                };
                for item in items {
                    let item = Item { from_name: from_name.clone(), ..item };
                    write(socket, &item)?;
                    number = item.number;
                }
                bell.wait(None);
            }
            Ok(())
        };
        stream(socket, &start, pass_on, || {
            is_open.store(false, Ordering::Relaxed);
            if export.after(u64::MAX, &bell).is_some() {
                export.set_reader(None);
            }
            bell.ring();
        })
    }

    pub(super) fn find_export(&self, host: &Host, target: &SessionKey) -> Result<Arc<Export>, DaemonRefusal> {
        if !self.shows(host, target)? {
            self.lock().end_exports(|export| export.is_for(host) && export.target == *target);
            return Err(not_found(target));
        }
        let cwd = self.directory_of(target)?.flatten();
        let mut tails = self.tails();
        tails.catch_up(self, target);
        let mut core = self.lock();
        if let Some(earlier) = core.exports.iter().find(|each| each.is_for(host) && each.target == *target) {
            return Ok(earlier.clone());
        }
        let is_full =
            |core: &Core| core.exports.iter().filter(|each| each.is_for(host)).count() >= MAX_PER_HOST;
        if is_full(&core) {
            core.end_exports(|each| each.is_for(host) && !each.is_read());
        }
        if is_full(&core) {
            return Err(DaemonRefusal::new(
                DaemonCode::QueueFull,
                format!("a host can follow {MAX_PER_HOST} sessions"),
            ));
        }
        let export = Arc::new(Export {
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
        core.exports.push(export.clone());
        Ok(export)
    }
}
