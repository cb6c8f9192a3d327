//! One session. Its events are sent in pages, and the script fetches those that the reader comes near.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use baton_agents::Agent;
use baton_app::sessions::ViewedSession;
use baton_app::{AppError, ErrorCode};
use baton_history::shared::FullEvent;
use baton_os::shell::Shell;
use baton_session::SessionKey;
use baton_session::text::{count, one_line};
use maud::{Markup, html};

use super::{Screen, empty, frame};
use crate::links::SessionLinks;
use crate::render::{Heading, Highlighter, Renderer};
use crate::server::Site;

const EVENTS_IN_PAGE: usize = 40;
/// For one text of an event, and for all the code in a page.
const TEXT_BYTES: usize = 24 << 10;
const COLOURED_BYTES: usize = 48 << 10;
const COLOUR_TIMEOUT: Duration = Duration::from_millis(25);
/// A longer outline follows the page, so that it does not hold the page up.
const PROMPTS_AT_FIRST: usize = 200;
const TITLE_CHARS: usize = 80;

pub(crate) struct SessionPages<'a> {
    site: &'a Site,
    key: SessionKey,
    off_branch: bool,
    links: SessionLinks,
}

impl<'a> SessionPages<'a> {
    pub fn new(site: &'a Site, key: SessionKey, off_branch: bool) -> Self {
        Self { links: site.links.session(&key, off_branch), site, key, off_branch }
    }

    /// With the events around the position `at`.
    pub fn page(&self, at: usize) -> Result<Markup, AppError> {
        let viewed = self.site.viewer.open(&self.key, at <= EVENTS_IN_PAGE && !self.off_branch)?;
        let total = viewed.count(self.off_branch);
        let first = at.min(total).saturating_sub(1) / EVENTS_IN_PAGE;
        let (before, after) = (first * EVENTS_IN_PAGE, (first + 1) * EVENTS_IN_PAGE + 1);
        let prompts =
            viewed.whole.as_ref().map(|whole| &whole.prompts).filter(|all| all.len() <= PROMPTS_AT_FIRST);
        let content = html! {
            div.session {
                main {
                    (self.heading(&viewed, prompts.is_some()))
                    a.more #earlier href=(self.links.at(before, "")) hidden[first == 0] { "Earlier events" }
                    div #events data-address=(self.links.page) data-page-size=(EVENTS_IN_PAGE) { (self.first_page(&viewed, first)?) }
                    a.more #later href=(self.links.at(after, "")) hidden[after > total] { "Later events" }
                    @if total == 0 { (empty("No events", html! { p { "Events appear here as the agent writes them." } })) }
                }
                (self.outline(&viewed, prompts))
                button #to-end type="button" hidden { "New events ↓" }
            }
        };
        Ok(frame(self.site, Screen::Session, &one_line(viewed.session.label(), TITLE_CHARS), content))
    }

    pub fn events(&self, page: usize) -> Result<Markup, AppError> {
        let viewed = self.site.viewer.open(&self.key, page <= 1 && !self.off_branch)?;
        page_of(&viewed, &self.links, self.off_branch, page, COLOURED_BYTES)
    }

    /// The heading and the outline. `None` if the session is still as it was at `version`.
    pub fn changes_since(&self, version: &str) -> Result<Option<Markup>, AppError> {
        let viewed = self.site.viewer.open(&self.key, false)?;
        let prompts = viewed.whole.as_ref().map(|whole| &whole.prompts);
        let changes = || html! { (self.heading(&viewed, true)) (self.outline(&viewed, prompts)) };
        Ok((viewed.version.to_string() != version).then(changes))
    }

    pub fn event(&self, position: usize) -> Result<(Arc<ViewedSession>, FullEvent), AppError> {
        let viewed = self.site.viewer.open(&self.key, false)?;
        let event = viewed.events(position..position.saturating_add(1), self.off_branch)?.pop();
        let total = count(viewed.count(self.off_branch), "event");
        let missing = || {
            AppError::new(
                ErrorCode::NotFound,
                format!("there is no event {position}: the session has {total}"),
            )
        };
        Ok((viewed, event.ok_or_else(missing)?))
    }

