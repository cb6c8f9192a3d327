//! Something that is ready to leave, and has not. The command and the MCP tool both show one, and then ask.

use std::path::PathBuf;

use baton_agents::Source;
use baton_handoff::bundle::{Bundle, Draft, Order, Recipient};
use baton_handoff::identity::Identity;
use baton_handoff::inbox::{self, Post, Route, Sent, ShareLink};
use baton_handoff::record::Additions;
use serde_json::{Value, json};

use crate::Context;
use crate::error::CliError;
use crate::language::{self, t};
use crate::ui::drafts::{self, Fields};
use crate::ui::{ask, sessions};

pub enum What {
    Session(Packing),
    /// One that the user packed earlier.
    Bundle(Box<Bundle>),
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
}

pub struct Packed {
    draft: Draft,
    identity: Identity,
}

impl<'a> Parcel<'a> {
    pub fn new(Context { env, settings, .. }: &'a Context, to: &str, what: What) -> Result<Self, CliError> {
        let post = Post::new(env, settings)?;
        let unpacked = match what {
            What::Link(url) => {
                let link = post.own_link(&url)?;
                return Ok(Self::Link(post.route_for_link(to)?, link));
            }
            What::Bundle(bundle) if bundle.verdict.provenance().is_some() => {
                return Err(inbox::Error::Forwarding.into());
            }
            What::Bundle(bundle) => Err(bundle),
            What::Session(packing) => Ok(packing),
        };
        let route = post.route_for_bundle(to)?;
        let identity = Identity::load_or_create(env, settings)?;
        let mut draft = match unpacked {
            Err(bundle) => Draft::repeating(env, *bundle, identity.card())?,
            Ok(Packing { source, note, with_code, directory }) => {
                let (sender, recipient, additions) =
                    (Some(identity.card()), route.keys.first(), Additions::default());
                Draft::new(
                    env,
                    &source,
                    Order { sender, recipient, note, additions, with_code, directory, file_name: "FILE" },
                )?
            }
        };
        draft.manifest.recipient = Recipient::of(&route.keys);
        Ok(Self::Bundle(route, Box::new(Packed { draft, identity })))
    }

    pub fn draft(&self) -> Option<&Draft> {
        match self {
            Self::Link(..) => None,
            Self::Bundle(_, packed) => Some(&packed.draft),
        }
    }

    pub fn title(&self) -> String {
        self.draft().map_or_else(|| t!("a-share-link"), |draft| sessions::label(&draft.session))
    }

    pub fn recipient(&self) -> &str {
        &self.route().name
    }

    /// Who gets it, and all that they get.
    pub fn fields(&self) -> Fields {
        let route = self.route();
        let profile = route.profile.iter().flat_map(|profile| {
            [Some(format!("gh:{}", profile.login)), profile.name.clone(), profile.html_url.clone()]
        });
        let who: Vec<String> = [Some(route.name.clone())].into_iter().chain(profile).flatten().collect();
        let mut fields =
            vec![(t!("field-to"), vec![who.join(" · ")]), (t!("field-inbox"), vec![route.place()])];
        match self {
            Self::Link(_, link) => {
                fields.push((t!("field-link"), vec![link.url.clone()]));
                fields.push((t!("field-for"), vec![t!("link-readers")]));
            }
            Self::Bundle(_, packed) => {
                fields.extend(drafts::fields(&packed.draft));
                let keys: Vec<String> = route.keys.iter().map(|key| key.card.fingerprint()).collect();
                let readers = t!("for-one", name = route.name, fingerprint = keys.join(", "));
                fields.push((t!("field-for"), vec![readers]));
            }
        }
        fields
    }

    /// In the chosen language.
    pub fn warnings(&self) -> Vec<String> {
        let of_route = self.route().warnings.iter().map(|warning| language::describe(warning));
        of_route.chain(self.draft().into_iter().flat_map(drafts::warnings)).collect()
    }

    /// `sent` is `None` for a preview.
    pub fn to_json(&self, sent: Option<&Sent>) -> Value {
        let (route, draft) = (self.route(), self.draft());
        let warnings = route
            .warnings
            .iter()
            .map(ToString::to_string)
            .chain(draft.into_iter().flat_map(drafts::json_warnings));
        let (kind, url) = match self {
            Self::Link(_, link) => (inbox::Kind::Link, Some(&link.url)),
            Self::Bundle(..) => (inbox::Kind::Bundle, None),
        };
        json!({
            "sent": sent.is_some(),
            "already_sent": sent.is_some_and(|sent| sent.was_there),
            "kind": kind,
            "to": route.name,
            "profile": route.profile,
            "via": route.repository(),
            "file": sent.map(|sent| &sent.file),
            "url": url,
            "session": draft.map(|draft| &draft.session),
            "manifest": draft.map(|draft| &draft.manifest),
            "warnings": warnings.collect::<Vec<_>>(),
        })
    }

    pub fn send(&mut self, Context { env, .. }: &Context) -> Result<Sent, CliError> {
        Ok(match self {
            Self::Link(route, link) => route.send_link(link)?,
            Self::Bundle(route, packed) => {
                route.send_bundle(&packed.draft, &packed.identity, &mut |wanted| ask::unlock(env, wanted))?
            }
        })
    }

    fn route(&self) -> &Route<'a> {
        match self {
            Self::Link(route, _) | Self::Bundle(route, _) => route,
        }
    }
}
