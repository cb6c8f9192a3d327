//! One session as one file, which has no script and loads nothing.

use std::io;

use baton_app::AppError;
use baton_app::sessions::ShownSession;
use baton_session::text::{count, is_unprintable, one_line, printable};
use baton_session::{Body, NoticeKind, Redactor};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::render::{Heading, Highlighter, Renderer, STYLES, time};

const CONTENT_POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const COLOURED_BYTES: usize = 1 << 20;
const PROMPT_CHARS: usize = 100;

/// Writes it in pieces, so that only one event is in memory at a time. Returns how many images the page holds.
pub fn write_page(
    shown: &mut ShownSession,
    write: &mut dyn FnMut(&str) -> io::Result<()>,
) -> Result<usize, AppError> {
    let mut write = |markup: Markup| write(&markup.0.replace(is_unprintable, ""));
    let (session, user) = (shown.session.clone(), shown.user.clone());
    let user = if user == "you" { "User" } else { &user };
    let highlighter = Highlighter::for_bytes(COLOURED_BYTES);
    let renderer = Renderer { session: &session, user, links: None, max_bytes: usize::MAX, highlighter };
    let objective = shown.overview.as_ref().and_then(|overview| overview.brief.objective.as_deref());
    let title =
        one_line(session.title.as_deref().or(objective).unwrap_or(&session.short_reference()), PROMPT_CHARS);
    let heading = Heading {
        title: &title,
        events: Some(shown.details.total_events),
        tokens: shown.details.tokens,
        overview: shown.overview.as_ref(),
        subagents: &shown.details.subagents,
        ..Heading::default()
    };
    write(html! {
        (DOCTYPE)
        (PreEscaped(r#"<html lang="en">"#))
        head {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
            meta http-equiv="x-dns-prefetch-control" content="off";
            meta name="referrer" content="no-referrer";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (title) }
            style { (PreEscaped(STYLES)) }
        }
        (PreEscaped(r#"<body><div class="session"><main>"#))
        div #heading { (renderer.heading(&heading, cover(shown))) }
    })?;
    let (mut prompts, mut events, mut images) = (Vec::new(), 0, 0);
    while let Some(full) = shown.next_event()? {
        let body = &full.event.body;
        if matches!(
            body,
            Body::Prompt(_) | Body::Notice { notice: NoticeKind::Task | NoticeKind::Quoted, .. }
        ) {
            prompts.push((full.position, one_line(body.text(), PROMPT_CHARS)));
        }
        (events, images) = (events + 1, images + body.images().len());
        write(html! { "\n" (renderer.event(full)) })?;
    }
    let gaps = shown.finish();
    write(html! {
        footer {
            @if events < shown.details.total_events { "This page has " (events) " of the session's events. " }
            @for gap in gaps { (gap) ". " }
            @match shown.details.secrets_redacted {
                Some(0) => "No secret was found in the text. ",
                Some(secrets) => { (count(secrets, "secret")) " redacted. " },
                None => "Secrets were not redacted. ",
            }
            "Made with baton."
        }
        (PreEscaped("</main>"))
        nav #outline aria-label="Prompts" { (renderer.outline(&prompts)) }
        (PreEscaped("</div></body></html>\n"))
    })?;
    Ok(images)
}

/// Who a bundle is from, and what they added to the session.
fn cover(shown: &ShownSession) -> Markup {
    let Some(bundle) = &shown.details.bundle else { return html! {} };
    let (verdict, mut note) = (&bundle.verdict, bundle.note.clone());
    if shown.details.secrets_redacted.is_some() {
        note.iter_mut().for_each(|note| Redactor::default().text(note));
    }
    html! {
        div.notice {
            p {
                "This is from a bundle"
                @if let Some(signer) = &verdict.signer {
                    " signed by " (signer.name.as_deref().unwrap_or("an unknown signer")) " (" (signer.fingerprint) ")"
                }
                @if let Some(at) = verdict.created_at { ", made on " (time(at, "%-d %b %Y")) }
                "."
            }
            @if let Some(reason) = &verdict.reason { p { b { "It is not trusted: " } (reason) } }
            @if let Some(note) = note { p { b { "The sender's note: " } (printable(&note)) } }
            @for line in bundle.code.iter().flat_map(|code| code.summary()) { p { b { "Code: " } (line) } }
        }
    }
}
