//! What is about to be sent, as `send` and the MCP tool show it.

use baton_inbox::{self, InboxRoute, PreparedSend, SendReceipt};
use serde_json::{Value, json};

use super::drafts::{self, Fields};
use super::sessions;
use crate::language::{self, t};

pub fn title(parcel: &PreparedSend<'_>) -> String {
    parcel.label().map_or_else(|| t!("a-share-link"), |(_, session, _)| sessions::label(session))
}

/// Who gets it, and all that they get.
pub fn fields(parcel: &PreparedSend<'_>) -> Fields {
    let (mut fields, readers) = match parcel {
        PreparedSend::Link(route, link) => {
            let url = (t!("field-link"), vec![link.url.clone()]);
            ([address(route), vec![url]].concat(), t!("link-readers"))
        }
        PreparedSend::Bundle(route, _) | PreparedSend::Sealed(route, _) => {
            let keys: Vec<String> = route.keys.iter().map(|key| key.card.fingerprint()).collect();
            (address(route), t!("for-one", name = route.name, fingerprint = keys.join(", ")))
        }
        PreparedSend::ForHost(host, _) => {
            let who = t!("host-addressee", name = host.name, id = host.id);
            (vec![(t!("field-to"), vec![who])], t!("host-readers"))
        }
    };
    fields.extend(
        parcel
            .label()
            .into_iter()
            .flat_map(|(manifest, session, note)| drafts::fields_of(manifest, session, note)),
    );
    fields.push((t!("field-for"), vec![readers]));
    fields
}

/// In the chosen language.
pub fn warnings(parcel: &PreparedSend<'_>) -> Vec<String> {
    let of_route = route_warnings(parcel).iter().map(|warning| language::describe(warning));
    of_route.chain(parcel.draft().into_iter().flat_map(drafts::warnings)).collect()
}

/// `receipt` is `None` for a preview.
pub fn to_json(parcel: &PreparedSend<'_>, receipt: Option<&SendReceipt>) -> Value {
    let (route, draft) = (parcel.route(), parcel.draft());
    let warnings = route_warnings(parcel)
        .iter()
        .map(ToString::to_string)
        .chain(draft.into_iter().flat_map(drafts::json_warnings));
    let (kind, url, host_id) = match parcel {
        PreparedSend::Link(_, link) => (baton_inbox::ItemKind::Link, Some(&link.url), None),
        PreparedSend::Bundle(..) | PreparedSend::Sealed(..) => (baton_inbox::ItemKind::Bundle, None, None),
        PreparedSend::ForHost(host, _) => (baton_inbox::ItemKind::Bundle, None, Some(&host.id)),
    };
    json!({
        "sent": receipt.is_some(),
        "already_sent": receipt.is_some_and(SendReceipt::was_there),
        "kind": kind,
        "to": parcel.recipient(),
        "host_id": host_id,
        "profile": route.map(|route| &route.profile),
        "via": route.map(InboxRoute::repository),
        "file": receipt.and_then(SendReceipt::file),
        "url": url,
        "session": parcel.label().map(|(_, session, _)| session),
        "manifest": parcel.label().map(|(manifest, ..)| manifest),
        "warnings": warnings.collect::<Vec<_>>(),
    })
}

fn route_warnings<'a>(parcel: &'a PreparedSend<'_>) -> &'a [baton_inbox::Warning] {
    parcel.route().map_or(&[], |route| &route.warnings)
}

fn address(route: &InboxRoute<'_>) -> Fields {
    let profile = route.profile.iter().flat_map(|profile| {
        [Some(format!("gh:{}", profile.login)), profile.name.clone(), profile.html_url.clone()]
    });
    let who: Vec<String> = [Some(route.name.clone())].into_iter().chain(profile).flatten().collect();
    vec![(t!("field-to"), vec![who.join(" · ")]), (t!("field-inbox"), vec![route.place()])]
}
