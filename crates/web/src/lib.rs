//! Sessions as HTML: one page that stands alone, and the web view.
//!
//! `render` turns events into markup for both. `pages` lays out the web view's screens, and `server` decides who may
//! ask for them. A transcript is hostile text. It reaches a page only through a template, which escapes it, or as
//! Markdown, which is sanitised.
//!
//! This crate is internal to baton and is not a public API.

mod links;
mod pages;
mod render;
mod server;
mod standalone;

pub use server::{WebAddress, WebServer};
pub use standalone::write_page;
