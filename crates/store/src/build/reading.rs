//! A source's turns as they are now, redacted.
//!
//! An agent's call and its result are one turn. A log keeps one turn for each of its records, with its
//! own numbers and times.

use std::path::Path;
use std::rc::Rc;

use baton_agents::{Loader, LogKind, Source, Summary};
use baton_os::FileError;
use baton_session::text::{decode, is_utf16, rfc3339};
use baton_session::{
    Action, Body, Change, Entry, EventLoader, EventLocation, OutlineBuilder, Redactor, SubagentChange,
};
use baton_state::Env;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Error;
use crate::agents_handoff::hashing;
use crate::format::disk;
use crate::format::kept_turn::KeptTurn;
use crate::format::manifest::SourceMark;
use crate::format::scratch::Scratch;
use crate::format::turn::{CallEnding, Class, Turn};

/// Well within what JavaScript counts exactly.
const MAX_SEQ: i64 = 1 << 50;

pub(crate) struct Reading {
    pub source: Source,
    pub summary: Summary,
    /// A log's `seq` is its own, or else its line. An agent's is 0.
    pub turns: Vec<KeptTurn>,
    /// Where in the source each turn's last record starts.
    pub offsets: Vec<u64>,
    /// It knows every secret that the turns gave away.
    pub redactor: Redactor,
    pub raw_sha256: String,
    pub bytes: u64,
    pub has_bad_lines: bool,
    pub thread: Option<String>,
    pub subagent_changes: Vec<SubagentChange>,
}

/// `name` is a file, or a session as other commands take it.
pub(crate) fn locate(env: &Env, name: &str) -> Result<Source, Error> {
    use baton_history::Error::{Agents, NoSuchFile, NotFound};
    let path = env.resolve(Path::new(name));
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
        return Err(Error::NoTurns { path });
    }
    baton_history::resolve(env, name).map_err(|error| match error {
        NoSuchFile { .. } | NotFound { .. } => Error::NoSource { name: name.to_owned() },
        Agents(baton_agents::Error::UnknownFormat { path }) => unreadable(&path),
        other => other.into(),
    })
}

fn unreadable(path: &Path) -> Error {
    let mut is_json = true;
    let read = hashing::each_line(path, u64::MAX, |line, _| {
        let is_settled = line.ends_with(b"\n") && !line.trim_ascii().is_empty();
        is_json &= !is_settled || baton_agents::lenient_json(line).is_some();
    });
    if read.is_ok() && !is_json && path.extension().is_some_and(|extension| extension == "jsonl") {
        return Error::BadLines { path: path.to_owned(), details: "no turn could be read".to_owned() };
    }
    Error::NoTurns { path: path.to_owned() }
}

impl Reading {
    pub fn of(env: &Env, source: Source, scratch: Rc<Scratch>) -> Result<Self, Error> {
        let path = source.path().to_owned();
        // Before the turns, so that what is appended meanwhile counts as a change next time. A session
        // in a database has no bytes of its own.
        let hashed = (source.is_plain_file() && path.is_file()).then(|| hashing::source(&path, u64::MAX));
        let hashed = hashed.transpose().map_err(FileError::at("read", &path))?;

        let (mut live, mut all) = (OutlineBuilder::default(), OutlineBuilder::default());
        let read = source.read(None, &mut |change| {
            live.apply(&change);
            if !matches!(change, Change::Retract(_) | Change::Detach(_)) {
                all.apply(&change);
            }
        })?;
        let (live, all) = (live.finish().entries, all.finish().entries);
        if all.iter().map(|it| u64::from(it.size) + u64::from(it.result_size)).sum::<u64>()
            > disk::MAX_FILE / 2
        {
            return Err(Error::TooLarge { path, most: disk::MAX_FILE >> 21 });
        }
        let mut reading = Self {
            has_bad_lines: source.log_kind() == Some(LogKind::Json) && read.has_damage(),
            summary: read.summary,
            turns: Vec::new(),
            offsets: Vec::new(),
            redactor: Redactor::default(),
            raw_sha256: String::new(),
            bytes: 0,
            thread: None,
            subagent_changes: Vec::new(),
            source,
        };
        let mut loader = reading.source.loader()?;
        match reading.source.log_kind() {
            Some(_) => reading.read_log(&live, &mut loader, &scratch)?,
            None => reading.read_session(&all, &live, &mut loader, &scratch)?,
        }
        (reading.raw_sha256, reading.bytes) = match hashed {
            Some(hashed) => hashed,
            None => (hash_as_json(&reading.turns)?, 0),
        };
        if let Some(agent) = reading.source.agent() {
            let sources = agent.discover(env).sources;
            reading.source.learn_from_relatives(&reading.summary, &sources, &mut reading.redactor);
        }
        reading.subagent_changes =
            baton_history::subagent_changes(env, &reading.source, &mut reading.summary);
        reading.subagent_changes.iter_mut().for_each(|change| reading.redactor.text(&mut change.path));
        Ok(reading)
    }

