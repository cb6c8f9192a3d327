//! `web` and `show --html`.

mod browser;
mod chromium;
mod page;
mod server;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use baton_testkit::ClaudeLog;
use serde_json::{Value, json};

use crate::support::TestEnv;

const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/// Each part would set `window.attacked`, or load from port 9, if it were taken as markup.
const MARKUP: &str = r#"</title></pre></style>"'><script>window.attacked=1</script><img src=x onerror="window.attacked=1">
<svg onload="window.attacked=1"><iframe src="http://127.0.0.1:9/"></iframe><link rel=stylesheet href="http://127.0.0.1:9/">
<meta http-equiv=refresh content="0;url=http://127.0.0.1:9/"><form id=events></form> &#27;]0; &#x202e; payload

[click](javascript:window.attacked=1) ![pixel](http://127.0.0.1:9/p.png) <javascript:window.attacked=1>

```"><script>window.attacked=1</script>
</code><script>window.attacked=1</script>
```"#;

struct Server {
    process: Child,
    url: String,
    /// `127.0.0.1:PORT`
    host: String,
    /// With a slash at each end.
    root: String,
}

impl Server {
    fn start(env: &TestEnv) -> Self {
        Self::with(env, "--no-open")
    }

    fn with(env: &TestEnv, arguments: &str) -> Self {
        let mut process = env
            .baton(&format!("web --json {arguments}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let printed = serde_json::Deserializer::from_reader(BufReader::new(process.stdout.take().unwrap()));
        let url = printed.into_iter::<Value>().next().unwrap().unwrap()["url"].as_str().unwrap().to_owned();
        let parts: Vec<&str> = url.split('/').collect();
        Self { process, host: parts[2].to_owned(), root: format!("/{}/", parts[3]), url }
    }

    /// The status, the headers and the body. `head` is the request without its blank line.
    fn send(&self, head: &str) -> (u16, String, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "{head}\r\nConnection: close\r\n\r\n").unwrap();
        let (mut reader, mut body) = (BufReader::new(stream), Vec::new());
        let headers: Vec<String> =
            reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        reader.read_to_end(&mut body).unwrap();
        (headers[0][9..12].parse().unwrap(), headers.join("\n"), String::from_utf8_lossy(&body).into_owned())
    }

    fn get(&self, path: &str) -> (u16, String, String) {
        self.send(&format!("GET {}{path} HTTP/1.1\r\nHost: {}", self.root, self.host))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop((self.process.kill(), self.process.wait()));
    }
}

/// The session `hostile`, which has [`MARKUP`] wherever a session has text.
fn write_hostile_session(env: &TestEnv) {
    let image = |media_type: &str, data: &str| json!({ "type": "image", "source": { "type": "base64", "media_type": media_type, "data": data } });
    let svg = "PHN2ZyBvbmxvYWQ9IndpbmRvdy5hdHRhY2tlZD0xIi8+";
    let images = [
        image("image/png", PNG),
        image("image/svg+xml", svg),
        image("image/png", "\" onerror=\"window.attacked=1"),
    ];
    let mut log =
        env.claude_log("hostile", 30).in_directory(&env.home.join("<img src=x onerror=window.attacked=1>"));
    log.record("user", [json!({ "type": "text", "text": MARKUP })].into_iter().chain(images).collect())
        .record("assistant", json!([{ "type": "thinking", "thinking": MARKUP }]))
        .shell(MARKUP, &format!("[main 1a2b3c4] {MARKUP}\u{1b}]8;;"))
        .write(MARKUP, MARKUP)
        .edit("a.html", MARKUP, "<b>")
        .call(MARKUP, json!({ MARKUP: MARKUP }), Err(MARKUP))
        .call("TodoWrite", json!({ "todos": [{ "content": MARKUP, "status": MARKUP }] }), Ok(MARKUP))
        .call("Task", json!({ "description": MARKUP, "prompt": MARKUP }), Ok(MARKUP))
        .reply(MARKUP);
}

/// The session `long`. Each fifth event is a prompt, and the text of each holds its position.
fn write_long_session(env: &TestEnv, events: usize) -> ClaudeLog {
    let mut log = env.claude_log("long", 31);
    for position in 1..=events {
        match position % 5 {
            1 => log.prompt(&format!("Request number{position}")),
            3 => log.shell(&format!("echo {position}"), &format!("printed{position}")),
            _ => log.reply(&format!("Reply number{position}\n\nIt has two paragraphs.")),
        };
    }
    log
}
