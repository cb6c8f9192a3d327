//! The sender's end: copy the file, and tell the other end of it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use baton_agents::Privacy;
use baton_link::random;
use baton_os::FileError;
use baton_session::{Redactor, SessionKey, scan};
use baton_state::Env;
use baton_state::hosts::Host;
use sha2::{Digest, Sha256};

use super::record::{Direction, Link, Offer, Record, Transfer, TransferState};
use super::source::Source;
use super::{Files, Request};
use crate::host::trusted;
use crate::wire::{BUFFER_BYTES, SHORT_ANSWER_BYTES};
use crate::{Error, RemoteCode, RemoteHost, remove};

/// At least one of the two is set.
#[derive(Clone, Debug)]
pub struct OfferRecipient {
    /// `None` for this machine.
    pub host_id: Option<String>,
    /// `None` for whoever sits at that host.
    pub session: Option<SessionKey>,
}

pub struct Offered {
    pub transfer: Transfer,
    pub warnings: Vec<String>,
}

impl Files<'_> {
    /// `project` confines an agent: the file must be inside it and seem to hold no secret, and another
    /// host must be one that the project is shared with. For anyone else, `allows` is told of a secret
    /// before the offer is made, and says whether to go on.
    pub fn offer(
        &self,
        path: &Path,
        to: OfferRecipient,
        project: Option<&str>,
        allows: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Offered, Error> {
        if to.host_id.is_none() && to.session == self.session {
            return Err(RemoteCode::InvalidArgument.refuse("a session cannot send to itself"));
        }
        let host = to.host_id.as_deref().map(|id| trusted(self.env, id)).transpose()?;
        host.iter().try_for_each(|host| check_shared(self.env, host, self.session.as_ref(), project))?;
        let source = Source::open(self.env, path, project.map(Path::new))?;
        let id = hex::encode(random::<32>());

        // Its lock keeps it from being swept away until it has a record.
        let copy = self.store.open_data(Direction::Outgoing, &id, source.size)?;
        let (copy_path, mut warnings) = (self.store.data(Direction::Outgoing, &id), Vec::new());
        let stage = || {
            let (size, sha256) = copy_and_hash(&source, &copy, path, &copy_path)?;
            if let Some(finding) =
                find_secret(&source.name, &copy_path).map_err(FileError::at("read", &copy_path))?
            {
                if project.is_some() {
                    return Err(RemoteCode::PolicyDenied
                        .refuse(format!("{finding}; the user can send it with `baton files send`")));
                } else if !allows(&finding) {
                    return Err(RemoteCode::PolicyDenied.refuse(format!("{finding}, so it was not offered")));
                }
            }
            let (sender, recipient) = (self.session.clone(), to.session);
            let offer = Offer { id, name: source.name, size, sha256, sender, recipient };
            let record = Record::new(offer, Direction::Outgoing, host.as_ref(), self.env.now());
            let record = Record { project: project.map(str::to_owned), ..record };
            self.store.add(&record).map(|_| record)
        };
        let mut record = match stage() {
            Ok(record) => record,
            Err(error) => return remove(&copy_path).map_err(Error::from).and(Err(error)),
        };
        let may_return =
            || host.clone().is_some_and(|it| RemoteHost::new(self.env, self.dial, it).may_return());
        match self.announce(&record) {
            Ok(false) if record.offer.recipient.is_some() => {
                warnings.push(
                    "the offer is listed for the recipient, but no message about it was sent".to_owned(),
                );
            }
            Ok(_) => {}
            Err(error) if error.is_unreachable() && may_return() => {
                record = self.set_queued(&record, true)?;
                self.dial.note_waiting();
            }
            Err(error) => return self.store.forget(&record).and(Err(error)),
        }
        Ok(Offered { transfer: self.store.describe(&record), warnings })
    }

    /// Tells `host` of the offers that were made while it was offline.
    pub(crate) fn send_waiting_offers(&self, host: &Host) -> Result<(), Error> {
        let is_waiting = |it: &Record| {
            it.is_queued && it.state == TransferState::Offered && it.link == Some(Link::to(host))
        };
        for record in self.store.current()?.into_iter().filter(is_waiting) {
            let may_see =
                check_shared(self.env, host, record.offer.sender.as_ref(), record.project.as_deref());
            match may_see.and_then(|()| self.announce(&record)) {
                Ok(_) => self.set_queued(&record, false)?,
                Err(error)
                    if error.is_unreachable() || error.code().is_some_and(RemoteCode::is_retryable) =>
                {
                    return Err(error);
                }
                Err(_) => self.store.end(&record, TransferState::Failed, true)?,
            };
        }
        Ok(())
    }

    /// Returns whether the recipient has been sent a message about it.
    fn announce(&self, record: &Record) -> Result<bool, Error> {
        self.ask(record, &Request::Offer(record.offer.clone()))?.answer(SHORT_ANSWER_BYTES)
    }

    fn set_queued(&self, record: &Record, is_queued: bool) -> Result<Record, Error> {
        self.store.change(record, |record| {
            record.is_queued = is_queued;
            Ok(())
        })
    }
}

/// What an agent offers is part of its project. It is asked again whenever the file is fetched.
pub(super) fn check_shared(
    env: &Env,
    host: &Host,
    sender: Option<&SessionKey>,
    project: Option<&str>,
) -> Result<(), Error> {
    let Some((sender, project)) = sender.zip(project) else { return Ok(()) };
    if host.grants.covers(Some(project)) && !Privacy::load(env)?.hides(sender, None, &Default::default())? {
        return Ok(());
    }
    Err(RemoteCode::PolicyDenied
        .refuse("the sending session is private, or its project is not shared with that host"))
}

/// What is appended in the meantime is left out.
fn copy_and_hash(
    source: &Source,
    mut copy: &File,
    from: &Path,
    to: &Path,
) -> Result<(u64, String), FileError> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, (&source.file).take(source.size));
    let (mut hasher, mut size) = (Sha256::new(), 0);
    loop {
        let bytes = reader.fill_buf().map_err(FileError::at("read", from))?;
        if bytes.is_empty() {
            return Ok((size, hex::encode(hasher.finalize())));
        }
        hasher.update(bytes);
        copy.write_all(bytes).map_err(FileError::at("write", to))?;
        let length = bytes.len();
        size += length as u64;
        reader.consume(length);
    }
}

/// Why the file should not leave unasked.
fn find_secret(name: &str, path: &Path) -> io::Result<Option<String>> {
    let (mut file, mut first) = (BufReader::new(File::open(path)?), None);
    if scan::is_key_file(name, file.fill_buf()?) {
        return Ok(Some(format!("{name} is a key file")));
    }
    scan::secrets(&mut Redactor::default(), file, &mut |secret| first.replace(secret).is_some())?;
    let place = |line: Option<usize>| line.map(|line| format!(" on line {line}")).unwrap_or_default();
    Ok(first.map(|secret| format!("{name} holds a secret{}", place(secret.line))))
}
