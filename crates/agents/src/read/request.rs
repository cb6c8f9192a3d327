//! What the user typed, where an agent stores it inside a command, a wrapper or a call's result.

use baton_session::{Body, Content, Image, NoticeKind};

use super::DecodedItem;

/// A command that starts work: its name, the words typed with it, and the text that it stands for.
pub(crate) fn command(name: &str, words: &str, images: Vec<Image>, expansion: &str) -> Vec<DecodedItem> {
    let name = format!("/{}", name.trim().trim_start_matches('/').replace(char::is_whitespace, "-"));
    let expansion = (expansion.trim() != words.trim()).then(|| command_text(expansion)).flatten();
    [Some(DecodedItem::notice(NoticeKind::Task, name)), typed(words, images), expansion]
        .into_iter()
        .flatten()
        .collect()
}

/// The next agent does not have the command, so it gets the text.
pub(crate) fn command_text(text: &str) -> Option<DecodedItem> {
    let text = Some(text.trim()).filter(|text| !text.is_empty())?;
    Some(DecodedItem::notice(NoticeKind::Attachment, format!("The text of the user's command:\n{text}")))
}

/// A prompt, unless it would be blank.
pub(crate) fn typed(words: &str, images: Vec<Image>) -> Option<DecodedItem> {
    let content = Content { text: words.trim().to_owned(), images };
    (!content.is_blank()).then(|| Body::Prompt(content).into())
}

/// The `<tag>` element that opens `text`, as its attributes and its content, and then the rest.
pub(crate) fn leading_element<'a>(text: &'a str, tag: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let (attributes, rest) = text.trim_start().strip_prefix('<')?.strip_prefix(tag)?.split_once('>')?;
    let (inside, rest) = rest.split_once(&format!("</{tag}>"))?;
    (attributes.is_empty() || attributes.starts_with(' ')).then_some((attributes, inside, rest.trim_start()))
}

pub(crate) fn attribute<'a>(attributes: &'a str, name: &str) -> Option<&'a str> {
    Some(attributes.split_once(&format!(" {name}=\""))?.1.split_once('"')?.0)
}

/// Text that was escaped to stand inside an element.
pub(crate) fn unescape(text: &str) -> String {
    let escapes = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    escapes.iter().fold(text.trim().to_owned(), |text, (escape, plain)| text.replace(escape, plain))
}
