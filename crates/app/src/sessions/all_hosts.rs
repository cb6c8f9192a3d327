//! Asking several linked hosts at once, and showing a task once wherever its sessions are.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use baton_history::Match;
use baton_history::shared::{Criteria, Findings};
use baton_remote::history::{MAX_ROWS, titled};
use baton_remote::{Error, RemoteCode};
use baton_session::Session;
use baton_state::Settings;
use baton_state::hosts::Host;

use super::remote::Remote;
use crate::{App, AppError};

/// What `--host` takes for this host and every linked one.
pub(super) const ALL_HOSTS: &str = "all";
/// What a host has not said by then is left out.
const DEADLINE: Duration = Duration::from_secs(4);

/// The hosts are answering while this one looks at its own history.
pub(super) struct HostQuestion {
    answers: Vec<HostAnswer>,
    pages: Receiver<(usize, Page)>,
    began: Instant,
}

/// The sessions of each host in its own order, each marked with its host's name.
#[derive(Default)]
pub(super) struct HostAnswers {
    pub sessions: Vec<Vec<(Session, Vec<Match>)>>,
    /// The heads that are kept here for the hosts that could not be searched.
    pub unsearched: Vec<Session>,
    pub has_more: bool,
    pub warnings: Vec<String>,
}

struct HostAnswer {
    host: String,
    pages: Vec<Page>,
}

#[derive(Default)]
struct Page {
    sessions: Vec<(Session, Vec<Match>)>,
    unsearched: Vec<Session>,
    warnings: Vec<String>,
    is_last: bool,
    has_more: bool,
}

impl App {
    /// The linked host that `name` names, or every one.
    pub(super) fn hosts_named(&self, name: &str) -> Result<Vec<Host>, AppError> {
        Ok(match name {
            ALL_HOSTS => baton_link::trusted_hosts(&self.env)?,
            name => vec![baton_link::find_host(&self.env, name)?],
        })
    }

    /// Each host is asked until it has given `limit` tasks.
    pub(super) fn ask_hosts(
        &self,
        hosts: &[Host],
        criteria: &Criteria,
        limit: Option<usize>,
    ) -> Result<HostQuestion, AppError> {
        let ((sender, pages), mut answers) = (mpsc::channel(), Vec::new());
        // Unlike its health, a daemon's overview waits for the links that it makes when it starts.
        let peers = if hosts.is_empty() { Vec::new() } else { self.overview()?.peers };
        let offline: Vec<String> =
            peers.into_iter().filter(|it| !it.connected).map(|it| it.host_id).collect();
        for (index, host) in hosts.iter().enumerate() {
            let (remote, is_offline) = (self.remote_for(host.clone())?, offline.contains(&host.id));
            let (criteria, settings, sender) = (criteria.clone(), self.settings.clone(), sender.clone());
            answers.push(HostAnswer { host: host.name.clone(), pages: Vec::new() });
            // Nobody waits for a host that is late.
            thread::spawn(move || {
                let asked = (!is_offline).then(|| remote.send_pages(&criteria, limit, index, &sender));
                let last = match asked {
                    Some(Ok(())) => return,
                    Some(Err(error)) if error.code() == Some(RemoteCode::RemoteHistoryDisabled) => {
                        Page::default()
                    }
                    Some(Err(error)) if !error.is_unreachable() => {
                        Page::warning(baton_state::describe(&error))
                    }
                    Some(Err(_)) | None => remote.kept_page(&settings, &criteria),
                };
                sender.send((index, Page { is_last: true, ..last })).ok();
            });
        }
        Ok(HostQuestion { answers, pages, began: Instant::now() })
    }
}

