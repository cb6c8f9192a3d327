//! What baton keeps of opencode-handoff: its settings, its share links, its five checks of a link (which it
//! calls tiers), and its verifier.

pub(crate) mod link_checks;
pub(crate) mod received_link;
pub(crate) mod settings;
pub(crate) mod share;
pub(crate) mod shared_session;
pub(crate) mod verifier;
