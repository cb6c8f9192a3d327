//! A task is a session and all the copies that descend from it. Its head is the one with the latest work.

mod find;

use baton_agents::Summary;
use baton_session::{Lineage, Session};
use jiff::{SignedDuration, Timestamp};

pub use find::{Tasks, place_in_task};

use crate::Listed;

/// A clock that is set to the wrong time zone is ahead by at most this much.
const ZONE_ERROR: SignedDuration = SignedDuration::from_hours(15);
const CLOCK_DRIFT: SignedDuration = SignedDuration::from_mins(2);

/// Those of a task's sessions that are on this machine.
#[derive(Clone, Debug)]
pub struct Task {
    /// The original first, and then the copies as they were made. Never empty.
    pub sessions: Vec<Listed>,
    head: usize,
    /// The sessions with work that no other has, the head included.
    ends: Vec<usize>,
    /// For ordering tasks.
    recency: (Timestamp, Timestamp),
}

impl Task {
    fn new(mut sessions: Vec<Listed>, now: Timestamp) -> Self {
        sessions.sort_by_key(|each| (number(&each.summary), each.summary.session.started_at));
        let summaries: Vec<&Summary> = sessions.iter().map(|each| &each.summary).collect();
        // A copy that nobody has worked in counts only for a session that is elsewhere, or gone.
        // It also counts beside an older bundle of that session.
        let is_outdated = |source: &Summary, copy: &Summary| {
            sessions.iter().any(|it| {
                std::ptr::eq(&it.summary, source) && !it.source.is_in_store() && !it.source.is_archived()
            }) && copy.lineage.as_ref().is_some_and(|lineage| lineage.worked_at > source.worked_at)
        };
        let counts = |summary: &Summary| {
            summary.worked_at.is_some()
                || source_of(summary, &summaries).is_none_or(|it| is_outdated(it, summary))
        };
        let bearers: Vec<usize> = (0..summaries.len()).filter(|index| counts(summaries[*index])).collect();
        // Which session holds which is known without a clock, so times decide only between separate ends.
        let is_end = |index: &usize| {
            let mark = summaries[*index].work_mark();
            !bearers.iter().any(|other| other != index && holds(summaries[*other], summaries[*index], &mark))
        };
        let ends: Vec<usize> = bearers.iter().copied().filter(is_end).collect();
        let worked_at = |summary: &Summary| summary.worked_at.or(summary.lineage.as_ref()?.worked_at);
        let latest = |index: &usize| recency(&summaries[*index].session, worked_at(summaries[*index]), now);
        let head = ends.iter().copied().max_by_key(latest).unwrap_or(summaries.len() - 1);
        let recency = recency(&summaries[head].session, summaries[head].worked_at, now);
        for (index, each) in sessions.iter_mut().enumerate() {
            each.summary.session.is_head = index == head && !each.summary.session.is_subagent;
        }
        Self { sessions, head, ends, recency }
    }

    pub fn head(&self) -> &Listed {
        &self.sessions[self.head]
    }

    /// The head, if it has work that `summary`'s session lacks.
    pub fn later_than(&self, summary: &Summary) -> Option<&Listed> {
        let head = self.head();
        let is_as_late = is_same(&head.summary.session, &summary.session)
            || (last_mark(&head.summary) == last_mark(summary));
        (!is_as_late).then_some(head)
    }

    /// The head, if it is in an agent's folder and `summary`'s session has no work that it lacks.
    pub fn head_with_all_of(&self, summary: &Summary) -> Option<&Listed> {
        let (head, mark) = (self.head(), last_mark(summary));
        let has_all = last_mark(&head.summary) == mark
            || head.summary.lineage.as_ref().is_some_and(|lineage| lineage.has_mark(&mark))
            || (summary.worked_at.is_none() && source_of(summary, &[&head.summary]).is_some());
        (has_all && head.source.is_in_store()).then_some(head)
    }

    /// The sessions with work that neither the head nor `summary`'s session has. Once the user has been told
    /// of one and has handed the head over all the same, it no longer counts.
    fn other_ends<'a>(&'a self, summary: &'a Summary) -> impl Iterator<Item = &'a Summary> {
        let left_behind = summary.lineage.as_ref().map_or("", |lineage| &lineage.left_behind);
        let ends =
            self.ends.iter().filter(|index| **index != self.head).map(|index| &self.sessions[*index].summary);
        ends.filter(move |end| {
            let mark = end.work_mark();
            end.worked_at.is_some()
                && mark != last_mark(summary)
                && !left_behind.split(' ').any(|it| it == mark)
        })
    }

    /// Says of a session whether it is the head, and warns of the task's work that it lacks.
    pub fn place(&self, summary: &mut Summary) {
        self.describe(&mut summary.session);
        let later = self.later_than(summary).map(|head| head.summary.session.short_reference());
        let later = later.map(|name| format!("this task has later work in {name}"));
        let went_on = |name: String| {
            format!(
                "this task also went on in {name}, and this session lacks that work; `baton brief {name}` shows it"
            )
        };
        let others: Vec<String> =
            self.other_ends(summary).map(|end| went_on(end.session.short_reference())).collect();
        summary.warnings.extend(later.into_iter().chain(others));
    }

