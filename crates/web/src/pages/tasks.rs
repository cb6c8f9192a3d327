//! The list of tasks, and what a search finds.

use std::collections::BTreeMap;
use std::sync::Arc;

use baton_agents::Agent;
use baton_app::AppError;
use baton_app::sessions::{BrowseQuery, RowGroup, TaskRow, TaskRows, project_of};
use baton_history::{Cancellation, Filter, Project};
use baton_session::text::{count, one_line};
use baton_session::{Session, SessionKey};
use jiff::civil::Date;
use maud::{Markup, html};

use super::{Parameters, Screen, empty, frame, indexing, local_day, start_of_days};
use crate::render::{agent_tag, time};
use crate::server::Site;

const TASKS_AT_FIRST: usize = 100;
const HITS_AT_FIRST: usize = 30;
/// The projects of so many recent tasks are offered.
const TASKS_FOR_PROJECTS: usize = 300;
const MATCHES_SHOWN: usize = 3;
const TITLE_CHARS: usize = 200;
const PERIODS: [(&str, &str); 4] =
    [("", "Any time"), ("1", "Today"), ("7", "Last 7 days"), ("30", "Last 30 days")];
const FILTERS: [&str; 4] = ["q", "project", "agent", "days"];

struct TaskList<'a> {
    site: &'a Site,
    parameters: &'a Parameters,
    words: &'a str,
}

pub(crate) fn tasks(
    site: &Site,
    parameters: &Parameters,
    cancellation: Cancellation,
) -> Result<Markup, AppError> {
    let (browser, words) = (site.app.browser()?, parameters.text("q").trim());
    let project = Some(parameters.text("project")).filter(|name| !name.is_empty());
    let filter = Filter {
        agents: Agent::named(parameters.text("agent")).into_iter().collect(),
        project: project.map(|name| Project::Named(name.to_lowercase())),
        since: parameters.number("days").and_then(|days| start_of_days(site, days)),
        ..Filter::default()
    };
    let limit =
        parameters.number("limit").unwrap_or(if words.is_empty() { TASKS_AT_FIRST } else { HITS_AT_FIRST });
    let find = || match words.is_empty() {
        true => browser.list(&filter, Some(limit)),
        false => {
            let (text, filter, cancellation) = (words.to_owned(), filter.clone(), cancellation.clone());
            browser.search(BrowseQuery { text, filter, limit, cancellation })
        }
    };
    let (mut answer, mut percent) = (find(), None);
    if answer.0.unindexed > 0 {
        percent = site.indexer.catch_up();
        answer = find();
    }
    let ((found, warnings), list) = (answer, TaskList { site, parameters, words });
    let results = html! {
        main #results {
            @if let Some(percent) = percent { (indexing(percent, "There may be more matches.")) }
            (list.results(&found, percent.is_some()))
            @if found.has_more {
                a.more href=(list.link_with("limit", &limit.saturating_mul(2).to_string())) data-in-place { "Show more" }
            }
            @if !warnings.is_empty() {
                details.notice {
                    summary { (count(warnings.len(), "warning")) }
                    @for warning in &warnings { p { (warning) } }
                }
            }
        }
    };
    // The script has the rest of the page already.
    if !parameters.text("results-only").is_empty() {
        return Ok(results);
    }
    let recent = browser.list(&Filter::default(), Some(TASKS_FOR_PROJECTS)).0.rows;
    let content = html! { form.tasks #filters action=(site.links.to("", &[])) role="search" { (list.filters(&recent)) (results) } };
    Ok(frame(site, Screen::Tasks, "Tasks", content))
}