impl HostQuestion {
    pub fn wait(mut self) -> HostAnswers {
        while let Ok((index, page)) = self.pages.recv_timeout(DEADLINE.saturating_sub(self.began.elapsed())) {
            self.answers[index].pages.push(page);
        }
        let mut all = HostAnswers::default();
        for HostAnswer { host, pages } in self.answers {
            if !pages.last().is_some_and(|page| page.is_last) {
                let what = if pages.is_empty() { "did not answer" } else { "did not finish" };
                let seconds = DEADLINE.as_secs();
                all.warnings
                    .push(format!("{host} {what} within {seconds} seconds; `--host {host}` waits for it"));
            }
            let mut sessions = Vec::new();
            for page in pages {
                all.has_more |= page.has_more;
                all.warnings.extend(page.warnings);
                sessions.extend(page.sessions);
                all.unsearched
                    .extend(page.unsearched.into_iter().map(|it| Session { host: Some(host.clone()), ..it }));
            }
            sessions.iter_mut().for_each(|(session, _)| session.host = Some(host.clone()));
            all.sessions.push(sessions);
        }
        all.warnings.dedup();
        all
    }
}

impl Page {
    fn warning(warning: String) -> Self {
        Self { warnings: vec![warning], ..Self::default() }
    }
}

impl Remote {
    fn send_pages(
        &self,
        criteria: &Criteria,
        limit: Option<usize>,
        index: usize,
        sender: &Sender<(usize, Page)>,
    ) -> Result<(), Error> {
        let (mut cursor, mut tasks) = (None, HashSet::new());
        let size = limit.unwrap_or(MAX_ROWS).clamp(1, MAX_ROWS);
        loop {
            let Findings { rows, next_cursor, warnings } =
                self.connection().find(criteria, cursor.as_deref(), size)?.content;
            tasks.extend(rows.iter().map(|row| row.profile.session.task.clone()));
            let is_last = next_cursor.is_none() || limit.is_some_and(|limit| tasks.len() >= limit);
            let sessions = rows.into_iter().map(|row| (titled(row.profile), row.matches)).collect();
            let page = Page {
                sessions,
                warnings,
                is_last,
                has_more: is_last && next_cursor.is_some(),
                ..Page::default()
            };
            if sender.send((index, page)).is_err() || is_last {
                return Ok(());
            }
            cursor = next_cursor;
        }
    }

    /// What is known here of a host that cannot be reached.
    fn kept_page(&self, settings: &Settings, criteria: &Criteria) -> Page {
        let name = &self.host.name;
        let kept: Vec<Session> =
            self.connection().kept_tasks(settings).into_iter().map(|task| task.session).collect();
        if criteria.query.is_some() {
            return Page {
                unsearched: kept,
                ..Page::warning(format!("{name} cannot be reached, so it was not searched"))
            };
        }
        let warning = match kept.is_empty() {
            true => format!("{name} cannot be reached, so its tasks are not listed"),
            false => format!("{name} cannot be reached, so only the copies that it sent here are listed"),
        };
        let is_wanted = |session: &Session| {
            (criteria.agents.is_empty() || criteria.agents.contains(&session.agent))
                && criteria.project.as_ref().is_none_or(|project| project.holds(session))
                && session.updated_at >= criteria.updated_after
                && criteria.started_before.is_none_or(|until| session.started_at <= Some(until))
        };
        let sessions = kept.into_iter().filter(is_wanted);
        Page { sessions: sessions.map(|session| (session, Vec::new())).collect(), ..Page::warning(warning) }
    }
}

/// Of the heads that the hosts name for a task, the one with the latest work. The first wins a tie.
pub(super) fn heads<'a>(sessions: impl IntoIterator<Item = &'a Session>) -> HashMap<String, Session> {
    let mut heads = HashMap::<String, Session>::new();
    let rank = |session: &Session| (session.is_head, session.updated_at);
    for session in sessions.into_iter().filter(|session| !session.task.is_empty() && !session.is_subagent) {
        if heads.get(&session.task).is_none_or(|head| rank(session) > rank(head)) {
            heads.insert(session.task.clone(), session.clone());
        }
    }
    heads
}

/// Takes the first of each list, then the second of each, and so on. Hosts' scores cannot be compared.
pub(super) fn interleaved<T>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<(usize, T)> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