    /// Says of a session what only its task and its directory can: whether it is the head, and its project.
    fn describe(&self, session: &mut Session) {
        let mut known = self.sessions.iter().map(|each| &each.summary.session);
        if let Some(known) = known.find(|each| is_same(each, session)) {
            (session.is_head, session.project) = (known.is_head, known.project.clone());
            session.is_scripted = known.is_scripted;
        }
    }

    /// The copies that hold all of `summary`'s work and nothing else, oldest first.
    pub fn fresh_copies_of(&self, summary: &Summary) -> impl DoubleEndedIterator<Item = &Listed> {
        let is_fresh = |copy: &Summary| {
            copy.worked_at.is_none()
                && number(copy) > number(summary)
                && last_mark(copy) == last_mark(summary)
        };
        self.sessions.iter().filter(move |each| is_fresh(&each.summary))
    }

    /// That of a new copy of `summary`'s session.
    pub fn next_lineage(&self, summary: &Summary) -> Lineage {
        let earlier = summary.lineage.clone().unwrap_or_default();
        let last = self.sessions.iter().map(|each| number(&each.summary)).max().unwrap_or(0);
        let mut lineage = Lineage {
            task: summary.session.task.clone(),
            from: summary.session.reference(),
            number: last.saturating_add(1),
            worked_at: summary.worked_at.or(earlier.worked_at),
            holds: earlier.holds,
            left_behind: earlier.left_behind,
            ..Lineage::default()
        };
        lineage.add_mark(&last_mark(summary));
        if self.later_than(summary).is_none() {
            self.other_ends(summary).for_each(|end| lineage.leave_behind(&end.work_mark()));
        }
        lineage
    }

    /// The copies that nobody has worked in, and without which nothing would be lost.
    pub fn unused_copies(&self) -> impl DoubleEndedIterator<Item = &Listed> {
        let summaries: Vec<&Summary> = self.sessions.iter().map(|each| &each.summary).collect();
        self.sessions.iter().filter(move |Listed { source, summary }| {
            // An agent's own fork of a copy has the same note, and may need the copy's file.
            let is_fork = |other: &Summary| {
                other.lineage == summary.lineage && !is_same(&other.session, &summary.session)
            };
            // The note of a copy that was made from it sends the model there for what was left out.
            let is_made_from_it =
                |other: &Summary| other.worked_at.is_some() && source_of(other, &[summary]).is_some();
            let is_superseded =
                || self.later_than(summary).is_some_and(|head| holds_all_of(&head.summary, summary));
            summary.lineage.is_some()
                && summary.worked_at.is_none()
                && !summary.session.is_head
                && !source.is_archived()
                && (source_of(summary, &summaries).is_some() || is_superseded())
                && !summaries.iter().any(|other| is_fork(other) || is_made_from_it(other))
        })
    }

    /// Whether no person has ever had a hand in it.
    fn is_scripted(&self) -> bool {
        self.sessions.iter().all(|each| each.summary.session.is_scripted)
    }
}

fn number(summary: &Summary) -> u32 {
    summary.lineage.as_ref().map_or(0, |lineage| lineage.number)
}

fn is_same(a: &Session, b: &Session) -> bool {
    a.id == b.id && a.agent == b.agent
}

fn source_of<'a>(copy: &Summary, others: &[&'a Summary]) -> Option<&'a Summary> {
    let (agent, id) = copy.lineage.as_ref()?.from.split_once(':')?;
    others.iter().copied().find(|other| other.session.id == id && other.session.agent == agent)
}

/// Whether `copy` was made from `earlier`, or from a copy of it, and `earlier` has not been worked in since.
fn holds(copy: &Summary, earlier: &Summary, mark: &str) -> bool {
    match &copy.lineage {
        Some(_) if earlier.worked_at.is_none() => holds_all_of(copy, earlier) && !holds_all_of(earlier, copy),
        // A note without marks says only where the copy came from.
        Some(lineage) if lineage.holds.is_empty() => {
            lineage.from == earlier.session.reference() && earlier.worked_at <= copy.session.updated_at
        }
        lineage => lineage.as_ref().is_some_and(|lineage| lineage.has_mark(mark)),
    }
}

/// Whether `copy` holds the last work that the unused copy `unused` does, and `unused` is not ahead of it.
fn holds_all_of(copy: &Summary, unused: &Summary) -> bool {
    unused.worked_at.is_none() && copy.lineage.as_ref().is_some_and(|it| it.has_mark(&last_mark(unused)))
}

/// Names the last work that a session holds, whether that is its own or not.
fn last_mark(summary: &Summary) -> String {
    let inherited = summary.lineage.as_ref().and_then(|lineage| lineage.holds.split_whitespace().next_back());
    inherited.filter(|_| summary.worked_at.is_none()).map_or_else(|| summary.work_mark(), str::to_owned)
}

/// When a session was last worked in, as far as that can be believed, and then the time as it was recorded.
fn recency(session: &Session, worked_at: Option<Timestamp>, now: Timestamp) -> (Timestamp, Timestamp) {
    let recorded = worked_at.into_iter().chain(session.updated_at).min().unwrap_or(Timestamp::MIN);
    let believed = match recorded.duration_since(now) {
        ahead if ahead <= CLOCK_DRIFT => recorded,
        // It is recent, but not as recent as what has just been done under the present clock.
        ahead if ahead <= ZONE_ERROR => now.checked_sub(SignedDuration::from_hours(1)).unwrap_or(now),
        _ => session.started_at.filter(|started| *started <= now).unwrap_or(Timestamp::MIN),
    };
    (believed, recorded)
}
