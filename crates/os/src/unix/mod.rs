//! Linux and macOS.

#[cfg(feature = "tokio")]
pub(crate) mod async_stream;
pub(crate) mod files;
pub(crate) mod foreground;
pub(crate) mod lock_table;
pub(crate) mod private;
pub(crate) mod process;
pub(crate) mod signals;
pub(crate) mod socket;
pub(crate) mod terminal;
