//! The line that an agent shows its user when a message arrives.

use baton_live::protocol::Message;
use baton_session::text::{one_line, printable};

pub fn of_message(Message { kind, from_name, text, host_name, .. }: &Message) -> String {
    let host = host_name.as_ref().map(|host| format!("host {host}, ")).unwrap_or_default();
    of_text(&format!("{} from {host}{from_name}: {text}", kind.name()))
}

/// The notice is kept to one line, so that a sender cannot forge a second one.
pub fn of_text(text: &str) -> String {
    format!("baton: {}", one_line(&printable(text), usize::MAX))
}
