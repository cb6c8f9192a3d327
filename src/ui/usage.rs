//! Limits, tokens and cost.

use std::io;

use baton_agents::Agent;
use baton_app::usage::{AgentLimit, UsageReport, UsageRow, clock_time};
use baton_session::text::amount;
use baton_session::{Tokens, UsageWindow};
use jiff::Timestamp;
use unicode_width::UnicodeWidthStr;

use super::sessions::fit;
use super::{Output, Ui, inline, style};

const BAR_COLUMNS: usize = 20;
/// From this share on, a window is nearly full.
const NEARLY_FULL: u8 = 80;
const COLUMNS: [&str; 5] = ["input", "output", "cache read", "cache write", "cost"];

pub fn limits(ui: &Ui, out: &mut Output, report: &UsageReport, now: Timestamp) -> io::Result<()> {
    for limit @ AgentLimit { agent, limited, seen_at, windows, .. } in &report.limits {
        let (state_style, state) =
            (if *limited { style::FAILURE } else { style::PLAIN }, limit.describe(now));
        let name = format!("{:13}", Agent::named(agent).map_or(*agent, Agent::label));
        let age = format!(" (seen {})", ui.age(Some(*seen_at)));
        out.spans(&[(style::HEADING, &name), (state_style, &state), (style::DIM, &age)])?;
        windows.iter().try_for_each(|each| window(ui, out, each, now))?;
    }
    for agent in &report.silent_agents {
        out.spans(&[(style::HEADING, &format!("{:13}", agent.label())), (style::DIM, "no limit seen")])?;
    }
    if report.limits.is_empty() && report.silent_agents.is_empty() { Ok(()) } else { out.line("") }
}

fn window(ui: &Ui, out: &mut Output, window: &UsageWindow, now: Timestamp) -> io::Result<()> {
    let length = format!("  {:11}", window.name());
    let reset = match window.resets_at {
        Some(end) if end <= now => {
            return out
                .spans(&[(style::PLAIN, &length), (style::DIM, &format!("reset {}", ui.age(Some(end))))]);
        }
        end => end.map(|end| format!(", resets {}", clock_time(end, now))).unwrap_or_default(),
    };
    let filled = (usize::from(window.used_percent) * BAR_COLUMNS / 100).min(BAR_COLUMNS);
    let bar = ui.width().map(|_| format!("{}{} ", "█".repeat(filled), "░".repeat(BAR_COLUMNS - filled)));
    let bar_style = if window.used_percent >= NEARLY_FULL { style::WARNING } else { style::ACCENT };
    let used = format!("{:>3}% used{reset}", window.used_percent);
    out.spans(&[(style::PLAIN, &length), (bar_style, &bar.unwrap_or_default()), (style::PLAIN, &used)])
}

pub fn table(ui: &Ui, out: &mut Output, report: &UsageReport) -> io::Result<()> {
    if report.rows.is_empty() {
        return out.line("No model calls found.");
    }
    let total = UsageRow::total(&report.rows);
    let mut lines = vec![(format!("{:?}", report.by).to_lowercase(), COLUMNS.map(str::to_owned))];
    lines.extend(report.rows.iter().chain([&total]).map(|row| (label(row), cells(row))));
    let widths: [usize; 5] = std::array::from_fn(|column| {
        lines.iter().map(|(_, cells)| cells[column].len() + 2).max().unwrap_or(0)
    });
    let room = ui.width().map_or(usize::MAX, |all| all.saturating_sub(widths.iter().sum()).max(12));
    let first = lines.iter().map(|(label, _)| label.width()).max().unwrap_or(0).min(room);
    for (index, (label, cells)) in lines.iter().enumerate() {
        let label = fit(label, first);
        let cells: String = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
        let line_style = if index == 0 || index + 1 == lines.len() { style::HEADING } else { style::PLAIN };
        out.spans(&[(line_style, &format!("{label}{}{cells}", " ".repeat(first - label.width())))])?;
    }
    out.line("")?;
    out.hanging(
        &[],
        style::DIM,
        &format!("Cost is an estimate at the API prices of {}.", report.prices_as_of),
    )?;
    if total.unpriced_models.is_empty() {
        return Ok(());
    }
    let names = inline(&Vec::from_iter(total.unpriced_models).join(", "));
    out.hanging(
        &[],
        style::DIM,
        &format!("It leaves out what is unpriced: {names}. `baton usage --help` says how to add a price."),
    )
}

fn label(row: &UsageRow) -> String {
    let id = row.key.split_once(':').map_or("", |(_, id)| baton_session::id::short(id));
    inline(&row.title.as_ref().map_or_else(|| row.key.clone(), |title| format!("{id}  {}", fit(title, 60))))
}

fn cells(row: &UsageRow) -> [String; 5] {
    let Tokens { input, output, cache_read, cache_write } = row.tokens;
    let [input, output, cache_read, cache_write] = [input, output, cache_read, cache_write].map(amount);
    [input, output, cache_read, cache_write, row.describe_cost()]
}

/// A session's model and tokens, below its heading. It prints nothing if neither is known.
pub fn of_session(out: &mut Output, model: Option<&str>, tokens: Option<Tokens>) -> io::Result<()> {
    let used = tokens.map(|it| format!("{} tokens in, {} out", amount(it.all_input()), amount(it.output)));
    let facts: Vec<String> = model.map(inline).into_iter().chain(used).collect();
    if facts.is_empty() { Ok(()) } else { out.spans(&[(style::DIM, &facts.join(" · "))]) }
}
