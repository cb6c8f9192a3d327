//! Markdown that someone else wrote. Its raw HTML stays text, and its images stay links.

use std::collections::HashSet;
use std::sync::LazyLock;

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::code::Highlighter;

/// A longer or a more deeply nested text is shown as it was written.
const MAX_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 32;

static SANITISER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let tags = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre span strong table tbody td th thead tr ul";
    let mut sanitiser = ammonia::Builder::empty();
    sanitiser
        .tags(tags.split(' ').collect())
        .generic_attributes(HashSet::from(["class"]))
        .tag_attributes([("a", HashSet::from(["href", "title"])), ("ol", HashSet::from(["start"]))].into())
        .url_schemes(HashSet::from(["http", "https", "mailto"]))
        .url_relative(ammonia::UrlRelative::Deny)
        .set_tag_attribute_value("a", "target", "_blank");
    sanitiser
});

pub(super) fn markdown(text: &str, highlighter: &Highlighter) -> Markup {
    let Some(events) = (text.len() <= MAX_BYTES).then(|| safe_events(text, highlighter)).flatten() else {
        return html! { div.prose { p { (text) } } };
    };
    let mut unclean = String::new();
    pulldown_cmark::html::push_html(&mut unclean, events.into_iter());
    html! { div.prose { (PreEscaped(SANITISER.clean(&unclean).to_string())) } }
}

/// `None` if it is nested too deeply.
fn safe_events<'a>(text: &'a str, highlighter: &Highlighter) -> Option<Vec<Event<'a>>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut parser, mut events, mut depth) =
        (Parser::new_ext(text, options).into_offset_iter(), Vec::new(), 0);
    while let Some((event, range)) = parser.next() {
        let source = &text[range.clone()];
        depth = match event {
            Event::Start(Tag::CodeBlock(_)) => depth,
            Event::Start(_) => Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH)?,
            Event::End(_) => depth - 1,
            _ => depth,
        };
        let safe = match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let lines = parser
                    .by_ref()
                    .map_while(|(event, _)| if let Event::Text(it) = event { Some(it) } else { None });
                let code: String = lines.map(|line| line.into_string()).collect();
                let words = if let CodeBlockKind::Fenced(words) = &kind { &**words } else { "" };
                let language = words.split([' ', ',']).next().unwrap_or_default();
                Event::Html(highlighter.block(&code, language).0.into())
            }
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
            // The title shows where a link leads, even if the sanitiser takes its address away.
            Event::Start(
                Tag::Link { link_type, dest_url, id, .. } | Tag::Image { link_type, dest_url, id, .. },
            ) => {
                events.extend(source.starts_with('!').then(|| Event::Text("[image] ".into())));
                Event::Start(Tag::Link { link_type, title: dest_url.clone(), dest_url, id })
            }
            Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
            // `__init__` is a name, and `~/a ~/b` are paths.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if source.starts_with('_') => {
                Event::Text("__".into())
            }
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
                if !source.starts_with("~~") =>
            {
                Event::Text("~".into())
            }
            // A pasted log keeps its lines, and their indents.
            Event::SoftBreak if depth == 1 => {
                let indent = text[range.end..].chars().take_while(|c| matches!(c, ' ' | '\t'));
                Event::Text(std::iter::once('\n').chain(indent).collect::<String>().into())
            }
            Event::SoftBreak | Event::HardBreak => Event::Html("<br>".into()),
            Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
            other => other,
        };
        events.push(safe);
    }
    Some(events)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(text: &str) -> String {
        let all = markdown(text, &Highlighter::for_bytes(1_000)).0;
        all.trim_start_matches(r#"<div class="prose">"#).trim_end_matches("</div>").trim().to_owned()
    }

    #[test]
    fn markup_in_the_text_stays_text() {
        assert_eq!(rendered("<script>a()</script>"), "<p>&lt;script&gt;a()&lt;/script&gt;</p>");
        assert_eq!(rendered("Vec<T> **b** __init__"), "<p>Vec&lt;T&gt; <strong>b</strong> __init__</p>");
        assert_eq!(rendered("at a\n    at b"), "<p>at a\n    at b</p>");
    }

    #[test]
    fn a_link_leads_only_to_the_web_and_an_image_is_not_loaded() {
        for text in
            ["[a](javascript:x())", "[a](JaVa&#83;cript:x)", "[a](data:text/html,x)", "[a](/x)", "[a](//h/x)"]
        {
            assert!(!rendered(text).contains("href"), "{text}");
        }
        let image = rendered("![a](https://h/x.png)");
        assert!(
            image.starts_with(r#"<p>[image] <a href="https://h/x.png""#) && image.contains("noreferrer"),
            "{image}"
        );
    }

    #[test]
    fn code_is_coloured_and_escaped() {
        let code = rendered("```rust\nlet a = \"</pre>\";\n```\nafter");
        assert!(code.contains(r#"<span class="k">let</span>"#) && code.contains("&lt;/pre&gt;"), "{code}");
        assert!(code.ends_with("<p>after</p>"), "{code}");
    }

    #[test]
    fn endless_nesting_is_shown_as_it_was_written() {
        assert_eq!(rendered(&"> ".repeat(50_000)), format!("<p>{}</p>", "&gt; ".repeat(50_000)));
    }
}
