//! A session that has been read once, and whose events can be fetched again.

use baton_session::{
    Body, Change, Entry, EntryKind, Event, EventId, EventLoader, EventLocation, Outcome, Outline,
    OutlineBuilder, Span, ToolResult,
};

use super::log::as_task;
use super::summary::earlier_dir;
use super::{DecodedItem, ItemValue, ModelCalls, Records, Summary};
use crate::read::json::{Json, with_parsed, with_sound_parsed};
use crate::{Error, Source, TurnLabel};

pub struct Transcript {
    pub summary: Summary,
    pub outline: Outline,
    pub bodies: Loader,
    pub calls: ModelCalls,
}

/// Fetches events by their place.
pub struct Loader {
    source: Source,
    records: Box<dyn Records>,
    /// The last record, since neighbouring events often share one.
    decoded: Option<(Span, Vec<DecodedItem>)>,
    /// As in the [`Summary`].
    earlier_dirs: Vec<(EventId, String)>,
}

impl Source {
    pub fn open(&self) -> Result<Transcript, Error> {
        self.open_with(&mut |_| {})
    }

    /// `observe` sees all that is read, the events that were rewound included.
    pub fn open_with(&self, observe: &mut dyn FnMut(Change)) -> Result<Transcript, Error> {
        let mut builder = OutlineBuilder::default();
        let reading = self.read(None, &mut |change| {
            builder.apply(&change);
            observe(change);
        })?;
        let (summary, calls, mut outline) = (reading.summary, reading.calls, builder.finish());
        let mut bodies = Loader { earlier_dirs: summary.earlier_dirs.clone(), ..self.loader()? };
        // A relative path meant another file before the session moved.
        for entry in &mut outline.entries {
            if matches!(entry.detail, EntryKind::FileChange { .. } | EntryKind::Shell(_))
                && summary.earlier_dir(entry.id).is_some()
            {
                let event = bodies.load(entry)?;
                entry.update(&event.body);
            }
        }
        Ok(Transcript { summary, outline, bodies, calls })
    }

    pub fn loader(&self) -> Result<Loader, Error> {
        Ok(Loader { source: self.clone(), records: self.records()?, decoded: None, earlier_dirs: Vec::new() })
    }
}

impl Loader {
    /// The event at `place`. A result that has a record of its own comes as a call with no name.
    pub fn at(&mut self, place: EventLocation) -> Result<Event, Error> {
        Ok(self.item(place)?.into_event())
    }

    /// What the record at `place` says of itself.
    pub fn label(&mut self, place: EventLocation) -> Result<TurnLabel, Error> {
        with_parsed(self.records.fetch(place.span)?, TurnLabel::of).ok_or_else(|| self.changed())
    }

    fn item(&mut self, place: EventLocation) -> Result<DecodedItem, Error> {
        if self.decoded.as_ref().is_none_or(|(span, _)| *span != place.span) {
            self.decoded = None;
            let mut text = self.records.fetch(place.span)?;
            let decode = |record: Json<'_>| self.source.format.decode(record, &self.source);
            let items = with_sound_parsed(&mut text, decode).or_else(|| with_parsed(text, decode));
            self.decoded = items.map(|items| (place.span, items));
        }
        let piece = place.piece as usize;
        // A record's only item has no neighbour to keep it for.
        let item = match self.decoded.take_if(|(_, items)| items.len() == 1) {
            Some((_, items)) => items.into_iter().nth(piece),
            None => self.decoded.as_ref().and_then(|(_, items)| items.get(piece)).cloned(),
        };
        item.ok_or_else(|| self.changed())
    }

    fn result(&mut self, place: EventLocation) -> Result<ToolResult, Error> {
        match self.item(place)?.value {
            ItemValue::Result(result) => Ok(result),
            ItemValue::Event(_) => Err(self.changed()),
        }
    }

    fn changed(&self) -> Error {
        Error::Changed { path: self.source.path().to_owned() }
    }
}

impl EventLoader for Loader {
    type Error = Error;

    fn load(&mut self, entry: &Entry) -> Result<Event, Error> {
        let mut event = self.at(entry.place)?;
        if matches!(entry.detail, EntryKind::Notice(_)) {
            event.body = as_task(event.body);
        }
        if event.body.kind() != entry.kind() {
            return Err(self.changed());
        }
        let Body::Tool(call) = &mut event.body else { return Ok(event) };
        if let Some(place) = entry.result_place {
            let inline = call.result.take().filter(|result| result.outcome == Outcome::Running);
            let started = entry.running_place.map(|place| self.result(place)).transpose()?.or(inline);
            let mut result = self.result(place)?;
            // Some agents repeat the first output at the end, and others give only the rest.
            if let Some(mut started) =
                started.filter(|it| !result.content.text.starts_with(it.content.text.trim_end()))
            {
                started.content.push_line(&result.content.text);
                result.content.text = started.content.text;
            }
            call.result = Some(result);
        }
        if let Some(directory) = earlier_dir(&self.earlier_dirs, entry.id) {
            call.action.resolve_paths(directory);
        }
        Ok(event)
    }
}
