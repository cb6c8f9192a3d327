//! What one session did to the subject's files, as whole lines.

use std::collections::HashMap;
use std::sync::LazyLock;

use baton_agents::{Error, Loader, Source, Summary, Transcript};
use baton_session::{
    Action, Body, CommitLink, Entry, EntryKind, EventLoader, FileChange, Redactor, Replacement, ToolCall,
    path, split_script,
};
use jiff::Timestamp;
use regex::Regex;

use super::BlameSubject;
use super::matching::{LineKey, keys};
use super::places::{Identity, Places};
use crate::Catalog;

/// How many events before an edit are searched for a reading of its file.
const LOOKBACK: usize = 300;

/// The number that agents put before each line of a file that they read.
static LINE_NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?m)^ *\d+(→|\t|\| ?|: )").ok());

pub(super) struct SessionWork {
    pub source: Source,
    pub summary: Summary,
    pub edits: Vec<LineEdit>,
    pub commits: Vec<CommitLink>,
}

/// One passage that a call wrote. It is empty if the call only shows that the file was changed.
#[derive(Default)]
pub(super) struct LineEdit {
    /// An index into the subject's files.
    pub file: usize,
    pub is_surely_the_file: bool,
    pub position: usize,
    pub at: Option<Timestamp>,
    /// The same call, or the same reply, may have gone on to commit it.
    pub may_have_committed: bool,
    /// It was made in the session that this one is a copy of.
    pub is_inherited: bool,
    pub passage: Passage,
}

#[derive(Clone, Default)]
pub(super) struct Passage {
    /// The lines that are not blank, each with whether it is new.
    pub lines: Vec<(LineKey, bool)>,
    /// It names what it replaces, so its new lines were surely not there. A whole file may repeat what was.
    pub is_replacement: bool,
    /// It was written in every place where the old text stood.
    pub is_repeated: bool,
}

impl SessionWork {
    pub fn read(
        catalog: &Catalog,
        source: &Source,
        Transcript { summary, outline, bodies, .. }: Transcript,
        redactor: Option<Redactor>,
        subject: &BlameSubject,
        places: &Places<'_>,
    ) -> Result<Self, Error> {
        let (entries, first_event) = (&outline.entries, catalog.first_unrepeated_event(&summary));
        let cwd = summary.session.cwd.as_deref();
        let mut reader =
            CallReader { entries, bodies, redactor, cwd, texts: HashMap::new(), looked_until: 0 };
        let mut commits = CommitLink::all(entries, &mut reader.bodies)?;
        commits.retain(|commit| entries[commit.event - 1].id >= first_event);
        let has_committed = commits.iter().any(|commit| subject.came_with(&commit.hash));
        let (mut edits, mut files_at) = (Vec::new(), HashMap::new());
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.id >= first_event) {
            for path in entry.written_paths(cwd) {
                let files: &Vec<_> =
                    files_at.entry(path.clone()).or_insert_with(|| places.files_at(&path, has_committed));
                let Some((first, _)) = files.first() else { continue };
                let call = reader.call_at(index)?;
                let at = call.as_ref().and_then(|(at, _)| *at);
                let action = call.map_or(Action::Other, |(_, call)| call.action);
                let runs_git = matches!(&action, Action::Shell { command, .. } if command.contains("git "));
                let passages = reader.passages(action, &path, &subject.files[*first].earlier_texts);
                let is_inherited = entry.id < summary.first_own_event;
                // A copy's events may have the time at which the copy was made.
                let latest = summary.lineage.as_ref().and_then(|it| it.worked_at).filter(|_| is_inherited);
                let at = at.or(summary.session.started_at).into_iter().chain(latest).min();
                for (file, identity) in files {
                    edits.extend(passages.iter().map(|passage| LineEdit {
                        file: *file,
                        is_surely_the_file: *identity == Identity::Same,
                        position: index + 1,
                        at,
                        may_have_committed: has_committed || runs_git,
                        is_inherited,
                        passage: passage.clone(),
                    }));
                }
            }
        }
        Ok(Self { source: source.clone(), summary, edits, commits })
    }

    /// An original sorts before its forks and its copies.
    pub fn seniority(&self) -> impl Ord + use<> {
        let Self { source, summary, .. } = self;
        let copy_number = summary.lineage.as_ref().map(|lineage| lineage.number);
        let times = (summary.session.started_at, source.created_at(summary), source.modified);
        (copy_number, summary.forked_from.is_some(), times, summary.session.reference())
    }
}

struct CallReader<'a> {
    entries: &'a [Entry],
    bodies: Loader,
    redactor: Option<Redactor>,
    cwd: Option<&'a str>,
    /// What the session is known to have seen of each file, oldest first.
    texts: HashMap<String, Vec<String>>,
    /// The readings before this index are in `texts`.
    looked_until: usize,
}

