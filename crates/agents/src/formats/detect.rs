//! Tells a file's format from its first records.

use std::path::Path;

use baton_os::fs::{FileKind, Stat};
use baton_session::Span;

use super::handoff_json::ForeignHandoffJson;
use super::json_log::JsonLog;
use super::text_log::TextLog;
use crate::read::json::Json;
use crate::read::{Files, Format, Interest, MAX_RECORD, NOT_JSON, Records, Visitor};
use crate::{Agent, Error, Source};

/// With no sign of an agent in this many, the rest of the file is not read.
const ENOUGH_RECORDS: usize = 200;

impl Source {
    /// A transcript, export or log anywhere on disk. Its format is told from its content.
    pub fn from_file(path: &Path) -> Result<Self, Error> {
        let (kind, stat) = Stat::at(path).map_err(Error::read(path))?;
        if kind != FileKind::File || stat.len == 0 {
            let reason = if kind == FileKind::File { "it is empty" } else { "it is not a regular file" };
            return Err(Error::read(path)(std::io::Error::other(reason)));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = name.trim_end_matches(".zst");
        let key = stem.rsplit_once('.').map_or(stem, |(stem, _)| stem);
        let format = detect(path)?;
        tracing::debug!(path = %path.display(), format = format.label(), "told the format of a file");
        let source = Self::new(format, None, key, path.to_owned());
        Ok(Self { id: None, ..source }.with_file(stat))
    }
}

fn detect(path: &Path) -> Result<&'static dyn Format, Error> {
    if TextLog::opens(path)? {
        return Ok(&TextLog);
    }
    let mut sniffer = Sniffer::default();
    Files::new([(path.to_owned(), None)]).scan(&mut Vec::new(), &mut sniffer)?;
    let is_over = |limit| path.metadata().is_ok_and(|found| found.len() > limit);
    let too_large = |what, limit| Err(Error::too_large(path, what, limit));
    match sniffer {
        Sniffer { agent: Some(agent), .. } => Ok(agent.0.reader),
        Sniffer { seen: 1, is_handoff_json: true, .. } if is_over(ForeignHandoffJson::MAX_BYTES) => {
            too_large("a handoff.json", ForeignHandoffJson::MAX_BYTES)
        }
        Sniffer { .. } if ForeignHandoffJson::opens(path)? => Ok(&ForeignHandoffJson),
        Sniffer { is_log: true, .. } => Ok(&JsonLog),
        Sniffer { seen: 1, .. } if is_over(MAX_RECORD) => too_large("a line or a JSON document", MAX_RECORD),
        Sniffer { syntax_error: Some(reason), .. } => Err(Error::read(path)(std::io::Error::other(reason))),
        Sniffer { .. } => Err(Error::UnknownFormat { path: path.to_owned() }),
    }
}

#[derive(Default)]
struct Sniffer {
    agent: Option<Agent>,
    is_log: bool,
    is_handoff_json: bool,
    seen: usize,
    syntax_error: Option<String>,
}

impl Visitor for Sniffer {
    fn record(&mut self, _span: Span, record: Json<'_>) {
        self.seen += 1;
        // A newer format often borrows the fields of an older one, so it is asked first.
        let owner = || Agent::ALL.iter().copied().rfind(|agent| agent.0.reader.recognises(record));
        self.agent = self.agent.or_else(owner);
        self.is_log |= JsonLog.recognises(record);
        self.is_handoff_json |= ForeignHandoffJson.recognises(record);
    }

    fn damage(&mut self, message: String, _is_provisional: bool) {
        self.seen += usize::from(!message.contains("UTF-8"));
        self.syntax_error = message.find(NOT_JSON).map(|at| message[at..].to_owned());
    }

    fn interest(&self) -> Interest {
        if self.agent.is_some() || self.seen > ENOUGH_RECORDS { Interest::None } else { Interest::All }
    }
}
