//! Reaching the daemon, and making a request until it is answered.

use std::io::{self, BufReader, Write};
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use baton_os::fs::{RealPath, path_from_bytes};
use baton_os::ipc;
use serde::de::DeserializeOwned;

use super::Client;
use super::launch::launch;
use crate::protocol::{DaemonCode, DaemonRefusal, DaemonRequest, Greeting, MAX_REQUEST, VERSION};
use crate::{Error, Paths, line};

const BUFFER: usize = 8 << 10;
const POLL: Duration = Duration::from_millis(3);
/// How long a daemon that was started has to appear, before another is.
const START_AGAIN: Duration = Duration::from_millis(500);

pub(super) type Connection = BufReader<ipc::Stream>;

impl Client {
    /// Works on a daemon of any version. Returns once it has ended, and false if none was running.
    pub fn stop(&self) -> Result<bool, Error> {
        let began = Instant::now();
        loop {
            match self.connect(BUFFER) {
                Ok((mut connection, _)) => {
                    let asked = line::write(connection.get_mut(), &DaemonRequest::Stop);
                    asked
                        .and_then(|()| io::copy(&mut connection, &mut io::sink()))
                        .map_err(Error::Connection)?;
                    return Ok(true);
                }
                Err(Error::NotRunning) => return Ok(false),
                Err(error) if began.elapsed() > self.timeout => return Err(error),
                Err(_) => std::thread::sleep(POLL),
            }
        }
    }

    pub(super) fn call<T: DeserializeOwned>(&self, request: &DaemonRequest) -> Result<T, Error> {
        self.exchange(request).map(|(answer, _)| answer)
    }

    pub(super) fn exchange<T: DeserializeOwned>(
        &self,
        request: &DaemonRequest,
    ) -> Result<(T, Connection), Error> {
        let encoded = line::encode(request).map_err(Error::Connection)?;
        // The daemon would hang up, which looks like its being killed.
        if encoded.len() as u64 > MAX_REQUEST {
            let message = format!("a request to the daemon can have at most {} MiB", MAX_REQUEST >> 20);
            return Err(DaemonCode::InvalidArgument.refuse(message).into());
        }
        let (began, mut started) = (Instant::now(), None::<(Instant, Receiver<ExitStatus>)>);
        // What follows the answer to a dial is the caller's, and must stay in the socket.
        let buffer = if matches!(request, DaemonRequest::Dial { .. }) { 1 } else { BUFFER };
        loop {
            let failure = match self.connect(buffer).and_then(|connected| ask(connected, &encoded)) {
                // It was killed, or has no room for another connection.
                Err(failure @ Error::Connection(_)) => failure,
                // A daemon from before an upgrade is replaced.
                Err(failure @ Error::OtherVersion { theirs: ..VERSION, .. }) if self.program.is_some() => {
                    tracing::debug!("stopping a daemon that speaks an older protocol");
                    self.stop()?;
                    failure
                }
                Err(Error::NotRunning) => {
                    let program = self.program.as_ref().ok_or(Error::NotRunning)?;
                    let failure = Error::DidNotStart { log: Paths::new(&self.env).log };
                    // A daemon that was killed is started again, but not one that refused to run.
                    let status = started.as_ref().and_then(|(_, ended)| ended.try_recv().ok());
                    if status.and_then(|status| status.code()).is_some_and(|code| code != 0) {
                        crate::check_mailbox(&Paths::new(&self.env).mailbox)?;
                        return Err(failure);
                    }
                    if started.as_ref().is_none_or(|(at, _)| at.elapsed() > START_AGAIN) {
                        started = Some((Instant::now(), launch(&self.env, program)?));
                    }
                    failure
                }
                answer => return answer,
            };
            if began.elapsed() > self.timeout {
                return Err(failure);
            }
            std::thread::sleep(POLL);
        }
    }

    /// To the daemon of this very state folder.
    fn connect(&self, buffer: usize) -> Result<(Connection, Greeting), Error> {
        let mut connection = self.open_socket(buffer).map_err(|_| Error::NotRunning)?;
        let greeting: Greeting = receive(&mut connection).map_err(Error::Connection)?;
        let own = self.env.state_dir();
        let is_own = |dir: &PathBuf| *dir == own || dir.real_path().ok() == own.real_path().ok();
        greeting
            .state_dir
            .as_ref()
            .is_none_or(is_own)
            .then_some((connection, greeting))
            .ok_or(Error::NotRunning)
    }

    fn open_socket(&self, buffer: usize) -> io::Result<Connection> {
        let path = path_from_bytes(&std::fs::read(Paths::new(&self.env).address)?);
        // A dead daemon's address may be in the temporary folder, where anyone can have made that path again.
        let socket = ipc::Stream::connect_to_own(&path)?;
        socket.set_read_timeout(Some(self.timeout))?;
        socket.set_write_timeout(Some(self.timeout))?;
        Ok(BufReader::with_capacity(buffer, socket))
    }
}

fn ask<T: DeserializeOwned>(
    (mut connection, Greeting { protocol, .. }): (Connection, Greeting),
    request: &[u8],
) -> Result<(T, Connection), Error> {
    if protocol != VERSION {
        return Err(Error::OtherVersion { ours: VERSION, theirs: protocol });
    }
    connection.get_mut().write_all(request).map_err(Error::Connection)?;
    Ok((receive::<Result<T, DaemonRefusal>>(&mut connection).map_err(Error::Connection)??, connection))
}

/// The daemon is the user's own, so its answer can be of any length.
pub(super) fn receive<T: DeserializeOwned>(connection: &mut Connection) -> io::Result<T> {
    line::read(connection, u64::MAX)
}