    pub fn whole_event(&self, position: usize) -> Result<Markup, AppError> {
        let (viewed, event) = self.event(position)?;
        let content = html! {
            main #whole-event {
                p { a href=(self.links.at(position, "")) { "← " (one_line(viewed.session.label(), TITLE_CHARS)) } }
                (Renderer { max_bytes: usize::MAX, ..renderer(&viewed, &self.links, COLOURED_BYTES) }.event(event))
            }
        };
        Ok(frame(self.site, Screen::Other, &format!("Event {position}"), content))
    }

    /// A language's grammar is slow the first time. Then the page comes plain, and the script asks for its colours.
    fn first_page(&self, viewed: &Arc<ViewedSession>, page: usize) -> Result<Markup, AppError> {
        let ((sender, coloured), links, shared) = (mpsc::channel(), self.links.clone(), viewed.clone());
        let off_branch = self.off_branch;
        std::thread::spawn(move || {
            sender.send(page_of(&shared, &links, off_branch, page, COLOURED_BYTES)).is_ok()
        });
        coloured
            .recv_timeout(COLOUR_TIMEOUT)
            .unwrap_or_else(|_| page_of(viewed, &self.links, off_branch, page, 0))
    }

    /// Unless it `is_complete`, the script asks for it and the outline again.
    fn heading(&self, viewed: &ViewedSession, is_complete: bool) -> Markup {
        let (total, links) = (viewed.count(self.off_branch), &self.site.links);
        let mut heading =
            Heading { title: viewed.session.task_label(), links: Some(links), ..Heading::default() };
        if let Some(whole) = viewed.whole.as_ref().filter(|_| !self.off_branch) {
            (heading.events, heading.tokens, heading.overview) =
                (Some(total), whole.tokens, Some(&whole.overview));
            (heading.subagents, heading.warnings) = (&whole.subagents, &whole.warnings);
        }
        let parent = viewed.session.parent.as_ref().map(|id| SessionKey::new(&self.key.agent, id));
        let actions = html! {
            @if self.off_branch {
                p.notice { "The transcript does not link these events to " a href=(links.session(&self.key, false).page) { "the conversation" } "." }
            } @else if let Some(parent) = parent.filter(|_| viewed.session.is_subagent) {
                p.facts { a href=(links.session(&parent, false).page) { "← The session that started this subagent" } }
            } @else if !viewed.session.is_subagent {
                (self.resume_buttons())
            }
        };
        html! {
            div #heading data-total=(total) data-version=[is_complete.then_some(viewed.version)] {
                (renderer(viewed, &self.links, 0).heading(&heading, actions))
                @if viewed.whole.is_none() { p.brief.loading role="status" { "Reading the rest of this session…" } }
            }
        }
    }

    fn resume_buttons(&self) -> Markup {
        let reference = self.key.reference();
        html! {
            p.resume {
                span { "Copy the command to resume in" }
                @for agent in Agent::writable() {
                    @let command = Shell::USERS.join(["baton", "resume", &reference, "--in", agent.name()]);
                    button.agent type="button" data-agent=(agent.name()) data-copy=(command) title=(command) { (agent.label()) }
                }
            }
        }
    }

    fn outline(&self, viewed: &ViewedSession, prompts: Option<&Vec<(usize, String)>>) -> Markup {
        html! {
            nav #outline aria-label="Prompts" {
                @match prompts {
                    _ if self.off_branch => {},
                    Some(prompts) => (renderer(viewed, &self.links, 0).outline(prompts)),
                    None => h2.loading { "Prompts" },
                }
            }
        }
    }
}

fn renderer<'a>(viewed: &'a ViewedSession, links: &'a SessionLinks, coloured_bytes: usize) -> Renderer<'a> {
    let highlighter = Highlighter::for_bytes(coloured_bytes);
    Renderer { session: &viewed.session, user: "You", links: Some(links), max_bytes: TEXT_BYTES, highlighter }
}

fn page_of(
    viewed: &ViewedSession,
    links: &SessionLinks,
    off_branch: bool,
    page: usize,
    coloured_bytes: usize,
) -> Result<Markup, AppError> {
    let (first, renderer) =
        (page.saturating_mul(EVENTS_IN_PAGE).saturating_add(1), renderer(viewed, links, coloured_bytes));
    let events = viewed.events(first..first.saturating_add(EVENTS_IN_PAGE), off_branch)?;
    Ok(html! {
        section data-page=(page) data-plain[coloured_bytes == 0] { @for event in events { (renderer.event(event)) } }
    })
}
