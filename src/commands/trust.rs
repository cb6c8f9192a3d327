use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use baton_app::{App, AppError};
use baton_identity::{Added, Card, CardError, Contact, Contacts, Identity};
use baton_inbox::{InboxClient, Login, Pinned};
use baton_session::text;
use baton_state::inbox::Account;
use baton_state::{ContactKey, Database, Env};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::id::card_json;
use crate::Context;
use crate::language::t;
use crate::ui::style;

/// Many times the longest card, and an end to reading a file that was named by mistake.
const MAX_BYTES: u64 = 64 * 1024;
const GITHUB: &str = "gh:";

/// Manage the people whose sessions you trust
///
/// Contacts are stored for your user. Nothing in a project folder can change them.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Trust what a person signs, and be able to encrypt to them
    ///
    /// Anyone can put any name on a card, so take it from a channel that you trust.
    ///
    /// With gh:LOGIN in place of NAME or CARD, it pins the card in that person's inbox or, if they have
    /// none, the SSH keys of their GitHub account.
    Add {
        /// Your name for them in one word, or gh:LOGIN
        name: String,

        /// What their `baton id` prints or their SSH public key, a file that holds either, or - for stdin
        card: Vec<String>,

        /// Replace the contact that has this name or this key
        #[arg(long)]
        replace: bool,
    },
    /// List the contacts and their keys' fingerprints
    List,
    /// Stop trusting a contact
    Remove {
        /// A name from `baton trust list`
        name: String,
    },
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    match &args.command {
        Some(Command::Add { name, card, replace }) => add(context, name, card, *replace),
        None | Some(Command::List) => list(context),
        Some(Command::Remove { name }) => remove(context, name),
    }
}

fn add(context: &Context, name: &str, words: &[String], replace: bool) -> Result<(), AppError> {
    let ui = &context.ui;
    context.app.refuse_inside_agent("trust add")?;
    // With no name, the first word of the card has taken its place.
    if Card::parse(&format!("{name} {}", words.join(" "))).is_ok() && Card::parse(&words.join(" ")).is_err() {
        return Err(AppError::usage(t!("card-missing")));
    }
    let (name, login, words) = match (name.strip_prefix(GITHUB), words) {
        (Some(login), _) => (login, Some(login), words),
        (None, [only]) if only.starts_with(GITHUB) => (name, only.strip_prefix(GITHUB), &[][..]),
        (None, _) => (name, None, words),
    };
    let login = login.map(Login::parse).transpose()?;
    let Pinned { cards, repository, skipped, added } = pin(context, name, login.as_ref(), words, replace)?;
    let (changed, replaced) = match added {
        Added::New => (true, Vec::new()),
        Added::Unchanged => (false, Vec::new()),
        Added::Replaced(keys) => (true, keys),
    };
    let is_from_account = words.is_empty() && repository.is_none();
    let own = Identity::existing(&context.app.env, &context.app.settings).ok().flatten();
    let is_own =
        own.is_some_and(|own| cards.iter().any(|card| card.fingerprint() == own.card().fingerprint()));
    let warnings = [
        is_own.then(|| t!("own-card", name = name)),
        (skipped > 0).then(|| t!("keys-skipped", count = skipped)),
        (!cards.iter().any(Card::can_receive)).then(|| t!("key-only-signs", name = name)),
        is_from_account.then(|| t!("pinned-account-keys", name = name)),
    ];
    ui.warn(&warnings.into_iter().flatten().collect::<Vec<_>>());
    if context.json {
        let keys: Vec<Value> =
            cards.iter().map(|card| contact_json(name, card, login.as_ref().map(Login::as_str))).collect();
        let report = json!({ "contact": keys.first(), "keys": keys, "changed": changed, "replaced": keys_json(&replaced) });
        return Ok(ui.print_json(&report)?);
    }
    let mut out = ui.stdout();
    replaced.iter().try_for_each(|key| out.line(&removal(key)))?;
    cards.iter().try_for_each(|card| {
        out.line(&t!("trusted", new = changed, name = name, fingerprint = card.fingerprint()))
    })?;
    repository.iter().try_for_each(|repository| out.field(&t!("field-from"), repository))?;
    Ok(out.finish()?)
}

