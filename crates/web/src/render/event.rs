//! One event.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use baton_history::shared::FullEvent;
use baton_session::text::{clip_middle, hash, one_line, printable};
use baton_session::{Body, Event, Image, NoticeKind};
use maud::{Markup, html};

use super::markdown::markdown;
use super::{Renderer, agent_tag, time};

/// SVG is not among them, since it can hold script.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
pub(super) const PREVIEW_CHARS: usize = 200;

impl Renderer<'_> {
    pub fn event(&self, FullEvent { position, event, agent, is_clipped }: FullEvent) -> Markup {
        let Event { at, mut body } = event;
        let mut is_shortened = false;
        body.edit_text(&mut |_, text| {
            *text = printable(text).into_owned();
            is_shortened |= clip_middle(text, self.max_bytes);
        });
        let end = html! {
            (self.images(position, body.images()))
            @if let Some(links) = self.links.filter(|_| is_shortened) {
                p.shortened { "This was shortened. " a href=(links.whole_event(position)) { "Show all of it" } }
            } @else if is_clipped {
                p.shortened { "The host shortened this." }
            }
        };
        let prose = || markdown(body.text(), &self.highlighter);
        let turn = |who: Markup| html! { header { (who) @if let Some(at) = at { (time(at, "%H:%M")) } } (prose()) (end) };
        let folded = |name: &str, inside: Markup| {
            html! { details {
                summary { span.verb { (name) } span.subject { (one_line(body.text(), PREVIEW_CHARS)) } }
                div.inside { (inside) (end) }
            } }
        };
        let (class, content) = match &body {
            Body::Prompt(_) => ("prompt", turn(html! { b { (self.user) } })),
            Body::Notice { notice: NoticeKind::Quoted, .. } => {
                ("prompt", turn(html! { b { "Quoted prompt" } }))
            }
            Body::Notice { notice: NoticeKind::Task, .. } => ("prompt", turn(html! { b { "Task" } })),
            Body::Reply { .. } => ("reply", turn(agent_tag(agent.as_deref().unwrap_or(&self.session.agent)))),
            Body::Tool(call) => ("step", self.call(call, &end)),
            Body::Reasoning { .. } => ("step aside", folded("Thought", prose())),
            Body::Compaction { .. } => ("step milestone", folded("Compacted", prose())),
            Body::Notice { notice: notice @ (NoticeKind::RateLimited | NoticeKind::Error), .. } => {
                ("failure", html! { b { (notice_name(*notice)) } p { (body.text()) } (end) })
            }
            Body::Notice { notice, .. } => {
                let is_milestone =
                    matches!(notice, NoticeKind::Handoff | NoticeKind::Trust | NoticeKind::Summary);
                let inside = html! { pre.output { (body.text()) } };
                (
                    if is_milestone { "step milestone" } else { "step aside" },
                    folded(notice_name(*notice), inside),
                )
            }
        };
        html! {
            article class={ "event " (class) } id={ "e" (position) } tabindex="-1" data-version=[self.links.map(|_| hash(&content.0))] {
                a.number href=(self.link_to(position)) title="A link to this event" tabindex="-1" { (position) }
                (content)
            }
        }
    }

    fn images(&self, position: usize, images: &[Image]) -> Markup {
        html! {
            @for (index, image) in images.iter().enumerate() {
                @match (image_bytes(image), self.links) {
                    (None, _) => p.shortened { "An image is left out, since it is not a PNG, JPEG, GIF or WebP." },
                    (Some(_), Some(links)) => {
                        @let address = links.image(position, index);
                        a.image href=(address) { img src=(address) alt="An image in the session" loading="lazy"; }
                    },
                    (Some(_), None) => {
                        img.whole src={ "data:" (image.media_type) ";base64," (image.data) } alt="An image in the session";
                    },
                }
            }
        }
    }
}

/// `None` unless it is of a type that is safe to show.
pub(crate) fn image_bytes(image: &Image) -> Option<Vec<u8>> {
    IMAGE_TYPES.contains(&image.media_type.as_str()).then(|| BASE64_STANDARD.decode(&image.data).ok())?
}

fn notice_name(notice: NoticeKind) -> &'static str {
    match notice {
        NoticeKind::Task => "Task",
        NoticeKind::Shell => "Shell",
        NoticeKind::Message | NoticeKind::Peer => "Message",
        NoticeKind::Attachment => "Attached",
        NoticeKind::Summary => "Summary",
        NoticeKind::Quoted => "Quoted",
        NoticeKind::Trust => "Origin",
        NoticeKind::Handoff => "Handoff",
        NoticeKind::Interrupted => "Stopped",
        NoticeKind::RateLimited => "Usage limit",
        NoticeKind::Error => "Error",
        NoticeKind::Info => "Note",
    }
}
