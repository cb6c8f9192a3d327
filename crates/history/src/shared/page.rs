//! A session's events, a bounded page at a time. A cursor holds all that the next page needs.

use std::cell::Cell;

use baton_agents::Loader;
use baton_session::text::fingerprint;
use baton_session::{Entry, Event, EventLoader, Kind, Lineage};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::event::{ClippedEvent, FullEvent, PAGE_BYTES, WHOLE_PAGE_BYTES};
use super::policy::{Screened, Withheld};
use super::{Error, SharedSession, cursor};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    /// From 1, or from the end if it is negative.
    Position(i64),
    Cursor(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page<T = ClippedEvent> {
    pub events: Vec<T>,
    pub next_cursor: Option<String>,
    /// The first page fixes these three. What is appended later is not in the pages that follow.
    pub total_events: usize,
    pub snapshot: u64,
    pub captured_at: Timestamp,
    /// Events that were passed over: for their kind, their age, and their lack of a time.
    pub withheld: usize,
    pub outside_lookback: usize,
    pub undated: usize,
    /// In the page.
    pub secrets: usize,
    pub warnings: Vec<String>,
}

impl SharedSession {
    /// Up to `limit` events. With a limit of 1, the event may fill the page.
    pub fn page(&self, start: &Start, limit: usize, now: Timestamp) -> Result<Page, Error> {
        let mut page =
            self.fill(start, now, PAGE_BYTES, &|taken, _| taken < limit, &|position, event, agent| {
                let shown = ClippedEvent { agent, ..ClippedEvent::of(position, event, limit == 1) };
                let bytes = shown.bytes();
                (shown, bytes)
            })?;
        if !self.is_full() {
            page.events.iter_mut().for_each(|event| event.output = None);
        }
        Ok(page)
    }

    /// Events as they are, up to the position `last`. There is no next page after that.
    pub fn whole_page(&self, start: &Start, last: usize, now: Timestamp) -> Result<Page<FullEvent>, Error> {
        let reached = Cell::new(false);
        let is_wanted = |_, position| {
            reached.set(position > last);
            position <= last
        };
        let page = self.fill(start, now, WHOLE_PAGE_BYTES, &is_wanted, &FullEvent::of)?;
        Ok(Page { next_cursor: page.next_cursor.filter(|_| !reached.get()), ..page })
    }

    /// `is_wanted` gets the number of events so far, and the next one's position.
    fn fill<T>(
        &self,
        start: &Start,
        now: Timestamp,
        most_bytes: usize,
        is_wanted: &dyn Fn(usize, usize) -> bool,
        render: &dyn Fn(usize, Event, Option<String>) -> (T, usize),
    ) -> Result<Page<T>, Error> {
        let Screened { summary, outline, mut bodies, times, withheld } = self.open()?;
        let policy = self.policy.as_ref().map(|policy| policy.mark);
        let (subject, all) =
            (format!("{} {policy:?}", self.profile.session.reference()), &outline.entries[..]);
        // For another host, no hash rests on text or its length: it could be used to test a guess.
        let timing = |end: usize| policy.map(|_| fingerprint(&times[..end]));
        let mark_of = |entries: &[Entry], next, loader: &mut Loader| {
            timing(entries.len()).map_or_else(|| mark_of(entries, next, loader), Ok)
        };
        let (first, entries, captured_at) = match start {
            Start::Position(position) => (index_of(*position, all.len())?, all, now),
            Start::Cursor(text) => {
                let [next, end, second, mark] = cursor::decode(&subject, text)?;
                let captured_at = Timestamp::from_second(second.cast_signed()).ok().filter(|_| next < end);
                let captured_at = captured_at.ok_or(Error::InvalidCursor)?;
                let entries = all.get(..end as usize).ok_or(Error::SourceChanged)?;
                if mark != mark_of(entries, next as usize, &mut bodies.loader)? {
                    return Err(Error::SourceChanged);
                }
                (next as usize, entries, captured_at)
            }
        };
        let mut page = Page {
            events: Vec::new(),
            next_cursor: None,
            total_events: entries.len(),
            snapshot: timing(entries.len()).unwrap_or_else(|| shape_of(entries)),
            captured_at: Timestamp::from_second(captured_at.as_second()).unwrap_or(captured_at),
            withheld: 0,
            outside_lookback: 0,
            undated: 0,
            secrets: 0,
            warnings: self.reported(summary.warnings),
        };
        let own = &summary.session.agent;
        let authors = Lineage::credit(summary.lineage.as_ref(), all, own);
        let (mut next, mut used) = (first, 0);
        while let Some(entry) = entries.get(next).filter(|_| is_wanted(page.events.len(), next + 1)) {
            match withheld[next] {
                Some(Withheld::ByKind) => page.withheld += 1,
                Some(Withheld::OutsideLookback) => page.outside_lookback += 1,
                Some(Withheld::Undated) => page.undated += 1,
                None => {
                    let agent = (authors[next] != own).then(|| authors[next].to_owned());
                    let (shown, bytes) = render(next + 1, self.shown(bodies.load(entry)?), agent);
                    used += bytes;
                    if used > most_bytes && !page.events.is_empty() {
                        break;
                    }
                    page.events.push(shown);
                }
            }
            next += 1;
        }
        if next < entries.len() {
            let mark = mark_of(entries, next, &mut bodies.loader)?;
            let numbers = [next as u64, entries.len() as u64, captured_at.as_second().cast_unsigned(), mark];
            page.next_cursor = Some(cursor::encode(&subject, &numbers));
        }
        Ok(Page { secrets: bodies.redactor.secrets(), ..page })
    }
}

fn index_of(position: i64, total: usize) -> Result<usize, Error> {
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    match position {
        ..=-1 => Ok(total.saturating_sub(distance)),
        1.. if distance <= total.max(1) => Ok(distance - 1),
        _ => Err(Error::NoSuchEvent { position, total }),
    }
}

/// It leaves out what a running session still fills in: calls, and the last event.
fn shape_of(entries: &[Entry]) -> u64 {
    let shape = |(index, entry): (usize, &Entry)| {
        let is_settled = entry.kind() != Kind::Tool && index + 1 < entries.len();
        (entry.id, entry.kind(), is_settled.then_some(entry.size))
    };
    fingerprint(&entries.iter().enumerate().map(shape).collect::<Vec<_>>())
}

/// Changes if the events are no longer those that the pages before `next` came from.
fn mark_of(entries: &[Entry], next: usize, bodies: &mut Loader) -> Result<u64, Error> {
    let mut said = Vec::new();
    for entry in [entries.first(), entries[..next].last()].into_iter().flatten() {
        said.push(fingerprint(bodies.load(entry)?.body.text()));
    }
    Ok(fingerprint(&(shape_of(entries), said)))
}
