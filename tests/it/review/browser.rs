//! Headless Chromium, driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// The last keeps sandboxed frames in the page's process, where one session reaches them.
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --disable-features=IsolateSandboxedIframes";

/// Chromium reads from descriptor 3 and writes to 4. The time limit is only a guard against a hang.
const LAUNCH: &str = r#"exec timeout 180 chromium "$@" 3<&0 4>&1 >/dev/null 2>&1"#;

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH, "sh", &format!("--user-data-dir={}", profile.path().display())])
            .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        browser
    }

    pub fn resize(&mut self, width: u32) {
        let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    pub fn open(&mut self, file: &Path, width: u32) {
        self.resize(width);
        self.visit(url::Url::from_file_path(file).unwrap().as_str());
    }

    pub fn visit(&mut self, url: &str) {
        self.load("Page.navigate", json!({"url": url}));
    }

    /// Runs a script that leaves the page, as by a click, and waits for the next.
    pub fn follow(&mut self, script: &str) {
        self.load("Runtime.evaluate", json!({"expression": script}));
    }

    fn load(&mut self, method: &str, params: Value) {
        self.call("Page.enable", json!({}));
        self.send(method, params, 0);
        while self.next_message()["method"] != "Page.loadEventFired" {}
    }

    pub fn in_page(&mut self, expression: &str) -> Value {
        self.evaluate("/frameTree/frame/id", expression)
    }

    pub fn in_first_frame(&mut self, expression: &str) -> Value {
        self.evaluate("/frameTree/childFrames/0/frame/id", expression)
    }

    /// In a world of its own, which runs even where the page's scripts cannot.
    fn evaluate(&mut self, frame: &str, expression: &str) -> Value {
        let frames = self.call("Page.getFrameTree", json!({}));
        let world = self.call("Page.createIsolatedWorld", json!({"frameId": frames.pointer(frame)}));
        let question = json!({"expression": expression, "contextId": world["executionContextId"], "returnByValue": true});
        let mut answer = self.call("Runtime.evaluate", question);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params, 1);
        let mut reply =
            std::iter::repeat_with(|| self.next_message()).find(|reply| reply["id"] == 1).unwrap();
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    fn send(&mut self, method: &str, params: Value, id: u8) {
        let mut message = json!({"id": id, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{message}\0").unwrap();
    }

    fn next_message(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert!(message.pop().is_some(), "Chromium has ended; is `chromium` on PATH?");
        serde_json::from_slice(&message).unwrap()
    }
}

/// Chromium ends when its pipe is closed, which `wait` does first.
impl Drop for Browser {
    fn drop(&mut self) {
        self.process.wait().unwrap();
    }
}
