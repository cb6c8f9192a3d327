//! A session's parts as markup, for the web view and for the page that stands alone.

mod call;
mod code;
mod diff;
mod event;
mod heading;
mod markdown;

use std::borrow::Cow;

use baton_agents::Agent;
use baton_session::{Session, path};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use maud::{Markup, html};

pub(crate) use code::Highlighter;
pub(crate) use event::image_bytes;
pub(crate) use heading::Heading;

use crate::links::SessionLinks;

pub(crate) const STYLES: &str =
    concat!(include_str!("../../assets/base.css"), include_str!("../../assets/session.css"));

/// Renders the events of one session.
pub(crate) struct Renderer<'a> {
    pub session: &'a Session,
    /// What to call whoever typed the prompts.
    pub user: &'a str,
    /// `None` for a page that stands alone.
    pub links: Option<&'a SessionLinks>,
    /// A longer text is shortened, and gets a link to the whole of it.
    pub max_bytes: usize,
    pub highlighter: Highlighter,
}

impl Renderer<'_> {
    fn link_to(&self, position: usize) -> String {
        self.links.map_or_else(|| format!("#e{position}"), |links| links.at(position, ""))
    }

    /// From the session's directory, if it is inside that.
    fn short_path<'p>(&self, full: &'p str) -> Cow<'p, str> {
        let inside = self.session.cwd.as_deref().and_then(|cwd| path::inside(cwd, full));
        inside.filter(|rest| !rest.is_empty()).map_or(full.into(), Cow::Owned)
    }

    /// The requests, each as a link to its event.
    pub fn outline(&self, prompts: &[(usize, String)]) -> Markup {
        html! {
            h2 { "Prompts" span.count { (prompts.len()) } }
            ol {
                @for (position, text) in prompts {
                    li { a href=(self.link_to(*position)) data-position=(position) {
                        @if text.is_empty() { "(no text)" } @else { (text) }
                    } }
                }
            }
        }
    }
}

pub(crate) fn agent_label(name: &str) -> &str {
    Agent::named(name).map_or(name, |agent| agent.label())
}

/// An agent's name, after a dot of its colour.
pub(crate) fn agent_tag(name: &str) -> Markup {
    html! { span.agent data-agent=(name) { (agent_label(name)) } }
}

/// In local time. `format` is that of `strftime`.
pub(crate) fn time(at: Timestamp, format: &str) -> Markup {
    let local = at.to_zoned_datetime(TimeZone::system());
    html! { time datetime=(at) title=(local.strftime("%a %-d %b %Y, %H:%M:%S %Z")) { (local.strftime(format)) } }
}