    fn read_session(
        &mut self,
        all: &[Entry],
        live: &[Entry],
        loader: &mut Loader,
        scratch: &Rc<Scratch>,
    ) -> Result<(), Error> {
        for entry in all {
            let event = loader.load(entry)?;
            let ts = event.at.map(rfc3339).unwrap_or_default();
            let rewound = live.binary_search_by_key(&entry.id, |it| it.id).is_err();
            let turn = Turn { ts, rewound, ..Turn::of(self.redacted(event.body)) };
            self.turns.push(KeptTurn::new(turn.keyed(), scratch));
            self.offsets.push(entry.result_place.unwrap_or(entry.place).span.offset);
        }
        Ok(())
    }

    fn read_log(
        &mut self,
        entries: &[Entry],
        loader: &mut Loader,
        scratch: &Rc<Scratch>,
    ) -> Result<(), Error> {
        let path = self.source.path();
        let starts = line_starts(path).map_err(FileError::at("read", path))?;
        let mut places: Vec<EventLocation> =
            entries.iter().flat_map(|entry| [Some(entry.place), entry.result_place]).flatten().collect();
        places.sort_by_key(|place| (place.span.offset, place.piece));
        for place in places {
            let (event, label) = (loader.at(place)?, loader.label(place)?);
            let mut turn = logged(self.redacted(event.body));
            if turn.text.trim().is_empty() {
                continue;
            }
            turn.text += &label.trailing;
            let line = starts.partition_point(|start| *start <= place.span.offset).saturating_sub(1);
            turn.seq = label.seq.filter(|seq| (0..MAX_SEQ).contains(seq)).unwrap_or(line as i64);
            turn.ts = label.time.or(event.at.map(rfc3339)).unwrap_or_default();
            self.thread = self.thread.take().or(label.thread);
            self.turns.push(KeptTurn::new(turn.keyed(), scratch));
            self.offsets.push(place.span.offset);
        }
        Ok(())
    }

    /// By what the event alone gives away, so that its key does not depend on its neighbours.
    fn redacted(&mut self, body: Body) -> Body {
        let (mut alone, mut clean) = (Redactor::default(), body.clone());
        alone.event(&mut clean);
        if alone.secrets() > 0 {
            self.redactor.event(&mut { body });
        }
        clean
    }

    pub fn mark(&self) -> SourceMark {
        let session = &self.summary.session;
        let path = || self.source.path().to_string_lossy().into_owned();
        SourceMark {
            reference: if self.source.is_in_store() { session.reference() } else { path() },
            bytes: self.bytes,
            turns: self.turns.len(),
            settled: self.keys_before(self.turns.len()),
            last: self.turns.last().map(|turn| turn.key.clone()).unwrap_or_default(),
            is_behind: false,
            stamp: None,
        }
    }

    /// A hash of the keys before that of the `count`th turn.
    pub fn keys_before(&self, count: usize) -> String {
        let keys = self.turns.iter().take(count.saturating_sub(1)).map(|turn| turn.key.as_str());
        hashing::sha256(keys.collect::<String>())
    }
}

/// The hash of the turns as one JSON array.
fn hash_as_json(turns: &[KeptTurn]) -> Result<String, FileError> {
    let mut hasher = Sha256::new_with_prefix("[");
    for (index, turn) in turns.iter().enumerate() {
        hasher.update(if index == 0 { "" } else { "," });
        hasher.update(serde_json::json!(turn.load()?).to_string());
    }
    Ok(hashing::hex(hasher.chain_update("]")))
}

/// A log's own words stay as they are, where it names no tool and no arguments.
fn logged(body: Body) -> Turn {
    match &body {
        Body::Tool(call) if call.action == Action::Other => match (&call.input, &call.result) {
            (Value::String(input), result) => {
                let output =
                    result.iter().map(|result| result.content.text.as_str()).filter(|it| !it.is_empty());
                Turn::plain(
                    Class::Tool,
                    Vec::from_iter([input.as_str()].into_iter().chain(output)).join("\n"),
                )
            }
            (Value::Null, Some(result)) => Turn {
                result: Some(CallEnding::of(result)),
                ..Turn::plain(Class::Tool, result.content.text.clone())
            },
            _ => Turn::of(body),
        },
        _ => Turn::of(body),
    }
}

/// In the text as the readers see it, which is UTF-8.
fn line_starts(path: &Path) -> std::io::Result<Vec<u64>> {
    let (mut starts, mut is_wide) = (Vec::new(), false);
    hashing::each_line(path, u64::MAX, |line, start| {
        is_wide |= start == 0 && is_utf16(line);
        starts.push(start);
    })?;
    if is_wide {
        let bytes = std::fs::read(path)?;
        starts =
            [0].into_iter().chain(decode(&bytes).match_indices('\n').map(|(at, _)| at as u64 + 1)).collect();
    }
    Ok(starts)
}
