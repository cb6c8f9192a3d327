//! What stands above a session's events: its title, its task's path, its brief and its subagents.

use baton_app::sessions::{SessionOverview, TaskStop};
use baton_session::text::{amount, clip_middle, count, one_line, printable};
use baton_session::{Brief, CheckStatus, Ending, Session, SessionKey, Tokens, id};
use maud::{Markup, html};

use super::call::plan;
use super::markdown::markdown;
use super::{Renderer, agent_tag, time};
use crate::links::Links;

/// The brief quotes so much of a text. The events have all of it.
const QUOTE_BYTES: usize = 1_500;
const LINE_CHARS: usize = 200;
/// A longer list is folded after so many items.
const ITEMS_SHOWN: usize = 6;
/// Of a yet longer one, only so many are named.
const ITEMS_NAMED: usize = 200;

#[derive(Default)]
pub(crate) struct Heading<'a> {
    pub title: &'a str,
    pub events: Option<usize>,
    pub tokens: Option<Tokens>,
    pub overview: Option<&'a SessionOverview>,
    pub subagents: &'a [Session],
    pub warnings: &'a [String],
    /// To other sessions. `None` for a page that stands alone.
    pub links: Option<&'a Links>,
}

impl Renderer<'_> {
    /// `actions` goes between the title and the brief.
    pub fn heading(&self, heading: &Heading<'_>, actions: Markup) -> Markup {
        let session = self.session;
        html! {
            h1 { (one_line(heading.title, LINE_CHARS)) }
            p.facts {
                (agent_tag(&session.agent))
                @if let Some(project) = baton_app::sessions::project_of(session) { span { (printable(project)) } }
                @if let Some(branch) = &session.branch { span.literal { (printable(branch)) } }
                @if let Some(at) = session.started_at { (time(at, "%-d %b %Y, %H:%M")) }
                @if let Some(model) = &session.model { span { (printable(model)) } }
                @if let Some(events) = heading.events { span { (count(events, "event")) } }
                @if let Some(tokens) = heading.tokens { span { (amount(tokens.total())) " tokens" } }
                @if session.archived { span.badge { "archived" } }
            }
            @if let Some(overview) = heading.overview.filter(|it| !it.path.is_empty()) {
                ol.path aria-label="The task's path" {
                    @for stop in &overview.path { (self.stop(stop, heading.links)) }
                }
            }
            (actions)
            @for warning in heading.warnings { p.notice { (printable(warning)) } }
            @if let Some(overview) = heading.overview { (self.brief(&overview.brief, heading)) }
        }
    }

    fn stop(&self, stop: &TaskStop, links: Option<&Links>) -> Markup {
        let name = |key: &SessionKey| html! { (agent_tag(&key.agent)) span.literal { (id::short(&key.id)) } };
        match stop {
            TaskStop::Host(host) => html! { li { span.stop.absent { "sent to " b { (host) } } } },
            TaskStop::Absent(key) => html! { li { span.stop.absent { (name(key)) "not on this machine" } } },
            TaskStop::Here { key, is_head } => {
                let is_this = key.id == self.session.id && key.agent == self.session.agent;
                let address = links.filter(|_| !is_this).map(|links| links.session(key, false).page);
                html! { li { a.stop href=[address] aria-current=[is_this.then_some("page")] {
                    (name(key)) @if *is_head { span.badge.good { "latest work" } }
                } } }
            }
        }
    }

    fn brief(&self, brief: &Brief, heading: &Heading<'_>) -> Markup {
        let quote = |name: &str, text: &Option<String>| {
            let mut text = printable(text.as_deref()?).into_owned();
            clip_middle(&mut text, QUOTE_BYTES);
            Some(html! { dt { (name) } dd.quote { (markdown(&text, &self.highlighter)) } })
        };
        let latest_request = brief.latest_request.clone().filter(|_| brief.latest_request != brief.objective);
        let quotes = [
            ("Objective", &brief.objective),
            ("Latest request", &latest_request),
            ("Summary", &brief.summary),
            ("Last reply", &brief.last_reply),
        ];
        let command = |text: &str, event: usize| html! { a.literal href=(self.link_to(event)) { (one_line(text, LINE_CHARS)) } };
        let files = brief
            .files_changed
            .iter()
            .map(|file| html! { span.literal { (printable(&self.short_path(file))) } });
        let commits = brief
            .commits
            .iter()
            .map(|it| html! { (command(&it.hash, it.event)) " " (one_line(&it.subject, LINE_CHARS)) });
        let failing = brief.failing_commands.iter().map(|it| command(&it.command, it.event));
        let subagents = heading.subagents.iter().map(|subagent| {
            let key = SessionKey::new(&subagent.agent, &subagent.id);
            let label = subagent.title.as_deref().or(subagent.preview.as_deref()).unwrap_or(subagent.short_id());
            html! { a.one-line href=[heading.links.map(|links| links.session(&key, false).page)] { (one_line(label, LINE_CHARS)) } }
        });
        let is_bad = matches!(brief.ended, Ending::Failed | Ending::RateLimited);
        html! {
            details.brief #brief open {
                summary { "Brief" span.badge.good[brief.ended == Ending::Finished].bad[is_bad] {
                    @if brief.ended == Ending::Interrupted { "unfinished" } @else { (brief.ended.describe()) }
                } }
                dl {
                    @for part in quotes.into_iter().filter_map(|(name, text)| quote(name, text)) { (part) }
                    @if let Some(error) = &brief.error { dt { "Error" } dd { (one_line(error, LINE_CHARS)) } }
                    @if !brief.open_items.is_empty() { dt { "Still to do" } dd { (plan(&brief.open_items)) } }
                    (list("Files changed", files, brief.more_files_changed))
                    (list("Commits", commits, 0))
                    (list("Still failing", failing, brief.earlier_failing_commands))
                    @if let Some(check) = &brief.last_check {
                        @let later = check.files_changed_after.len().saturating_add(check.more_files_changed_after);
                        dt { "Last check" }
                        dd {
                            (command(&check.command, check.event)) " "
                            span.badge.good[check.status == CheckStatus::Passed].bad[check.status == CheckStatus::Failed] { (check.status.describe()) }
                            @if later > 0 { " " span.dim { (count(later, "file")) " changed after it" } }
                        }
                    }
                    (list("Subagents", subagents, 0))
                }
            }
        }
    }
}

/// There are `unnamed` more items than those given.
fn list(name: &str, mut items: impl ExactSizeIterator<Item = Markup>, unnamed: usize) -> Markup {
    let (shown, unnamed) = (
        Vec::from_iter(items.by_ref().take(ITEMS_SHOWN)),
        unnamed.saturating_add(items.len().saturating_sub(ITEMS_NAMED)),
    );
    let folded = Vec::from_iter(items.take(ITEMS_NAMED));
    html! {
        @if !shown.is_empty() {
            dt { (name) }
            dd {
                ul.items { @for item in &shown { li { (item) } } }
                @if !folded.is_empty() {
                    details { summary { (folded.len()) " more" } ul.items { @for item in &folded { li { (item) } } } }
                }
                @if unnamed > 0 { span.dim { "and " (unnamed) " that are not named" } }
            }
        }
    }
}
