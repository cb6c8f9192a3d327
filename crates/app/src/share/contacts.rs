//! The people whose sessions the user trusts.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use baton_identity::{Added, Card, CardError, Contacts, Identity};
use baton_inbox::{InboxClient, Login, Pinned};
use baton_os::FileError;
use baton_session::text;
use baton_state::ContactKey;
use baton_state::inbox::Account;
use schemars::JsonSchema;
use serde::Serialize;

use super::{CardInfo, host};
use crate::{App, AppError, Message, message};

/// Many times the longest card. It ends the reading of a file that was named by mistake.
const MAX_CARD_BYTES: u64 = 64 * 1024;
const GITHUB: &str = "gh:";

pub struct AddContact {
    /// The user's name for the contact, or `gh:LOGIN`.
    pub name: String,
    /// The words of a card or an SSH public key, a file that holds either, `-`, or `gh:LOGIN`.
    pub card: Vec<String>,
    /// Replace the contact that has this name or this key.
    pub replace: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ContactInfo {
    #[serde(flatten)]
    pub card: CardInfo,
    /// The contact's GitHub login.
    pub github: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ContactList {
    /// One for each key, so a name can appear more than once.
    pub contacts: Vec<ContactInfo>,
}

#[derive(Serialize, JsonSchema)]
pub struct AddedContact {
    /// The first of `keys`.
    pub contact: Option<ContactInfo>,
    /// A GitHub account can have several keys.
    pub keys: Vec<ContactInfo>,
    /// False if these keys were already trusted under this name.
    pub changed: bool,
    /// The keys that are no longer trusted.
    pub replaced: Vec<RemovedKey>,
    /// The repository that published the card.
    #[serde(skip)]
    pub repository: Option<String>,
    #[serde(skip)]
    pub warnings: Vec<Message>,
}

#[derive(Serialize, JsonSchema)]
pub struct RemovedContact {
    pub removed: Vec<RemovedKey>,
    #[serde(skip)]
    pub warnings: Vec<Message>,
}

#[derive(Serialize, JsonSchema)]
pub struct RemovedKey {
    pub name: String,
    pub fingerprint: String,
}

impl From<ContactKey> for RemovedKey {
    fn from(ContactKey { name, fingerprint, .. }: ContactKey) -> Self {
        Self { name, fingerprint }
    }
}

impl AddContact {
    /// The contact's name, their GitHub login, and the words that give the card.
    fn parts(&self) -> Result<(&str, Option<Login>, &[String]), AppError> {
        let (name, given) = (self.name.as_str(), self.card.join(" "));
        // If the name was forgotten, the first word of the card has taken its place.
        if Card::parse(&format!("{name} {given}")).is_ok() && Card::parse(&given).is_err() {
            return Err(AppError::usage(message!("card-missing")));
        }
        let (name, login, words) = match (name.strip_prefix(GITHUB), &self.card[..]) {
            (Some(login), words) => (login, Some(login), words),
            (None, [only]) if only.starts_with(GITHUB) => (name, only.strip_prefix(GITHUB), &[][..]),
            (None, words) => (name, None, words),
        };
        Ok((name, login.map(Login::parse).transpose()?, words))
    }
}

impl App {
    /// `input` is read if the card is given as `-`.
    pub fn add_contact(&self, request: &AddContact, input: impl Read) -> Result<AddedContact, AppError> {
        self.refuse_inside_agent("trust add")?;
        let (name, login, words) = request.parts()?;
        let pinned = match (&login, words) {
            (Some(login), []) => {
                InboxClient::new(&self.env, &self.settings)?.pin(name, login, request.replace)?
            }
            (None, [key]) if key.starts_with("SHA256:") => {
                self.pin_by_fingerprint(name, key, request.replace)?
            }
            (None, []) => {
                return Err(AppError::usage(message!("card-missing")).hint(message!("hint-add-contact")));
            }
            _ => {
                let cards = vec![self.read_card(words, input)?];
                let account =
                    login.as_ref().map(|login| Account { login: login.to_string(), has_card: true });
                let added = Contacts::pin(&self.env, name, &cards, account.as_ref(), request.replace)?;
                Pinned { cards, repository: None, skipped: 0, added }
            }
        };
        let warnings = self.contact_warnings(name, &pinned, words.is_empty());
        let github = login.map(|login| login.to_string());
        let info = |card| ContactInfo { card: CardInfo::new(name, card), github: github.clone() };
        let keys: Vec<ContactInfo> = pinned.cards.iter().map(info).collect();
        let (changed, replaced) = match pinned.added {
            Added::New => (true, Vec::new()),
            Added::Unchanged => (false, Vec::new()),
            Added::Replaced(keys) => (true, keys.into_iter().map(RemovedKey::from).collect()),
        };
        let (contact, repository) = (keys.first().cloned(), pinned.repository);
        Ok(AddedContact { contact, keys, changed, replaced, repository, warnings })
    }

    pub fn list_contacts(&self) -> Result<ContactList, AppError> {
        let contacts = Contacts::load(&self.env)?;
        let contacts = contacts.all().iter().map(|contact| ContactInfo {
            card: CardInfo::new(&contact.name, &contact.card),
            github: contact.account.as_ref().map(|account| account.login.clone()),
        });
        Ok(ContactList { contacts: contacts.collect() })
    }

    pub fn remove_contact(&self, name: &str) -> Result<RemovedContact, AppError> {
        // The cards are read only for a login, so that a contact with a damaged card can still be removed.
        let contacts = name.starts_with(GITHUB).then(|| Contacts::load(&self.env)).transpose()?;
        let by_login = contacts.and_then(|contacts| contacts.keys_of(name).pop());
        let name = by_login.as_ref().map_or(name.trim_start_matches(GITHUB), |contact| &contact.name);
        let removed = Contacts::remove(&self.env, name)?;
        let mut hosts = host::all(self)?;
        hosts.retain(|host| removed.iter().any(|key| host.signer.as_ref() == Some(&key.fingerprint)));
        Ok(RemovedContact {
            removed: removed.into_iter().map(RemovedKey::from).collect(),
            warnings: hosts.iter().map(|host| message!("still-a-host", name = host.name)).collect(),
        })
    }

    fn read_card(&self, words: &[String], input: impl Read) -> Result<Card, AppError> {
        let given = words.join(" ");
        let path = self.env.resolve(Path::new(&given));
        let mut bytes = Vec::new();
        // The text comes first, so that a file in this directory cannot stand in for a card.
        let read = match Card::parse(&given) {
            Ok(card) => return Ok(card),
            Err(_) if given == "-" => input.take(MAX_CARD_BYTES).read_to_end(&mut bytes),
            Err(_) if words.len() == 1 && path.exists() => {
                File::open(&path).and_then(|file| file.take(MAX_CARD_BYTES).read_to_end(&mut bytes))
            }
            Err(CardError::Unknown) if words.len() == 1 => {
                return Err(AppError::usage(message!("card-unreadable")).hint(message!("hint-card-path")));
            }
            Err(error) => return Err(error.into()),
        };
        read.and_then(|_| text::refuse_unmarked_utf16(&bytes)).map_err(FileError::at("read", &given))?;
        Ok(Card::parse(&text::decode(&bytes))?)
    }

    fn contact_warnings(&self, name: &str, pinned: &Pinned, is_from_github: bool) -> Vec<Message> {
        let Pinned { cards, repository, skipped, .. } = pinned;
        let own = Identity::existing(&self.env, &self.settings).ok().flatten();
        let is_own =
            own.is_some_and(|own| cards.iter().any(|card| card.fingerprint() == own.card().fingerprint()));
        let warnings = [
            is_own.then(|| message!("own-card", name = name)),
            (*skipped > 0).then(|| message!("keys-skipped", count = skipped)),
            (!cards.iter().any(Card::can_receive)).then(|| message!("key-only-signs", name = name)),
            (is_from_github && repository.is_none()).then(|| message!("pinned-account-keys", name = name)),
        ];
        warnings.into_iter().flatten().collect()
    }
}
