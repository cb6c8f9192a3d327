//! A session's events, a bounded page at a time. A cursor holds all that the next page needs.

use baton_agents::{Loader, Transcript};
use baton_session::text::{clip_middle, fingerprint};
use baton_session::{Action, Bodies, Body, Entry, Event, Kind, NoticeKind, Outcome, ToolCall};
use jiff::Timestamp;

use super::redacted::{FOR_A_PAGE, Redacted, is_withheld};
use super::{Error, Visible, cursor};

/// Agents cut a tool's result at about 10,000 tokens.
const PAGE_BYTES: usize = 32 << 10;
/// What an event costs beside its text.
const EVENT_BYTES: usize = 200;
const TEXT_BYTES: usize = 8 << 10;
/// For a call's arguments, and for its output.
const TOOL_BYTES: usize = 1 << 10;

#[derive(Clone, Copy, Debug)]
pub enum Start<'a> {
    /// From 1, or from the end if it is negative.
    Position(i64),
    Cursor(&'a str),
}

#[derive(Clone, Debug, Default)]
pub struct Page {
    pub events: Vec<Shown>,
    pub next_cursor: Option<String>,
    /// The first page fixes these three. What is appended later is not in the pages that follow.
    pub total_events: usize,
    pub snapshot: u64,
    pub captured_at: Timestamp,
    pub withheld: usize,
    /// In the page, and in the events before it.
    pub secrets: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Shown {
    /// What `baton show --events` takes.
    pub position: usize,
    pub at: Option<Timestamp>,
    pub kind: Kind,
    pub notice: Option<NoticeKind>,
    /// Of a call, the tool's name and what it was called on.
    pub text: String,
    /// Of a call, if `text` does not say it all.
    pub input: Option<String>,
    pub output: Option<String>,
    pub outcome: Option<Outcome>,
    pub images: usize,
    pub is_clipped: bool,
}

impl Visible {
    /// Up to `limit` events. With a limit of 1, the event may fill the page.
    pub fn page(&self, start: Start<'_>, limit: usize, now: Timestamp) -> Result<Page, Error> {
        let Transcript { summary, outline, mut bodies } = self.source.open()?;
        let (subject, all) = (self.session.reference(), &outline.entries[..]);
        let (first, entries, captured_at) = match start {
            Start::Position(position) => (index_of(position, all.len())?, all, now),
            Start::Cursor(text) => {
                let [next, end, second, mark] = cursor::decode(&subject, text)?;
                let captured_at = Timestamp::from_second(second.cast_signed()).ok().filter(|_| next < end);
                let captured_at = captured_at.ok_or(Error::InvalidCursor)?;
                let entries = all.get(..end as usize).ok_or(Error::SourceChanged)?;
                if mark != mark_of(entries, next as usize, &mut bodies)? {
                    return Err(Error::SourceChanged);
                }
                (next as usize, entries, captured_at)
            }
        };
        let mut page = Page {
            total_events: entries.len(),
            snapshot: shape_of(entries),
            captured_at: Timestamp::from_second(captured_at.as_second()).unwrap_or(captured_at),
            warnings: summary.warnings,
            ..Page::default()
        };
        let mut bodies = Redacted::after(&entries[..first], bodies, FOR_A_PAGE)?;
        let (mut next, mut used) = (first, 0);
        while let Some(entry) = entries.get(next).filter(|_| page.events.len() < limit) {
            let event = bodies.load(entry)?;
            if is_withheld(entry) {
                page.withheld += 1;
            } else {
                let shown = Shown::of(next + 1, event, limit == 1);
                used += shown.bytes();
                if used > PAGE_BYTES && !page.events.is_empty() {
                    break;
                }
                page.events.push(shown);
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

impl Shown {
    /// `event` is already redacted.
    fn of(position: usize, Event { at, body }: Event, is_alone: bool) -> Self {
        let mut shown = Self {
            position,
            at,
            kind: body.kind(),
            notice: if let Body::Notice { notice, .. } = body { Some(notice) } else { None },
            text: body.text().to_owned(),
            input: None,
            output: None,
            outcome: None,
            images: body.images().len(),
            is_clipped: false,
        };
        let mut most = if is_alone { PAGE_BYTES } else { TEXT_BYTES };
        if let Body::Tool(call) = body {
            shown.text = format!("{}: {}", call.name, call.subject());
            let ToolCall { input, action, result, .. } = *call;
            let is_said = matches!(action, Action::Shell { .. } | Action::Read { .. });
            shown.input = (is_alone || !is_said).then(|| input.to_string());
            (shown.outcome, shown.output) =
                result.map(|result| (result.outcome, result.content.text)).unzip();
            most = if is_alone { PAGE_BYTES / 3 } else { TOOL_BYTES };
        }
        for text in std::iter::once(&mut shown.text).chain(&mut shown.input).chain(&mut shown.output) {
            shown.is_clipped |= clip_middle(text, most);
        }
        shown
    }

    /// As JSON, where a control character takes six.
    fn bytes(&self) -> usize {
        let texts = std::iter::once(&self.text).chain(&self.input).chain(&self.output);
        EVENT_BYTES
            + texts.map(|text| serde_json::Value::from(text.as_str()).to_string().len()).sum::<usize>()
    }
}
