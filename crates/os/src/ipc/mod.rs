//! Sockets between processes on this machine.

#[cfg(feature = "tokio")]
mod async_stream;
mod listener;
mod stream;

#[cfg(feature = "tokio")]
pub use async_stream::{AsyncReader, AsyncStream, AsyncWriter};
pub use listener::{Listener, MAX_PATH_BYTES};
pub use stream::Stream;
