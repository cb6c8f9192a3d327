use baton_app::AppError;
use baton_app::share::{AddContact, ContactInfo, RemovedKey};
use unicode_width::UnicodeWidthStr;

use crate::Context;
use crate::language::{say_all, t};
use crate::ui::{Output, style};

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
    /// none, the SSH keys of their GitHub account. With a fingerprint (SHA256:...) in place of CARD, it pins
    /// NAME's card in the shared inbox, if that card has this fingerprint.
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
        Some(Command::Add { name, card, replace }) => {
            add(context, &AddContact { name: name.clone(), card: card.clone(), replace: *replace })
        }
        None | Some(Command::List) => list(context),
        Some(Command::Remove { name }) => remove(context, name),
    }
}

fn add(context: &Context, request: &AddContact) -> Result<(), AppError> {
    let (ui, added) = (&context.ui, context.app.add_contact(request, std::io::stdin())?);
    ui.warn(&say_all(&added.warnings));
    if context.json {
        return Ok(ui.print_json(&added)?);
    }
    let mut out = ui.stdout();
    print_removed(&mut out, &added.replaced)?;
    for ContactInfo { card, .. } in &added.keys {
        out.line(&t!("trusted", new = added.changed, name = card.name, fingerprint = card.fingerprint))?;
    }
    added.repository.iter().try_for_each(|repository| out.field(&t!("field-from"), repository))?;
    Ok(out.finish()?)
}

fn list(context: &Context) -> Result<(), AppError> {
    let (ui, list) = (&context.ui, context.app.list_contacts()?);
    if context.json {
        return Ok(ui.print_json(&list)?);
    }
    let Some(width) = list.contacts.iter().map(|contact| contact.card.name.width()).max() else {
        ui.note(&t!("no-contacts"));
        return Ok(());
    };
    let mut out = ui.stdout();
    for ContactInfo { card, github } in &list.contacts {
        out.spans(&[
            (style::PLAIN, &card.name),
            (style::PLAIN, &" ".repeat(width - card.name.width() + 2)),
            (style::DIM, &card.fingerprint),
            (style::PLAIN, &github.as_ref().map(|login| format!("  gh:{login}")).unwrap_or_default()),
        ])?;
    }
    Ok(out.finish()?)
}

fn remove(context: &Context, name: &str) -> Result<(), AppError> {
    let (ui, contact) = (&context.ui, context.app.remove_contact(name)?);
    ui.warn(&say_all(&contact.warnings));
    if context.json {
        return Ok(ui.print_json(&contact)?);
    }
    let mut out = ui.stdout();
    print_removed(&mut out, &contact.removed)?;
    Ok(out.finish()?)
}

fn print_removed(out: &mut Output, keys: &[RemovedKey]) -> std::io::Result<()> {
    keys.iter().try_for_each(|key| out.line(&t!("removed", name = key.name, fingerprint = key.fingerprint)))
}
