use std::collections::BTreeSet;

use baton_app::{hosts, live, resume, sessions, setup, share, store};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::Value;

use super::table;

const INTRODUCTION: &str = "\
# JSON results

With `--json`, a command prints its result on stdout as one JSON document. Find the command in the first table, and
follow the link to the fields of its result. A field with a question mark is left out when it does not apply. Times are
in RFC 3339. `follow` prints one document on each line. With `--dry-run`, `pack` and `send` add `content`, which maps the
name of each part of the bundle to its text. Later releases may add fields.

";

/// `show` prints this piece by piece, so that a long session need not fit in memory.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct ShowResult<'a> {
    session: baton_session::Session,
    events: Vec<sessions::ShownEvent<'a>>,
    #[serde(flatten)]
    details: sessions::SessionDetails,
}

fn results(generator: &mut SchemaGenerator) -> Vec<(&'static str, Value)> {
    fn of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Value {
        generator.subschema_for::<T>().to_value()
    }
    macro_rules! results {
        ($($commands:literal => $type:ty,)*) => { vec![$(($commands, of::<$type>(generator))),*] };
    }
    results! {
        "archive" => baton_history::archive::ArchiveReport,
        "archive forget" => sessions::ForgetReport,
        "archive list" => baton_history::archive::ArchiveContents,
        "blame" => sessions::BlameReport,
        "brief" => sessions::BriefReport,
        "config" => setup::ConfigReport,
        "config set, config unset" => setup::ChangedSetting,
        "demo" => resume::Demo,
        "doctor" => setup::DoctorReport,
        "files list" => share::TransferList,
        "files send, files accept, files cancel" => baton_remote::files::Transfer,
        "follow" => baton_live::protocol::Message,
        "id" => share::OwnCard,
        "inbox" => share::InboxNews,
        "inbox drop" => share::DroppedItems,
        "inbox init" => share::InboxSetup,
        "inbox list" => share::InboxList,
        "inbox show" => share::ItemDetails,
        "inbox verify" => baton_inbox::VerifierReport,
        "index" => baton_history::IndexReport,
        "invite, team invite" => hosts::InviteResult,
        "join" => baton_link::control::Joined,
        "list" => sessions::SessionList,
        "live" => live::LiveSessions,
        "pack" => share::PackReport,
        "peers allow, peers deny, peers rename" => hosts::ChangedHosts,
        "peers invitations" => hosts::InvitationList,
        "peers revoke, peers revoke-invite" => hosts::Revocation,
        "peers, peers list" => hosts::HostList,
        "prune" => sessions::PruneResult,
        "resume" => resume::ResumeReport,
        "run" => baton_app::run::RunReport,
        "search" => sessions::SearchResults,
        "send" => share::SendReport,
        "send --withdraw" => share::WithdrawnBundles,
        "service" => setup::ServiceStatus,
        "setup" => setup::SetupReport,
        "setup --list" => setup::SetupStatus,
        "show" => ShowResult<'static>,
        "store auto" => store::StoreReport<store::AutoBuilt>,
        "store build" => baton_store::Built,
        "store capabilities" => baton_store::Capabilities,
        "store config" => baton_store::Config,
        "store dispatch" => store::RunReport<store::StoreReport<baton_store::Dispatched>>,
        "store federated-merge" => store::StoreReport<baton_store::Federated>,
        "store index" => store::StoreReport<baton_store::Indexed>,
        "store job, store resume" => store::RunReport<store::StoreReport<baton_store::Checkpoint>>,
        "store list" => baton_store::Listing,
        "store merge" => store::StoreReport<baton_store::Saved>,
        "store policy" => store::StoreReport<store::PoliciesInForce>,
        "store policy evaluate" => store::StoreReport<baton_store::Decision>,
        "store policy run" => store::RunReport<store::StoreReport<baton_store::Performed>>,
        "store promote" => store::RunReport<store::Promotion>,
        "store rename, store retitle" => baton_store::Saved,
        "store self-improve" => store::StoreReport<store::ShortBriefs>,
        "store show" => store::ShownEntry,
        "store status" => store::StoreReport<baton_store::Checkpoint>,
        "store verify" => baton_store::Verification,
        "store verify-gate" => store::RunReport<baton_store::Gate>,
        "team remove, team leave" => hosts::TeamRemoval,
        "team, team create" => hosts::TeamStatus,
        "tell" => live::SentMessage,
        "tell --status" => live::SentMessages,
        "trust add" => share::AddedContact,
        "trust list" => share::ContactList,
        "trust remove" => share::RemovedContact,
        "usage" => baton_app::usage::UsageReport,
        "web" => baton_web::WebAddress,
        "verify" => baton_bundle::Verdict,
    }
}

