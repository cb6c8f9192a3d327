//! Reaching the daemon.

use std::path::PathBuf;

use baton_app::{AppError, ErrorCode};
use baton_live::Client;
use baton_live::protocol::{DaemonCode, DaemonRefusal, LiveSession, Presence};
use baton_session::id::keep_named;

use crate::Context;

/// A client that starts the daemon when it is not running.
pub fn client(context: &Context) -> Result<Client, AppError> {
    Ok(Client::starting(&context.app.env, &own_program()?))
}

pub fn own_program() -> Result<PathBuf, AppError> {
    Ok(std::env::current_exe().map_err(baton_state::Error::io("find", "baton's own program"))?)
}

/// The running sessions that whoever runs the command may know of.
pub fn sessions(context: &Context, client: &Client) -> Result<Vec<LiveSession>, AppError> {
    let (mut sessions, own) = (client.sessions(None)?, context.app.agent_sessions());
    sessions.retain(|each| !each.is_private || own.as_ref().is_none_or(|own| own.contains(&each.who)));
    Ok(sessions)
}

/// Calls the daemon with the session that a person named: by its id, a unique start or end of one, or
/// the name of one that is running. The daemon itself routes only by whole ids.
pub fn with_session<T>(
    context: &Context,
    client: &Client,
    named: &str,
    call: impl Fn(&str) -> Result<T, baton_live::Error>,
) -> Result<T, AppError> {
    match call(named) {
        Err(baton_live::Error::Refused(DaemonRefusal {
            code: DaemonCode::SessionNotFound | DaemonCode::InvalidArgument,
            ..
        })) => {}
        other => return Ok(other?),
    }
    let (agent, part) = named.split_once(':').map_or((None, named), |(agent, part)| (Some(agent), part));
    let (mut running, mut by_id): (Vec<_>, Vec<_>) = sessions(context, client)?
        .into_iter()
        .partition(|each| each.name.to_lowercase() == named.to_lowercase());
    by_id.retain(|each| agent.is_none_or(|agent| agent.eq_ignore_ascii_case(&each.who.agent)));
    keep_named(&mut by_id, part, |each| &each.who.id);
    running.append(&mut by_id);
    let found = match &running[..] {
        [only] => reference(only),
        [] if named.contains('@') && !context.app.env.resolve(named.as_ref()).exists() => {
            let hint = "ID@HOST takes the session's whole id, and eight or more digits of the host's from `baton peers`";
            return Err(
                AppError::new(ErrorCode::NotFound, format!("no session matches {named:?}")).hint(hint)
            );
        }
        [] => match context.app.resolve(Some(named)) {
            Err(error) if error.is_not_found() => {
                return Err(error.hint("`baton live` shows those that are running"));
            }
            source => source?.read_summary()?.session.reference(),
        },
        several => {
            let lines: String =
                several.iter().map(|each| format!("\n  {}  {}", reference(each), each.name)).collect();
            return Err(AppError::new(
                ErrorCode::Ambiguous,
                format!("{named:?} matches {} sessions{lines}", several.len()),
            )
            .hint("give the id"));
        }
    };
    Ok(call(&found)?)
}

fn reference(session: &LiveSession) -> String {
    let is_plain = session.host_id.is_none() && session.presence != Presence::Ambiguous;
    if is_plain { session.who.reference() } else { session.place().exact_reference() }
}
