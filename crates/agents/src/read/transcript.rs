//! A session that has been read once, and whose events can be fetched again.

use baton_session::{Bodies, Body, Entry, Event, Gist, Outline, OutlineBuilder, Place, Span};

use super::log::as_task;
use super::{Item, Piece, Records, Summary};
use crate::json::with_parsed;
use crate::{Error, Label, Source};

pub struct Transcript {
    pub summary: Summary,
    pub outline: Outline,
    pub bodies: Loader,
}

/// Fetches events by their place.
pub struct Loader {
    source: Source,
    records: Box<dyn Records>,
    /// The last record, since neighbouring events often share one.
    decoded: Option<(Span, Vec<Piece>)>,
}

impl Source {
    pub fn open(&self) -> Result<Transcript, Error> {
        let mut builder = OutlineBuilder::default();
        let summary = self.read(None, &mut |change| builder.apply(&change))?.summary;
        Ok(Transcript { summary, outline: builder.finish(), bodies: self.loader()? })
    }

    pub fn loader(&self) -> Result<Loader, Error> {
        Ok(Loader { source: self.clone(), records: self.records()?, decoded: None })
    }
}

impl Loader {
    /// The event at `place`. A result that has a record of its own comes as a call with no name.
    pub fn at(&mut self, place: Place) -> Result<Event, Error> {
        Ok(self.piece(place)?.into_event())
    }

    /// What the record at `place` says of itself.
    pub fn label(&mut self, place: Place) -> Result<Label, Error> {
        with_parsed(self.records.fetch(place.span)?, Label::of).ok_or_else(|| self.changed())
    }

    fn piece(&mut self, place: Place) -> Result<Piece, Error> {
        if self.decoded.as_ref().is_none_or(|(span, _)| *span != place.span) {
            let text = self.records.fetch(place.span)?;
            let pieces = with_parsed(text, |record| self.source.format.decode(record, &self.source));
            self.decoded = pieces.map(|pieces| (place.span, pieces));
        }
        let piece = self.decoded.as_ref().and_then(|(_, pieces)| pieces.get(place.piece as usize));
        piece.cloned().ok_or_else(|| self.changed())
    }

    fn changed(&self) -> Error {
        Error::Changed { path: self.source.path().to_owned() }
    }
}

impl Bodies for Loader {
    type Error = Error;

    fn load(&mut self, entry: &Entry) -> Result<Event, Error> {
        let mut event = self.at(entry.place)?;
        if matches!(entry.gist, Gist::Notice(_)) {
            event.body = as_task(event.body);
        }
        if event.body.kind() != entry.kind() {
            return Err(self.changed());
        }
        if let (Body::Tool(call), Some(place)) = (&mut event.body, entry.result_place) {
            let Item::Result(result) = self.piece(place)?.item else { return Err(self.changed()) };
            call.result = Some(result);
        }
        Ok(event)
    }
}
