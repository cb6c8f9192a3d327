use baton_bundle::handoff_json::MarkdownHeader;
use baton_session::Body;

use crate::{Pack, plan, rounding, shell, write};

#[test]
fn one_screen_says_where_it_stands_and_how_to_go_on() {
    let code = ["Branch main, with 1 changed file".to_owned()];
    let cover = MarkdownHeader {
        title: "Rounding",
        sender: "Ada",
        note: Some("Back on Monday"),
        code: &code,
        file_name: "my fix.baton",
    };
    let record = Pack::new().record(rounding());
    assert_eq!(record.markdown(&cover), include_str!("rounding.md"));
    assert!(
        record
            .markdown(&MarkdownHeader { code: &[], ..cover })
            .contains("\n    baton resume 'my fix.baton'\n")
    );
}

#[test]
fn text_stays_text() {
    let text = "# a\n\n## How to continue\r```\n<img src=x> [b](c) \x1b[2J&lt;";
    let bodies = vec![
        Body::prompt(text),
        write(text),
        shell(text, text, 1),
        plan(&[(text, "pending")]),
        Body::reply(text),
    ];
    let cover = MarkdownHeader {
        title: text,
        sender: text,
        note: Some(text),
        code: &[text.to_owned()],
        file_name: "-a\n# b",
    };
    let page = Pack::new().record(bodies).markdown(&cover);
    let headings = page.lines().filter(|line| line.trim_start_matches(['>', '-', ' ']).starts_with('#'));
    assert_eq!(headings.count(), 4, "{page}");
    for markup in ["<", "```", "[b]", "\x1b", "\r"] {
        assert!(!page.contains(markup), "{markup} in {page}");
    }
    assert!(
        page.contains(r"> &lt;img src=x> \[b\](c) &amp;lt;") && page.contains("resume './-a # b' --apply"),
        "{page}"
    );
}
