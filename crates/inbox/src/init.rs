//! Sets up the user's own inbox. Doing it again changes only what is missing.

use baton_identity::{Ask, Card, Identity};
use baton_state::Database;
use schemars::JsonSchema;
use serde::Serialize;

use crate::card::{CARD_FILE, signed_card};
use crate::client::Inbox;
use crate::github::RepositoryFacts;
use crate::layout::{InboxPlace, Mode};
use crate::repository::commit::Edit;
use crate::repository::in_folder;
use crate::{Error, GitHubUser, InboxClient, Login, Warning};

const README: &str = "# Inbox\n\nCoding sessions are passed through this repository. Send one with `baton send`, \
    and receive with `baton inbox`.\n";
const DESCRIPTION: &str = "baton inbox";

/// What setting up one inbox will do. Nothing has been changed yet.
pub struct InitPlan {
    pub repository: String,
    pub will_create: bool,
    pub is_private: bool,
    pub is_on_github: bool,
    pub guests: Vec<GitHubUser>,
    place: InboxPlace,
    facts: Option<RepositoryFacts>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Opened {
    pub repository: String,
    /// Empty for the root.
    pub folder: String,
    /// The name by which others send to it.
    pub owner: String,
    /// Of the card that is published there.
    pub fingerprint: String,
    pub on_github: bool,
    /// Others have their inboxes in the same repository.
    pub shared: bool,
    pub created: bool,
    pub invited: Vec<GitHubUser>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

impl InboxClient<'_> {
    /// One for each inbox that the settings ask for.
    pub fn plan(&self, guests: &[Login]) -> Result<Vec<InitPlan>, Error> {
        let is_wanted = |mode: &&Mode| !self.layout.is_personal_implied || matches!(mode, Mode::Shared(_));
        let plan = |mode| {
            let place = self.own_place(mode)?;
            let repository = place.remote.to_string();
            if place.slug().is_none() && !guests.is_empty() {
                return Err(Error::NeedsGitHub { repository });
            }
            let facts = place.slug().map(|slug| self.github()?.repository(slug)).transpose()?;
            Ok(InitPlan {
                repository,
                will_create: matches!(facts, Some(None))
                    || place.local_folder().is_some_and(in_folder::is_missing),
                is_on_github: place.slug().is_some(),
                is_private: place.is_shared || self.layout.is_private,
                guests: guests.iter().map(|login| self.github()?.profile(login)).collect::<Result<_, _>>()?,
                place,
                facts: facts.flatten(),
            })
        };
        self.layout.modes.iter().filter(is_wanted).map(plan).collect()
    }

    /// Whether the repository seems to be for something else, as a project's own is.
    pub fn holds_other_files(&self, plan: &InitPlan) -> Result<bool, Error> {
        if plan.will_create || !plan.place.is_shared {
            return Ok(false);
        }
        let names = self.open(&plan.place, plan.facts.clone())?.repository.top_names()?;
        let is_boilerplate =
            |name: &str| ["readme", "license", ".git"].iter().any(|it| name.to_lowercase().starts_with(it));
        let has_inboxes = names.iter().any(|name| plan.place.folder().split('/').next() == Some(name));
        Ok(!has_inboxes && !names.iter().all(|name| is_boilerplate(name)))
    }

    /// Without `may_replace`, it fails if the inbox has the card of another key.
    pub fn carry_out(&self, plan: InitPlan, may_replace: bool, ask: Ask<'_>) -> Result<Opened, Error> {
        let InitPlan { repository, will_create, is_private, guests, place, mut facts, .. } = plan;
        let identity = Identity::load_or_create(self.env, self.settings)?;
        let description = match place.is_shared {
            true => DESCRIPTION.to_owned(),
            false => format!("{DESCRIPTION}, for the key {}", identity.card().fingerprint()),
        };
        if let Some(slug) = place.slug().filter(|_| will_create) {
            facts = Some(self.github()?.create(slug, is_private, &description)?);
        }
        if let Some(folder) = place.local_folder().filter(|_| will_create) {
            in_folder::create(self.env, folder)?;
        }
        let mut inbox = self.open(&place, facts)?;
        let is_anothers = |card: &Card| !may_replace && card.fingerprint() != identity.card().fingerprint();
        if let Some(card) = inbox.card()?.filter(is_anothers) {
            return Err(Error::AnothersCard {
                name: place.owner,
                repository,
                fingerprint: card.fingerprint(),
            });
        }
        let is_signed = inbox.repository.can_sign()?;
        publish_card(&mut inbox, &identity, is_signed, ask)?;
        let (database, name) = (Database::open(self.env)?, place.to_string());
        if let (None, Some(tip)) = (database.inbox_cursor(&name)?, &inbox.repository.tip) {
            database.set_inbox_cursor(&name, tip)?;
        }
        let mut warnings = Vec::from_iter(inbox.warning_if_public());
        if let Some(slug) = place.slug() {
            if !place.is_shared && !inbox.describes(identity.card()) {
                self.github()?.describe(slug, &description)?;
            } else if place.is_shared && !is_signed {
                warnings.push(Warning::UnprovenCard { repository: repository.clone() });
            }
            guests.iter().try_for_each(|guest| self.github()?.invite(slug, &guest.login))?;
        }
        Ok(Opened {
            repository,
            folder: place.folder(),
            on_github: place.slug().is_some(),
            fingerprint: identity.card().fingerprint(),
            shared: place.is_shared,
            owner: place.owner,
            created: will_create,
            invited: guests,
            warnings,
        })
    }
}

/// Publishes the card, beside the file that opencode-handoff has there.
fn publish_card(
    inbox: &mut Inbox<'_>,
    identity: &Identity,
    is_signed: bool,
    ask: Ask<'_>,
) -> Result<(), Error> {
    if inbox.card()?.as_ref() == Some(identity.card()) {
        return Ok(());
    }
    let Inbox { place, repository, .. } = inbox;
    let card = repository.add_bytes(CARD_FILE, signed_card(identity, &place.owner, ask)?.as_bytes())?;
    let (name, text) = if place.is_shared { (".gitkeep", "") } else { ("README.md", README) };
    let placeholder = repository.add_bytes(name, text.as_bytes())?;
    repository.publish(|repository| {
        let entries = repository.entries(place.folder())?;
        let missing = Some(placeholder.clone())
            .filter(|placeholder| entries.iter().all(|entry| entry.name != placeholder.name));
        Ok((!entries.contains(&card)).then(|| Edit {
            folder: place.folder(),
            add: missing.into_iter().chain([card.clone()]).collect(),
            remove: Vec::new(),
            message: format!("create inbox for {}", place.owner),
            is_signed,
        }))
    })
}
