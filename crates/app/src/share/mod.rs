//! Passing work to another person or host: keys, bundles, the inbox and files.

mod contacts;
mod files;
mod host;
mod identity;
mod inbox;
mod including;
mod offered_card;
mod pack;
mod preview;
mod send;
mod verify;

pub use baton_remote::files::Transfer;
pub use contacts::{AddContact, AddedContact, ContactInfo, ContactList, RemovedContact, RemovedKey};
pub use files::{FileTransfers, OfferFile, SessionFiles, TransferList};
pub use identity::{CardInfo, OwnCard};
pub use inbox::{
    DroppedItems, InboxCheck, InboxItem, InboxList, InboxNews, InboxSetup, InitInbox, ItemBrief, ItemDetails,
    OpenItem, QuotedSession, escape_untrusted,
};
pub use pack::{Encryption, PackAdditions, PackPlan, PackReport, PackRequest, PackingOptions};
pub use preview::{ContentFile, Preview, PreviewField, note_lines};
pub use send::{CompletedSend, SendPlan, SendReport, SendRequest, SendSubject, WithdrawnBundles};
