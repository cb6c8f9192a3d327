//! Bringing one session's copy up to date, without ever losing what the copy has.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_agents::{LogInventory, RawLog, Source, SourceMetadata};
use baton_session::Session;

use super::layout::{self, EARLIER, FORGOTTEN, FORMAT, MANIFEST, UNFINISHED};
use super::manifest::{Manifest, Member, Origin};
use super::pack::Packer;
use super::{Error, copy, frames};

pub(super) enum SaveOutcome {
    Added,
    Updated,
    /// The source has lost something and gained something. The copy from before is at this path.
    Diverged(PathBuf),
    Unchanged,
    /// The source has lost something and gained nothing, so the copy was left alone.
    SourceShrank,
}

pub(super) struct Saved {
    pub outcome: SaveOutcome,
    /// Bytes that were compressed, and what they came to.
    pub plain: u64,
    pub stored: u64,
}

/// The caller holds the lock. A session that was forgotten comes back. Unless the copy
/// `is_trusted`, all of it is checked against the source.
pub(super) fn save(
    folder: &Path,
    source: &Source,
    session: &Session,
    is_trusted: bool,
) -> Result<Saved, Error> {
    let was_forgotten = folder.join(FORGOTTEN).exists();
    if was_forgotten {
        layout::remove_where(folder, |name| name != FORGOTTEN)?;
    }
    if layout::names(folder)?.is_empty() {
        baton_os::fs::open_private(&folder.join(UNFINISHED))?;
    }
    let old = previous(folder)?;
    let mut packer = Packer::new(folder, is_trusted)?;
    let (new, has_diverged) = match draft(folder, &mut packer, source, session, old.as_ref()) {
        Ok(Some(draft)) => draft,
        refused => {
            let undone = packer.undo();
            return refused.and(undone).map(|()| Saved {
                outcome: SaveOutcome::SourceShrank,
                plain: 0,
                stored: 0,
            });
        }
    };
    let outcome = match &old {
        None => SaveOutcome::Added,
        Some(old) if has_diverged => {
            let paths = (1..).map(|number| folder.join(format!("{EARLIER}{number}.json")));
            let path = paths.into_iter().find(|path| !path.exists()).unwrap_or_default();
            old.write(&path)?;
            SaveOutcome::Diverged(path)
        }
        Some(old) if reads_alike(old, &new) => SaveOutcome::Unchanged,
        Some(_) => SaveOutcome::Updated,
    };
    if old.as_ref() != Some(&new) {
        new.write(&folder.join(MANIFEST))?;
    }
    if was_forgotten {
        layout::remove(&folder.join(FORGOTTEN))?;
    }
    sweep(folder)?;
    Ok(Saved { outcome, plain: packer.plain, stored: packer.stored })
}

/// Without a manifest nobody can tell what the files are worth, so they are set aside and not swept.
fn previous(folder: &Path) -> Result<Option<Manifest>, Error> {
    match Manifest::read(&folder.join(MANIFEST)) {
        Ok(None) if folder.join(UNFINISHED).exists() => Ok(None),
        Ok(None) | Err(Error::Damaged { .. }) => set_aside(folder).map(|()| None),
        other => other,
    }
}

fn set_aside(folder: &Path) -> Result<(), Error> {
    let names = layout::names(folder)?;
    let needed = needed(folder, names.iter().filter(|name| name.starts_with(EARLIER))).unwrap_or_default();
    let data = names.iter().filter(|name| name.ends_with(".zst") && !needed.contains(*name));
    data.chain(names.iter().filter(|name| *name == MANIFEST)).try_for_each(|name| {
        let path = folder.join(name);
        Ok(baton_os::fs::rename(&path, &folder.join(format!("{name}.damaged")))?)
    })
}

