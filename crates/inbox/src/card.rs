//! The card that a person publishes in their inbox, and pinning the keys of a GitHub account.

use baton_identity::{Added, Ask, Card, Contact, Contacts, Identity};
use baton_state::inbox::Account;

use crate::client::Inbox;
use crate::layout::Mode;
use crate::{Error, InboxClient, Login};

pub(crate) const CARD_FILE: &str = "baton.card";
const FORMAT: u64 = 1;
const NAMESPACE: &str = "baton-card";
const MAX_BYTES: u64 = 16 << 10;
/// A bundle's header has room for this many RSA keys.
const MAX_KEYS: usize = 32;

#[derive(Debug)]
pub struct Pinned {
    pub cards: Vec<Card>,
    /// The repository that published the card. `None` for the account's own SSH keys.
    pub repository: Option<String>,
    /// Keys of a kind that baton cannot use, or past the limit.
    pub skipped: usize,
    pub added: Added,
}

/// A card in the shared inbox. Any writer could have put it there, so only the user can say whose it is.
#[derive(Debug)]
pub struct OfferedCard {
    pub card: Card,
    pub repository: String,
    /// Set on GitHub.
    pub account: Option<Account>,
}

/// The format, the card on one line, then a signature that binds the encryption key and the owner to the
/// signing key.
pub(crate) fn signed_card(identity: &Identity, owner: &str, ask: Ask<'_>) -> Result<String, Error> {
    let line = identity.card().to_string();
    let signature = identity.sign(NAMESPACE, format!("{owner}\n{line}\n").as_bytes(), ask)?;
    Ok(format!("format {FORMAT}\n{line}\n{signature}"))
}

impl Inbox<'_> {
    /// Any writer could have made it, with a key of their own.
    pub fn card(&self) -> Result<Option<Card>, Error> {
        let Some(entry) = self.entries()?.into_iter().find(|entry| entry.name == CARD_FILE.as_bytes()) else {
            return Ok(None);
        };
        let text = self.folder().text(&entry, MAX_BYTES)?.unwrap_or_default();
        let (first, rest) = text.split_once('\n').unwrap_or_default();
        match first.strip_prefix("format ").and_then(|number| number.parse().ok()) {
            Some(FORMAT) => Ok(card_of(&self.place.owner, rest)),
            Some(0) | None => Ok(None),
            Some(_) => Err(Error::NewerCard { repository: self.place.to_string() }),
        }
    }

    /// Only its owner can change the description of a personal repository.
    pub fn describes(&self, card: &Card) -> bool {
        !self.place.is_shared
            && self.facts.as_ref().is_some_and(|facts| facts.description.contains(&card.fingerprint()))
    }
}

/// Of a card's file without its first line.
pub fn card_of(owner: &str, text: &str) -> Option<Card> {
    let (line, signature) = text.split_once('\n')?;
    let signer =
        baton_identity::verify(signature, NAMESPACE, format!("{owner}\n{line}\n").as_bytes()).ok()?;
    Card::parse(line).ok().filter(|card| card.fingerprint() == signer.fingerprint)
}

