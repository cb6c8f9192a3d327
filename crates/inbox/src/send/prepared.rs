//! A message that is ready to be sent. The caller shows it to the user, asks, and only then sends it.

use std::path::PathBuf;

use baton_agents::Source;
use baton_bundle::handoff_json::Additions;
use baton_bundle::{Bundle, CopyContents, Draft, EncryptedCopy, Manifest, PackOptions, Recipient};
use baton_identity::{Ask, Contact, Identity};
use baton_session::Session;
use baton_state::hosts::Host;
use baton_state::{Env, Settings};

use crate::{Error, HostSend, InboxClient, InboxRoute, Sent, ShareLink};

pub enum SendInput {
    Session(Packing),
    /// One that the user packed earlier.
    Bundle(Box<Bundle>),
    /// The same, but only its recipient can open it.
    Encrypted(Box<EncryptedCopy>),
    Link(String),
}

#[derive(Clone)]
pub struct Packing {
    pub source: Box<Source>,
    pub note: Option<String>,
    pub with_code: bool,
    pub include: Vec<PathBuf>,
    pub directory: Option<PathBuf>,
}

pub enum PreparedSend<'a> {
    Link(InboxRoute<'a>, ShareLink),
    Bundle(InboxRoute<'a>, Box<Packed>),
    Encrypted(InboxRoute<'a>, Box<EncryptedCopy>),
    ForHost(Host, Box<Packed>),
}

pub struct Packed {
    draft: Draft,
    identity: Identity,
}

/// It has arrived or is queued, and the attempt is still on record.
pub enum SendReceipt {
    Git(Sent),
    Host(HostSend),
}

impl<'a> PreparedSend<'a> {
    /// It goes to `host` if `to` names one, and otherwise to a git inbox.
    pub fn new(
        env: &'a Env,
        settings: &'a Settings,
        to: &str,
        host: Option<Host>,
        input: SendInput,
    ) -> Result<Self, Error> {
        let client = || InboxClient::new(env, settings);
        match input {
            SendInput::Link(_) if host.is_some() => Err(Error::LinkToHost),
            SendInput::Link(url) => {
                let client = client()?;
                let link = client.own_link(&url)?;
                Ok(Self::Link(client.route_for_link(to)?, link))
            }
            SendInput::Encrypted(encrypted) => {
                let route = host.is_none().then(|| client()?.route_for_bundle(to)).transpose()?;
                let Some(route) = route.filter(|route| encrypted.is_for(&route.keys)) else {
                    let name = encrypted.label.manifest.recipient.map(|recipient| recipient.name);
                    return Err(Error::PackedForAnother {
                        name: name.unwrap_or_default(),
                        to: to.to_owned(),
                    });
                };
                Ok(Self::Encrypted(route, encrypted))
            }
            SendInput::Bundle(bundle) if bundle.verdict.provenance().is_some() => Err(Error::Forwarding),
            SendInput::Bundle(bundle) => Self::packed(env, settings, to, host, |identity, _| {
                Ok(Draft::repeating(env, *bundle, identity.card())?)
            }),
            SendInput::Session(Packing { source, note, with_code, include, directory }) => {
                Self::packed(env, settings, to, host, |identity, recipient| {
                    let (sender, additions) = (Some(identity.card()), Additions::default());
                    let options = PackOptions {
                        sender,
                        recipient,
                        note,
                        additions,
                        with_code,
                        include,
                        directory,
                        file_name: "FILE",
                    };
                    Ok(Draft::new(env, &source, options)?)
                })
            }
        }
    }

    /// The way is found first, since drafting takes long.
    fn packed(
        env: &'a Env,
        settings: &'a Settings,
        to: &str,
        host: Option<Host>,
        draft: impl FnOnce(&Identity, Option<&Contact>) -> Result<Draft, Error>,
    ) -> Result<Self, Error> {
        let pack = |keys: &[Contact]| {
            let identity = Identity::load_or_create(env, settings)?;
            let mut draft = draft(&identity, keys.first())?;
            draft.manifest.recipient = Recipient::of(keys);
            Ok::<_, Error>(Box::new(Packed { draft, identity }))
        };
        if let Some(host) = host {
            return Ok(Self::ForHost(host, pack(&[])?));
        }
        let route = InboxClient::new(env, settings)?.route_for_bundle(to)?;
        let packed = pack(&route.keys)?;
        Ok(Self::Bundle(route, packed))
    }

    pub fn draft(&self) -> Option<&Draft> {
        match self {
            Self::Link(..) | Self::Encrypted(..) => None,
            Self::Bundle(_, packed) | Self::ForHost(_, packed) => Some(&packed.draft),
        }
    }

    pub fn recipient(&self) -> &str {
        match self {
            Self::Link(route, _) | Self::Bundle(route, _) | Self::Encrypted(route, _) => &route.name,
            Self::ForHost(host, _) => &host.name,
        }
    }

    /// A bundle's manifest, session and note.
    pub fn label(&self) -> Option<(&Manifest, &Session, Option<&str>)> {
        let Self::Encrypted(_, encrypted) = self else {
            return self.draft().map(|draft| (&draft.manifest, &draft.session, draft.note.as_deref()));
        };
        let CopyContents { manifest, session, note } = &encrypted.label;
        Some((manifest, session, note.as_deref()))
    }

    pub fn route(&self) -> Option<&InboxRoute<'a>> {
        match self {
            Self::Link(route, _) | Self::Bundle(route, _) | Self::Encrypted(route, _) => Some(route),
            Self::ForHost(..) => None,
        }
    }

    /// `over_link` takes a draft to a linked host, which this crate cannot reach.
    pub fn send<E: From<Error>>(
        &mut self,
        ask: Ask<'_>,
        over_link: impl FnOnce(&Host, &Draft, &Identity) -> Result<HostSend, E>,
    ) -> Result<SendReceipt, E> {
        Ok(match self {
            Self::Link(route, link) => SendReceipt::Git(route.send_link(link)?),
            Self::Bundle(route, packed) => {
                SendReceipt::Git(route.send_bundle(&packed.draft, &packed.identity, ask)?)
            }
            Self::Encrypted(route, encrypted) => SendReceipt::Git(route.send_encrypted(encrypted)?),
            Self::ForHost(host, packed) => {
                SendReceipt::Host(over_link(host, &packed.draft, &packed.identity)?)
            }
        })
    }
}

impl SendReceipt {
    /// An earlier attempt, which was interrupted, had already delivered it.
    pub fn was_there(&self) -> bool {
        match self {
            Self::Git(sent) => sent.was_there,
            Self::Host(send) => send.was_there,
        }
    }

    pub fn is_queued(&self) -> bool {
        matches!(self, Self::Host(send) if send.is_queued)
    }

    /// Records that the user has been told.
    pub fn finish(self, env: &Env) -> Result<(), Error> {
        match self {
            Self::Git(sent) => sent.finish(env),
            Self::Host(send) => send.finish(env),
        }
    }

    /// Its path in a git inbox.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Git(sent) => Some(&sent.file),
            Self::Host(_) => None,
        }
    }
}
