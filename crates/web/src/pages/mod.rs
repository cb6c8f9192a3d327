//! The web view's screens. Each is whole as it arrives, and its script only keeps it up to date.

mod chart;
mod session;
mod tasks;
mod usage;

use std::collections::HashMap;

use baton_app::AppError;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, civil::Date};
use maud::{DOCTYPE, Markup, html};

pub(crate) use session::SessionPages;
pub(crate) use tasks::tasks;
pub(crate) use usage::usage;

use crate::server::Site;

const KEYS: [(&str, &str); 8] = [
    ("/", "Search"),
    ("j k", "Next and previous task or event"),
    ("Enter", "Open a task, or unfold an event"),
    ("n p", "Next and previous prompt"),
    ("g G", "Start and end of the session"),
    ("y", "Copy a link to the event"),
    ("t u", "Tasks and usage"),
    ("?", "This list"),
];

/// What follows the `?` of an address.
pub(crate) struct Parameters(HashMap<String, String>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Screen {
    Tasks,
    Usage,
    Session,
    Other,
}

impl Parameters {
    pub fn parse(query: &str) -> Self {
        Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    /// Empty if it is not given.
    fn text(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.text(name).parse().ok()
    }
}

fn frame(site: &Site, screen: Screen, title: &str, content: Markup) -> Markup {
    let link = |path: &str| site.links.to(path, &[]);
    let current = |of: Screen| (screen == of).then_some("page");
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · baton" }
                link rel="icon" href=(link("assets/icon.svg"));
                link rel="stylesheet" href=(link("assets/session.css"));
                link rel="stylesheet" href=(link("assets/site.css"));
                script type="module" src=(link(if screen == Screen::Session { "assets/session.js" } else { "assets/lists.js" })) {}
            }
            body {
                header.bar {
                    a.brand href=(link("")) { img src=(link("assets/icon.svg")) alt="" width="20" height="20"; "baton" }
                    nav aria-label="Screens" {
                        a #to-tasks href=(link("")) aria-current=[current(Screen::Tasks)] { "Tasks" }
                        a #to-usage href=(link("usage")) aria-current=[current(Screen::Usage)] { "Usage" }
                    }
                    button #show-keys type="button" { "Keys " kbd { "?" } }
                }
                p #offline role="alert" hidden { "baton web has stopped. Start it again, and open the address that it prints." }
                (content)
                p #toast role="status" {}
                dialog #keys aria-label="Keys" {
                    dl { @for (keys, effect) in KEYS { dt { @for key in keys.split(' ') { kbd { (key) } } } dd { (effect) } } }
                    form method="dialog" { button { "Close" } }
                }
            }
        }
    }
}

pub(crate) fn failure(site: &Site, error: &AppError) -> Markup {
    let title = if error.is_not_found() { "Not found" } else { "This cannot be shown" };
    let reason = html! {
        p { (error.to_text(site.app.language())) }
        p { a href=(site.links.to("", &[])) { "Go to the tasks" } }
    };
    frame(site, Screen::Other, title, html! { main #results role="alert" { (empty(title, reason)) } })
}

fn empty(title: &str, explanation: Markup) -> Markup {
    html! { div.empty { h2 { (title) } (explanation) } }
}

/// The script loads a page that has this again, until it is gone.
fn indexing(percent: u64, consequence: &str) -> Markup {
    html! { p.notice.indexing #indexing role="status" {
        progress max="100" value=(percent) {}
        "baton is indexing your history (" (percent) "%). " (consequence)
    } }
}

fn local_day(time: Timestamp) -> Date {
    TimeZone::system().to_datetime(time).date()
}

/// The start of the last so many days, today included.
fn start_of_days(site: &Site, days: usize) -> Option<Timestamp> {
    let earlier = i16::try_from(days.checked_sub(1)?).ok()?;
    let first = local_day(site.app.env.now()).checked_sub(earlier.days()).ok()?;
    Some(first.to_zoned_datetime(TimeZone::system()).ok()?.timestamp())
}
