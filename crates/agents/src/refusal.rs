//! Tells a usage limit from brief throttling, in the words of a provider that refused a request.

use baton_session::{Limit, NoticeKind};
use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

/// A shorter wait is throttling, and no reason to change agents.
const LONG_WAIT: SignedDuration = SignedDuration::from_mins(5);
/// Each of these says that a plan or a balance is spent.
const SPENT: [&str; 13] = [
    "usage limit",
    "usage_limit",
    "usagelimit",
    "hit your limit",
    "insufficient_quota",
    "provider.quota",
    "quota_exhausted",
    "daily quota",
    "perday",
    "credit balance is too low",
    "insufficient credits",
    "insufficient balance",
    "spending cap",
];
/// Google says this of a minute's allowance too, but then states a short wait.
const MAY_BE_SPENT: &str = "exceeded your current quota";
/// What comes before the length of a wait.
const WAITS: [&str; 7] =
    ["reset after", "resets in", "retry in", "retry after", "again in", "server requested", "retrydelay"];

/// `retry_at` is when the agent means to try again, if it knows that better than `message` says.
pub(crate) fn limit_in(message: &str, seen_at: Timestamp, retry_at: Option<Timestamp>) -> Option<Limit> {
    let message = message.to_lowercase();
    let stated = WAITS.iter().filter_map(|words| duration_at(message.split_once(words)?.1)).max();
    let retry_at = retry_at.max(stated.and_then(|wait| seen_at.checked_add(wait).ok()));
    let resets_at = retry_at.filter(|at| at.duration_since(seen_at) >= LONG_WAIT);
    let is_spent = SPENT.iter().any(|words| message.contains(words))
        || (message.contains(MAY_BE_SPENT) && stated.is_none() && !message.contains("perminute"))
        || (resets_at.is_some() && NoticeKind::of_failure(&message) == NoticeKind::RateLimited);
    is_spent.then(|| Limit::spent(seen_at, resets_at))
}

/// The time that `text` gives after `words`, as in `3pm (Europe/London)` or `Jan 2nd, 2027 7:16 AM`.
/// With no date it is the next such minute, and with no zone it is local.
pub(crate) fn clock_time_after(words: &str, text: &str, seen_at: Timestamp) -> Option<Timestamp> {
    let text = text.split_once(words)?.1.trim_end_matches('.');
    let (text, zone) = text.split_once(" (").unwrap_or((text, ""));
    let zone = TimeZone::get(zone.trim_end_matches(')')).unwrap_or_else(|_| TimeZone::system());
    let text = ["st,", "nd,", "rd,", "th,"].iter().fold(text.to_owned(), |text, end| text.replace(end, ","));
    let today = zone.to_datetime(seen_at).date();
    let time =
        ["%I:%M %p", "%I:%M%p", "%I%p"].into_iter().find_map(|format| Time::strptime(format, &text).ok());
    let on_days = [today, today.tomorrow().ok()?].into_iter().filter_map(|day| Some(day.to_datetime(time?)));
    let times = DateTime::strptime("%b %d, %Y %I:%M %p", &text).into_iter().chain(on_days);
    let mut times = times.filter_map(|time| zone.to_timestamp(time).ok());
    times.find(|time| seen_at.duration_since(*time) < SignedDuration::from_mins(1))
}

/// The duration that `text` starts with after some punctuation, such as `2h3m4.5s` or `~120 min`.
fn duration_at(text: &str) -> Option<SignedDuration> {
    let text = text.trim_start_matches([' ', '~', ':', '"', '\\']);
    let text = &text[..text.floor_char_boundary(40)];
    let ends = (1..=text.len()).rev().filter(|end| text.is_char_boundary(*end));
    let mut ends = ends.filter(|end| !text[*end..].starts_with(char::is_alphanumeric));
    let days_of_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
    ends.find_map(|end| text[..end].parse::<jiff::Span>().ok()?.to_duration(days_of_24_hours).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_time_is_the_next_such_time() {
        let read = |text| clock_time_after("at ", text, "2026-03-01T14:00:00Z".parse().unwrap());
        assert_eq!(read("at 3pm (UTC)").unwrap().to_string(), "2026-03-01T15:00:00Z");
        assert_eq!(read("at 7:16 AM (UTC).").unwrap().to_string(), "2026-03-02T07:16:00Z");
        assert_eq!(read("at Mar 3rd, 2026 7:16 PM (UTC)").unwrap().to_string(), "2026-03-03T19:16:00Z");
        assert_eq!(read("at some point"), None);
    }

    #[test]
    fn only_a_spent_plan_or_a_long_wait_is_a_limit() {
        let cases = [
            ("429 You have exhausted your capacity. Your quota will reset after 2h3m4s.", Some(Some(7_384))),
            ("You have hit your ChatGPT usage limit. Try again in ~120 min.", Some(Some(7_200))),
            ("Server requested 7200s retry delay (max: 60s). 429 slow down", Some(Some(7_200))),
            (r#"{"code":429,"details":[{"retryDelay":"900s"}]}"#, Some(Some(900))),
            ("Usage limit reached. It resets in 2 days 1 hour", Some(Some(176_400))),
            (r#"429 {"quotaId":"RequestsPerDay"} Please retry in 31.5s."#, Some(None)),
            ("429 You exceeded your current quota, please check your plan.", Some(None)),
            ("429 You exceeded your current quota. Please retry in 31.5s.", None),
            ("429 This request would exceed the rate limit for your organization.", None),
            ("503 Down for maintenance, try again in 2 hours", None),
            ("401 Invalid API key", None),
            ("Connection error.", None),
        ];
        for (message, expected) in cases {
            let limit = limit_in(message, Timestamp::UNIX_EPOCH, None);
            assert_eq!(limit.map(|it| it.resets_at.map(Timestamp::as_second)), expected, "{message}");
        }
    }
}
