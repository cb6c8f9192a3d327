//! Chooses the commits that travel.

use std::collections::{BTreeSet, HashMap, HashSet};

use baton_os::FileError;
use baton_session::text::one_line;

use super::filter::OutgoingFilter;
use crate::objects::temp_repo::TempRepo;
use crate::repo::Repo;
use crate::run::lines;
use crate::{CodeState, Commit, Error, LeftOut, LeftOutReason};

const MAX_COMMITS: usize = 1_000;
/// A history of which nothing was pushed travels only if it is this small.
const SMALL_COMMITS: usize = 100;
const SMALL_BYTES: u64 = 2 << 20;

struct Node {
    id: String,
    parents: Vec<String>,
}

/// Fills in the commits, the head and the base. The head is the newest commit on HEAD's first-parent
/// line that can travel with all its ancestors, so ids never change.
pub(crate) fn choose(
    repo: &Repo<'_>,
    temp: &TempRepo<'_>,
    outgoing: &mut OutgoingFilter<'_>,
    remote: Option<&str>,
    state: &mut CodeState,
) -> Result<(), Error> {
    let Some(tip) = &repo.head else { return Ok(()) };
    let nodes = unpushed(repo, tip, remote)?;
    if is_too_large(repo, temp, tip, &nodes)? {
        let commit = Some(Commit { id: tip.clone(), subject: subject(repo, outgoing, tip)? });
        state.left_out.push(LeftOut { commit, ..LeftOut::because(LeftOutReason::History) });
        (state.base, state.head) = (Some(tip.clone()), Some(tip.clone()));
        return Ok(());
    }
    let mut faults = HashMap::new();
    let mut held = HashSet::new();
    for node in &nodes {
        // What follows a held commit is read only so that its own faults are named.
        let room = outgoing.room;
        let found = faults_of(temp, outgoing, node)?;
        if !found.is_empty() || node.parents.iter().any(|parent| held.contains(parent)) {
            held.insert(&node.id);
            outgoing.room = room;
        }
        faults.insert(&node.id, found);
    }
    let parents: HashMap<_, _> = nodes.iter().map(|node| (&node.id, &node.parents)).collect();
    let line = || std::iter::successors(Some(tip), |id| parents.get(id)?.first());
    state.head = line().find(|id| !held.contains(id)).cloned();
    state.base = line().find(|id| !parents.contains_key(id)).cloned();

    let mut reached: BTreeSet<_> = state.head.iter().collect();
    for node in nodes.iter().rev() {
        if reached.contains(&node.id) {
            reached.extend(&node.parents);
        }
    }
    let is_merged = |id: &&&String| !parents.contains_key(**id) && Some(**id) != state.base.as_ref();
    state.merged = reached.iter().filter(is_merged).map(|id| (*id).clone()).collect();
    for node in &nodes {
        let commit = Commit { id: node.id.clone(), subject: subject(repo, outgoing, &node.id)? };
        if reached.contains(&node.id) {
            state.commits.push(commit);
            continue;
        }
        let found = faults.remove(&node.id).filter(|found| !found.is_empty());
        let found = found.unwrap_or_else(|| vec![LeftOut::because(LeftOutReason::Depends)]);
        state
            .left_out
            .extend(found.into_iter().map(|fault| LeftOut { commit: Some(commit.clone()), ..fault }));
    }
    Ok(())
}

/// Parents first.
fn unpushed(repo: &Repo<'_>, tip: &str, remote: Option<&str>) -> Result<Vec<Node>, Error> {
    let mut pushed = match remote {
        Some(name) => repo
            .git
            .text(&["for-each-ref", "--format=%(objectname)", &format!("refs/remotes/{name}/")], b"")?,
        None => String::new(),
    };
    // The commits at which a shallow clone ends were fetched, and cannot travel without their parents.
    let shallow = repo.git_path("shallow")?;
    if shallow.exists() {
        pushed = std::fs::read_to_string(&shallow).map_err(FileError::at("read", &shallow))? + &pushed;
    }
    let input = lines(pushed.lines().map(|id| format!("^{id}")).chain([tip.into()]));
    let most = format!("--max-count={}", MAX_COMMITS + 1);
    let listed =
        repo.git.text(&["rev-list", "--topo-order", "--reverse", "--parents", &most, "--stdin"], &input)?;
    let parse = |line: &str| {
        let mut ids = line.split(' ').map(str::to_owned);
        Some(Node { id: ids.next()?, parents: ids.collect() })
    };
    Ok(listed.lines().filter_map(parse).collect())
}

fn is_too_large(repo: &Repo<'_>, temp: &TempRepo<'_>, tip: &str, nodes: &[Node]) -> Result<bool, Error> {
    let ids: HashSet<_> = nodes.iter().map(|node| &node.id).collect();
    if nodes.is_empty() || nodes.iter().flat_map(|node| &node.parents).any(|parent| !ids.contains(parent)) {
        return Ok(nodes.len() > MAX_COMMITS);
    }
    if nodes.len() > SMALL_COMMITS {
        return Ok(true);
    }
    let objects = repo.git.text(&["rev-list", "--objects", "--no-object-names", tip, "--"], b"")?;
    Ok(temp.sizes(objects.lines())?.values().sum::<u64>() > SMALL_BYTES)
}

fn faults_of(
    temp: &TempRepo<'_>,
    outgoing: &mut OutgoingFilter<'_>,
    node: &Node,
) -> Result<Vec<LeftOut>, Error> {
    let mut own = outgoing.admit(&temp.sizes([&node.id])?.into_values().collect::<Vec<_>>());
    if own.is_none() {
        temp.read(&[&node.id], |_, content| {
            own = outgoing.holds_secret(content).then_some(LeftOutReason::Secret)
        })?;
    }
    let mut faults = Vec::from_iter(own.map(LeftOut::because));
    let changes = temp.introduced(&node.parents, &node.id)?;
    let from_parent = temp.diff(temp.or_empty(node.parents.first()), &node.id)?;
    let replaced: Vec<_> = from_parent.into_iter().filter_map(|change| change.old).collect();
    for (change, verdict) in changes.iter().zip(outgoing.objections(&changes, &replaced)?) {
        faults.extend(verdict.map(|reason| outgoing.name(&change.path, reason)));
    }
    Ok(faults)
}

/// The message is redacted whole, since its first line may be only the start of a secret.
fn subject(repo: &Repo<'_>, outgoing: &mut OutgoingFilter<'_>, id: &str) -> Result<String, Error> {
    let listed =
        repo.git.text(&["rev-list", "--max-count=1", "--encoding=UTF-8", "--format=%B", id, "--"], b"")?;
    let message = outgoing.redact(listed.split_once('\n').map_or("", |(_, message)| message));
    Ok(one_line(message.lines().next().unwrap_or_default(), 200))
}
