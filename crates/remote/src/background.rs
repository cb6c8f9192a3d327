//! The daemon's work for each host that nobody waits for: its outbox, and the copies of recent tasks.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use baton_live::Client;
use baton_state::hosts::Host;
use baton_state::{Database, Env, Settings, describe};

use crate::files::Files;
use crate::host::trusted;
use crate::host_folders::keep_folders_of;
use crate::kept::{self, Offering};
use crate::{Error, RemoteHost, outbox};

/// Between two looks at the sessions. A large history is looked at less often, but within a minute.
const SHORTEST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(45);
/// The pause is this many times as long as the last look took.
const PAUSE_PER_WORK: u32 = 500;
const RETRY: Duration = Duration::from_secs(5);
/// What has grown too old is deleted this often.
const HOUR: Duration = Duration::from_secs(3_600);

pub(super) struct Background(Sender<()>);

impl Background {
    pub fn start(env: &Env) -> Self {
        let (env, mut workers) = (env.clone(), HashMap::new());
        Self(repeat(move || dispatch(&env, &mut workers).map(|()| HOUR)))
    }

    pub fn wake(&self) {
        // The thread ends only after `self`.
        self.0.send(()).ok();
    }
}

/// Deletes what belongs to no host any more, and wakes one thread for each pairing, so that a slow host delays no other.
fn dispatch(env: &Env, workers: &mut HashMap<(String, String), Sender<()>>) -> Result<(), Error> {
    let distrusted_by = Client::if_running(env).health()?.distrusted_by;
    let hosts =
        Database::open_existing(env)?.map(|database| database.hosts()).transpose()?.unwrap_or_default();
    // A mistake in the settings must not put off a revocation.
    let settings = Settings::resolve(env, &[]).unwrap_or_default();
    let is_kept = |host: &&Host| kept::is_wanted(&settings, host) && !distrusted_by.contains(&host.id);
    keep_folders_of(&kept::root(env), hosts.iter().filter(is_kept))?;
    keep_folders_of(&outbox::root(env), hosts.iter())?;
    workers.retain(|(id, pairing), _| hosts.iter().any(|host| host.id == *id && host.pairing == *pairing));
    for Host { id, pairing, .. } in hosts {
        let (env, host_id, mut offering) = (env.clone(), id.clone(), Offering::default());
        let start = || repeat(move || serve(&env, &host_id, &mut offering));
        workers.entry((id, pairing)).or_insert_with(start).send(()).ok();
    }
    Ok(())
}

/// Returns how long to pause.
fn serve(env: &Env, host_id: &str, offering: &mut Offering) -> Result<Duration, Error> {
    let (daemon, began) = (Client::if_running(env), Instant::now());
    let (host, health) = (RemoteHost::new(env, &daemon, trusted(env, host_id)?), daemon.health()?);
    let is_among = |ids: &[String]| ids.iter().any(|id| id == host_id);
    kept::expire(env, &host.host)?;
    outbox::expire(env, &host.host, is_among(&health.distrusted_by))?;
    if is_among(&health.offline) {
        // It may come back without its copies.
        *offering = Offering::default();
        return Ok(HOUR);
    }
    let steps = [
        Files::new(env, &daemon, None).send_waiting_offers(&host.host),
        host.empty_outbox(),
        offering.update(&host, &Settings::resolve(env, &[])?),
    ];
    steps.into_iter().collect::<Result<(), _>>()?;
    Ok(if host.host.grants.mine {
        (began.elapsed() * PAUSE_PER_WORK).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    } else {
        HOUR
    })
}

/// Starts a thread that does `work` when it is woken, and again after the pause that `work` gives. It ends with the
/// sender.
fn repeat(mut work: impl FnMut() -> Result<Duration, Error> + Send + 'static) -> Sender<()> {
    let (sender, wakes): (_, Receiver<()>) = mpsc::channel();
    thread::spawn(move || {
        let (mut pause, mut retry) = (HOUR, RETRY);
        while wakes.recv_timeout(pause) != Err(RecvTimeoutError::Disconnected) {
            wakes.try_iter().for_each(drop);
            (pause, retry) = match work() {
                Ok(pause) => (pause, RETRY),
                Err(error) => {
                    tracing::debug!("work for a host failed: {}", describe(&error));
                    (retry, LONGEST_PAUSE.min(2 * retry))
                }
            };
        }
    });
    sender
}
