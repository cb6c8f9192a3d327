//! Reading a received item. Its bundle is checked again, and its text is quoted between two trust notices.

use baton_agents::Transcript;
use baton_bundle::Verdict;
use baton_history::shared::shorten_brief;
use baton_inbox::ReceivedItems;
use baton_session::text::one_line;
use baton_session::{Body, Brief, EventLoader, Lineage, Provenance, Session};
use schemars::JsonSchema;
use serde::Serialize;

use super::{InboxItem, escape_untrusted};
use crate::{App, AppError, BundleDetails, Language, OpenSession, Prompter, language};

const AUTHOR_CHARS: usize = 64;

pub struct OpenItem {
    pub item: InboxItem,
    /// `None` unless the item was accepted.
    session: Option<OpenSession>,
    language: Language,
}

#[derive(Serialize, JsonSchema)]
pub struct ItemDetails {
    pub item: InboxItem,
    /// The trust notice. It is null for your own bundle, and for an item that is not accepted.
    pub notice: Option<String>,
    pub session: Option<Session>,
    pub bundle: Option<BundleDetails>,
}

/// An accepted item's session, with every text of the sender's escaped.
pub struct QuotedSession<'a> {
    pub verdict: &'a Verdict,
    /// It gives the notices. `None` for the user's own bundle.
    pub provenance: Option<Provenance>,
    pub title: String,
    pub note: Vec<String>,
    pub code: Vec<String>,
    transcript: Transcript,
}

pub struct ItemBrief {
    pub item: InboxItem,
    pub brief: Brief,
    /// The trust notices that go before and after it. They are empty for the user's own bundle.
    pub notices: [String; 2],
}

impl App {
    pub fn open_inbox_item(&self, id: &str, prompter: &dyn Prompter) -> Result<OpenItem, AppError> {
        let received = ReceivedItems(&self.env);
        let item = received.find(id)?;
        let open = || self.open_bundle(&received.bundle(&item)?, prompter);
        let session = item.problem.is_none().then(open).transpose()?;
        session.iter().filter_map(OpenSession::warning).for_each(|warning| prompter.warn(warning));
        Ok(OpenItem { item: InboxItem::from(&item), session, language: self.language() })
    }

    /// Where an accepted item's work stands, short enough for a tool's result.
    pub fn inbox_item_brief(&self, id: &str, prompter: &dyn Prompter) -> Result<ItemBrief, AppError> {
        let received = ReceivedItems(&self.env);
        let item = received.find(id)?;
        let session = self.open_bundle(&received.bundle(&item)?, prompter)?;
        let Transcript { summary, outline, mut bodies, .. } = session.source.open()?;
        let changes = session.bundle.as_ref().map_or(&[][..], |bundle| &bundle.manifest.subagent_changes);
        let mut brief = Brief::of(&outline, summary.session.cwd.as_deref(), changes, &mut bodies)?;
        shorten_brief(&mut brief);
        let notices = provenance(&session, self.language()).map(|provenance| provenance.notices());
        Ok(ItemBrief { item: InboxItem::from(&item), brief, notices: notices.unwrap_or_default() })
    }
}

impl OpenItem {
    pub fn into_details(self) -> Result<ItemDetails, AppError> {
        let open = self.session.as_ref();
        let provenance = open.and_then(|open| provenance(open, Language::English));
        Ok(ItemDetails {
            item: self.item,
            notice: provenance.map(|provenance| provenance.notices()).map(|[opening, _]| opening),
            session: open.map(|open| open.source.read_summary()).transpose()?.map(|summary| summary.session),
            bundle: open.and_then(OpenSession::details),
        })
    }

    /// `None` unless the item was accepted.
    pub fn quote(&self) -> Result<Option<QuotedSession<'_>>, AppError> {
        let Some(session @ OpenSession { source, bundle: Some(bundle) }) = &self.session else {
            return Ok(None);
        };
        let note = escape_untrusted(bundle.note.as_deref().unwrap_or_default());
        let code = bundle.manifest.code.iter().flat_map(|code| language::code_summary(self.language, code));
        Ok(Some(QuotedSession {
            verdict: &bundle.verdict,
            provenance: provenance(session, self.language),
            title: escape_untrusted(self.item.title.as_deref().unwrap_or_default()),
            note: note.lines().map(str::to_owned).collect(),
            code: code.map(|line| escape_untrusted(&line)).collect(),
            transcript: source.open()?,
        }))
    }
}

impl QuotedSession<'_> {
    /// `visit` gets each event's position, its body, and the agent that wrote it.
    pub fn for_each_event(
        self,
        mut visit: impl FnMut(usize, &Body, &str) -> Result<(), AppError>,
    ) -> Result<(), AppError> {
        let Transcript { summary, outline, mut bodies, .. } = self.transcript;
        let authors = Lineage::credit(summary.lineage.as_ref(), &outline.entries, &summary.session.agent);
        for (position, (entry, author)) in (1..).zip(outline.entries.iter().zip(authors)) {
            let mut body = bodies.load(entry)?.body;
            body.edit_text(&mut |_, text| *text = escape_untrusted(text));
            if let Body::Tool(call) = &mut body {
                call.name = escape_untrusted(&call.name);
            }
            visit(position, &body, &escape_untrusted(&one_line(author, AUTHOR_CHARS)))?;
        }
        Ok(())
    }
}

fn provenance(session: &OpenSession, language: Language) -> Option<Provenance> {
    Some(language::provenance(language, session.bundle.as_ref()?.verdict.provenance()?))
}