/// With no `words`, the keys come from GitHub.
fn pin(
    context: &Context,
    name: &str,
    login: Option<&Login>,
    words: &[String],
    replace: bool,
) -> Result<Pinned, AppError> {
    let Context { app: App { env, settings, .. }, .. } = context;
    match (login, words) {
        (Some(login), []) => Ok(InboxClient::new(env, settings)?.pin(name, login, replace)?),
        (None, []) => Err(AppError::usage(t!("card-missing")).hint(t!("hint-add-contact"))),
        _ => {
            let cards = vec![read_card(env, words)?];
            let account = login.map(|login| Account { login: login.to_string(), has_card: true });
            let added = Contacts::pin(env, name, &cards, account.as_ref(), replace)?;
            Ok(Pinned { cards, repository: None, skipped: 0, added })
        }
    }
}

fn read_card(env: &Env, words: &[String]) -> Result<Card, AppError> {
    let given = words.join(" ");
    let path = env.resolve(Path::new(&given));
    let mut bytes = Vec::new();
    // The text comes first, so that a file in this directory cannot stand in for a card.
    let read = match Card::parse(&given) {
        Ok(card) => return Ok(card),
        Err(_) if given == "-" => io::stdin().take(MAX_BYTES).read_to_end(&mut bytes),
        Err(_) if words.len() == 1 && path.exists() => {
            File::open(&path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
        }
        Err(CardError::Unknown) if words.len() == 1 => {
            return Err(AppError::usage(t!("card-unreadable")).hint(t!("hint-card-path")));
        }
        Err(error) => return Err(error.into()),
    };
    read.map_err(baton_state::Error::io("read", &given))?;
    Ok(Card::parse(&text::decode(&bytes))?)
}

fn list(context: &Context) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let contacts = Contacts::load(env)?;
    let contacts = contacts.all();
    if context.json {
        let contacts: Vec<Value> =
            contacts.iter().map(|each| contact_json(&each.name, &each.card, login(each))).collect();
        return Ok(ui.print_json(&json!({ "contacts": contacts }))?);
    }
    let Some(width) = contacts.iter().map(|contact| contact.name.width()).max() else {
        ui.note(&t!("no-contacts"));
        return Ok(());
    };
    let mut out = ui.stdout();
    for contact in contacts {
        let gap = " ".repeat(width - contact.name.width() + 2);
        out.spans(&[
            (style::PLAIN, &contact.name),
            (style::PLAIN, &gap),
            (style::DIM, &contact.card.fingerprint()),
            (style::PLAIN, &login(contact).map(|login| format!("  {GITHUB}{login}")).unwrap_or_default()),
        ])?;
    }
    Ok(out.finish()?)
}

fn remove(context: &Context, name: &str) -> Result<(), AppError> {
    // A contact whose card cannot be read must still be removable.
    let by_account = name.starts_with(GITHUB).then(|| Contacts::load(&context.app.env)).transpose()?;
    let contact = by_account.and_then(|contacts| contacts.keys_of(name).pop());
    let removed = Contacts::remove(
        &context.app.env,
        contact.as_ref().map_or(name.trim_start_matches(GITHUB), |it| &it.name),
    )?;
    for host in Database::open(&context.app.env)?.hosts()? {
        if removed.iter().any(|key| host.signer.as_ref() == Some(&key.fingerprint)) {
            context.ui.warn(&[t!("still-a-host", name = host.name)]);
        }
    }
    if context.json {
        return Ok(context.ui.print_json(&json!({ "removed": keys_json(&removed) }))?);
    }
    let mut out = context.ui.stdout();
    removed.iter().try_for_each(|key| out.line(&removal(key)))?;
    Ok(out.finish()?)
}

fn removal(key: &ContactKey) -> String {
    t!("removed", name = key.name, fingerprint = key.fingerprint)
}

fn login(contact: &Contact) -> Option<&str> {
    contact.account.as_ref().map(|account| account.login.as_str())
}

fn contact_json(name: &str, card: &Card, login: Option<&str>) -> Value {
    let mut json = card_json(name, card);
    json["github"] = login.into();
    json
}

fn keys_json(keys: &[ContactKey]) -> Value {
    keys.iter().map(|key| json!({ "name": key.name, "fingerprint": key.fingerprint })).collect()
}
