//! The people whose signatures the user trusts. They are kept in the state database, and nowhere else.

use std::collections::HashMap;

use baton_state::inbox::Account;
use baton_state::{ContactKey, Database, Env};

use crate::{Card, Error, name};

const NAME: &str = "a contact's name";

/// One key of a person's. Someone with several is several of these, under one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contact {
    /// The user's name for them, whatever their card says.
    pub name: String,
    pub card: Card,
    pub account: Option<Account>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Added {
    New,
    Unchanged,
    /// These had the name or the key.
    Replaced(Vec<ContactKey>),
}

#[derive(Clone, Debug, Default)]
pub struct Contacts(Vec<Contact>);

impl Contacts {
    /// Nothing is written.
    pub fn load(env: &Env) -> Result<Self, Error> {
        let Some(database) = Database::open_existing(env)? else { return Ok(Self::default()) };
        let accounts: HashMap<String, Account> = database.contact_accounts()?.into_iter().collect();
        let read = |ContactKey { name, card, .. }| match Card::parse(&card) {
            Ok(card) => Ok(Contact { account: accounts.get(&name.to_lowercase()).cloned(), name, card }),
            Err(_) => Err(Error::BadContact { name }),
        };
        database.contact_keys()?.into_iter().map(read).collect::<Result<_, _>>().map(Self)
    }

    /// In order of name.
    pub fn all(&self) -> &[Contact] {
        &self.0
    }

    /// Case does not matter.
    pub fn named(&self, name: &str) -> Option<&Contact> {
        self.0.iter().find(|contact| same_name(&contact.name, name))
    }

    /// Every key of the contact that has this name or, given `gh:LOGIN`, that account.
    pub fn keys_of(&self, who: &str) -> Vec<Contact> {
        let by_account = who.strip_prefix("gh:").and_then(|login| self.by_login(login));
        let name = by_account.map_or(who, |contact| &contact.name);
        self.0.iter().filter(|contact| same_name(&contact.name, name)).cloned().collect()
    }

    /// Those of [`Self::keys_of`] that can be encrypted to. There is at least one.
    pub fn recipient(&self, who: &str) -> Result<Vec<Contact>, Error> {
        let (usable, others): (Vec<_>, Vec<_>) =
            self.keys_of(who).into_iter().partition(|key| key.card.can_receive());
        match others.first() {
            _ if !usable.is_empty() => Ok(usable),
            Some(key) => Err(Error::CannotReceive { fingerprint: key.card.fingerprint() }),
            None => Err(Error::NoContact { name: who.to_owned() }),
        }
    }

    fn by_login(&self, login: &str) -> Option<&Contact> {
        let has_login = |account: &Account| account.login.eq_ignore_ascii_case(login);
        self.0.iter().find(|contact| contact.account.as_ref().is_some_and(has_login))
    }

    pub fn by_fingerprint(&self, fingerprint: &str) -> Option<&Contact> {
        self.0.iter().find(|contact| contact.card.fingerprint() == fingerprint)
    }

    /// A key has one name, so that a signature has one author. Only `replace` takes either from another.
    pub fn add(env: &Env, name: &str, card: &Card, replace: bool) -> Result<Added, Error> {
        Self::pin(env, name, std::slice::from_ref(card), None, replace)
    }

    /// The same for all of a person's keys. One more than before is a change too.
    pub fn pin(
        env: &Env,
        name: &str,
        cards: &[Card],
        account: Option<&Account>,
        replace: bool,
    ) -> Result<Added, Error> {
        let name = name::check(name, NAME)?;
        let key = |card: &Card| ContactKey {
            name: name.to_owned(),
            fingerprint: card.fingerprint(),
            card: card.to_string(),
        };
        let is_kept = |old: &ContactKey| {
            same_name(&old.name, name)
                && Card::parse(&old.card).is_ok_and(|old| cards.iter().any(|card| old.has_keys_of(card)))
        };
        let obstacle = |earlier: &[ContactKey]| {
            let grown = earlier.first().filter(|_| earlier.len() != cards.len());
            earlier.iter().find(|old| !is_kept(old)).or(grown).cloned()
        };
        let may_replace = |earlier: &[ContactKey]| {
            replace || earlier.is_empty() || (account.is_some() && obstacle(earlier).is_none())
        };
        let keys: Vec<ContactKey> = cards.iter().map(key).collect();
        let earlier = Database::open(env)?.put_contact(&keys, account, env.now(), &may_replace)?;
        match obstacle(&earlier) {
            None if earlier.is_empty() => Ok(Added::New),
            None => Ok(Added::Unchanged),
            Some(_) if replace => Ok(Added::Replaced(earlier)),
            Some(old) if same_name(&old.name, name) => {
                Err(Error::NameTaken { name: old.name, fingerprint: old.fingerprint })
            }
            Some(old) => Err(Error::KeyTaken { name: old.name }),
        }
    }

    /// Returns the keys that are no longer trusted.
    pub fn remove(env: &Env, name: &str) -> Result<Vec<ContactKey>, Error> {
        let name = name::check(name, NAME)?;
        if !stored(env)?.iter().any(|key| same_name(&key.name, name)) {
            return Err(Error::NoContact { name: name.to_owned() });
        }
        Ok(Database::open(env)?.remove_contact(name)?)
    }
}

fn stored(env: &Env) -> Result<Vec<ContactKey>, Error> {
    Ok(Database::open_existing(env)?.map(|database| database.contact_keys()).transpose()?.unwrap_or_default())
}

fn same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}
