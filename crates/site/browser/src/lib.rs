//! A headless Chromium with one tab, driven over the DevTools protocol.
//!
//! [`Chromium`] finds the program, and a [`Browser`] is one process with a profile of its own,
//! which goes when it is dropped. `eval`, `doctor` and the demo share it. It knows nothing of
//! notices, and reaches only loopback unless it is launched online.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::{Child, Command};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

const NAMES: [&str; 4] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const FLAGS: [&str; 7] = [
    "--headless",
    "--remote-debugging-port=0",
    "--no-first-run",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
];
const LOOPBACK_ONLY: [&str; 2] =
    ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ::1"];
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
#[error("Chromium: {0}")]
pub struct Error(String);

fn failed(cause: impl ToString) -> Error {
    Error(cause.to_string())
}

pub struct Chromium(PathBuf);

impl Chromium {
    pub fn find() -> Result<Self, Error> {
        let on_path = || NAMES.iter().find_map(|name| which::which(name).ok());
        let path = std::env::var_os("CHROMIUM").map(PathBuf::from).or_else(on_path);
        path.map(Self)
            .ok_or_else(|| failed("not found. Install it or Chrome, or set CHROMIUM to its path"))
    }

    /// It can reach loopback and nothing else.
    pub async fn launch(&self) -> Result<Browser, Error> {
        self.start(&LOOPBACK_ONLY).await
    }

    pub async fn launch_online(&self) -> Result<Browser, Error> {
        self.start(&[]).await
    }

    async fn start(&self, flags: &[&str]) -> Result<Browser, Error> {
        let profile = tempfile::tempdir().map_err(failed)?;
        let mut command = Command::new(&self.0);
        command
            .args(FLAGS)
            .args(flags)
            .arg(format!("--user-data-dir={}", profile.path().display()));
        // Its sandbox refuses to run as root.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&profile.path().metadata().map_err(failed)?) == 0 {
            command.arg("--no-sandbox");
        }
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        let mut process =
            command.spawn().map_err(|error| failed(format!("{}: {error}", self.0.display())))?;

        let (mut lines, mut last) =
            (BufReader::new(process.stderr.take().expect("it is piped")).lines(), String::new());
        while !last.starts_with("DevTools listening on ") {
            let line = tokio::time::timeout(PATIENCE, lines.next_line())
                .await
                .map_err(failed)?
                .map_err(failed)?;
            last = line.ok_or_else(|| failed(format!("did not start. {last}")))?;
        }
        // A full pipe would stall it.
        tokio::spawn(async move {
            tokio::io::copy(&mut lines.into_inner(), &mut tokio::io::sink()).await
        });
        let (socket, _) =
            tokio_tungstenite::connect_async(last.rsplit(' ').next().unwrap_or_default())
                .await
                .map_err(failed)?;

        let mut browser =
            Browser { socket, session: None, calls: 0, _process: process, _profile: profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"})).await?;
        let attached = browser
            .call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}))
            .await?;
        browser.session = Some(attached["sessionId"].clone());
        Ok(browser)
    }
}

pub struct Browser {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    session: Option<Value>,
    calls: u64,
    _process: Child,
    _profile: TempDir,
}

impl Browser {
    pub async fn call(&mut self, method: &str, parameters: Value) -> Result<Value, Error> {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        let exchange = async {
            self.socket.send(call.to_string().into()).await.map_err(failed)?;
            loop {
                let message = self
                    .socket
                    .next()
                    .await
                    .ok_or_else(|| failed("has closed"))?
                    .map_err(failed)?;
                let mut message: Value =
                    serde_json::from_slice(&message.into_data()).unwrap_or_default();
                if message["id"] == self.calls {
                    let problem = message["error"]["message"]
                        .as_str()
                        .or(message["result"]["errorText"].as_str());
                    return problem
                        .map(|problem| failed(format!("{method}: {problem}")))
                        .map_or_else(|| Ok(message["result"].take()), Err);
                }
            }
        };
        tokio::time::timeout(PATIENCE, exchange)
            .await
            .map_err(|_| failed(format!("{method} took too long")))?
    }

    /// The value of an expression, or of the promise that it gives.
    pub async fn evaluate(&mut self, expression: &str) -> Result<Value, Error> {
        let parameters =
            json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        Ok(self.call("Runtime.evaluate", parameters).await?["result"]["value"].take())
    }

    /// Returns once the page has loaded.
    pub async fn open(&mut self, url: &str) -> Result<(), Error> {
        self.call("Page.navigate", json!({"url": url})).await?;
        let loaded = "document.readyState == 'complete' || new Promise((done) => \
                      addEventListener('load', () => done()))";
        self.evaluate(loaded).await.map(drop)
    }

    pub async fn set_user_agent(&mut self, agent: &str) -> Result<(), Error> {
        self.call("Emulation.setUserAgentOverride", json!({"userAgent": agent})).await.map(drop)
    }
}
