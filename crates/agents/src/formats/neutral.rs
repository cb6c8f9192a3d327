//! baton's own form of a session, which bundles carry: a header, then one event to a line.

use std::io::{self, Write};
use std::path::Path;

use baton_os::fs::Stat;
use baton_session::{Action, Body, Event, NoticeKind, Outcome, Session};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::read::json::Json;
use crate::read::{self, DecodedItem, Fold, Format, Log};
use crate::{Error, Source};

struct Neutral;

#[derive(Default, Serialize, Deserialize)]
struct Events;

pub fn write_header(out: &mut impl Write, session: &Session) -> io::Result<()> {
    let Session { id, agent, cwd, title, started_at, updated_at, branch, model, .. } = session;
    let session = json!({
        "id": id, "agent": agent, "cwd": cwd, "title": title,
        "started_at": started_at, "updated_at": updated_at, "branch": branch, "model": model,
    });
    writeln!(out, "{{\"session\":{session}}}")
}

pub fn write_event(out: &mut impl Write, event: &Event) -> io::Result<()> {
    serde_json::to_writer(&mut *out, event)?;
    out.write_all(b"\n")
}

/// The session in the file at `path`, which was taken out of the file at `shown_as`.
pub fn source(path: &Path, shown_as: &Path) -> Result<Source, Error> {
    let (_, stat) = Stat::at(path).map_err(Error::read(path))?;
    let part = Some(shown_as.to_string_lossy().into_owned());
    Ok(Source { id: None, part, ..Source::new(&Neutral, None, "bundle", path.to_owned()) }.with_file(stat))
}

impl Format for Neutral {
    fn name(&self) -> &'static str {
        "bundle"
    }

    fn label(&self) -> &'static str {
        "a bundle"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.has("session")
    }

    fn decode(&self, record: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        if record.has("session") {
            return Vec::new();
        }
        let Event { at, body } = known(record.to_value()).unwrap_or_else(|| Event {
            at: record.time("at"),
            body: Body::notice(
                NoticeKind::Message,
                record.string("text").unwrap_or_else(|| record.display()),
            ),
        });
        vec![DecodedItem { at, ..body.into() }]
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<Events>(saved)
    }
}

/// A later baton may write actions, outcomes and notices that this one does not know. Each is read as the
/// one that claims least: any other call, no final result, and a message that is only data.
fn known(mut event: Value) -> Option<Event> {
    fn replace_unknown<T: DeserializeOwned>(event: &mut Value, pointer: &str, neutral: Value) {
        if let Some(value) = event.pointer_mut(pointer).filter(|value| T::deserialize(&**value).is_err()) {
            *value = neutral;
        }
    }
    Event::deserialize(&event).ok().or_else(|| {
        replace_unknown::<Action>(&mut event, "/action", json!(Action::Other));
        replace_unknown::<Outcome>(&mut event, "/result/outcome", json!(Outcome::Running));
        replace_unknown::<NoticeKind>(&mut event, "/notice", json!(NoticeKind::Message));
        serde_json::from_value(event).ok()
    })
}

impl Fold for Events {
    fn record(&mut self, record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        if !items.is_empty() {
            return log.add_all(items);
        }
        let (session, path) = (record.get("session"), log.source.part.clone());
        let header = log.header();
        (header.id, header.agent, header.path) = (session.string("id"), session.string("agent"), path);
        (header.cwd, header.title, header.branch) =
            (session.string("cwd"), session.string("title"), session.string("branch"));
        header.saw_model(session.text("model"));
        header.saw_time(session.time("started_at"));
        header.saw_time(session.time("updated_at"));
    }
}