pub fn page() -> String {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let row =
        |(commands, schema): (&str, Value)| [format!("`{}`", commands.replace(", ", "`, `")), kind(&schema)];
    let mut page =
        INTRODUCTION.to_owned() + &table(["Command", "Result"], results(&mut generator).into_iter().map(row));
    let mut types: Vec<_> = generator.definitions().iter().collect();
    types.sort_by_key(|(name, _)| name.to_lowercase());
    for (name, schema) in types {
        page += &format!("## {name}\n\n{}", definition(schema));
    }
    page
}

/// An object's fields, then each of the forms that it may also take.
fn definition(schema: &Value) -> String {
    let required: BTreeSet<&str> = list(&schema["required"]).filter_map(Value::as_str).collect();
    let field = |(name, field): (&String, &Value)| {
        [
            format!("`{name}`{}", if required.contains(&**name) { "" } else { "?" }),
            kind(field),
            description(field),
        ]
    };
    let fields = table(
        ["Field", "Type", "Meaning"],
        schema["properties"].as_object().into_iter().flatten().map(field),
    );
    let (objects, values): (Vec<_>, Vec<_>) =
        forms(schema).partition(|form| form.get("properties").is_some());
    let values = table(["Value", "Meaning"], values.into_iter().map(|form| [kind(form), description(form)]));
    let lead =
        if fields.is_empty() { "One form has these fields:" } else { "It may also have these fields:" };
    let objects: String = objects.into_iter().map(|form| format!("{lead}\n\n{}", definition(form))).collect();
    let included =
        schema.get("$ref").map(|_| format!("It has the fields of {}.\n\n", kind(schema))).unwrap_or_default();
    let text = [included, fields, values, objects].concat();
    if text.is_empty() { format!("The value is {}.\n\n", kind(schema)) } else { text }
}

fn kind(schema: &Value) -> String {
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return format!("[{name}](#{})", name.to_lowercase());
    }
    let of_type = |name: &Value| match name.as_str().unwrap() {
        "array" => format!("a list of {}", kind(&schema["items"])),
        "object" if schema["additionalProperties"].is_object() => {
            format!("a map to {}", kind(&schema["additionalProperties"]))
        }
        "string" => "text".to_owned(),
        "integer" => "number".to_owned(),
        other => other.to_owned(),
    };
    let constants = list(&schema["enum"]).chain(schema.get("const")).map(|value| format!("`{value}`"));
    let mut kinds: Vec<String> = constants.chain(forms(schema).map(kind)).collect();
    if kinds.is_empty() {
        kinds
            .extend(list(&schema["type"]).chain(schema.get("type").filter(|it| it.is_string())).map(of_type));
    }
    if kinds.is_empty() { "any JSON".to_owned() } else { kinds.join(" or ") }
}

/// A doc comment, in the words of JSON.
fn description(schema: &Value) -> String {
    schema["description"]
        .as_str()
        .unwrap_or_default()
        .replace("`None`", "Null")
        .replace("[`", "`")
        .replace("`]", "`")
}

fn forms(schema: &Value) -> impl Iterator<Item = &Value> {
    ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|key| list(&schema[key]))
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
