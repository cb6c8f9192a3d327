//! Sending: find the recipient's inbox, make sure of access and keys, and commit one file.

pub(crate) mod prepared;
pub(crate) mod to_host;

use std::path::Path;

use baton_bundle::{Draft, EncryptedCopy};
use baton_git::objects::FolderEntry;
use baton_identity::{Ask, Contact, Contacts, Identity, Lock};
use baton_os::FileError;
use baton_state::inbox::Attempt;
use baton_state::{Database, Env};
use jiff::SignedDuration;

use crate::client::Inbox;
use crate::layout::{InboxPlace, Mode};
use crate::names::{BUNDLE_ENDING, LINK_ENDING, MessageName, digest};
use crate::opencode_handoff::share::Origins;
use crate::repository::Repository;
use crate::repository::commit::Edit;
use crate::{Error, GitHubUser, InboxClient, Login, MAX_MESSAGE_BYTES, ReceivedItems, ShareLink, Warning};

/// The way to one person's inbox, which the user may write to. Nothing has been sent yet.
pub struct InboxRoute<'a> {
    /// The user's name for them, or else their login.
    pub name: String,
    /// `None` on another host than GitHub.
    pub profile: Option<GitHubUser>,
    /// Those that a bundle is encrypted to. Empty for a link.
    pub keys: Vec<Contact>,
    pub warnings: Vec<Warning>,
    env: &'a Env,
    inbox: Inbox<'a>,
}

/// Until this is [finished](Self::finish), sending the same again finds this message and adds none.
#[derive(Debug)]
pub struct Sent {
    /// Its path in the repository.
    pub file: String,
    /// An earlier attempt, which was interrupted, had already delivered it.
    pub was_there: bool,
    attempt: String,
}

impl<'a> InboxClient<'a> {
    /// `who` is a contact's name or `gh:LOGIN`.
    fn route_for_bundle(&self, who: &str) -> Result<InboxRoute<'a>, Error> {
        let contacts = Contacts::load(self.env)?;
        let keys = contacts.recipient(who)?;
        let route =
            self.route(keys.first().map_or(who, |key| &key.name), keys.first(), self.layout.modes.iter())?;
        self.check_keys(&route.inbox, &contacts.keys_of(who))?;
        Ok(InboxRoute { keys, ..route })
    }

    /// `who` may also be a bare login, since a link needs no key.
    fn route_for_link(&self, who: &str) -> Result<InboxRoute<'a>, Error> {
        let contact = Contacts::load(self.env)?.keys_of(who).pop();
        let name = contact.as_ref().map_or(who.strip_prefix("gh:").unwrap_or(who), |contact| &contact.name);
        if let Some(mode) =
            self.layout.modes.first().filter(|_| !self.layout.modes.iter().any(Mode::is_on_github))
        {
            return Err(Error::NeedsGitHub { repository: mode.place_of(name)?.remote.to_string() });
        }
        let mut route =
            self.route(name, contact.as_ref(), self.layout.modes.iter().filter(|mode| mode.is_on_github()))?;
        route.warnings.extend((!route.signs_links()?).then_some(Warning::UnsignedLink));
        Ok(route)
    }

    /// Refuses a link that has ever been in the user's inbox, however it is spelt.
    fn own_link(&self, url: &str) -> Result<ShareLink, Error> {
        let origins = Origins::load(self.settings)?;
        let link = origins.link(url).ok_or_else(|| Error::BadLink { url: url.to_owned() })?;
        let contents =
            ReceivedItems(self.env).remembered("")?.into_iter().filter_map(|item| item.evidence?.content);
        let is_received =
            contents.filter_map(|content| origins.link_in(&content)).any(|other| other.id == link.id);
        if is_received { Err(Error::Forwarding) } else { Ok(link) }
    }

    /// The first inbox of theirs that takes a push. If none does, the first reason is given.
    fn route<'m>(
        &self,
        name: &str,
        contact: Option<&Contact>,
        modes: impl Iterator<Item = &'m Mode>,
    ) -> Result<InboxRoute<'a>, Error> {
        let login = || Login::parse(contact.and_then(|it| it.account.as_ref()).map_or(name, |it| &it.login));
        let on_card = contact.map(|contact| contact.card.name.as_str()).filter(|name| !name.is_empty());
        let (mut tried, mut refusal) = (Vec::new(), None);
        for mode in modes {
            let login = mode.is_on_github().then(login).transpose()?;
            self.own_name(mode.is_on_github())?;
            let place = mode.place_of(login.as_ref().map_or(on_card.unwrap_or(name), Login::as_str))?;
            match self.writable(&place) {
                Ok(Some(inbox)) => {
                    tracing::debug!(inbox = %place, "chose an inbox to send to");
                    let profile = login.map(|login| self.github()?.profile(&login)).transpose()?;
                    let warnings = Vec::from_iter(inbox.warning_if_public());
                    return Ok(InboxRoute {
                        name: name.to_owned(),
                        profile,
                        keys: Vec::new(),
                        warnings,
                        env: self.env,
                        inbox,
                    });
                }
                Ok(None) => tried.push(place.to_string()),
                Err(error @ (Error::NoAccess { .. } | Error::Git { .. })) => {
                    refusal = refusal.or(Some(error))
                }
                Err(error) => return Err(error),
            }
        }
        Err(refusal.unwrap_or_else(|| Error::NoInbox { name: name.to_owned(), tried: tried.join(", ") }))
    }

    /// The account may have access where its token has none, so git asks as well.
    fn writable(&self, place: &InboxPlace) -> Result<Option<Inbox<'a>>, Error> {
        let Some(inbox) = self.find(place)? else { return Ok(None) };
        if place.slug().map(|slug| self.github()?.may_write(slug)).transpose()? == Some(false) {
            return Err(Error::NoAccess { repository: place.remote.to_string() });
        }
        inbox.repository.check_access().map(|()| Some(inbox))
    }
}

