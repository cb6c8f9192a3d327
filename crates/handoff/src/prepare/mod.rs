//! Turns a session into the [`Conversation`] that another agent receives: redacted, moved to the
//! new directory, fitted to a budget, and in a shape that every model API accepts.

mod assemble;
mod budget;
mod carried;
mod carry;
mod clip;
mod closing_note;
mod cost;
mod draft;
mod images;
mod origin;
mod quote;
mod relocate;

use baton_session::tokens::TOKEN;
use baton_session::{
    Brief, Conversation, EventLoader, Lineage, Omitted, Outline, Provenance, Redactor, Session,
    SubagentChange, frame,
};

use assemble::Assembly;
pub use carried::Carried;
use draft::Draft;
use quote::Quoting;

#[derive(Clone, Debug, Default)]
pub struct CopyOptions<'a> {
    /// In tokens.
    pub budget: usize,
    /// It should know the secrets of the whole session. With none, nothing is redacted.
    pub redactor: Option<Redactor>,
    /// Where the work continues.
    pub cwd: &'a str,
    /// Each agent's name on the command line, with the name that people know it by.
    pub labels: &'a [(&'a str, &'a str)],
    /// The agent that made each event. Empty if the session's own made them all.
    pub authors: &'a [&'a str],
    /// The copy's place in its task. Its authors and digest are filled in here.
    pub lineage: Lineage,
    /// The project's instructions that the session followed, and that the target will not be given.
    pub instruction_files: &'a [String],
    /// Media types that the target's model does not take.
    pub refused_images: &'a [&'a str],
    /// Set if the session is another person's.
    pub provenance: Option<&'a Provenance>,
    /// What its sender wrote to go with it.
    pub note: Option<&'a str>,
    /// It came with changes to the code that have not been applied.
    pub lacks_code: bool,
    /// A line for each file or commit that its sender kept back.
    pub code_left_out: &'a [String],
    /// The session's directory within its repository. If the work continues in the same one, paths
    /// move with the repository's root.
    pub subdirectory: &'a str,
    /// A command that prints the source, redacted.
    pub show_command: &'a str,
    pub subagent_changes: &'a [SubagentChange],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PreparedCopy {
    pub conversation: Conversation,
    pub brief: Brief,
    pub carried: Carried,
    pub omitted: Omitted,
    /// As in the copy's [`Lineage`].
    pub digest: String,
}

/// Builds the conversation. It stays within the budget unless that is too small even for the
/// closing note and a few words of the latest exchange.
pub fn prepare<B: EventLoader>(
    session: &Session,
    outline: &Outline,
    bodies: &mut B,
    options: &CopyOptions<'_>,
) -> Result<PreparedCopy, B::Error> {
    let limit = options.budget.saturating_mul(TOKEN);
    let mut draft = Draft::new(session, outline, bodies, options)?;
    let mut room = limit.saturating_sub(draft.fixed_cost());
    let pointer = frame::result_left_out(options.show_command, outline.entries.len());
    let bodies = &mut Quoting { bodies, sender: options.sender() };
    let quoted = bodies.outline(outline);
    loop {
        let allowances = budget::allot(&quoted.entries, room, &pointer);
        let known = draft.editor.known_secrets();
        let assembly = Assembly::build(&quoted, &allowances, bodies, &mut draft.editor, options)?;
        if draft.editor.known_secrets() > known {
            // A secret that was found only now may stand bare in an earlier event.
            continue;
        }
        let attempt = draft.complete(assembly, &allowances);
        if attempt.cost <= limit || room == 0 {
            return Ok(draft.finish(attempt));
        }
        // Redaction, longer paths and the account of omissions add tokens that the outline cannot know.
        room = (room * limit / attempt.cost).saturating_sub(limit / 200 + 1);
    }
}

impl<'a> CopyOptions<'a> {
    /// Set if the session is another person's.
    fn sender(&self) -> Option<&'a str> {
        self.provenance.map(Provenance::sender)
    }

    /// The most bytes to spend on the brief: about a tenth of the budget.
    fn brief_limit(&self) -> usize {
        (self.budget / 3).clamp(300, 6_000)
    }

    /// The agent that made the event at `index`.
    fn author(&self, session: &'a Session, index: usize) -> &'a str {
        self.authors.get(index).copied().unwrap_or(&session.agent)
    }
}
