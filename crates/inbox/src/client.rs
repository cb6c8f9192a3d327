//! Finds and fetches a person's inbox, for sending, receiving and setting up.

use std::cell::OnceCell;

use baton_git::objects::{FolderEntry, TreeFolder};
use baton_identity::Identity;
use baton_state::{Env, Settings};

use crate::github::{GitHub, RepositoryFacts};
use crate::layout::{InboxPlace, Layout, Mode, Remote};
use crate::repository::{Address, Author, Repository};
use crate::{Error, Warning};

/// The user's way to everyone's inboxes. It reaches GitHub only for an inbox that is there.
pub struct InboxClient<'a> {
    pub(crate) env: &'a Env,
    pub(crate) settings: &'a Settings,
    pub(crate) layout: Layout,
    github: OnceCell<GitHub>,
}

/// One person's inbox, just fetched.
pub(crate) struct Inbox<'a> {
    pub place: InboxPlace,
    pub repository: Repository<'a>,
    /// `None` on another host than GitHub.
    pub facts: Option<RepositoryFacts>,
}

impl<'a> InboxClient<'a> {
    pub fn new(env: &'a Env, settings: &'a Settings) -> Result<Self, Error> {
        Ok(Self { env, settings, layout: Layout::load(env, settings)?, github: OnceCell::new() })
    }

    pub(crate) fn github(&self) -> Result<&GitHub, Error> {
        if let Some(github) = self.github.get() {
            return Ok(github);
        }
        let github = GitHub::new(self.env, self.settings)?;
        Ok(self.github.get_or_init(|| github))
    }

    /// The user's login on GitHub, and elsewhere the name on their card.
    pub(crate) fn own_name(&self, is_on_github: bool) -> Result<String, Error> {
        Ok(match is_on_github {
            true => self.github()?.me()?.to_string(),
            false => Identity::load_or_create(self.env, self.settings)?.card().name.to_lowercase(),
        })
    }

    pub(crate) fn own_place(&self, mode: &Mode) -> Result<InboxPlace, Error> {
        mode.place_of(&self.own_name(mode.is_on_github())?)
    }

    /// `None` if there is no such inbox, as far as the user can see.
    pub(crate) fn find(&self, place: &InboxPlace) -> Result<Option<Inbox<'a>>, Error> {
        let facts = place.slug().map(|slug| self.github()?.repository(slug)).transpose()?;
        if matches!(facts, Some(None)) {
            return Ok(None);
        }
        let inbox = self.open(place, facts.flatten())?;
        Ok((!place.is_shared || !inbox.entries()?.is_empty()).then_some(inbox))
    }

    pub(crate) fn open(
        &self,
        place: &InboxPlace,
        facts: Option<RepositoryFacts>,
    ) -> Result<Inbox<'a>, Error> {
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
    pub fn folder(&self) -> TreeFolder<'_> {
        self.repository.folder(self.place.folder())
    }

    pub fn entries(&self) -> Result<Vec<FolderEntry>, Error> {
        self.repository.entries(self.place.folder())
    }

    pub fn warning_if_public(&self) -> Option<Warning> {
        let is_public = self.facts.as_ref().is_some_and(|facts| facts.is_public);
        is_public.then(|| Warning::Public { repository: self.place.remote.to_string() })
    }
}
