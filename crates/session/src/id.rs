//! How a session's id is shortened, and which ids a part of one names.

/// From the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// The start of what lists show, which may be in the middle of the id.
    Shown,
    StartOrEnd,
    Whole,
}

/// The eight characters that best tell an id from its neighbours.
///
/// Only a random UUID is as distinctive at its start as at its end; time-ordered ids of one
/// period all begin alike.
pub fn short(id: &str) -> &str {
    const LENGTH: usize = 8;
    let is_random_uuid = id.len() == 36 && id.as_bytes()[14] == b'4';
    let part = if is_random_uuid { id.get(..LENGTH) } else { id.get(id.len().saturating_sub(LENGTH)..) };
    part.unwrap_or(id)
}

/// Whether `part` can name `id`, though another may fit it better.
pub fn has_part(id: &str, part: &str) -> bool {
    fit(id, part).is_some()
}

/// Keeps the candidates that `part` names best.
pub fn keep_named<T>(candidates: &mut Vec<T>, part: &str, id_of: impl Fn(&T) -> &str) {
    let best = candidates.iter().filter_map(|each| fit(id_of(each), part)).max();
    candidates.retain(|each| best.is_some() && fit(id_of(each), part) == best);
}

fn fit(id: &str, part: &str) -> Option<Fit> {
    match part {
        "" => None,
        _ if id == part => Some(Fit::Whole),
        _ if id.starts_with(part) || id.ends_with(part) => Some(Fit::StartOrEnd),
        _ => short(id).starts_with(part).then_some(Fit::Shown),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "3f2a9c1e-0000-4000-8000-000000000001";
    const ORDERED: &str = "01a2ab92-0000-7000-8000-00003f2b91bb";

    #[test]
    fn short_ids_keep_the_distinctive_end() {
        assert_eq!(short(RANDOM), "3f2a9c1e");
        assert_eq!(short(ORDERED), "3f2b91bb");
        assert_eq!(short("ses_d5452b7e5ffeZAj4hszuVfybaT"), "zuVfybaT");
        assert_eq!(short("notes"), "notes");
        assert_eq!(short("会话记录"), "会话记录");
    }

    #[test]
    fn a_whole_id_wins_over_a_start_or_an_end_and_those_over_what_is_shown() {
        let named = |part| {
            let mut ids = vec![RANDOM, ORDERED, "01"];
            keep_named(&mut ids, part, |id| id);
            ids
        };
        assert_eq!(named("01"), ["01"]);
        assert_eq!(named("0"), [ORDERED, "01"]);
        assert_eq!(named("3f2"), [RANDOM]);
        assert_eq!(named("3f2b"), [ORDERED]);
        assert_eq!([named(""), named("7000")], [[""; 0]; 2]);
    }
}