impl InboxRoute<'_> {
    /// The repository and, in a shared one, the folder.
    pub fn place(&self) -> String {
        self.inbox.place.to_string()
    }

    pub fn repository(&self) -> String {
        self.inbox.place.remote.to_string()
    }

    /// Signs the draft, and encrypts it to the recipient's keys.
    fn send_bundle(&mut self, draft: &Draft, identity: &Identity, ask: Ask<'_>) -> Result<Sent, Error> {
        let folder = self.env.temporary_folder("baton-send-")?;
        let path = folder.path().join("message");
        let cards: Vec<_> = self.keys.iter().map(|key| &key.card).collect();
        draft.write(self.env, identity, Some(Lock::Cards(&cards)), &path, ask)?;
        let readers: String = cards.iter().map(ToString::to_string).collect();
        self.send_file(&path, &(readers + &draft.substance()), &draft.manifest.id)
    }

    /// It goes as it is, so it must be [for](EncryptedCopy::is_for) the recipient.
    fn send_encrypted(&mut self, encrypted: &EncryptedCopy) -> Result<Sent, Error> {
        self.send_file(&encrypted.path(), &encrypted.label.manifest.id, &encrypted.label.manifest.id)
    }

    fn send_file(&mut self, path: &Path, substance: &str, id: &str) -> Result<Sent, Error> {
        if path.metadata().map_err(FileError::at("read", path))?.len() > MAX_MESSAGE_BYTES {
            return Err(Error::TooLarge);
        }
        let entry = self.inbox.repository.add_file(path)?;
        let is_signed = self.inbox.repository.signs_always()?;
        self.deliver(substance, id, is_signed, |stem, id, earlier| {
            let name = format!("{stem}--{id}{BUNDLE_ENDING}").into_bytes();
            let is_there = earlier.iter().any(|entry| entry.name == name);
            (FolderEntry { name, ..entry.clone() }, is_there)
        })
    }

    fn send_link(&mut self, link: &ShareLink) -> Result<Sent, Error> {
        let entry = self.inbox.repository.add_bytes("", format!("{}\n", link.url).as_bytes())?;
        self.deliver(&link.url, &link.id, self.signs_links()?, |mut stem, _, earlier| {
            // The old format tells a sender's messages apart by the second alone.
            loop {
                let entry =
                    FolderEntry { name: format!("{stem}{LINK_ENDING}").into_bytes(), ..entry.clone() };
                let (is_there, next) =
                    (earlier.contains(&entry), stem.sent_at.checked_add(SignedDuration::from_secs(1)));
                match next.ok().filter(|_| !is_there && earlier.iter().any(|other| other.name == entry.name))
                {
                    Some(next) => stem.sent_at = next,
                    None => return (entry, is_there),
                }
            }
        })
    }

    fn signs_links(&self) -> Result<bool, Error> {
        Ok(self.inbox.place.is_shared || self.inbox.repository.can_sign()?)
    }

    /// `name` is given all that the inbox has ever held, and says whether the message is among that.
    fn deliver(
        &mut self,
        substance: &str,
        id: &str,
        is_signed: bool,
        name: impl Fn(MessageName, &str, &[FolderEntry]) -> (FolderEntry, bool),
    ) -> Result<Sent, Error> {
        let Inbox { place, repository, .. } = &mut self.inbox;
        let attempt = digest(&[place.to_string().as_bytes(), substance.as_bytes()]);
        let new = Attempt { id: id.to_owned(), sent_at: self.env.now() };
        let Attempt { id, sent_at } = Database::open(self.env)?.begin_attempt(&attempt, &new)?;
        let (mut file, mut has_pushed) = (String::new(), false);
        repository.publish(|repository: &Repository<'_>| {
            let (folder, sender) = (repository.folder(place.folder()), repository.author.name.clone());
            let history = repository.tip.as_ref().map(|tip| folder.changes(&[tip])).transpose()?;
            let earlier: Vec<FolderEntry> =
                history.into_iter().flatten().filter_map(|change| change.after).collect();
            let message = format!("handoff: {sender} -> {}", place.owner);
            let (entry, is_there) = name(MessageName { sent_at, sender }, &id, &earlier);
            (file, has_pushed) = (folder.path_of(&entry.name()), has_pushed || !is_there);
            Ok((!is_there).then(|| Edit {
                folder: place.folder(),
                add: vec![entry],
                remove: Vec::new(),
                message,
                is_signed,
            }))
        })?;
        Ok(Sent { file, was_there: !has_pushed, attempt })
    }
}

impl Sent {
    /// Records that the user has been told.
    pub fn finish(self, env: &Env) -> Result<(), Error> {
        Ok(Database::open(env)?.finish_attempt(&self.attempt)?)
    }
}
