//! The people whose signatures the user trusts. They are kept in the state database, and nowhere else.

use baton_state::{ContactKey, Database, Env};

use super::{Card, Error, name};

const NAME: &str = "a contact's name";

/// One key of a person's. Someone with several is several of these, under one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contact {
    /// The user's name for them, whatever their card says.
    pub name: String,
    pub card: Card,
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
        let read = |ContactKey { name, card, .. }| match Card::parse(&card) {
            Ok(card) => Ok(Contact { name, card }),
            Err(_) => Err(Error::BadContact { name }),
        };
        stored(env)?.into_iter().map(read).collect::<Result<_, _>>().map(Self)
    }

    /// In order of name.
    pub fn all(&self) -> &[Contact] {
        &self.0
    }

    /// Case does not matter.
    pub fn named(&self, name: &str) -> Option<&Contact> {
        self.0.iter().find(|contact| same_name(&contact.name, name))
    }

    pub fn by_fingerprint(&self, fingerprint: &str) -> Option<&Contact> {
        self.0.iter().find(|contact| contact.card.fingerprint() == fingerprint)
    }

    /// A key has one name, so that a signature has one author. Only `replace` takes either from another.
    pub fn add(env: &Env, name: &str, card: &Card, replace: bool) -> Result<Added, Error> {
        let name = name::check(name, NAME)?;
        let key =
            ContactKey { name: name.to_owned(), fingerprint: card.fingerprint(), card: card.to_string() };
        let earlier = Database::open(env)?.add_contact_key(&key, env.now(), replace)?;
        let is_same = |old: &ContactKey| {
            same_name(&old.name, name) && Card::parse(&old.card).is_ok_and(|old| old.has_keys_of(card))
        };
        match earlier.iter().find(|old| !is_same(old)).cloned() {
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