impl InboxClient<'_> {
    /// `None` if there is no shared inbox, or `name` has no card in it.
    pub fn offered_card(&self, name: &str) -> Result<Option<OfferedCard>, Error> {
        let shared = self.layout.modes.iter().find(|mode| matches!(mode, Mode::Shared(_)));
        let Some(place) = shared.and_then(|mode| mode.place_of(name).ok()) else { return Ok(None) };
        let card = self.find(&place)?.map(|inbox| inbox.card()).transpose()?.flatten();
        let account = place.slug().map(|_| Account { login: place.owner.clone(), has_card: true });
        Ok(card.map(|card| OfferedCard { card, repository: place.remote.to_string(), account }))
    }

    /// Trusts the card in a person's inbox or, if they have none, the SSH keys of their account.
    pub fn pin(&self, name: &str, login: &Login, replace: bool) -> Result<Pinned, Error> {
        self.github()?.profile(login)?;
        let (mut cards, mut skipped) = self.account_keys(login)?;
        let published = self.proven_card(login, &cards)?;
        if let Some((card, _)) = &published {
            (cards, skipped) = (vec![card.clone()], 0);
        }
        if cards.is_empty() {
            return Err(Error::NoKeys { login: login.to_string() });
        }
        let account = Account { login: login.to_string(), has_card: published.is_some() };
        let added =
            Contacts::pin(self.env, name, &cards, Some(&account), replace).map_err(|error| match error {
                baton_identity::Error::NameTaken { name, fingerprint } => {
                    let published = fingerprints(cards.iter());
                    Error::KeyChanged { name, login: Some(account.login), pinned: fingerprint, published }
                }
                other => other.into(),
            })?;
        Ok(Pinned { cards, repository: published.map(|(_, repository)| repository), skipped, added })
    }

    /// Fails if the keys that the user has pinned are no longer those that their owner publishes.
    pub(crate) fn check_keys(&self, inbox: &Inbox<'_>, keys: &[Contact]) -> Result<(), Error> {
        let Some(Contact { name, account, .. }) = keys.first() else { return Ok(()) };
        let listed = account.as_ref().filter(|account| !account.has_card && inbox.facts.is_some());
        let (published, is_same) = match (inbox.card()?, listed) {
            (Some(card), _) => {
                let is_pinned = |key: &Contact| match key.card.encryption_key() {
                    Some(_) => key.card.has_keys_of(&card),
                    None => key.card.fingerprint() == card.fingerprint(),
                };
                let is_same = keys.iter().any(is_pinned);
                (vec![card], is_same)
            }
            (None, Some(account)) => {
                let (cards, _) = self.account_keys(&Login::parse(&account.login)?)?;
                let is_same = keys.iter().all(|key| cards.iter().any(|card| card.has_keys_of(&key.card)));
                (cards, is_same)
            }
            (None, None) => return Ok(()),
        };
        let changed = || Error::KeyChanged {
            name: name.clone(),
            login: account.as_ref().map(|account| account.login.clone()),
            pinned: fingerprints(keys.iter().map(|key| &key.card)),
            published: fingerprints(published.iter()),
        };
        if is_same { Ok(()) } else { Err(changed()) }
    }

    /// With the number of those that cannot be used.
    fn account_keys(&self, login: &Login) -> Result<(Vec<Card>, usize), Error> {
        let (mut cards, mut skipped) = (Vec::<Card>::new(), 0);
        for key in self.github()?.ssh_keys(login)? {
            match Card::parse(&key) {
                Ok(card) if cards.iter().any(|known| known.fingerprint() == card.fingerprint()) => {}
                Ok(card) if cards.len() < MAX_KEYS => cards.push(card),
                _ => skipped += 1,
            }
        }
        Ok((cards, skipped))
    }

    /// With its repository. A card that is not proven is an error, and no reason to fall back on other keys.
    fn proven_card(&self, login: &Login, account_keys: &[Card]) -> Result<Option<(Card, String)>, Error> {
        let (mut unproven, has_token) = (None, self.github()?.has_token());
        for mode in self.layout.modes.iter().filter(|mode| mode.is_on_github() && has_token) {
            let Some(inbox) = self.find(&mode.place_of(login.as_str())?)? else { continue };
            let (Some(card), repository) = (inbox.card()?, inbox.place.remote.to_string()) else { continue };
            let is_listed = account_keys.iter().any(|key| key.fingerprint() == card.fingerprint());
            if is_listed || inbox.describes(&card) || self.has_signed_card(&inbox)? {
                return Ok(Some((card, repository)));
            }
            unproven = Some(Error::UnprovenCard { login: login.to_string(), repository });
        }
        unproven.map_or(Ok(None), Err)
    }

    /// Whether the card's last commit passes the fourth and fifth tiers.
    fn has_signed_card(&self, inbox: &Inbox<'_>) -> Result<bool, Error> {
        let Some((slug, tip)) = inbox.place.slug().zip(inbox.repository.tip.as_ref()) else {
            return Ok(false);
        };
        let Some(commit) = inbox.folder().last_commit(tip, CARD_FILE)? else { return Ok(false) };
        let authorship = self.github()?.authorship(slug, &commit.id)?;
        Ok(authorship.is_some_and(|it| it.is_verified && it.check_accounts(&inbox.place.owner).is_ok()))
    }
}

fn fingerprints<'a>(cards: impl Iterator<Item = &'a Card>) -> String {
    let all: Vec<String> = cards.map(Card::fingerprint).collect();
    if all.is_empty() { "-".to_owned() } else { all.join(", ") }
}
