//! What sending, receiving and setting up have in common.

use std::cell::OnceCell;

use baton_identity::Identity;
use baton_state::{Env, Settings};

use super::github::{GitHub, RepositoryFacts};
use super::layout::{Layout, Mode, Place, Remote};
use super::repository::{Address, Author, Repository};
use super::tree::{Entry, Folder};
use super::{Error, Warning};

/// The user's way to everyone's inboxes. It reaches GitHub only for an inbox that is there.
pub struct InboxClient<'a> {
    pub(super) env: &'a Env,
    pub(super) settings: &'a Settings,
    pub(super) layout: Layout,
    github: OnceCell<GitHub>,
}

/// One person's inbox, just fetched.
pub(super) struct Inbox<'a> {
    pub place: Place,
    pub repository: Repository<'a>,
    /// `None` on another host than GitHub.
    pub facts: Option<RepositoryFacts>,
}

impl<'a> InboxClient<'a> {
    pub fn new(env: &'a Env, settings: &'a Settings) -> Result<Self, Error> {
        Ok(Self { env, settings, layout: Layout::load(env, settings)?, github: OnceCell::new() })
    }

    pub(super) fn github(&self) -> Result<&GitHub, Error> {
        if let Some(github) = self.github.get() {
            return Ok(github);
        }
        let github = GitHub::new(self.env, self.settings)?;
        Ok(self.github.get_or_init(|| github))
    }

    /// The user's login on GitHub, and elsewhere the name on their card.
    pub(super) fn own_name(&self, is_on_github: bool) -> Result<String, Error> {
        Ok(match is_on_github {
            true => self.github()?.me()?.to_string(),
            false => Identity::load_or_create(self.env, self.settings)?.card().name.to_lowercase(),
        })
    }

    pub(super) fn own_place(&self, mode: &Mode) -> Result<Place, Error> {
        mode.place_of(&self.own_name(mode.is_on_github())?)
    }

    /// `None` if there is no such inbox, as far as the user can see.
    pub(super) fn find(&self, place: &Place) -> Result<Option<Inbox<'a>>, Error> {
        let facts = place.slug().map(|slug| self.github()?.repository(slug)).transpose()?;
        if matches!(facts, Some(None)) {
            return Ok(None);
        }
        let inbox = self.open(place, facts.flatten())?;
        Ok((!place.is_shared || !inbox.entries()?.is_empty()).then_some(inbox))
    }

    pub(super) fn open(&self, place: &Place, facts: Option<RepositoryFacts>) -> Result<Inbox<'a>, Error> {
        let name = self.own_name(facts.is_some())?;
        let (url, header, domain) = match (&facts, &place.remote) {
            (Some(RepositoryFacts { clone_url, .. }), _) => {
                (clone_url.clone(), self.github()?.git_header(clone_url), "users.noreply.github.com")
            }
            (None, Remote::Url(url)) => (url.clone(), None, "baton.invalid"),
            (None, Remote::GitHub(_)) => return Err(Error::NoOwnInbox),
        };
        let default_branch = facts.as_ref().and_then(|facts| facts.default_branch.clone());
        let address = Address { url, name: place.remote.to_string(), header, default_branch };
        let author = Author { address: format!("{name}@{domain}"), name };
        Ok(Inbox { place: place.clone(), repository: Repository::open(self.env, address, author)?, facts })
    }
}

impl Inbox<'_> {
    pub fn folder(&self) -> Folder<'_> {
        self.repository.folder(self.place.folder())
    }

    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        self.repository.entries(self.place.folder())
    }

    pub fn publicity(&self) -> Option<Warning> {
        let is_public = self.facts.as_ref().is_some_and(|facts| facts.is_public);
        is_public.then(|| Warning::Public { repository: self.place.remote.to_string() })
    }
}