/// Writes the data. Returns its manifest and whether `old` must stay too, or `None` if `old` is better.
fn draft(
    folder: &Path,
    packer: &mut Packer<'_>,
    source: &Source,
    session: &Session,
    old: Option<&Manifest>,
) -> Result<Option<(Manifest, bool)>, Error> {
    let (old_logs, old_outputs) = old.map_or((&[][..], &[][..]), |old| (&old.logs, &old.external_outputs));
    let logs = pack_logs(packer, source.originals()?, old_logs)?;
    let only_grew = only_grew(old_logs, &logs);
    let now = inventory(folder, source, &logs, if only_grew && packer.is_trusted { old_logs } else { &[] })?;
    let mut has_diverged = false;
    if !only_grew {
        // What is missing from the copy itself cannot be lost again.
        let left: Vec<Member> =
            old_logs.iter().filter(|log| folder.join(&log.file).exists()).cloned().collect();
        let before = inventory(folder, source, &left, &[])?;
        let bytes = |logs: &[Member]| logs.iter().map(Member::plain).sum::<u64>();
        let has_shrunk = !now.is_edited_in_place && bytes(&logs) < bytes(&left);
        has_diverged = has_shrunk || now.damaged > before.damaged || before.has_more_than(&now);
        if has_diverged && !now.has_more_than(&before) {
            return Ok(None);
        }
    }
    let external_outputs = pack_external_outputs(packer, now, old_outputs)?;
    let SourceMetadata { key, id, title, cwd, parent, modified, size } = source.metadata();
    // These come from side files, which can go before the session does.
    let title = title.or_else(|| old?.source.title.clone());
    let cwd = cwd.or_else(|| old?.source.cwd.clone());
    let (path, stamp) = (session.path.clone(), format!("{:016x}", source.stamp()));
    let manifest = Manifest {
        format: FORMAT,
        agent: session.agent.clone(),
        id: session.id.clone(),
        parent: session.parent.clone(),
        source: Origin { path, key, id, title, cwd, parent, modified, size, stamp },
        logs,
        external_outputs,
    };
    Ok(Some((manifest, has_diverged)))
}

/// A session's oldest files can be deleted while its newest goes on. Their copies stay in front.
fn pack_logs(packer: &mut Packer<'_>, originals: Vec<RawLog>, old: &[Member]) -> Result<Vec<Member>, Error> {
    let first = originals.first().and_then(|first| old.iter().position(|log| log.name == first.name));
    let (gone, rest) = old.split_at(first.unwrap_or(0));
    let (mut logs, mut rest) = (gone.to_vec(), rest.iter().collect::<Vec<_>>());
    for original in originals {
        let old = rest.iter().position(|log| log.name == original.name).map(|index| rest.remove(index));
        logs.push(packer.pack(original, old)?);
    }
    Ok(logs)
}

/// Output whose file has gone or shrunk stays as it was copied.
fn pack_external_outputs(
    packer: &mut Packer<'_>,
    inventory: LogInventory,
    old: &[Member],
) -> Result<Vec<Member>, Error> {
    let mut external_outputs: Vec<Member> =
        old.iter().filter(|old| !inventory.external_outputs.contains_key(&old.name)).cloned().collect();
    for (name, path) in inventory.external_outputs {
        let old = old.iter().find(|old| old.name == name);
        let file = File::open(&path).map_err(Error::io("read", &path))?;
        let len = file.metadata().map_err(Error::io("read", &path))?.len();
        external_outputs.push(match old {
            Some(old) if len < old.plain() => old.clone(),
            _ => packer.pack(RawLog { name, path, bytes: Box::new(file) }, old)?,
        });
    }
    external_outputs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(external_outputs)
}

/// Of a log that extends one in `known`, only the end is read.
fn inventory(
    folder: &Path,
    source: &Source,
    logs: &[Member],
    known: &[Member],
) -> Result<LogInventory, Error> {
    let open = |log: &Member| {
        let path = folder.join(&log.file);
        let known = known.iter().find(|known| known.file == log.file);
        let first = known.map_or(Ok(0), |known| frames::last_line(&File::open(&path)?, known));
        first
            .and_then(|first| copy::open(folder, log, first, &Arc::default()))
            .map_err(Error::io("read", &path))
    };
    Ok(source.inventory(logs.iter().map(open).collect::<Result<_, _>>()?)?)
}

/// A member keeps its file only if it was appended to.
fn only_grew(old: &[Member], new: &[Member]) -> bool {
    old.iter().all(|old| new.iter().any(|new| new.file == old.file))
}

fn reads_alike(old: &Manifest, new: &Manifest) -> bool {
    old.members().eq(new.members())
        && old.source.title == new.source.title
        && old.source.cwd == new.source.cwd
}

/// Removes what was replaced, and what a writer that was killed left.
fn sweep(folder: &Path) -> Result<(), Error> {
    let names = layout::names(folder)?;
    let needed = needed(folder, names.iter().filter(|name| *name == MANIFEST || name.starts_with(EARLIER)));
    let is_unneeded =
        |name: &str| name.ends_with(".zst") && needed.as_ref().is_some_and(|needed| !needed.contains(name));
    layout::remove_where(folder, |name| name.ends_with(".tmp") || name == UNFINISHED || is_unneeded(name))
}

/// The files that these manifests name, or `None` if one cannot be read.
fn needed<'a>(folder: &Path, manifests: impl Iterator<Item = &'a String>) -> Option<HashSet<String>> {
    let mut files = HashSet::new();
    for name in manifests {
        files.extend(Manifest::read(&folder.join(name)).ok()??.members().map(|member| member.file.clone()));
    }
    Some(files)
}
