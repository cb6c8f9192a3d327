//! The flags that choose sessions by agent, project and time.

use baton_agents::Agent;
use baton_app::AppError;
use baton_history::{Filter, Project};
use baton_session::text::count;
use baton_state::Env;
use clap::Args;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};

use super::agent_parser;
use crate::Context;
use crate::ui::hosts::local_time;

#[derive(Debug, Default, PartialEq, Eq, Args)]
pub struct FilterArgs {
    /// Only this agent's sessions; repeat it or use commas for several
    #[arg(long = "agent", short, value_name = "AGENT", value_delimiter = ',', value_parser = agent_parser(Agent::ALL.to_vec()), ignore_case = true)]
    agents: Vec<Agent>,

    /// Only sessions started in or below this directory; a name with no slash matches any directory of that name
    #[arg(long, short, value_name = "DIR")]
    project: Option<String>,

    /// Only sessions active since this time: 3h, 2d, 1w, yesterday, monday, 2026-03-01 or 2026-03-01T14:00
    #[arg(long, value_name = "TIME")]
    since: Option<String>,

    /// Only sessions started by this time; a date includes that whole day
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
}

impl FilterArgs {
    /// Takes words like `agent:codex` and `since:monday` out of `text`, and returns the rest too. The start of an
    /// agent's name is enough.
    pub fn take_from(text: &str) -> Result<(Self, String), AppError> {
        let (mut args, mut rest, mut is_quoted) = (Self::default(), Vec::new(), false);
        for word in text.split_whitespace() {
            match word.split_once(':').filter(|_| !is_quoted) {
                Some(("agent" | "project" | "since" | "until", "")) => {}
                Some(("agent", names)) => {
                    for start in names.to_lowercase().split_terminator(',') {
                        let mut agents =
                            Agent::ALL.iter().filter(|it| it.name().starts_with(start)).peekable();
                        agents
                            .peek()
                            .ok_or_else(|| AppError::usage(format!("no agent is called {start:?}")))?;
                        args.agents.extend(agents);
                    }
                }
                Some(("project", project)) => args.project = Some(project.to_owned()),
                Some(("since", time)) => args.since = Some(time.to_owned()),
                Some(("until", time)) => args.until = Some(time.to_owned()),
                _ => {
                    is_quoted ^= word.matches('"').count() % 2 == 1;
                    rest.push(word);
                }
            }
        }
        Ok((args, rest.join(" ")))
    }

    pub fn to_filter(&self, context: &Context, subagents: bool) -> Result<Filter, AppError> {
        for (name, number) in self.bare_minutes() {
            let minutes = count(number, "minute");
            context.ui.note(&format!("--{name} {number}m means {minutes}. For months, write {number}mo."));
        }
        let filter = self.resolve(&context.app.env, "--", subagents)?;
        if let Some((since, until)) = filter.since.zip(filter.until).filter(|(since, until)| since > until) {
            let [since, until] = [since, until].map(local_time);
            context.ui.note(&format!("--since means {since}, which is later than --until, {until}."));
        }
        Ok(filter)
    }

    /// Those that are set.
    pub fn as_flags(&self) -> impl Iterator<Item = String> {
        let agents = Vec::from_iter(self.agents.iter().map(|agent| agent.name())).join(",");
        let others = [("project", &self.project), ("since", &self.since), ("until", &self.until)];
        let others =
            others.into_iter().filter_map(|(name, value)| Some(format!("--{name} {}", value.as_ref()?)));
        (!agents.is_empty()).then(|| format!("--agent {agents}")).into_iter().chain(others)
    }

    /// The filters that are written like `1m`, which may have been meant as months, each with its number.
    pub fn bare_minutes(&self) -> impl Iterator<Item = (&'static str, usize)> {
        [("since", &self.since), ("until", &self.until)].into_iter().filter_map(|(name, text)| {
            Some((name, text.as_deref()?.trim().strip_suffix(['m', 'M'])?.parse().ok()?))
        })
    }