impl CallReader<'_> {
    fn call_at(&mut self, index: usize) -> Result<Option<(Option<Timestamp>, ToolCall)>, Error> {
        self.note_readings(index)?;
        self.load(index)
    }

    /// What the action wrote to `path`. There is at least one passage.
    fn passages(&mut self, action: Action, path: &str, committed: &[String]) -> Vec<Passage> {
        let (texts, cwd) = (self.texts.entry(path.to_owned()).or_default(), self.cwd);
        let mut passages = Vec::new();
        match action {
            Action::Write { content, .. } => passages.push(whole_file(content, texts)),
            Action::Edit { files } => {
                for file in files {
                    let is_it = |named: &str| path::absolute(cwd, named) == path;
                    match file.change {
                        FileChange::Create { content } if is_it(&file.path) => {
                            passages.push(whole_file(content, texts))
                        }
                        FileChange::Update { replacements, moved_to }
                            if is_it(moved_to.as_ref().unwrap_or(&file.path)) =>
                        {
                            passages.extend(
                                replacements.iter().flat_map(|each| replaced(each, texts, committed)),
                            );
                        }
                        _ => {}
                    }
                }
            }
            Action::Shell { command, .. } => passages = scripted(&command, texts),
            _ => {}
        }
        passages.resize_with(passages.len().max(1), Passage::default);
        passages
    }

    fn note_readings(&mut self, until: usize) -> Result<(), Error> {
        let start = std::mem::replace(&mut self.looked_until, until).max(until.saturating_sub(LOOKBACK));
        for index in (start..until).filter(|index| self.entries[*index].detail == EntryKind::OtherTool) {
            if let Some((_, ToolCall { action: Action::Read { path, .. }, result: Some(result), .. })) =
                self.load(index)?
            {
                let text = result.content.text;
                let bare = LINE_NUMBER.as_ref().map(|number| number.replace_all(&text, "").into_owned());
                self.texts.entry(path::absolute(self.cwd, &path)).or_default().push(bare.unwrap_or(text));
            }
        }
        Ok(())
    }

    fn load(&mut self, index: usize) -> Result<Option<(Option<Timestamp>, ToolCall)>, Error> {
        let mut event = self.bodies.load(&self.entries[index])?;
        self.redactor.iter_mut().for_each(|redactor| redactor.event(&mut event.body));
        Ok(if let Body::Tool(call) = event.body { Some((event.at, *call)) } else { None })
    }
}

/// A line that the session has just seen in the file is not its work.
fn whole_file(content: String, seen: &mut Vec<String>) -> Passage {
    let lines = with_new_marked(seen.last().map_or("", String::as_str), &content);
    *seen = vec![content];
    Passage { lines, ..Passage::default() }
}

/// An edit may name only a part of a line. The rest is taken from a known text of the file.
fn replaced(
    Replacement { old, new, all }: &Replacement,
    seen: &mut [String],
    committed: &[String],
) -> Vec<Passage> {
    let find = |text: &String| text.find(old).filter(|_| !old.is_empty());
    let around = |text: &String| {
        let (start, end) = find(text).map(|start| (start, start + old.len()))?;
        let after = if old.ends_with('\n') { "" } else { text[end..].split('\n').next()? };
        Some((text[..start].rsplit('\n').next()?.to_owned(), after.to_owned()))
    };
    let (before, after) = seen.iter().rev().chain(committed).find_map(around).unwrap_or_default();
    let mut lines = vec![with_new_marked(&format!("{before}{old}{after}"), &format!("{before}{new}{after}"))];
    // The session may have read only a part of the file.
    let known = [seen.iter().rfind(|it| find(it).is_some()), committed.iter().find(|it| find(it).is_some())];
    let everywhere = known.into_iter().flatten().filter(|_| *all);
    lines.extend(everywhere.map(|text| with_new_marked(text, &text.replace(old, new))));
    for text in seen.iter_mut().filter(|text| find(text).is_some()) {
        *text = text.replacen(old, new, if *all { usize::MAX } else { 1 });
    }
    lines.into_iter().map(|lines| Passage { lines, is_replacement: true, is_repeated: *all }).collect()
}

/// A script holds what it writes in a here-document, in a patch, or in the words of `echo` and `printf`.
fn scripted(script: &str, seen: &[String]) -> Vec<Passage> {
    let passage = |text: &str| Passage {
        lines: with_new_marked(seen.last().map_or("", String::as_str), text),
        ..Passage::default()
    };
    if script.contains("\n@@") || script.contains("*** Begin Patch") {
        let line = |line: &str| {
            let (sign, text) = line.split_at_checked(1).filter(|(sign, _)| matches!(*sign, "+" | " "))?;
            Some((keys(text).next()?, sign == "+"))
        };
        return vec![Passage { lines: script.lines().filter_map(line).collect(), ..Passage::default() }];
    }
    let commands = split_script(script);
    let printers = commands.iter().filter_map(|it| {
        it.words.split_first().filter(|(name, _)| ["echo", "printf"].contains(&name.as_str()))
    });
    let printed = printers.map(|(_, words)| passage(&words.join("\n").replace("\\n", "\n")));
    printed.chain([passage(script)]).collect()
}

/// The lines of `new`, each with whether `old` has fewer of its kind.
fn with_new_marked(old: &str, new: &str) -> Vec<(LineKey, bool)> {
    let (old, new): (Vec<LineKey>, Vec<LineKey>) = (keys(old).collect(), keys(new).collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut left: HashMap<LineKey, usize> = HashMap::new();
    old[head..old.len() - tail].iter().for_each(|key| *left.entry(*key).or_default() += 1);
    let mark = |(index, key): (usize, &LineKey)| {
        let mut take = || left.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1);
        (*key, (head..new.len() - tail).contains(&index) && take().is_none())
    };
    new.iter().enumerate().map(mark).collect()
}
