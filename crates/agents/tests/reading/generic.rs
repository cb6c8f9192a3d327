use baton_agents::Error;

use crate::{Home, events};

#[test]
fn json_lines_with_roles() {
    let log = r#"{"role":"system","text":"Be brief."}
{"type":"human","content":"How hot?"}
{"message":{"role":"assistant","content":[{"type":"thinking","thinking":"Probe it."}]}}
{"role":"assistant","content":null,"tool_calls":[{"id":"a","function":{"name":"bash","arguments":"{\"command\":\"probe\"}"}}]}
{"role":"tool","tool_call_id":"a","content":"1220"}
{"kind":"usage","tokens":5}
{"role":"tool","kind":"tool_result","text":"stray"}
{"role":"Assistant","parts":[{"text":"1220 degrees."}]}"#;
    assert_eq!(
        events(&Home::new().file("log.jsonl", log).unwrap()),
        [
            "(info) Be brief.",
            "prompt: How hot?",
            "reasoning: Probe it.",
            "shell probe -> Ok: 1220",
            "other  -> Ok: stray",
            "reply: 1220 degrees.",
        ]
    );
}

#[test]
fn a_text_log_reads_the_same_however_it_was_saved() {
    let home = Home::new();
    let log = "Notes\nUser: Why the café crack?\n  user: is quoted\n\n## AI: Thermal shock.\nTool> probe\n1220\n**Human:** Thanks\n";
    let expected = [
        "prompt: Why the café crack?\n  user: is quoted",
        "reply: Thermal shock.",
        "other probe -> Ok: 1220",
        "prompt: Thanks",
    ];
    let utf16: Vec<u8> = format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        Vec::from(log),
        log.replace("User:", "\x1b[32mUser:\x1b[0m").into(),
        log.replace('\n', "\r\n").into(),
        log.replace('\n', "\r").into(),
        format!("\u{feff}{log}").into(),
        utf16,
    ] {
        let source = home.file("notes.txt", bytes).unwrap();
        assert_eq!(events(&source), expected);
        assert_eq!(source.read_summary().unwrap().warnings, ["skipped 1 line before the first turn"]);
    }
}

#[test]
fn utf16_without_a_byte_order_mark_is_refused_by_name() {
    let home = Home::new();
    for log in ["User: Hi\n", r#"{"role":"user","content":"Hi"}"#] {
        let bytes: Vec<u8> = log.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let message = home.file("log", bytes).unwrap_err().describe();
        assert!(message.contains("UTF-16 without a byte order mark"), "{message}");
    }
}

#[test]
fn markers_inside_a_code_fence_start_no_turn() {
    let home = Home::new();
    for code in [
        "```yaml\nuser: root\nassistant: none\n```",
        "~~~\nuser: root\n```\n~~~",
        "````md\n```\nuser: root\n```\nsystem: linux\n````",
    ] {
        for lead in ["", "Like so:\n"] {
            let log = format!("user: How?\nassistant: {lead}{code}\nuser: Thanks\n");
            let expected = ["prompt: How?", &format!("reply: {lead}{code}"), "prompt: Thanks"];
            assert_eq!(events(&home.file("log.txt", log).unwrap()), expected);
        }
    }
}

#[test]
fn an_unclosed_fence_hides_no_turn() {
    let home = Home::new();
    for last in ["Done.", "See:\n```sh\nuser: root\n```", "```\nls\n```"] {
        let log = format!("assistant: Run\n```sh\nmake\nuser: ```go``` on\nassistant: {last}\n");
        let expected = ["reply: Run\n```sh\nmake", "prompt: ```go``` on", &format!("reply: {last}")];
        assert_eq!(events(&home.file("log.txt", log).unwrap()), expected);
    }
}

#[test]
fn anything_else_is_named_as_unknown() {
    let home = Home::new();
    for bytes in [&b"name,age\nada,36\n"[..], b"{\"name\":\"shop\"}\n", b"\x7fELF\0\x01\xff"] {
        assert!(matches!(home.file("file", bytes), Err(Error::UnknownFormat { .. })), "{bytes:?}");
    }
}
