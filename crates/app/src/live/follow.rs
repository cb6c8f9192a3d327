//! Watching a session as it works.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use baton_live::protocol::{FeedFilter, FeedMode, Message, MessageKind};

use crate::{App, AppError};

/// After this long without an event, baton checks whether the session's host is still connected.
const HOST_CHECK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct FollowRequest<'a> {
    pub session: &'a str,
    pub with_tools: bool,
    /// Ends the following within a second.
    pub stop: &'a AtomicBool,
}

#[derive(Debug)]
pub enum FollowEvent<'a> {
    Started { reference: &'a str, is_running: bool },
    Message(&'a Message),
    HostOffline { name: &'a str },
    HostBack { name: &'a str },
}

impl App {
    /// Reports a session's events until it is stopped, or `report` or the feed fails.
    pub fn follow(
        &self,
        request: &FollowRequest<'_>,
        mut report: impl FnMut(FollowEvent<'_>) -> Result<(), AppError>,
    ) -> Result<(), AppError> {
        let client = self.daemon()?;
        let mode = if request.with_tools { FeedMode::Full } else { FeedMode::Text };
        // An agent whose session is unknown gets an empty key, so that it can follow no private session.
        let caller = self.agent_sessions().map(|own| own.into_iter().next().unwrap_or_default());
        let (mut stream, address, reference) =
            self.with_live_session(&client, request.session, |target| {
                let address = client.locate(caller.as_ref(), target)?;
                Ok((
                    client.follow(target, FeedFilter { mode, ..FeedFilter::default() })?,
                    address,
                    target.to_owned(),
                ))
            })?;
        let host = address.host_id.map(|id| baton_link::find_host(&self.env, &id)).transpose()?;
        let is_running = client.sessions(None)?.iter().any(|each| each.key == address.key);
        report(FollowEvent::Started { reference: &reference, is_running })?;

        let mut was_offline = false;
        while !request.stop.load(Ordering::Relaxed) {
            let message = stream.receive_within(HOST_CHECK_INTERVAL)?;
            if let Some(host) = host.as_ref().filter(|_| message.is_none() || was_offline) {
                let is_offline = client.health()?.offline.contains(&host.id);
                match (std::mem::replace(&mut was_offline, is_offline), is_offline) {
                    (false, true) => report(FollowEvent::HostOffline { name: &host.name })?,
                    (true, false) => report(FollowEvent::HostBack { name: &host.name })?,
                    (false, false) | (true, true) => {}
                }
            }
            let Some(message) = message else { continue };
            if caller.is_some() {
                // This fails if the session has turned private since the feed began.
                client.locate(caller.as_ref(), &reference)?;
            }
            if stream.take_interruption() {
                report(FollowEvent::Message(&gap_before(&message)))?;
            }
            report(FollowEvent::Message(&message))?;
        }
        Ok(())
    }
}

fn gap_before(message: &Message) -> Message {
    let text = "The connection to the daemon broke, so events may be missing.".to_owned();
    Message { kind: MessageKind::Gap, text, subject: None, ..message.clone() }
}