impl TaskList<'_> {
    fn link_with(&self, name: &str, value: &str) -> String {
        let kept = FILTERS.map(|name| (name, self.parameters.text(name)));
        self.site.links.to("", &[&kept[..], &[(name, value)]].concat())
    }

    fn filters(&self, recent: &[Arc<TaskRow>]) -> Markup {
        let chosen = |name: &str| self.parameters.text(name);
        let mut projects = BTreeMap::new();
        let names = recent.iter().filter_map(|row| project_of(&row.session)).chain([chosen("project")]);
        projects.extend(names.filter(|name| !name.is_empty()).map(|name| (name.to_lowercase(), name)));
        let choice = |value: &str, label: &str| {
            html! { label { input type="radio" name="project" value=(value) checked[value == chosen("project")]; span { (label) } } }
        };
        html! {
            div.search {
                input #search type="search" name="q" value=(chosen("q")) placeholder="Search prompts, replies, commands and output"
                    aria-label="Search" autocomplete="off" spellcheck="false";
                select name="agent" aria-label="Agent" {
                    option value="" { "Any agent" }
                    @for agent in Agent::ALL { option value=(agent.name()) selected[agent.name() == chosen("agent")] { (agent.label()) } }
                }
                select name="days" aria-label="Time" {
                    @for (days, label) in PERIODS { option value=(days) selected[days == chosen("days")] { (label) } }
                }
            }
            div.projects role="radiogroup" aria-label="Project" {
                h2 { "Projects" }
                (choice("", "All projects"))
                @for name in projects.into_values() { (choice(name, name)) }
            }
        }
    }

    fn results(&self, found: &TaskRows, is_indexing: bool) -> Markup {
        let is_filtered = FILTERS[1..].iter().any(|name| !self.parameters.text(name).is_empty());
        let unfiltered =
            html! { p { a href=(self.site.links.to("", &[("q", self.words)])) { "Clear the filters" } } };
        match (found.rows.is_empty(), self.words.is_empty()) {
            (false, true) => self.by_day(&found.rows),
            (false, false) => self.hits(found),
            (true, _) if is_indexing => {
                empty("Nothing found yet", html! { p { "Matches appear here as they are found." } })
            }
            (true, _) if is_filtered => empty("Nothing matches these filters", unfiltered),
            (true, false) => {
                empty("No matches", html! { p { "No session has all of these words. Try fewer of them." } })
            }
            (true, true) => empty(
                "No sessions yet",
                html! {
                    p { "baton found no agent's history on this machine. Work in an agent, and load this page again." }
                    p { code { "baton doctor" } " says where it looked." }
                },
            ),
        }
    }

    fn by_day(&self, rows: &[Arc<TaskRow>]) -> Markup {
        let mut rows: Vec<&TaskRow> = rows.iter().map(AsRef::as_ref).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.session.updated_at));
        let day_of = |row: &TaskRow| row.session.updated_at.map(local_day);
        html! {
            @for day in rows.chunk_by(|a, b| day_of(a) == day_of(b)) {
                h2.day { (self.day_name(day_of(day[0]))) }
                @for (project, rows) in by_project(day) {
                    section.group {
                        h3 { (project.unwrap_or("No project")) }
                        @for row in rows { div.task { (self.title(row, html! {}, "%H:%M")) } }
                    }
                }
            }
        }
    }

    fn hits(&self, found: &TaskRows) -> Markup {
        let words = found.searched_for.as_ref().map_or(self.words, |relaxed| &relaxed.query);
        html! {
            h2.day role="status" {
                @if found.has_more { "The best " } (count(found.rows.len(), "result"))
                @if found.searched_for.is_some() { " for “" (words) "”, since “" (self.words) "” found nothing" }
            }
            @for row in &found.rows {
                section.group.task {
                    (self.title(row, html! { span.dim { (project_of(&row.session).unwrap_or_default()) } }, "%-d %b %Y"))
                    @let shown = if row.group == RowGroup::Repeat { 1 } else { MATCHES_SHOWN };
                    @for (each, key) in row.matches.iter().zip(&row.matched_in).take(shown) {
                        a.match data-row href=(self.site.links.session(key, each.off_branch).at(each.position, words)) {
                            span.field { (each.field.name()) }
                            span { @for (text, is_match) in each.snippet.spans() { @if is_match { mark { (text) } } @else { (text) } } }
                        }
                    }
                }
            }
        }
    }

    /// A link to the task's head. `date` is a format for `strftime`.
    fn title(&self, TaskRow { session, others, .. }: &TaskRow, detail: Markup, date: &str) -> Markup {
        let Session { agent, id, agents, .. } = session;
        let path = if agents.is_empty() { std::slice::from_ref(agent) } else { agents };
        html! {
            a.title data-row href=(self.site.links.session(&SessionKey::new(agent, id), false).page) {
                span.label { (one_line(session.task_label(), TITLE_CHARS)) }
                span.about {
                    @if session.is_subagent { span.badge { "subagent" } }
                    @if session.is_scripted { span.badge { "scripted" } }
                    @if !others.is_empty() { span.badge { (count(others.len() + 1, "session")) } }
                    (detail)
                    span.agents { @for agent in &path[path.len().saturating_sub(3)..] { (agent_tag(agent)) } }
                    @if let Some(at) = session.updated_at { (time(at, date)) }
                }
            }
        }
    }

    fn day_name(&self, day: Option<Date>) -> String {
        let today = local_day(self.site.app.env.now());
        match day {
            None => "No date".to_owned(),
            Some(day) if day == today => "Today".to_owned(),
            Some(day) if day.tomorrow().is_ok_and(|next| next == today) => "Yesterday".to_owned(),
            Some(day) if day.year() == today.year() => day.strftime("%A %-d %B").to_string(),
            Some(day) => day.strftime("%A %-d %B %Y").to_string(),
        }
    }
}

/// Each project comes where its first task does.
fn by_project<'a>(rows: &[&'a TaskRow]) -> Vec<(Option<&'a str>, Vec<&'a TaskRow>)> {
    let mut groups: Vec<(_, Vec<_>)> = Vec::new();
    for row in rows {
        let project = project_of(&row.session);
        match groups.iter_mut().find(|(known, _)| *known == project) {
            Some((_, rows)) => rows.push(*row),
            None => groups.push((project, vec![*row])),
        }
    }
    groups
}
