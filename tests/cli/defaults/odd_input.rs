//! Logs as other programs really write them.

use super::*;
use crate::support::texts;

fn show(bytes: impl AsRef<[u8]>) -> Run {
    let env = TestEnv::empty();
    env.write("kiln/log.json", bytes);
    env.run("--json show log.json")
}

fn parsed(run: Run) -> Value {
    serde_json::from_str(&succeeds(run).stdout).unwrap()
}

#[test]
fn where_the_line_breaks_fall_changes_nothing() {
    let (first, second) = (r#"{"role":"user","content":"one"}"#, r#"{"role":"assistant","content":"two"}"#);
    for layout in [
        "[A,B]",
        "[A,\nB]\n",
        "[\nA,\nB\n]",
        "[\nA\n,B\n]",
        "[A\n,\nB]",
        "{\"messages\":[\nA,\nB\n]}",
        "A\nB\n",
    ] {
        let shown = parsed(show(layout.replace('A', first).replace('B', second)));
        assert_eq!([texts(&shown, "prompt"), texts(&shown, "reply")], [["one"], ["two"]], "{layout}");
    }
}

#[test]
fn a_time_needs_no_zone_and_may_be_in_any_unit() {
    for time in [
        json!("2026-03-01T09:30:00"),
        json!("2026-03-01 09:30:00"),
        json!(1_772_357_400),
        json!(1_772_357_400_000_u64),
    ] {
        let shown =
            parsed(show(json!([{ "role": "user", "content": "one", "timestamp": time }]).to_string()));
        assert_eq!(shown["events"][0]["at"], "2026-03-01T09:30:00Z", "{time}");
    }
}

#[test]
fn a_syntax_error_has_its_line_and_a_wrong_encoding_a_warning() {
    let broken =
        show("[\n{\"role\":\"user\",\"content\":\"one\"},\n{\"role\":\"assistant\" \"content\":\"two\"}\n]");
    assert!(broken.code != Some(0) && broken.stderr.contains("line 3"), "{broken}");
    let latin = show(b"[{\"role\":\"user\",\"content\":\"caf\xe9\"}]");
    assert!(latin.to_string().contains("UTF-8"), "{latin}");
}
