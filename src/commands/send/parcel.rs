//! Something that is ready to leave, and has not. The command and the MCP tool both show one, and then ask.

use std::path::PathBuf;

use baton_agents::Source;
use baton_handoff::bundle::{Bundle, Draft, Label, Manifest, Order, Recipient, Sealed};
use baton_handoff::identity::{Contact, Identity, Wanted};
use baton_handoff::inbox::{self, Delivery, Post, Route, Sent, ShareLink};
use baton_handoff::record::Additions;
use baton_session::Session;
use baton_state::Env;
use baton_state::hosts::Host;
use serde_json::{Value, json};

use super::host;
use crate::Context;
use crate::error::{CliError, Kind};
use crate::language::{self, t};
use crate::ui::drafts::{self, Fields};
use crate::ui::{ask, sessions};

pub enum What {
    Session(Packing),
    /// One that the user packed earlier.
    Bundle(Box<Bundle>),
    /// The same, but only its recipient can open it.
    Sealed(Box<Sealed>),
    Link(String),
}

pub struct Packing {
    pub source: Box<Source>,
    pub note: Option<String>,
    pub with_code: bool,
    pub directory: Option<PathBuf>,
}

pub enum Parcel<'a> {
    Link(Route<'a>, ShareLink),
    Bundle(Route<'a>, Box<Packed>),
    Sealed(Route<'a>, Box<Sealed>),
    ForHost(Host, Box<Packed>),
}

pub struct Packed {
    draft: Draft,
    identity: Identity,
}

/// It has arrived, and the attempt is still on record.
pub enum Receipt {
    Git(Sent),
    Host(Delivery),
}

impl<'a> Parcel<'a> {
    pub fn new(context: &'a Context, to: &str, what: What) -> Result<Self, CliError> {
        let (post, host) = (|| Post::new(&context.env, &context.settings), host::named(context, to)?);
        let unpacked = match what {
            What::Link(_) if host.is_some() => return Err(CliError::usage(t!("host-takes-no-link"))),
            What::Link(url) => {
                let post = post()?;
                let link = post.own_link(&url)?;
                return Ok(Self::Link(post.route_for_link(to)?, link));
            }
            What::Sealed(sealed) => {
                let route = host.is_none().then(|| post()?.route_for_bundle(to)).transpose()?;
                let Some(route) = route.filter(|route| sealed.is_for(&route.keys)) else {
                    let name = sealed.label.manifest.recipient.map(|recipient| recipient.name);
                    let refusal = t!("packed-for-another", name = name.unwrap_or_default(), to = to);
                    return Err(CliError::new(Kind::Rejected, refusal).hint(t!("hint-send-the-session")));
                };
                return Ok(Self::Sealed(route, sealed));
            }
            What::Bundle(bundle) if bundle.verdict.provenance().is_some() => {
                return Err(inbox::Error::Forwarding.into());
            }
            What::Bundle(bundle) => Err(bundle),
            What::Session(packing) => Ok(packing),
        };
        if let Some(host) = host {
            return Ok(Self::ForHost(host, Packed::new(context, unpacked, &[])?));
        }
        let route = post()?.route_for_bundle(to).map_err(|error| host::suggest(context, error.into()))?;
        let packed = Packed::new(context, unpacked, &route.keys)?;
        Ok(Self::Bundle(route, packed))
    }

    pub fn draft(&self) -> Option<&Draft> {
        match self {
            Self::Link(..) | Self::Sealed(..) => None,
            Self::Bundle(_, packed) | Self::ForHost(_, packed) => Some(&packed.draft),
        }
    }

    pub fn title(&self) -> String {
        self.label().map_or_else(|| t!("a-share-link"), |(_, session, _)| sessions::label(session))
    }

    pub fn recipient(&self) -> &str {
        match self {
            Self::Link(route, _) | Self::Bundle(route, _) | Self::Sealed(route, _) => &route.name,
            Self::ForHost(host, _) => &host.name,
        }
    }

    /// Who gets it, and all that they get.
    pub fn fields(&self) -> Fields {
        let (mut fields, readers) = match self {
            Self::Link(route, link) => {
                let url = (t!("field-link"), vec![link.url.clone()]);
                ([address(route), vec![url]].concat(), t!("link-readers"))
            }
            Self::Bundle(route, _) | Self::Sealed(route, _) => {
                let keys: Vec<String> = route.keys.iter().map(|key| key.card.fingerprint()).collect();
                (address(route), t!("for-one", name = route.name, fingerprint = keys.join(", ")))
            }
            Self::ForHost(host, _) => {
                let who = t!("host-addressee", name = host.name, id = host.id);
                (vec![(t!("field-to"), vec![who])], t!("host-readers"))
            }
        };
        fields.extend(
            self.label()
                .into_iter()
                .flat_map(|(manifest, session, note)| drafts::fields_of(manifest, session, note)),
        );
        fields.push((t!("field-for"), vec![readers]));
        fields
    }

    /// In the chosen language.
    pub fn warnings(&self) -> Vec<String> {
        let of_route = self.route_warnings().map(|warning| language::describe(warning));
        of_route.chain(self.draft().into_iter().flat_map(drafts::warnings)).collect()
    }

    /// `receipt` is `None` for a preview.
    pub fn to_json(&self, receipt: Option<&Receipt>) -> Value {
        let (route, draft) = (self.route(), self.draft());
        let warnings = self
            .route_warnings()
            .map(ToString::to_string)
            .chain(draft.into_iter().flat_map(drafts::json_warnings));
        let (kind, url, host_id) = match self {
            Self::Link(_, link) => (inbox::Kind::Link, Some(&link.url), None),
            Self::Bundle(..) | Self::Sealed(..) => (inbox::Kind::Bundle, None, None),
            Self::ForHost(host, _) => (inbox::Kind::Bundle, None, Some(&host.id)),
        };
        json!({
            "sent": receipt.is_some(),
            "already_sent": receipt.is_some_and(Receipt::was_there),
            "kind": kind,
            "to": self.recipient(),
            "host_id": host_id,
            "profile": route.map(|route| &route.profile),
            "via": route.map(Route::repository),
            "file": receipt.and_then(Receipt::file),
            "url": url,
            "session": self.label().map(|(_, session, _)| session),
            "manifest": self.label().map(|(manifest, ..)| manifest),
            "warnings": warnings.collect::<Vec<_>>(),
        })
    }

    pub fn send(&mut self, context: &Context) -> Result<Receipt, CliError> {
        Ok(match self {
            Self::Link(route, link) => Receipt::Git(route.send_link(link)?),
            Self::Bundle(route, packed) => {
                let unlock = &mut |wanted: Wanted<'_>| ask::unlock(&context.env, wanted);
                Receipt::Git(route.send_bundle(&packed.draft, &packed.identity, unlock)?)
            }
            Self::Sealed(route, sealed) => Receipt::Git(route.send_sealed(sealed)?),
            Self::ForHost(to, packed) => {
                Receipt::Host(host::deliver(context, to, &packed.draft, &packed.identity)?)
            }
        })
    }

    /// A bundle's manifest, session and note.
    fn label(&self) -> Option<(&Manifest, &Session, Option<&str>)> {
        let Self::Sealed(_, sealed) = self else {
            return self.draft().map(|draft| (&draft.manifest, &draft.session, draft.note.as_deref()));
        };
        let Label { manifest, session, note } = &sealed.label;
        Some((manifest, session, note.as_deref()))
    }

    fn route(&self) -> Option<&Route<'a>> {
        match self {
            Self::Link(route, _) | Self::Bundle(route, _) | Self::Sealed(route, _) => Some(route),
            Self::ForHost(..) => None,
        }
    }

    fn route_warnings(&self) -> impl Iterator<Item = &inbox::Warning> {
        self.route().into_iter().flat_map(|route| &route.warnings)
    }
}

impl Packed {
    /// `keys` are those that it will be encrypted to.
    fn new(
        Context { env, settings, .. }: &Context,
        unpacked: Result<Packing, Box<Bundle>>,
        keys: &[Contact],
    ) -> Result<Box<Self>, CliError> {
        let identity = Identity::load_or_create(env, settings)?;
        let mut draft = match unpacked {
            Err(bundle) => Draft::repeating(env, *bundle, identity.card())?,
            Ok(Packing { source, note, with_code, directory }) => {
                let (sender, recipient, additions) =
                    (Some(identity.card()), keys.first(), Additions::default());
                Draft::new(
                    env,
                    &source,
                    Order { sender, recipient, note, additions, with_code, directory, file_name: "FILE" },
                )?
            }
        };
        draft.manifest.recipient = Recipient::of(keys);
        Ok(Box::new(Self { draft, identity }))
    }
}

impl Receipt {
    /// An earlier attempt, which was interrupted, had already delivered it.
    pub fn was_there(&self) -> bool {
        match self {
            Self::Git(sent) => sent.was_there,
            Self::Host(delivery) => delivery.was_there,
        }
    }

    /// Records that the user has been told.
    pub fn finish(self, env: &Env) -> Result<(), inbox::Error> {
        match self {
            Self::Git(sent) => sent.finish(env),
            Self::Host(delivery) => delivery.finish(env),
        }
    }

    fn file(&self) -> Option<&str> {
        match self {
            Self::Git(sent) => Some(&sent.file),
            Self::Host(_) => None,
        }
    }
}

fn address(route: &Route<'_>) -> Fields {
    let profile = route.profile.iter().flat_map(|profile| {
        [Some(format!("gh:{}", profile.login)), profile.name.clone(), profile.html_url.clone()]
    });
    let who: Vec<String> = [Some(route.name.clone())].into_iter().chain(profile).flatten().collect();
    vec![(t!("field-to"), vec![who.join(" · ")]), (t!("field-inbox"), vec![route.place()])]
}
