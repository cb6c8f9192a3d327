//! The threads that ask the daemon. They are left to end with the process.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use baton_app::hosts::Revoked;
use baton_app::live::{FollowEvent, FollowRequest, TellRequest, TellWait};
use baton_app::setup::ServiceAction;
use baton_app::{App, AppError};
use baton_live::protocol::SessionAddress;

use super::state::{Action, Message};
use crate::language::say;
use crate::ui::live::{receipt_state, short_reference};

const SESSIONS_EVERY: Duration = Duration::from_secs(1);
/// Asking about these runs the service manager, and may run Tailscale.
const HOSTS_EVERY: Duration = Duration::from_secs(5);

pub struct Workers {
    shared: Shared,
    /// What stops each feed.
    feeds: HashMap<SessionAddress, Arc<AtomicBool>>,
    refresh: Sender<()>,
}

#[derive(Clone)]
struct Shared {
    app: App,
    messages: Sender<io::Result<Message>>,
}

impl Workers {
    pub fn start(app: &App, messages: Sender<io::Result<Message>>) -> Self {
        let (shared, (refresh, asked)) = (Shared { app: app.clone(), messages }, mpsc::channel());
        let own = shared.clone();
        thread::spawn(move || {
            let mut hosts_at = None::<Instant>;
            loop {
                own.report(own.app.live_sessions().map(|it| Message::Sessions(it.sessions)));
                if hosts_at.is_none_or(|at| at.elapsed() > HOSTS_EVERY) {
                    own.report(own.app.linked_hosts().map(|it| Message::Hosts(it.into())));
                    own.report(
                        own.app.control_service(ServiceAction::Status).map(|it| Message::Service(it.into())),
                    );
                    hosts_at = Some(Instant::now());
                }
                hosts_at = hosts_at.filter(|_| asked.recv_timeout(SESSIONS_EVERY).is_err());
            }
        });
        Self { shared, feeds: HashMap::new(), refresh }
    }

    pub fn carry_out(&mut self, action: Action) {
        let (shared, refresh) = (self.shared.clone(), self.refresh.clone());
        match action {
            Action::Follow(address) => {
                let stop = Arc::new(AtomicBool::new(false));
                self.feeds.insert(address.clone(), stop.clone());
                thread::spawn(move || shared.follow(address, &stop));
            }
            Action::Unfollow(address) => {
                self.feeds.remove(&address).iter().for_each(|stop| stop.store(true, Ordering::Relaxed));
            }
            change => drop(thread::spawn(move || {
                shared.report(shared.change(change).map(|outcome| Message::Outcome(Ok(outcome))));
                refresh.send(())
            })),
        }
    }
}

impl Shared {
    fn report(&self, result: Result<Message, AppError>) {
        // If nobody listens, the dashboard has closed.
        drop(
            self.messages.send(Ok(result.unwrap_or_else(|error| Message::Outcome(Err(say(&error.message)))))),
        );
    }

    fn follow(&self, address: SessionAddress, stop: &AtomicBool) {
        let request = FollowRequest { session: &address.exact_reference(), with_tools: true, stop };
        let followed = self.app.follow(&request, |event| {
            if let FollowEvent::Message(message) = event
                && !stop.load(Ordering::Relaxed)
            {
                self.report(Ok(Message::Feed(message.clone().into())));
            }
            Ok(())
        });
        if let Err(error) = followed {
            [Ok(Message::FeedEnded(address)), Err(error)].into_iter().for_each(|each| self.report(each));
        }
    }

    /// Returns what to tell the user.
    fn change(&self, action: Action) -> Result<String, AppError> {
        Ok(match action {
            Action::Tell(to, text) => {
                let request = TellRequest {
                    session: &to.exact_reference(),
                    reply_to: None,
                    wait: TellWait::FirstAttempt,
                };
                let sent = self.app.tell(&request, || Ok(text))?;
                let details: String =
                    sent.receipt.detail.iter().chain(&sent.warnings()).map(|it| format!("; {it}")).collect();
                format!("{} {}{details}", receipt_state(sent.receipt.state), short_reference(&to.key))
            }
            Action::Name(key, name) => {
                format!("{} is named {}", short_reference(&key), self.app.name_session(&key, &name)?.name)
            }
            Action::SetPrivate(key, is_private) => {
                self.app.set_session_private(&key, is_private)?;
                let state = if is_private { "hidden from" } else { "visible to" };
                format!("{} is now {state} other agents and hosts", short_reference(&key))
            }
            Action::Revoke(id) => {
                let revocation = self.app.revoke(&id)?;
                let (Revoked::Host { name, .. } | Revoked::Invitation { invitation: name }) =
                    revocation.revoked;
                format!("Revoked {name}. {}", revocation.warning.unwrap_or_default())
            }
            Action::Follow(_) | Action::Unfollow(_) | Action::Quit => String::new(),
        })
    }
}
