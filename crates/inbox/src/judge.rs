//! Decides on the local copy of a message. It needs no repository, so it can be done again at any time.

use std::path::Path;

use baton_agents::Source;
use baton_bundle::handoff_json::Additions;
use baton_bundle::{self, Bundle, Draft, Link, PackOptions};
use baton_identity::{self, Ask, Identity, PassphraseRequest};
use baton_session::text::one_line;
use baton_state::{Env, Settings};
use jiff::{SignedDuration, Timestamp};

use super::github::Authorship;
use super::item::Evidence;
use super::tiers::{Claim, Findings, Tiers};
use super::{Error, FetchError, InboxClient, Item, Problem, ReceivedItems};

/// An answer that was against a link may change, as when its sender uploads their key.
const ANSWER_LIFE: SignedDuration = SignedDuration::from_hours(1);
const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(24);

/// For a message that is accepted: what its sender signed to tell it from all others.
pub(super) type Judgement = Result<String, Problem>;

/// Nothing is unpacked unless the signer is trusted. In a repository, anyone could have put there a bundle
/// that was not written for the user, so there it `must_be_addressed` to them.
pub(super) fn bundle(
    env: &Env,
    settings: &Settings,
    path: &Path,
    item: &mut Item,
    must_be_addressed: bool,
    ask: Ask<'_>,
) -> Result<Judgement, Error> {
    let mut passphrase = None;
    let ask = &mut |wanted: PassphraseRequest<'_>| match wanted {
        PassphraseRequest::File => None,
        PassphraseRequest::Key(_) => passphrase.get_or_insert_with(|| ask(wanted)).clone(),
    };
    let verdict = match baton_bundle::verify(env, settings, path, ask) {
        Err(error) => return blame(error).map(Err),
        Ok(verdict) => verdict,
    };
    let is_misplaced =
        must_be_addressed && verdict.intact == Some(true) && verdict.addressed_to_you != Some(true);
    item.fingerprint = verdict.signer.as_ref().map(|signer| signer.fingerprint.clone());
    if let Some(problem) = is_misplaced.then_some(Problem::NotForYou).or_else(|| Problem::of(&verdict)) {
        return Ok(Err(problem));
    }
    let opened =
        Bundle::open(env, settings, path, ask).and_then(|bundle| Ok((bundle.source.read_summary()?, bundle)));
    let (summary, Bundle { manifest, note, .. }) = match opened {
        Err(error) => return blame(error).map(Err),
        Ok(opened) => opened,
    };
    item.sent_at = Some(manifest.created_at);
    Ok(check_age(settings, item).map(|()| {
        item.from = verdict.signer.and_then(|signer| signer.name);
        item.title = Some(one_line(summary.session.label(), 200));
        item.note = note.map(|note| one_line(&note, 1_000));
        format!("bundle {} {}", item.fingerprint.as_deref().unwrap_or_default(), one_line(&manifest.id, 200))
    }))
}

/// One bad message must not stop the others, so only what is wrong with this machine stays an error.
fn blame(error: baton_bundle::Error) -> Result<Problem, Error> {
    use baton_identity::Error::{NeedsPassphrase, TooCostly};
    let detail = one_line(&error.to_string(), 300);
    match error {
        baton_bundle::Error::State(error) => Err(error.into()),
        baton_bundle::Error::File(error) => Err(error.into()),
        baton_bundle::Error::Identity(NeedsPassphrase | TooCostly { .. }) => Ok(Problem::NotForYou),
        baton_bundle::Error::Refused { refusal, .. } => Ok(Problem::from(&refusal)),
        _ => Ok(Problem::Unopened { detail }),
    }
}

fn check_age(settings: &Settings, item: &Item) -> Result<(), Problem> {
    let days = settings.inbox_expire_days();
    match item.sent_at.map(|sent_at| item.received_at.duration_since(sent_at)) {
        Some(age) if age.as_hours() / 24 >= days as i64 => Err(Problem::Expired { days }),
        Some(age) if age < -CLOCK_SLACK => Err(Problem::Postdated),
        _ => Ok(()),
    }
}

struct Kept<'a> {
    post: &'a InboxClient<'a>,
    evidence: &'a mut Evidence,
    now: Timestamp,
    /// GitHub's last answer was not what held the link back.
    is_answer_settled: bool,
}

