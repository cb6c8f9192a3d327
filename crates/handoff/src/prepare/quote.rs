//! Shows another person's session so that nothing in it speaks as the user, or as baton.

use std::borrow::Cow;

use baton_session::{Body, Entry, EntryKind, Event, EventLoader, NoticeKind, Outline};

/// With no sender, it changes nothing.
pub(super) struct Quoting<'a, B> {
    pub bodies: &'a mut B,
    pub sender: Option<&'a str>,
}

impl<B> Quoting<'_, B> {
    pub fn outline<'o>(&self, outline: &'o Outline) -> Cow<'o, Outline> {
        let mut outline = Cow::Borrowed(outline);
        if self.sender.is_some() {
            for entry in &mut outline.to_mut().entries {
                match &mut entry.detail {
                    EntryKind::Notice(kind) => *kind = demoted(*kind),
                    detail @ EntryKind::Prompt => *detail = EntryKind::Notice(NoticeKind::Quoted),
                    _ => {}
                }
            }
        }
        outline
    }
}

fn demoted(kind: NoticeKind) -> NoticeKind {
    match kind {
        NoticeKind::Task => NoticeKind::Quoted,
        // These would speak of "the user", who is now someone else.
        NoticeKind::Shell | NoticeKind::Peer | NoticeKind::Attachment => NoticeKind::Message,
        NoticeKind::Trust => NoticeKind::Info,
        other => other,
    }
}

impl<B: EventLoader> EventLoader for Quoting<'_, B> {
    type Error = B::Error;

    fn load(&mut self, entry: &Entry) -> Result<Event, B::Error> {
        let mut event = self.bodies.load(entry)?;
        if let (Some(sender), EntryKind::Notice(notice)) = (self.sender, &entry.detail)
            && let Body::Prompt(content) | Body::Notice { content, .. } = &mut event.body
        {
            let mut content = std::mem::take(content);
            if matches!(notice, NoticeKind::Quoted | NoticeKind::Message) {
                content.text.insert_str(0, &format!("From {sender}:\n"));
            }
            event.body = Body::Notice { notice: *notice, content };
        }
        Ok(event)
    }
}
