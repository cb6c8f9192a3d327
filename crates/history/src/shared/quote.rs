//! What is made from a whole session: its brief, its opening words, and a copy of what may be seen.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use baton_agents::{Source, neutral};
use baton_session::text::{clip_middle, one_line};
use baton_session::{Brief, Entry, EntryKind, EventLoader, Kind, NoticeKind, Outline};
use serde::{Deserialize, Serialize};

use super::policy::{Screened, Withheld, strip_brief};
use super::{Error, SharedSession, View};

/// For each text of a brief.
const QUOTE_BYTES: usize = 4 << 10;
/// For each of its lists.
const ITEMS_NAMED: usize = 100;
const PREVIEW_CHARS: usize = 120;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Briefing {
    pub brief: Brief,
    pub total_events: usize,
    pub secrets: usize,
    /// How many of its texts were shortened.
    pub clipped: usize,
    pub warnings: Vec<String>,
}

impl View {
    pub fn brief(&self, shared: &SharedSession) -> Result<Briefing, Error> {
        let Screened { mut summary, outline, mut bodies, withheld, .. } = shared.open()?;
        let mut changes = crate::subagent_changes(&self.env, &shared.source, &mut summary);
        changes.retain(|change| {
            self.policy.as_ref().is_none_or(|policy| policy.is_in_window(&summary.session.agent, change.at))
        });
        // A brief passes over housekeeping, and the other events keep their positions.
        let mut shown = outline.clone();
        for (entry, withheld) in shown.entries.iter_mut().zip(withheld) {
            if withheld.is_some_and(Withheld::is_by_time) {
                entry.detail = EntryKind::Notice(NoticeKind::Info);
            }
        }
        let brief = Brief::of(&shown, summary.session.cwd.as_deref(), &changes, &mut bodies)?;
        let mut brief = if shared.is_full() { brief } else { strip_brief(brief) };
        brief.edit_text(&mut |text| bodies.redactor.text(text));
        let clipped = shorten_brief(&mut brief);
        let (total_events, secrets) = (outline.entries.len(), bodies.redactor.secrets());
        Ok(Briefing { brief, total_events, secrets, clipped, warnings: shared.reported(summary.warnings) })
    }
}

/// Bounds a redacted brief for a model, and returns how many of its texts were clipped. Of a plan the
/// next steps stay, and of files and commits the latest.
pub fn shorten_brief(brief: &mut Brief) -> usize {
    let keep_latest = |files: &mut Vec<String>, more: &mut usize| {
        *more = more.saturating_add(files.drain(..files.len().saturating_sub(ITEMS_NAMED)).count());
    };
    keep_latest(&mut brief.files_changed, &mut brief.more_files_changed);
    if let Some(check) = &mut brief.last_check {
        keep_latest(&mut check.files_changed_after, &mut check.more_files_changed_after);
    }
    let later = brief.open_items.drain(brief.open_items.len().min(ITEMS_NAMED)..).count();
    brief.more_open_items = brief.more_open_items.saturating_add(later);
    let mut clipped = usize::from(brief.commits.len() > ITEMS_NAMED);
    brief.commits.drain(..brief.commits.len().saturating_sub(ITEMS_NAMED));
    brief.edit_text(&mut |text| clipped += usize::from(clip_middle(text, QUOTE_BYTES)));
    clipped
}

impl SharedSession {
    /// The start of the first prompt that may be seen. It is redacted before it is cut.
    pub fn preview(&self) -> Result<Option<String>, Error> {
        if !self.is_full() {
            return Ok(None);
        }
        let Screened { outline: Outline { entries, .. }, mut bodies, withheld, .. } = self.open()?;
        let is_shown = |index: &usize| entries[*index].is_request() && withheld[*index].is_none();
        let Some(index) = (0..entries.len()).find(is_shown) else { return Ok(None) };
        let prompt = bodies.load(&entries[index])?;
        Ok(Some(one_line(prompt.body.text(), PREVIEW_CHARS)))
    }

    /// A source of only the events that may be seen, to make a bundle of, and how many it lacks. It is
    /// the session itself if a bundle would drop the rest anyway, and otherwise a file at `path`.
    pub fn excerpt(&self, path: &Path) -> Result<(Source, usize), Error> {
        let Screened { outline, mut bodies, withheld, .. } = self.open()?;
        let events = || outline.entries.iter().zip(&withheld);
        let is_missed = |(entry, withheld): &(&Entry, &Option<Withheld>)| {
            withheld.is_some() && entry.kind() != Kind::Reasoning
        };
        let missed = events().filter(is_missed).count();
        if missed == 0 && self.policy.as_ref().is_none_or(|policy| policy.shows_title(&self.profile.session))
        {
            return Ok((self.source.clone(), 0));
        }
        let failed = || baton_os::FileError::at("write", path);
        let mut out = BufWriter::new(File::create(path).map_err(failed())?);
        neutral::write_header(&mut out, &self.profile.session).map_err(failed())?;
        for (entry, _) in events().filter(|(_, withheld)| withheld.is_none()) {
            neutral::write_event(&mut out, &self.shown(bodies.load(entry)?)).map_err(failed())?;
        }
        out.flush().map_err(failed())?;
        Ok((neutral::source(path, path)?, missed))
    }
}
