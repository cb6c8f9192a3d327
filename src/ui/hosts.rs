//! How hosts and their permissions are printed.

use std::io;

use baton_app::hosts::LinkedHost;
use baton_link::control::HostStatus;
use baton_live::protocol::short_host;
use baton_session::text::count;
use baton_state::hosts::{Grants, Role};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Output, Ui, style};

pub fn link_state(host: &HostStatus) -> String {
    match (host.connected, &host.path, &host.problem) {
        (true, Some(path), _) => format!("connected through {path}"),
        (true, None, _) => "connected".to_owned(),
        (false, _, Some(problem)) => format!("not connected: {problem}"),
        (false, _, None) => "not connected".to_owned(),
    }
}

/// What waits to be sent to a host, if anything does.
pub fn outbox(host: &LinkedHost) -> Option<String> {
    let bundles = host.queued_bundles.iter().filter(|bundle| bundle.failure.is_none()).count();
    let counts = [(host.outbox, "message"), (bundles, "bundle"), (host.queued_offers, "offer")];
    let waiting: Vec<String> = counts
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    (!waiting.is_empty()).then(|| format!("{} waiting to be sent", waiting.join(", ")))
}

pub fn print_host(ui: &Ui, out: &mut Output, host: &HostStatus) -> io::Result<()> {
    let link = link_state(host);
    let role = host.role.map(|role| format!("{} of the team, ", role_name(role))).unwrap_or_default();
    print_heading(out, &host.name, &host.host_id, &format!("{role}{link}"))?;
    host.problem.iter().filter(|_| host.connected).try_for_each(|problem| out.field("problem", problem))?;
    print_grants(ui, out, &host.grants)
}

pub fn print_heading(out: &mut Output, name: &str, id: &str, state: &str) -> io::Result<()> {
    let gap = (style::PLAIN, "  ");
    out.spans(&[(style::HEADING, name), gap, (style::ID, short_host(id)), gap, (style::DIM, state)])
}

/// One line for each thing that a host may do.
pub fn print_grants(ui: &Ui, out: &mut Output, grants: &Grants) -> io::Result<()> {
    let Grants { projects, wake, history, lookback_days, agent_lookback_days, full_history, mine } = grants;
    let mut lines = vec![match &projects[..] {
        [] => "see no session here".to_owned(),
        _ if grants.covers(None) => {
            "see, follow and message every session here that is not private".to_owned()
        }
        _ => {
            let all: Vec<String> = projects.iter().map(|project| ui.tilde(project)).collect();
            format!("see, follow and message the sessions in {}", all.join(", "))
        }
    }];
    lines.extend(wake.then(|| "start a turn in an idle session".to_owned()));
    if !history.is_empty() {
        let in_words = |days: &Option<u32>| {
            days.map_or("all".to_owned(), |days| format!("the last {}", count(days as usize, "day")))
        };
        let period = in_words(lookback_days);
        let named = |agent: &String| match agent_lookback_days.get(agent) {
            Some(days) => format!("{agent}: {}", in_words(days)),
            None => agent.clone(),
        };
        let depth = if *full_history { "with" } else { "without" };
        let unused = if projects.is_empty() { ", once you share a project with it" } else { "" };
        lines.push(format!(
            "read {period} of those sessions' history ({}), {depth} prompts and tool output{unused}",
            Vec::from_iter(history.iter().map(named)).join(", ")
        ));
    }
    lines.extend(mine.then(|| "fetch a session's code, and send bundles that count as yours".to_owned()));
    lines.extend(mine.then(|| {
        "keep a copy of your recent tasks and their code, unless network.share_tasks is false".to_owned()
    }));
    out.fields("may", &lines)
}

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Member => "member",
        Role::Admin => "admin",
    }
}

pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}
