//! Which agents have room, and where the tokens went.

use baton_app::AppError;
use baton_app::usage::{AgentLimit, UsageCharts, UsageRow, clock_time};
use baton_session::text::amount;
use jiff::Timestamp;
use maud::{Markup, html};

use super::chart::{Measure, by_day, ranking};
use super::{Parameters, Screen, empty, frame, indexing, local_day, start_of_days};
use crate::render::agent_tag;
use crate::server::Site;

const PERIODS: [(&str, &str); 4] =
    [("7", "7 days"), ("30", "30 days"), ("90", "90 days"), ("all", "All time")];
const MEASURES: [(&str, &str); 2] = [("tokens", "Tokens"), ("cost", "Cost")];
/// From this share on, a window is nearly full.
const NEARLY_FULL: u8 = 80;

pub(crate) fn usage(site: &Site, parameters: &Parameters) -> Result<Markup, AppError> {
    let choice =
        |name: &str, default| Some(parameters.text(name)).filter(|it| !it.is_empty()).unwrap_or(default);
    let (days, measure) = (choice("days", "30"), choice("by", "tokens"));
    let link = |days: &str, measure: &str| site.links.to("usage", &[("days", days), ("by", measure)]);
    let results = match site.indexer.catch_up() {
        Some(percent) => indexing(percent, "The charts appear when it is done."),
        None => {
            let since = days.parse().ok().and_then(|days| start_of_days(site, days));
            let charts = site.app.browser()?.usage(since)?;
            html! {
                (limits(&charts, site.app.env.now()))
                div.controls {
                    h2 { "Where the tokens went" }
                    nav aria-label="Measure" {
                        @for (value, label) in MEASURES { a href=(link(days, value)) aria-current=[(value == measure).then_some("true")] { (label) } }
                    }
                    nav aria-label="Period" {
                        @for (value, label) in PERIODS { a href=(link(value, measure)) aria-current=[(value == days).then_some("true")] { (label) } }
                    }
                }
                @if charts.by_agent.is_empty() {
                    (empty("No model calls", html! {
                        @if since.is_some() { p { "None was made in this period. " a href=(link("all", measure)) { "Show all time" } } }
                        @else { p { "No session on this machine records its tokens." } }
                    }))
                } @else {
                    (spending(site, &charts, since, if measure == "cost" { Measure::Cost } else { Measure::Tokens }))
                }
            }
        }
    };
    Ok(frame(site, Screen::Usage, "Usage", html! { main.usage #results { (results) } }))
}

fn limits(charts: &UsageCharts, now: Timestamp) -> Markup {
    html! {
        h2 { "Who has room" }
        @if charts.limits.is_empty() && charts.silent_agents.is_empty() {
            p.dim { "No agent has said anything of its limit in its sessions." }
        }
        div.cards {
            @for limit in &charts.limits { (limit_card(limit, now)) }
            @for agent in &charts.silent_agents { section.card { h3 { (agent_tag(agent.name())) } p.dim { "No limit seen" } } }
        }
    }
}

fn limit_card(limit: &AgentLimit, now: Timestamp) -> Markup {
    html! {
        section.card {
            h3 { (agent_tag(limit.agent)) span.badge.bad[limit.limited].good[!limit.limited] { (limit.describe(now)) } }
            @for window in &limit.windows {
                @let is_over = window.resets_at.is_some_and(|end| end <= now);
                @let used = if is_over { 0 } else { window.used_percent };
                p.window {
                    span { (window.name()) }
                    span.dim {
                        @if is_over { "has reset" } @else { (used) "% used" }
                        @if let Some(end) = window.resets_at.filter(|_| !is_over) { ", resets " (clock_time(end, now)) }
                    }
                    progress.full[used >= NEARLY_FULL] max="100" value=(used) aria-label=(window.name()) {}
                }
            }
            p.dim { "Last seen " (clock_time(limit.seen_at, now)) }
        }
    }
}

fn spending(site: &Site, charts: &UsageCharts, since: Option<Timestamp>, measure: Measure) -> Markup {
    let total = UsageRow::total(&charts.by_agent);
    let figures = [
        ("Cost at API prices", total.describe_cost()),
        ("Input", amount(total.tokens.input)),
        ("Output", amount(total.tokens.output)),
        ("Cache read", amount(total.tokens.cache_read)),
        ("Cache write", amount(total.tokens.cache_write)),
    ];
    html! {
        dl.card.figures { @for (name, figure) in figures { div { dt { (name) } dd { (figure) } } } }
        section.card { (by_day(charts, since.map(local_day), local_day(site.app.env.now()), measure)) }
        div.rankings {
            section.card { (ranking("Agent", &charts.by_agent, measure, agent_tag)) }
            section.card { (ranking("Project", &charts.by_project, measure, |name| html! { (name) })) }
            section.card { (ranking("Model", &charts.by_model, measure, |name| html! { (name) })) }
        }
        p.dim {
            "Cost is an estimate at the API prices of " (charts.prices_as_of) ", and is not what a subscription charges."
            @if !total.unpriced_models.is_empty() {
                " It leaves out what is unpriced: " (Vec::from_iter(total.unpriced_models).join(", ")) "."
            }
        }
    }
}
