//! Makes a bundle. Its parts are first gathered in a private folder, as a [`Draft`] that can be shown
//! before anything is signed or sent.

mod encrypted_copy;
mod redacted;
mod transcript;
mod write;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use baton_agents::{Source, Summary, neutral};
use baton_git::CodeState;
use baton_identity::{Card, Contact};
use baton_os::FileError;
use baton_os::temp;
use baton_session::{Brief, EventLoader, Session, SubagentChange};
use baton_state::hosts::Host;
use baton_state::{Database, Env};

use crate::handoff_json::{Additions, HandoffFacts, HandoffJson, MarkdownHeader, Observer};
use crate::manifest::{CODE, HANDOFF_JSON, HANDOFF_MD, NOTE, SESSION};
use crate::{Bundle, Error, FORMAT, Link, Manifest, Recipient, Sender, hashing};
use redacted::Redacted;

pub use encrypted_copy::{CopyContents, EncryptedCopy};

/// What the sender asks for.
pub struct PackOptions<'a> {
    /// `None` in a dry run before there is a key.
    pub sender: Option<&'a Card>,
    pub recipient: Option<&'a Contact>,
    pub note: Option<String>,
    pub additions: Additions,
    pub with_code: bool,
    /// The files that travel even if they hold a secret.
    pub include: Vec<PathBuf>,
    /// Where the code is, if not in the session's own directory.
    pub directory: Option<PathBuf>,
    /// For the commands in `HANDOFF.md`.
    pub file_name: &'a str,
}

pub struct Draft {
    pub manifest: Manifest,
    /// Redacted.
    pub session: Session,
    /// With a line for each of the additions.
    pub note: Option<String>,
    /// Those of reading the session.
    pub warnings: Vec<String>,
    pub no_code: Option<NoCode>,
    checkpoint: Option<String>,
    folder: temp::Folder,
    /// The state of the session's work, unless it was packed earlier.
    work_mark: Option<String>,
    /// Where its commits can be read.
    directory: PathBuf,
}

/// Why a bundle has no code, although that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoCode {
    #[error("no code is included: the session records no directory")]
    NoDirectory,
    #[error("no code is included: there is no directory at {}", .0.display())]
    Missing(PathBuf),
    #[error("no code is included: {} is not in a git repository", .0.display())]
    NoRepository(PathBuf),
    #[error("no code is included: {}", baton_git::Error::NoGit)]
    NoGit,
}

impl Draft {
    pub fn new(env: &Env, source: &Source, mut options: PackOptions<'_>) -> Result<Self, Error> {
        let folder = env.temporary_folder("baton-pack-")?;
        let (id, created_at) = (uuid::Uuid::new_v4().to_string(), env.now());
        let source_digests = hashing::of_source(source)?;
        let Redacted { summary, contents, subagent_changes, predecessor, directory, code, no_code } =
            Redacted::write(env, source, &mut options, folder.path())?;
        let (session, brief, observer) = read_back(&folder.path().join(SESSION), &subagent_changes)?;
        let full_note = options.additions.after_note(options.note.as_deref());
        let handoff_json = HandoffJson::new(HandoffFacts {
            id: &id,
            created_at,
            session: &session,
            brief: &brief,
            observer,
            additions: options.additions,
            predecessor: predecessor.as_deref(),
            recipient: options.recipient.map(|contact| contact.name.as_str()),
            permissions: &summary.permissions,
            commit: code.as_ref().and_then(|code| code.head.as_deref()),
        });
        let markdown = handoff_json.markdown(&MarkdownHeader {
            title: session.label(),
            sender: options.sender.map_or("you", |card| &card.name),
            note: options.note.as_deref(),
            code: &code.as_ref().map(CodeState::summary).unwrap_or_default(),
            file_name: options.file_name,
        });
        let texts = [
            (HANDOFF_MD, Some(markdown)),
            (HANDOFF_JSON, Some(pretty(&handoff_json)?)),
            (NOTE, full_note.clone()),
        ];
        let mut names = write_texts(folder.path(), texts)?;
        names.push(SESSION.to_owned());
        names.extend(code.iter().flat_map(CodeState::parts).map(|part| format!("{CODE}/{part}")));

        let manifest = Manifest {
            format: FORMAT,
            id,
            created_at,
            sender: options.sender.map(Sender::of),
            recipient: options.recipient.map(std::slice::from_ref).and_then(Recipient::of),
            source: source_digests,
            parts: hashing::of_parts(folder.path(), &names)?,
            contents,
            subagent_changes,
            code,
            link: None,
        };
        let work_mark = Some(summary.work_mark());
        Ok(Self {
            manifest,
            session: Session { path: summary.session.path, ..session },
            note: full_note,
            warnings: summary.warnings,
            no_code,
            checkpoint: Some(handoff_json.checkpoint_id().to_owned()),
            folder,
            work_mark,
            directory: directory.unwrap_or_else(|| env.cwd().to_owned()),
        })
    }

