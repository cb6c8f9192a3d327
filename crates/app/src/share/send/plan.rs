//! What is about to be sent, for the user to judge and as JSON.

use baton_bundle::Manifest;
use baton_inbox::{GitHubUser, InboxRoute, ItemKind, PreparedSend, Warning};
use baton_session::Session;
use schemars::JsonSchema;
use serde::Serialize;

use crate::share::preview::{self, ContentFile, Preview, PreviewField};
use crate::{App, AppError, Describe, Message, message};

/// A bundle or a share link that is ready to leave. Later changes to the session do not reach it.
pub struct SendPlan<'a> {
    pub(super) app: &'a App,
    pub(super) prepared: PreparedSend<'a>,
    pub(super) is_agreed: bool,
    pub(super) hint: Option<Message>,
}

#[derive(Serialize, JsonSchema)]
pub struct SendReport {
    /// False for a dry run, and for a bundle that is queued.
    pub sent: bool,
    /// The host is offline, and the bundle waits in the outbox.
    pub queued: bool,
    /// An earlier attempt, which was interrupted, had already delivered it.
    pub already_sent: bool,
    pub kind: ItemKind,
    /// The name of the contact or the host.
    pub to: String,
    /// Set if it goes to a linked host.
    pub host_id: Option<String>,
    /// The recipient's GitHub profile.
    pub profile: Option<GitHubUser>,
    /// The repository that holds the recipient's inbox.
    pub via: Option<String>,
    /// The message's path in that repository.
    pub file: Option<String>,
    /// The share link, if that is what is sent.
    pub url: Option<String>,
    pub session: Option<Session>,
    pub manifest: Option<Manifest>,
    pub warnings: Vec<String>,
}

impl SendPlan<'_> {
    pub fn preview(&self) -> Preview {
        let (mut fields, readers) = self.recipient_fields();
        let mut title = message!("a-share-link");
        if let Some((manifest, session, note)) = self.prepared.label() {
            title = preview::title(session);
            fields.extend(preview::bundle_fields(self.app.language(), manifest, session, note));
        }
        fields.push(PreviewField::new(message!("field-for"), readers));
        let warnings = self.route_warnings().iter().map(Describe::describe).chain(self.draft_warnings());
        Preview { title, fields, warnings: warnings.collect(), hint: self.hint.clone() }
    }

    /// The exact content. A share link and an encrypted bundle have none to show.
    pub fn contents(&self) -> Result<Vec<ContentFile>, AppError> {
        self.prepared.draft().map_or(Ok(Vec::new()), |draft| preview::content_files(self.app, draft))
    }

    /// The report of a dry run.
    pub fn report(&self) -> SendReport {
        let (route, label) = (self.prepared.route(), self.prepared.label());
        let (kind, url, host_id) = match &self.prepared {
            PreparedSend::Link(_, link) => (ItemKind::Link, Some(link.url.clone()), None),
            PreparedSend::Bundle(..) | PreparedSend::Encrypted(..) => (ItemKind::Bundle, None, None),
            PreparedSend::ForHost(host, _) => (ItemKind::Bundle, None, Some(host.id.clone())),
        };
        let of_route = self.route_warnings().iter().map(ToString::to_string);
        SendReport {
            sent: false,
            queued: false,
            already_sent: false,
            kind,
            to: self.prepared.recipient().to_owned(),
            host_id,
            profile: route.and_then(|route| route.profile.clone()),
            via: route.map(InboxRoute::repository),
            file: None,
            url,
            session: label.map(|(_, session, _)| session.clone()),
            manifest: label.map(|(manifest, ..)| manifest.clone()),
            warnings: of_route.chain(self.draft_warnings().map(|warning| warning.english())).collect(),
        }
    }

    /// Where it goes, and who can read it there.
    fn recipient_fields(&self) -> (Vec<PreviewField>, Message) {
        match &self.prepared {
            PreparedSend::Link(route, link) => {
                let mut fields = address(route);
                fields.push(PreviewField::new(message!("field-link"), &link.url));
                (fields, message!("link-readers"))
            }
            PreparedSend::Bundle(route, _) | PreparedSend::Encrypted(route, _) => {
                let keys: Vec<String> = route.keys.iter().map(|key| key.card.fingerprint()).collect();
                (address(route), message!("for-one", name = route.name, fingerprint = keys.join(", ")))
            }
            PreparedSend::ForHost(host, _) => {
                let addressee = message!("host-addressee", name = host.name, id = host.id);
                (vec![PreviewField::new(message!("field-to"), addressee)], message!("host-readers"))
            }
        }
    }

    fn route_warnings(&self) -> &[Warning] {
        self.prepared.route().map_or(&[], |route| &route.warnings)
    }

    fn draft_warnings(&self) -> impl Iterator<Item = Message> {
        self.prepared.draft().into_iter().flat_map(preview::draft_warnings)
    }
}

fn address(route: &InboxRoute<'_>) -> Vec<PreviewField> {
    let profile = route.profile.iter().flat_map(|profile| {
        [Some(format!("gh:{}", profile.login)), profile.name.clone(), profile.html_url.clone()]
    });
    let names = [Some(route.name.clone())].into_iter().chain(profile).flatten();
    vec![
        PreviewField::new(message!("field-to"), Message::join(names, " · ")),
        PreviewField::new(message!("field-inbox"), route.place()),
    ]
}