    /// An error has `dashes` before the name of the filter.
    pub fn resolve(&self, env: &Env, dashes: &str, subagents: bool) -> Result<Filter, AppError> {
        // Finding the time zone takes a fifth as long as a whole search.
        let now = || env.now().to_zoned_datetime(TimeZone::system());
        let time = |name: &str, text: &Option<String>, day_edge: fn(Date) -> DateTime| {
            let unreadable = |text: &str| {
                AppError::usage(format!("{dashes}{name} {text:?} is not a time"))
                    .hint("write an age like 3h, 2d or 1w, a weekday, or a date like 2026-03-01")
            };
            text.as_deref()
                .map(|text| parse_time(text, &now(), day_edge).ok_or_else(|| unreadable(text)))
                .transpose()
        };
        Ok(Filter {
            agents: self.agents.clone(),
            project: self.project.as_deref().map(|project| Project::parse(env, project)),
            since: time("since", &self.since, |day| day.at(0, 0, 0, 0))?,
            until: time("until", &self.until, |day| day.at(23, 59, 59, 999_999_999))?,
            subagents,
        })
    }
}

/// A time without a zone is local. `day_edge` says which moment of a day a bare date means.
fn parse_time(text: &str, now: &ZonedDateTime, day_edge: fn(Date) -> DateTime) -> Option<Timestamp> {
    let local =
        |time: DateTime| time.to_zoned_datetime(now.time_zone().clone()).ok().map(|time| time.timestamp());
    let text = text.trim();
    let lower = text.to_lowercase();
    let last_week = std::iter::successors(Some(now.date()), |day| day.yesterday().ok());
    let is_named =
        |day: &Date| lower.len() >= 3 && day.strftime("%A").to_string().to_lowercase().starts_with(&lower);
    if let Some(day) = last_week.take(7).find(is_named) {
        return local(day_edge(day));
    }
    match lower.as_str() {
        "today" => local(day_edge(now.date())),
        "yesterday" => local(day_edge(now.date().yesterday().ok()?)),
        _ if !text.contains(':') && text.contains('-') => local(day_edge(text.parse().ok()?)),
        age if !text.contains('-') => {
            Some(now.checked_sub(age.parse::<Span>().ok()?.abs()).ok()?.timestamp())
        }
        _ => text.parse().ok().or_else(|| local(text.parse().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_are_taken_out_of_a_query_except_in_a_phrase() {
        let (args, rest) =
            FilterArgs::take_from("kiln agent:Cod,pi \"the since:3d rule\" since:monday until: a:b").unwrap();
        let agents = ["codex", "pi"].map(|name| Agent::named(name).unwrap()).into();
        assert_eq!(args, FilterArgs { agents, since: Some("monday".into()), ..FilterArgs::default() });
        assert_eq!(rest, "kiln \"the since:3d rule\" a:b");
        assert!(FilterArgs::take_from("agent:nobody").is_err());
    }

    #[test]
    fn times_are_ages_dates_or_instants() {
        let now = "2026-03-10T12:00:00Z"
            .parse::<Timestamp>()
            .unwrap()
            .to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(2)));
        let read = |text| parse_time(text, &now, |day| day.at(0, 0, 0, 0)).map(|time| time.to_string());
        assert_eq!(read("3h").unwrap(), "2026-03-10T09:00:00Z");
        assert_eq!(read("2 days ago").unwrap(), "2026-03-08T12:00:00Z");
        assert_eq!(read("Yesterday").unwrap(), "2026-03-08T22:00:00Z");
        assert_eq!(read("2026-03-01").unwrap(), "2026-02-28T22:00:00Z");
        assert_eq!(read("2026-03-01T14:00").unwrap(), "2026-03-01T12:00:00Z");
        assert_eq!(read("2026-03-01T14:00Z").unwrap(), "2026-03-01T14:00:00Z");
        assert_eq!((read("Monday"), read("tue")), (read("yesterday"), read("today")));
        assert_eq!(read("wednesday"), read("2026-03-04"));
        assert_eq!(read("03/01/2026"), None);
    }
}
