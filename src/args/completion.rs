//! Answers the shell when Tab is pressed. The script of `baton completions` calls baton for that.

use std::ffi::OsStr;

use baton_app::{App, AppError};
use baton_session::Session;
use baton_session::text::one_line;
use baton_state::{Env, Settings};
use clap::{Arg, Command, CommandFactory};
use clap_complete::engine::{ArgValueCompleter, CompletionCandidate, PathCompleter, ValueCompleter};
use clap_complete::env::CompleteEnv;

use super::Cli;
use crate::ui::inline;

/// The script sets it to the shell's name.
pub const VARIABLE: &str = "_BATON_COMPLETE";
const HELP_CHARS: usize = 60;

#[derive(Clone, Copy)]
enum Offer {
    Sessions,
    Contacts,
    Hosts,
    Files,
}

/// Ends the process if a shell has asked.
pub fn answer_shell() {
    CompleteEnv::with_factory(|| with_offers(Cli::command())).var(VARIABLE).complete();
}

fn with_offers(mut command: Command) -> Command {
    // That fills in the subcommands, which are otherwise described only when they are used.
    command.build();
    let name = command.get_name().to_owned();
    let offering = |arg: Arg| match offers(&name, &arg) {
        [] => arg,
        offers => arg.add(ArgValueCompleter::new(|typed: &OsStr| candidates(offers, typed))),
    };
    command.mut_args(offering).mut_subcommands(with_offers)
}

fn offers(command: &str, arg: &Arg) -> &'static [Offer] {
    match (command, arg.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str())) {
        ("resume" | "show" | "brief", "SESSION") | (_, "FILE|SESSION") => &[Offer::Sessions, Offer::Files],
        (_, "SESSION") => &[Offer::Sessions],
        (_, "HOST") | ("revoke", "ID") => &[Offer::Hosts],
        (_, "WHO") => &[Offer::Contacts, Offer::Hosts],
        ("pack" | "remove", "NAME") => &[Offer::Contacts],
        (_, "FILE" | "PATH" | "DIR") => &[Offer::Files],
        _ => &[],
    }
}

/// Files are offered only if nothing else fits. A fault only means that nothing is offered.
fn candidates(offers: &[Offer], typed: &OsStr) -> Vec<CompletionCandidate> {
    let (mut all, start) = (Vec::new(), typed.to_string_lossy());
    for offer in offers {
        match offer {
            Offer::Files if all.is_empty() => return PathCompleter::any().complete(typed),
            _ => all.extend(named(*offer, &start).unwrap_or_default()),
        }
    }
    // A shell may put a candidate on the command line as it is, and an id comes from a transcript.
    let is_plain = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "-_.:+@".contains(c));
    all.retain(|(word, _)| word.starts_with(&*start) && is_plain(word));
    all.dedup_by(|next, first| next.0 == first.0);
    let candidate = |(word, help): (String, String)| {
        CompletionCandidate::new(word).help(Some(one_line(&inline(&help), HELP_CHARS).into()))
    };
    all.into_iter().map(candidate).collect()
}

/// Each word with its description.
fn named(offer: Offer, start: &str) -> Result<Vec<(String, String)>, AppError> {
    let env = Env::from_process()?;
    let settings = Settings::resolve(&env, &[])?;
    let app = App::new(env, settings);
    Ok(match offer {
        Offer::Sessions => {
            let word = |session: Session| {
                let forms = [session.short_id().to_owned(), session.id.clone(), session.short_reference()];
                let word = forms.into_iter().find(|form| form.starts_with(start))?;
                Some((word, format!("{}, {}", session.agent, session.label())))
            };
            app.sessions_to_offer(start)?.into_iter().filter_map(word).collect()
        }
        Offer::Contacts => {
            app.list_contacts()?.contacts.into_iter().map(|it| (it.card.name, "contact".to_owned())).collect()
        }
        Offer::Hosts => app.host_names()?.into_iter().map(|name| (name, "linked host".to_owned())).collect(),
        Offer::Files => Vec::new(),
    })
}
