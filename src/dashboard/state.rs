//! What the dashboard shows, and what each key does.

use std::collections::{HashSet, VecDeque};

use baton_app::hosts::{HostList, LinkedHost};
use baton_app::setup::ServiceStatus;
use baton_live::protocol::{self, LiveSession, SessionAddress};
use baton_session::SessionKey;
use ratatui::crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use crate::ui::live;

const FEED_EVENTS: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Panel {
    #[default]
    Sessions,
    Hosts,
}

#[derive(Debug)]
pub enum Message {
    Terminal(Event),
    Sessions(Vec<LiveSession>),
    Hosts(Box<HostList>),
    Service(Box<ServiceStatus>),
    Feed(Box<protocol::Message>),
    FeedEnded(SessionAddress),
    /// How an action ended.
    Outcome(Result<String, String>),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    Follow(SessionAddress),
    Unfollow(SessionAddress),
    Tell(SessionAddress, String),
    Name(SessionKey, String),
    SetPrivate(SessionKey, bool),
    /// With the host's id.
    Revoke(String),
    Quit,
}

/// A question holds what it is about, since the rows move while it is open.
#[derive(Debug)]
pub enum Question {
    Message(SessionAddress, Input),
    Name(SessionKey, Input),
    Revoke { id: String, name: String },
}

#[derive(Debug, Default)]
pub struct State {
    pub panel: Panel,
    /// `None` until the first answer.
    pub sessions: Option<Vec<LiveSession>>,
    pub hosts: Option<HostList>,
    pub service: Option<ServiceStatus>,
    pub shows_closed: bool,
    /// The selection stays on its session when the order changes.
    session: Option<SessionAddress>,
    host: usize,
    pub followed: HashSet<SessionAddress>,
    pub feed: VecDeque<protocol::Message>,
    pub question: Option<Question>,
    pub outcome: Option<Result<String, String>>,
}

impl State {
    pub fn new(panel: Panel) -> Self {
        Self { panel, ..Self::default() }
    }

    pub fn rows(&self) -> Vec<&LiveSession> {
        self.sessions.iter().flatten().filter(|each| self.shows_closed || live::is_current(each)).collect()
    }

    pub fn peers(&self) -> &[LinkedHost] {
        self.hosts.as_ref().map_or(&[], |hosts| &hosts.peers)
    }

    pub fn selected_session(&self) -> usize {
        self.rows().iter().position(|each| Some(each.address()) == self.session).unwrap_or_default()
    }

    pub fn selected_host(&self) -> usize {
        self.host.min(self.peers().len().saturating_sub(1))
    }

    pub fn update(&mut self, message: Message) -> Option<Action> {
        match message {
            Message::Terminal(event) => return self.on_event(&event),
            Message::Sessions(sessions) => {
                self.sessions = Some(sessions);
                self.session = self.rows().get(self.selected_session()).map(|each| each.address());
            }
            Message::Hosts(hosts) => self.hosts = Some(*hosts),
            Message::Service(service) => self.service = Some(*service),
            Message::Feed(event) => {
                self.feed.truncate(FEED_EVENTS - 1);
                self.feed.push_front(*event);
            }
            Message::FeedEnded(address) => _ = self.followed.remove(&address),
            Message::Outcome(outcome) => self.outcome = Some(outcome),
        }
        None
    }

    fn on_event(&mut self, event: &Event) -> Option<Action> {
        if let (Event::Paste(text), Some(Question::Message(_, input) | Question::Name(_, input))) =
            (event, &mut self.question)
        {
            let characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
            characters.for_each(|c| _ = input.handle(InputRequest::InsertChar(c)));
        }
        let key = event.as_key_event().filter(|key| key.kind != KeyEventKind::Release)?;
        self.outcome = None;
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match (self.question.take(), key.code) {
            (None, KeyCode::Char('c')) if has_control => Some(Action::Quit),
            (None, _) if has_control => None,
            (None, code) => self.on_key(code),
            (Some(_), KeyCode::Esc) => None,
            (Some(_), KeyCode::Char('c')) if has_control => None,
            (Some(Question::Revoke { id, .. }), code) => {
                (code == KeyCode::Char('y')).then_some(Action::Revoke(id))
            }
            (Some(Question::Message(to, input)), KeyCode::Enter) => {
                (!input.value().trim().is_empty()).then(|| Action::Tell(to, input.into()))
            }
            (Some(Question::Name(key, input)), KeyCode::Enter) => Some(Action::Name(key, input.into())),
            (Some(mut question), _) => {
                if let Question::Message(_, input) | Question::Name(_, input) = &mut question {
                    input.handle_event(event);
                }
                self.question = Some(question);
                None
            }
        }
    }

    fn on_key(&mut self, code: KeyCode) -> Option<Action> {
        match (code, self.panel) {
            (KeyCode::Char('q') | KeyCode::Esc, _) => return Some(Action::Quit),
            (KeyCode::Tab | KeyCode::BackTab, Panel::Sessions) => self.panel = Panel::Hosts,
            (KeyCode::Tab | KeyCode::BackTab, Panel::Hosts) => self.panel = Panel::Sessions,
            (KeyCode::Up | KeyCode::Char('k'), _) => self.move_by(-1),
            (KeyCode::Down | KeyCode::Char('j'), _) => self.move_by(1),
            (KeyCode::Char('a'), _) => self.shows_closed ^= true,
            (KeyCode::Char('r'), Panel::Hosts) => {
                let host = &self.peers().get(self.selected_host())?.status;
                self.question = Some(Question::Revoke { id: host.host_id.clone(), name: host.name.clone() });
            }
            (_, Panel::Sessions) => return self.on_session_key(code),
            (_, Panel::Hosts) => {}
        }
        None
    }

    fn on_session_key(&mut self, code: KeyCode) -> Option<Action> {
        let session = (*self.rows().get(self.selected_session())?).clone();
        let address = session.address();
        match code {
            KeyCode::Enter | KeyCode::Char('f') if self.followed.remove(&address) => {
                return Some(Action::Unfollow(address));
            }
            KeyCode::Enter | KeyCode::Char('f') => {
                self.followed.insert(address.clone());
                return Some(Action::Follow(address));
            }
            KeyCode::Char('m') => self.question = Some(Question::Message(address, Input::default())),
            KeyCode::Char('n' | 'p') if session.host_id.is_some() => {
                self.outcome = Some(Err("Only the session's own host can change that.".to_owned()));
            }
            KeyCode::Char('n') => self.question = Some(Question::Name(session.key, Input::default())),
            KeyCode::Char('p') => return Some(Action::SetPrivate(session.key, !session.is_private)),
            _ => {}
        }
        None
    }

    fn move_by(&mut self, step: isize) {
        match self.panel {
            Panel::Hosts => self.host = self.selected_host().saturating_add_signed(step),
            Panel::Sessions => {
                let next = self
                    .rows()
                    .get(self.selected_session().saturating_add_signed(step))
                    .map(|it| it.address());
                self.session = next.or(self.session.take());
            }
        }
    }
}