    /// The same parts under a new manifest, which is for nobody yet.
    pub fn repeating(env: &Env, bundle: Bundle, sender: &Card) -> Result<Self, Error> {
        let Summary { session, warnings, .. } = bundle.source.read_summary()?;
        let (id, created_at) = (uuid::Uuid::new_v4().to_string(), env.now());
        let sender = Some(Sender::of(sender));
        let manifest = Manifest { id, created_at, sender, recipient: None, ..bundle.manifest };
        let (note, folder) = (bundle.note, bundle.folder);
        let recorded = session.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_dir());
        let directory = recorded.unwrap_or(env.cwd()).to_owned();
        Ok(Self {
            manifest,
            session,
            note,
            warnings,
            no_code: None,
            checkpoint: None,
            folder,
            work_mark: None,
            directory,
        })
    }

    /// Notes that the task has gone to `host`, if that is one of the user's own hosts.
    pub fn record_departure(&self, env: &Env, host: &Host) -> Result<(), baton_state::Error> {
        let Some(mark) = self.work_mark.as_ref().filter(|_| host.grants.mine) else { return Ok(()) };
        Database::open(env)?.record_departure(&self.session.agent, &self.session.id, mark, &host.name)
    }

    /// Makes it the user's copy of a share link, which is no checkpoint of theirs.
    pub fn mark_as(&mut self, link: Link) {
        (self.manifest.link, self.checkpoint) = (Some(link), None);
    }

    /// Makes it a copy that nobody has asked for. What the user last packed and sent then stays on record.
    pub fn mark_as_spare(&mut self) {
        self.checkpoint = None;
        self.manifest.code.iter_mut().for_each(|code| code.captured = None);
    }

    /// The same for two drafts of one session, note and code, whenever they were made.
    pub fn substance(&self) -> String {
        let parts =
            self.manifest.parts.iter().filter(|part| part.name != HANDOFF_MD && part.name != HANDOFF_JSON);
        parts.map(|part| part.sha256.as_str()).collect()
    }

    /// Each file that would leave, by name. The code's files come last, as one readable text.
    pub fn contents(&self, env: &Env) -> Result<Vec<(String, PathBuf)>, Error> {
        let in_folder = |name: &str| (name.to_owned(), self.folder.path().join(name));
        let mut files = vec![in_folder(self.write_manifest()?.0)];
        let parts = self.manifest.parts.iter().filter(|part| !part.name.starts_with(CODE));
        files.extend(parts.map(|part| in_folder(&part.name)));
        if let Some(state) = &self.manifest.code {
            let path = self.folder.path().join("code.txt");
            let mut file = File::create(&path).map_err(FileError::at("write", &path))?;
            baton_git::describe(env, &self.directory, state, &self.folder.path().join(CODE), &mut file)?;
            files.push((CODE.to_owned(), path));
        }
        Ok(files)
    }
}

fn pretty(value: &impl serde::Serialize) -> Result<String, Error> {
    let json = serde_json::to_string_pretty(value)
        .map_err(|error| FileError::at("write", "a bundle")(error.into()))?;
    Ok(json + "\n")
}

/// Writes each text that there is into `folder`, and returns their names.
fn write_texts(folder: &Path, texts: [(&str, Option<String>); 3]) -> Result<Vec<String>, FileError> {
    let mut names = Vec::new();
    for (name, text) in texts.into_iter().filter_map(|(name, text)| Some((name, text?))) {
        let path = folder.join(name);
        fs::write(&path, text).map_err(FileError::at("write", path))?;
        names.push(name.to_owned());
    }
    Ok(names)
}

/// Reads the session back as the receiver will, so that the `handoff.json` cites the positions that they see.
fn read_back(path: &Path, subagent_changes: &[SubagentChange]) -> Result<(Session, Brief, Observer), Error> {
    let mut packed = neutral::source(path, path)?.open()?;
    let mut observer = Observer::new(packed.summary.session.cwd.as_deref());
    for (position, entry) in (1..).zip(&packed.outline.entries) {
        observer.see(position, &packed.bodies.load(entry)?);
    }
    let session = packed.summary.session;
    let brief = Brief::of(&packed.outline, session.cwd.as_deref(), subagent_changes, &mut packed.bodies)?;
    Ok((session, brief, observer))
}
