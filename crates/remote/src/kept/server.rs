//! The holder's end.

use std::io;
use std::sync::OnceLock;

use baton_live::Service;
use baton_os::fs::{Durability, Existing};
use baton_os::ipc;
use baton_state::hosts::Host;
use baton_state::{Env, Settings};

use super::{MAX_BYTES, MAX_TASKS, NAME, Record, Request, SessionMark, delete, is_wanted, records, root};
use crate::background::Background;
use crate::history::sanitize;
use crate::host::trusted;
use crate::host_folders::{bundle_beside, folder_of, record_path, save_record};
use crate::limiter::RequestLimiter;
use crate::wire::Connection;
use crate::{Error, RemoteCode, bundles};

pub struct KeptServer {
    env: Env,
    limiter: RequestLimiter,
    /// Its thread starts when it is first needed.
    background: OnceLock<Background>,
}

impl Service for KeptServer {
    fn name(&self) -> &'static str {
        NAME
    }

    fn serve(&self, host_id: &str, stream: ipc::Stream) -> io::Result<()> {
        Connection::serve(stream, |request, connection| {
            let _permit = self.limiter.enter(host_id)?;
            self.answer(&trusted(&self.env, host_id)?, request, connection)
        })
    }

    fn wake(&self) {
        self.background.get_or_init(|| Background::start(&self.env)).wake();
    }
}

impl KeptServer {
    pub fn new(env: &Env) -> Self {
        Self { env: env.clone(), limiter: RequestLimiter::new(usize::MAX, 1), background: OnceLock::new() }
    }

    fn answer(&self, host: &Host, request: Request, connection: &mut Connection) -> Result<(), Error> {
        let is_kept = is_wanted(&Settings::resolve(&self.env, &[])?, host);
        match request {
            Request::Keep { sessions } => {
                let lacking = self.keep_only(host, if is_kept { &sessions } else { &[] })?;
                connection.reply(&is_kept.then_some(lacking))
            }
            Request::Store { mut profile, mark, packed } => {
                sanitize(&mut profile);
                let path = record_path(&folder_of(&root(&self.env), host), &profile.session.reference());
                let others = records(&self.env, host).iter().filter(|(other, _)| *other != path).count();
                if !is_kept || others >= MAX_TASKS || packed.bytes > MAX_BYTES {
                    return Err(RemoteCode::PolicyDenied.refuse("the other host does not keep this task"));
                }
                let signer = packed.signer.check(host)?;
                connection.reply(&())?;
                let staged = bundles::receive(connection, packed.bytes, &bundle_beside(&path))?;
                signer.store(&self.env)?;
                staged.commit(Durability::Contents, Existing::Replace)?;
                save_record(
                    &path,
                    &Record { profile: *profile, mark, kept_at: self.env.now(), warnings: packed.warnings },
                )?;
                connection.reply(&())
            }
        }
    }

    /// Returns the marks that this host lacks.
    fn keep_only<'a>(&self, host: &Host, sessions: &'a [SessionMark]) -> Result<Vec<&'a str>, Error> {
        delete(&self.env, host, |held| {
            sessions.iter().all(|it| it.session != held.profile.session.reference())
        })?;
        let mut held = records(&self.env, host);
        held.retain(|(path, _)| bundle_beside(path).exists());
        let marks = sessions.iter().map(|each| each.mark.as_str());
        Ok(marks.filter(|mark| held.iter().all(|(_, record)| record.mark != *mark)).collect())
    }
}