/// Runs the tiers and, if the link passes, fetches its session and keeps that as a bundle.
pub(super) fn link(post: &InboxClient<'_>, tiers: &Tiers, item: &mut Item) -> Result<Judgement, Error> {
    let (name, mut found) = (item.file.clone().unwrap_or_default(), Findings::default());
    let is_answer_settled = !matches!(item.problem.as_ref().and_then(Problem::tier), Some(4 | 5));
    let Some(evidence) = &mut item.evidence else { return Ok(Err(Problem::BadContent)) };
    let kept = &mut Kept { post, evidence, now: post.env.now(), is_answer_settled };
    let passed = tiers.run(&name, kept, &mut found)?;
    let login = found.claimed_sender.unwrap_or_default();
    let fetched = passed.and_then(|link| {
        check_recipient(item.evidence.as_ref())?;
        check_age(post.settings, item)?;
        Ok((tiers.origins.fetch(&link)?, link.url))
    });
    let (export, url) = match fetched {
        Ok(fetched) => fetched,
        Err(problem) => return Ok(Err(problem)),
    };
    let signature_verified = found.signature_verified == Some(true);
    let link = Link { url: url.clone(), login: login.clone(), signature_verified };
    Ok(match keep(post.env, &export.to_string(), link, item) {
        Ok(()) => {
            let proof = format!("link {name} {url}");
            (item.from, item.url) = (Some(login), Some(url));
            ReceivedItems(post.env).sync().map(|()| Ok(proof))?
        }
        Err(
            baton_bundle::Error::Agents(_)
            | baton_bundle::Error::Empty { .. }
            | baton_bundle::Error::TooLarge { .. },
        ) => Err(FetchError::NoSession.into()),
        Err(error) => return Err(error.into()),
    })
}

/// A commit that was made for another inbox can be merged into this one, signature and all.
fn check_recipient(evidence: Option<&Evidence>) -> Result<(), Problem> {
    let is_for_another = evidence.and_then(|Evidence { commit, recipient, .. }| {
        let (_, named) = commit.as_ref()?.subject.strip_prefix("handoff: ")?.split_once(" -> ")?;
        Some(!named.eq_ignore_ascii_case(recipient))
    });
    if is_for_another == Some(true) { Err(Problem::NotForYou) } else { Ok(()) }
}

fn keep(env: &Env, export: &str, link: Link, item: &mut Item) -> Result<(), baton_bundle::Error> {
    let folder = env.temporary_folder("baton-link-")?;
    let path = folder.path().join("share.json");
    baton_os::fs::write_new(&path, export.as_bytes())?;
    // With no settings it is baton's own key, which needs no passphrase.
    let identity = Identity::load_or_create(env, &Settings::default())?;
    let order = PackOptions {
        sender: Some(identity.card()),
        recipient: None,
        note: None,
        additions: Additions::default(),
        with_code: false,
        include: Vec::new(),
        directory: None,
        file_name: &item.reference(),
    };
    let mut draft = Draft::new(env, &Source::from_file(&path)?, order)?;
    draft.mark_as(link);
    item.bytes = draft.write(env, &identity, None, &ReceivedItems(env).path(&item.id), &mut |_| None)?;
    item.title = Some(one_line(draft.session.label(), 200));
    Ok(())
}

impl Claim for Kept<'_> {
    fn content(&mut self) -> Result<Option<String>, Error> {
        Ok(self.evidence.content.clone())
    }

    fn commit(&mut self) -> Result<Option<String>, Error> {
        Ok(self.evidence.commit.as_ref().map(|commit| commit.id.clone()))
    }

    fn authorship(&mut self, commit: &str) -> Result<Result<Authorship, Problem>, Error> {
        let Some(slug) = &self.evidence.repository else { return Ok(Err(Problem::Unverifiable)) };
        let is_fresh =
            |at: Timestamp| self.is_answer_settled || self.now.duration_since(at).abs() < ANSWER_LIFE;
        if let Some((_, known)) = self.evidence.answer.as_ref().filter(|(at, _)| is_fresh(*at)) {
            return Ok(Ok(known.clone()));
        }
        let github = self.post.github()?;
        // To a stranger, GitHub denies that a private repository has the commit.
        if !github.has_token() {
            return Ok(Err(Problem::NoToken));
        }
        let answer = Authorship::of(github.authorship(slug, commit))?;
        self.evidence.answer = answer.as_ref().ok().map(|answer| (self.now, answer.clone()));
        Ok(answer)
    }
}
