//! What the picker's state is told, and what it asks for.

use std::sync::Arc;

use baton_agents::Agent;
use baton_app::resume::{ChoiceCheck, ResumeChoice};
use baton_app::sessions::{TaskRow, TaskRows};
use ratatui::crossterm::event::Event;

use super::reader::ReaderLine;

/// A brief as headings and their texts, or why it could not be read.
pub type Sections = Result<Vec<(&'static str, String)>, String>;

#[derive(Debug)]
pub enum Message {
    Terminal(Event),
    TerminalFailed(String),
    Listed(TaskRows),
    Found {
        serial: u64,
        answer: TaskRows,
    },
    /// A filter in the query cannot be used.
    Invalid {
        serial: u64,
        reason: String,
    },
    Lines {
        serial: u64,
        lines: Result<Vec<ReaderLine>, String>,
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
    /// The agents that are at their usage limits.
    Limited(Vec<Agent>),
    Checked {
        serial: u64,
        check: Box<ChoiceCheck>,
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
    /// The searches so far are for a text that has since changed.
    CancelSearch,
    Read(Reading),
    Brief(Arc<TaskRow>),
    Check(Choice),
    Redraw,
    Launch(Box<ResumeChoice>),
    Quit,
    Fail(String),
}

#[derive(Debug)]
pub struct Choice {
    /// It rises with each choice, and comes back with the result of its check.
    pub serial: u64,
    pub row: Arc<TaskRow>,
    /// `None` for the session's own.
    pub agent: Option<Agent>,
}

#[derive(Debug)]
pub struct Reading {
    /// It rises with each reading, and comes back with the lines.
    pub serial: u64,
    pub row: Arc<TaskRow>,
    /// The query whose words are to be marked.
    pub text: String,
    pub columns: usize,
    pub is_full: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// It rises with each search, and comes back with the answer.
    pub serial: u64,
    pub text: String,
    pub limit: usize,
}
