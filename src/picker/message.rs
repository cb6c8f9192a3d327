//! What the picker's state is told, and what it asks for.

use std::sync::Arc;

use baton_agents::Agent;
use ratatui::crossterm::event::Event;

use super::launch::{Choice, Launch, Verdict};
use super::rows::{Answer, Row};

/// A brief as headings and their texts, or why it could not be read.
pub type Sections = Result<Vec<(&'static str, String)>, String>;

#[derive(Debug)]
pub enum Message {
    Terminal(Event),
    TerminalFailed(String),
    Listed(Answer),
    Found {
        serial: u64,
        answer: Answer,
    },
    Indexing(Indexing),
    /// More can now be found.
    Stored,
    Brief {
        reference: String,
        sections: Sections,
    },
    /// The agents that are not installed.
    Missing(Vec<Agent>),
    Checked {
        serial: u64,
        verdict: Box<Verdict>,
    },
    Warnings(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Indexing {
    /// Too early to be worth showing.
    #[default]
    Starting,
    /// For another process.
    Waiting,
    Percent(u8),
    Ended,
}

#[derive(Debug)]
pub enum Effect {
    Search(Search),
    Brief(Arc<Row>),
    Check(Choice),
    Redraw,
    Launch(Box<Launch>),
    Quit,
    Fail(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// It rises with each search, and comes back with the answer.
    pub serial: u64,
    pub text: String,
    pub limit: usize,
}
