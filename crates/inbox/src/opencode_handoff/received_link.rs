//! Verifies a share link that was received, and keeps the session behind it as a bundle.

use baton_agents::Source;
use baton_bundle::handoff_json::Additions;
use baton_bundle::{Draft, Link, PackOptions};
use baton_identity::Identity;
use baton_session::text::one_line;
use baton_state::{Env, Settings};
use jiff::{SignedDuration, Timestamp};

use super::link_checks::{LinkChecks, LinkFile, LinkFindings};
use crate::github::Authorship;
use crate::item::LinkEvidence;
use crate::receive::verify_message::{Acceptance, check_age};
use crate::{Error, FetchError, InboxClient, Item, Problem, ReceivedItems};

/// An answer that was against a link may change, as when its sender uploads their key.
const ANSWER_LIFE: SignedDuration = SignedDuration::from_hours(1);

struct StoredLink<'a> {
    client: &'a InboxClient<'a>,
    evidence: &'a mut LinkEvidence,
    now: Timestamp,
    /// GitHub's last answer was not what held the link back.
    is_answer_settled: bool,
}

/// Runs the checks and, if the link passes, fetches its session and keeps that as a bundle.
pub(crate) fn verify(
    client: &InboxClient<'_>,
    link_checks: &LinkChecks,
    item: &mut Item,
) -> Result<Acceptance, Error> {
    let (name, mut found) = (item.file.clone().unwrap_or_default(), LinkFindings::default());
    let is_answer_settled = !matches!(item.problem.as_ref().and_then(Problem::tier), Some(4 | 5));
    let Some(evidence) = &mut item.evidence else { return Ok(Err(Problem::BadContent)) };
    let stored = &mut StoredLink { client, evidence, now: client.env.now(), is_answer_settled };
    let passed = link_checks.run(&name, stored, &mut found)?;
    let login = found.claimed_sender.unwrap_or_default();
    let fetched = passed.and_then(|link| {
        check_recipient(item.evidence.as_ref())?;
        check_age(client.settings, item)?;
        Ok((link_checks.origins.fetch(client.env, &link)?, link.url))
    });
    let (export, url) = match fetched {
        Ok(fetched) => fetched,
        Err(problem) => return Ok(Err(problem)),
    };
    let signature_verified = found.signature_verified == Some(true);
    let link = Link { url: url.clone(), login: login.clone(), signature_verified };
    Ok(match keep(client.env, &export.to_string(), link, item) {
        Ok(()) => {
            let proof = format!("link {name} {url}");
            (item.from, item.url) = (Some(login), Some(url));
            ReceivedItems(client.env).sync().map(|()| Ok(proof))?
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
fn check_recipient(evidence: Option<&LinkEvidence>) -> Result<(), Problem> {
    let is_for_another = evidence.and_then(|LinkEvidence { commit, recipient, .. }| {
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
    let options = PackOptions {
        sender: Some(identity.card()),
        recipient: None,
        note: None,
        additions: Additions::default(),
        with_code: false,
        include: Vec::new(),
        directory: None,
        file_name: &item.reference(),
    };
    let mut draft = Draft::new(env, &Source::from_file(&path)?, options)?;
    draft.mark_as(link);
    item.bytes = draft.write(env, &identity, None, &ReceivedItems(env).path(&item.id), &mut |_| None)?;
    item.title = Some(one_line(draft.session.label(), 200));
    Ok(())
}

impl LinkFile for StoredLink<'_> {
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
        let github = self.client.github()?;
        // To a stranger, GitHub denies that a private repository has the commit.
        if !github.has_token() {
            return Ok(Err(Problem::NoToken));
        }
        let answer = Authorship::of(github.authorship(slug, commit))?;
        self.evidence.answer = answer.as_ref().ok().map(|answer| (self.now, answer.clone()));
        Ok(answer)
    }
}
