//! Charts of usage. Their shapes are in percent, so that they fit any width and their text keeps its size.

use std::collections::BTreeMap;

use baton_app::usage::{UsageCharts, UsageRow};
use baton_session::text::amount;
use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};

use crate::render::{agent_label, agent_tag};

/// Past this, a bar stands for several days.
const MAX_BARS: i32 = 120;
const DATES_NAMED: i32 = 5;
/// Further rows are summed up in one.
const ROWS_SHOWN: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Measure {
    Tokens,
    Cost,
}

impl Measure {
    fn of(self, row: &UsageRow) -> f64 {
        match self {
            Self::Tokens => row.tokens.total() as f64,
            Self::Cost => row.priced_cost_usd,
        }
    }

    fn describe(self, value: f64) -> String {
        match self {
            Self::Tokens => amount(value as u64).replace(".0", ""),
            Self::Cost if value >= 10.0 || value == 0.0 => format!("${value:.0}"),
            Self::Cost => format!("${value:.2}"),
        }
    }
}

/// A bar for each day from `first`, or from the first call, with a part for each agent.
pub(super) fn by_day(charts: &UsageCharts, first: Option<Date>, today: Date, measure: Measure) -> Markup {
    let days =
        charts.by_day.iter().enumerate().flat_map(|(agent, rows)| rows.iter().map(move |row| (agent, row)));
    let days: Vec<(Date, usize, &UsageRow)> =
        days.filter_map(|(agent, row)| Some((row.key.parse().ok()?, agent, row))).collect();
    let dates = || days.iter().map(|(day, ..)| *day);
    let (first, last) = (first.or(dates().min()).unwrap_or(today), dates().fold(today, Date::max));
    let days_in_bar = (last - first).get_days() / MAX_BARS + 1;
    let count = (last - first).get_days() / days_in_bar + 1;
    let mut bars: BTreeMap<i32, BTreeMap<usize, Vec<&UsageRow>>> = BTreeMap::new();
    for (day, agent, row) in &days {
        bars.entry((*day - first).get_days() / days_in_bar).or_default().entry(*agent).or_default().push(row);
    }
    let height =
        |parts: &BTreeMap<_, Vec<_>>| measure.of(&UsageRow::total(parts.values().flatten().copied()));
    let top = round_up(bars.values().map(height).fold(0.0, f64::max));
    let (width, format) =
        (100.0 / f64::from(count), if first.year() == last.year() { "%-d %b" } else { "%-d %b %y" });
    let date_of = |bar: i32| first.saturating_add((bar * days_in_bar).days()).strftime(format).to_string();
    let part = |bar: i32, agent: usize, rows: &[&UsageRow], below: &mut f64| {
        let (row, agent) = (UsageRow::total(rows.iter().copied()), &charts.by_agent[agent].key);
        let share = measure.of(&row) / top * 100.0;
        *below += share;
        html! {
            rect data-agent=(agent) x=(percent((f64::from(bar) + 0.12) * width)) width=(percent(width * 0.76))
                y=(percent(100.0 - *below)) height=(percent(share)) {
                title { (date_of(bar)) ", " (agent_label(agent)) ": " (amount(row.tokens.total())) " tokens, " (row.describe_cost()) }
            }
        }
    };
    html! {
        h3 {
            @if days_in_bar == 1 { "By day" } @else { "By " (days_in_bar) " days" }
            span.legend { @for agent in &charts.by_agent { (agent_tag(&agent.key)) } }
        }
        div.chart { svg role="img" aria-label="Usage over time" {
            @for share in [0.0, 50.0, 100.0] {
                line x1="0" x2="100%" y1=(percent(100.0 - share)) y2=(percent(100.0 - share)) {}
                text x="-8" y=(percent(100.0 - share)) dy="4" text-anchor="end" { (measure.describe(top * share / 100.0)) }
            }
            @for (bar, parts) in &bars {
                @let mut below = 0.0;
                @for (agent, rows) in parts { (part(*bar, *agent, rows, &mut below)) }
            }
            @for bar in (0..count).rev().step_by((count / DATES_NAMED + 1).unsigned_abs() as usize) {
                text.date x=(percent((f64::from(bar) + 0.5) * width)) y="100%" dy="18" text-anchor="middle" { (date_of(bar)) }
            }
        } }
    }
}

/// A table with a bar in each row, the largest first.
pub(super) fn ranking(
    name: &str,
    rows: &[UsageRow],
    measure: Measure,
    label: impl Fn(&str) -> Markup,
) -> Markup {
    let mut rows: Vec<UsageRow> = rows.to_vec();
    rows.sort_by(|a, b| measure.of(b).total_cmp(&measure.of(a)));
    if rows.len() > ROWS_SHOWN + 1 {
        let rest = rows.split_off(ROWS_SHOWN);
        rows.push(UsageRow { key: format!("{} others", rest.len()), ..UsageRow::total(&rest) });
    }
    let most = rows.iter().map(|row| measure.of(row)).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        table {
            thead { tr { th { (name) } th { "Tokens" } th { "Cost" } } }
            tbody {
                @for row in &rows {
                    tr data-agent=[(name == "Agent").then_some(&row.key)] {
                        th scope="row" { (label(&row.key)) progress value=(format!("{:.3}", measure.of(row) / most)) aria-hidden="true" {} }
                        td { (amount(row.tokens.total())) }
                        td title=(row.describe_cost()) { (row.describe_cost().replace(" + unpriced", "+")) }
                    }
                }
            }
        }
    }
}

fn percent(share: f64) -> String {
    format!("{share:.2}%")
}

/// The next round number whose half is round too.
fn round_up(value: f64) -> f64 {
    let unit = 10_f64.powf(value.max(0.02).log10().floor());
    [2.0, 4.0, 6.0, 8.0].map(|step| step * unit).into_iter().find(|top| *top >= value).unwrap_or(10.0 * unit)
}
