use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use baton_handoff::identity::{Added, Card, CardError, Contacts};
use baton_session::text;
use baton_state::{ContactKey, Env};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::id::card_json;
use crate::Context;
use crate::error::CliError;
use crate::ui::style;

/// Many times the longest card, and an end to reading a file that was named by mistake.
const MOST_BYTES: u64 = 64 * 1024;

/// Manage the people whose sessions you trust
///
/// Contacts are stored for your user. Nothing in a project folder can change them.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Trust what a person signs, and be able to encrypt to them
    ///
    /// Anyone can put any name on a card, so take it from a channel that you trust.
    Add {
        /// Your name for them: one word
        name: String,

        /// What their `baton id` prints or their SSH public key, a file that holds either, or - for stdin
        #[arg(required = true)]
        card: Vec<String>,

        /// Replace the contact that has this name or this key
        #[arg(long)]
        replace: bool,
    },
    /// List the contacts and their keys' fingerprints
    List,
    /// Stop trusting a contact
    Remove { name: String },
}

pub fn run(context: &Context, args: &Args) -> Result<(), CliError> {
    match &args.command {
        Command::Add { name, card, replace } => add(context, name, card, *replace),
        Command::List => list(context),
        Command::Remove { name } => remove(context, name),
    }
}

fn add(context: &Context, name: &str, words: &[String], replace: bool) -> Result<(), CliError> {
    let Context { env, ui, .. } = context;
    super::refuse_inside_agent(context, "trust add")?;
    let card = read_card(env, words)?;
    let (changed, replaced) = match Contacts::add(env, name, &card, replace)? {
        Added::New => (true, Vec::new()),
        Added::Unchanged => (false, Vec::new()),
        Added::Replaced(keys) => (true, keys),
    };
    if !card.can_receive() {
        ui.warn(&[format!("this key only signs; to encrypt to {name}, add the card from their `baton id`")]);
    }
    if context.json {
        let contact = card_json(name, &card);
        return Ok(ui.print_json(
            &json!({ "contact": contact, "changed": changed, "replaced": keys_json(&replaced) }),
        )?);
    }
    let mut out = ui.stdout();
    replaced.iter().try_for_each(|key| out.line(&removal(key)))?;
    let verb = if changed { "Trusted" } else { "Already trusted" };
    out.line(&format!("{verb} {name} ({})", card.fingerprint()))?;
    Ok(out.finish()?)
}

fn read_card(env: &Env, words: &[String]) -> Result<Card, CliError> {
    let given = words.join(" ");
    let path = env.resolve(Path::new(&given));
    let mut bytes = Vec::new();
    // The text comes first, so that a file in this directory cannot stand in for a card.
    let read = match Card::parse(&given) {
        Ok(card) => return Ok(card),
        Err(_) if given == "-" => io::stdin().take(MOST_BYTES).read_to_end(&mut bytes),
        Err(_) if words.len() == 1 && path.exists() => {
            File::open(&path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
        }
        Err(CardError::Unknown) if words.len() == 1 => {
            return Err(CliError::usage("CARD is not a card, an SSH public key or a file that exists")
                .hint("give the line that `baton id` prints for them, or check the path"));
        }
        Err(error) => return Err(error.into()),
    };
    read.map_err(baton_state::Error::io("read", &given))?;
    Ok(Card::parse(&text::decode(&bytes))?)
}

fn list(context: &Context) -> Result<(), CliError> {
    let Context { env, ui, .. } = context;
    let contacts = Contacts::load(env)?;
    let contacts = contacts.all();
    if context.json {
        let contacts: Vec<Value> = contacts.iter().map(|each| card_json(&each.name, &each.card)).collect();
        return Ok(ui.print_json(&json!({ "contacts": contacts }))?);
    }
    let Some(width) = contacts.iter().map(|contact| contact.name.width()).max() else {
        ui.note("No contacts yet. Add one with `baton trust add NAME CARD`.");
        return Ok(());
    };
    let mut out = ui.stdout();
    for contact in contacts {
        let gap = " ".repeat(width - contact.name.width() + 2);
        out.spans(&[
            (style::PLAIN, &contact.name),
            (style::PLAIN, &gap),
            (style::DIM, &contact.card.fingerprint()),
        ])?;
    }
    Ok(out.finish()?)
}

fn remove(context: &Context, name: &str) -> Result<(), CliError> {
    let removed = Contacts::remove(&context.env, name)?;
    if context.json {
        return Ok(context.ui.print_json(&json!({ "removed": keys_json(&removed) }))?);
    }
    let mut out = context.ui.stdout();
    removed.iter().try_for_each(|key| out.line(&removal(key)))?;
    Ok(out.finish()?)
}

fn removal(key: &ContactKey) -> String {
    format!("Removed {} ({})", key.name, key.fingerprint)
}

fn keys_json(keys: &[ContactKey]) -> Value {
    keys.iter().map(|key| json!({ "name": key.name, "fingerprint": key.fingerprint })).collect()
}
