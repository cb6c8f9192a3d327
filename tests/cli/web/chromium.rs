//! Drives Chromium through its DevTools protocol.

use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::WebSocket;

use crate::support::TestEnv;

pub struct Chromium {
    process: Child,
    socket: WebSocket<TcpStream>,
    session: Value,
    calls: u64,
    /// The address of each request.
    pub requests: Vec<String>,
    /// Errors of scripts, and what the content policy has refused.
    pub errors: Vec<String>,
    _home: TestEnv,
}

pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        match attempt() {
            Some(done) => return done,
            None => assert!(began.elapsed() < Duration::from_secs(60), "it never came true that {what}"),
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

impl Chromium {
    pub fn start() -> Self {
        let home = TestEnv::empty();
        let mut command = home.command("/usr/bin/chromium");
        command.env("PATH", "/usr/bin:/bin").arg(format!("--user-data-dir={}", home.project.display()));
        command.args("--headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking --remote-debugging-port=0".split(' '));
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let (port, path) = eventually("Chromium listens", || {
            let text = std::fs::read_to_string(home.project.join("DevToolsActivePort")).ok()?;
            text.split_once('\n').map(|(port, path)| (port.to_owned(), path.trim().to_owned()))
        });
        let stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
        let socket = tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), stream).unwrap().0;
        let (requests, errors) = Default::default();
        let mut browser =
            Self { process, socket, session: Value::Null, calls: 0, requests, errors, _home: home };
        browser.call(
            "Browser.grantPermissions",
            json!({ "permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"] }),
        );
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        browser.session = browser
            .call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))["sessionId"]
            .take();
        for domain in ["Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        browser.resize(1280);
        browser
    }

    /// `Null` if it fails, as it does while the page is being replaced.
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": parameters });
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        self.socket.send(request.to_string().into()).unwrap();
        loop {
            let mut message: Value =
                serde_json::from_str(self.socket.read().unwrap().to_text().unwrap()).unwrap();
            let said = &message["params"];
            match message["method"].as_str() {
                None if message["id"] == self.calls => return message["result"].take(),
                Some("Network.requestWillBeSent") => {
                    self.requests.push(said["request"]["url"].as_str().unwrap().to_owned())
                }
                Some("Runtime.exceptionThrown") => self.errors.push(said.to_string()),
                Some("Log.entryAdded") if said["entry"]["source"] == "security" => {
                    self.errors.push(said.to_string())
                }
                _ => {}
            }
        }
    }

    /// In it, `$(selector)` is the first element that fits, and `$$(selector)` all of them.
    pub fn evaluate(&mut self, script: &str) -> Value {
        let parameters = json!({ "expression": script, "includeCommandLineAPI": true, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.call("Runtime.evaluate", parameters);
        if answer["result"].is_object() { answer["result"]["value"].take() } else { Value::Null }
    }

    pub fn wait_for(&mut self, condition: &str) {
        eventually(condition, || (self.evaluate(&format!("Boolean({condition})")) == true).then_some(()));
    }

    /// Returns once the page that `act` leads to has loaded.
    pub fn leave_by(&mut self, act: impl FnOnce(&mut Self)) {
        self.evaluate("window.isLeft = true; addEventListener('pagehide', () => delete window.isLeft)");
        act(self);
        self.wait_for("!window.isLeft && document.readyState == 'complete'");
    }

    pub fn open(&mut self, url: &str) {
        self.leave_by(|browser| drop(browser.call("Page.navigate", json!({ "url": url }))));
    }

    pub fn resize(&mut self, width: u32) {
        self.call(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false }),
        );
    }

    /// A character, or a name such as `Enter`.
    pub fn press(&mut self, key: &str) {
        let (text, code) = match key {
            "Enter" => ("\r", 13),
            "Escape" => ("", 27),
            "ArrowDown" => ("", 40),
            character => (character, 0),
        };
        self.call(
            "Input.dispatchKeyEvent",
            json!({ "type": "keyDown", "key": key, "text": text, "windowsVirtualKeyCode": code }),
        );
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyUp", "key": key }));
    }

    pub fn click(&mut self, selector: &str) {
        let point = format!(
            "(it => {{ it.scrollIntoViewIfNeeded(); const box = it.getBoundingClientRect(); \
             const point = [box.x + box.width / 2, box.y + box.height / 2]; \
             return it.contains(document.elementFromPoint(...point)) ? point : null }})($({selector:?}))"
        );
        // It must stay in its place while the mouse comes.
        let point = eventually(selector, || {
            let first = Some(self.evaluate(&point)).filter(Value::is_array)?;
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": "mouseMoved", "x": first[0], "y": first[1] }),
            );
            (self.evaluate(&point) == first).then_some(first)
        });
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1 }),
            );
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // It ends its own children then.
        drop(self.socket.send(json!({ "id": 0, "method": "Browser.close" }).to_string().into()));
        drop(baton_os::process::wait_or_kill(&mut self.process, Duration::from_secs(10)));
        assert!(self.errors.is_empty() || std::thread::panicking(), "{:#?}", self.errors);
    }
}
