//! What an agent gets of a page.

pub mod convert;
mod tools;

use std::collections::HashMap;
use std::process::Stdio;
use std::str::FromStr;
use std::time::Duration;

use hedgerow_browser::{Browser, Chromium};
use serde_json::json;

use crate::error::Error;
use crate::site::{Sites, Wording};
use tools::Tool;

/// Where browser-use cuts a page, and so where the readers that stand for no one tool do.
const MAX_CHARACTERS: usize = 40_000;
const COMMAND_PATIENCE: Duration = Duration::from_secs(120);
const TEXT_AND_LINKS: &str = r"[
    document.body.innerText,
    ...Array.from(document.links, (link) => `Link: ${link.innerText} ${link.href}`),
].join('\n')";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Reader {
    /// The raw HTML, converted.
    Markdown,
    /// Chromium's `innerText`, and the links.
    Text,
    /// Chromium's accessibility tree.
    Accessibility,
    Tool(Tool),
    /// A program and its arguments, one of which holds `{url}`. No shell is involved.
    Command(Vec<String>),
}

impl FromStr for Reader {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.to_ascii_lowercase() {
            "markdown" => Ok(Self::Markdown),
            "text" => Ok(Self::Text),
            "accessibility" => Ok(Self::Accessibility),
            _ if let Ok(tool) = text.parse() => Ok(Self::Tool(tool)),
            _ => shlex::split(text).filter(|_| text.contains("{url}")).map(Self::Command).ok_or(
                "must be markdown, text, accessibility, mcp-fetch, openclaw, smolagents, \
                     opencode, gemini-cli, or a command with {url} in it",
            ),
        }
    }
}

impl Reader {
    /// A command's arguments may hold a key, so they stay out of reports.
    pub fn name(&self) -> &str {
        match self {
            Self::Markdown => "markdown",
            Self::Text => "text",
            Self::Accessibility => "accessibility",
            Self::Tool(tool) => tool.into_str(),
            Self::Command(words) => &words[0],
        }
    }

    /// Whether the model can ask for the page from a later character on.
    pub fn has_paging(&self) -> bool {
        *self == Self::Tool(Tool::McpFetch)
    }

    /// Whether a tool's result opens with the page's address, as that of MCP's fetch server does.
    pub fn has_heading(&self) -> bool {
        self.has_paging() || !matches!(self, Self::Tool(_))
    }

    /// Cuts and wraps a page's whole text. `start` is in characters.
    pub fn present(&self, text: &str, start: usize) -> String {
        match self {
            Self::Tool(tool) => tool.present(text, if self.has_paging() { start } else { 0 }),
            _ => tools::first_characters(text, MAX_CHARACTERS).into(),
        }
    }
}

/// Reads each page once for each reader and notice.
pub struct Library<'a> {
    sites: &'a Sites,
    browser: Option<Browser>,
    read: HashMap<(Reader, Option<Wording>, String), String>,
}

impl<'a> Library<'a> {
    pub async fn open(sites: &'a Sites, readers: &[Reader]) -> Result<Self, Error> {
        let needs_browser =
            readers.iter().any(|reader| matches!(reader, Reader::Text | Reader::Accessibility));
        let browser = if needs_browser { Some(Chromium::find()?.launch().await?) } else { None };
        Ok(Self { sites, browser, read: HashMap::new() })
    }

    /// A page's whole text. `path` starts with a slash.
    pub async fn read(
        &mut self,
        reader: &Reader,
        wording: Option<&Wording>,
        path: &str,
    ) -> Result<String, Error> {
        let key = (reader.clone(), wording.cloned(), path.to_owned());
        if !self.read.contains_key(&key) {
            let server = self.sites.serve(wording).await?;
            let text = self.extract(reader, &format!("{}{path}", server.origin)).await?;
            // The port differs on every run, and would spoil the cache.
            self.read.insert(key.clone(), text.replace(&server.origin, "").trim().into());
        }
        Ok(self.read[&key].clone())
    }

    async fn extract(&mut self, reader: &Reader, url: &str) -> Result<String, Error> {
        match (reader, &mut self.browser) {
            (Reader::Command(words), _) => run(words, url).await,
            (Reader::Text, Some(browser)) => {
                browser.open(url).await?;
                Ok(browser.evaluate(TEXT_AND_LINKS).await?.as_str().unwrap_or_default().into())
            }
            (Reader::Accessibility, Some(browser)) => {
                browser.open(url).await?;
                Ok(convert::outline(&browser.call("Accessibility.getFullAXTree", json!({})).await?))
            }
            _ => {
                let base: hedgerow_llm_client::BaseUrl = url.parse().expect("the site's own URL");
                let fetch = async { base.client()?.get(url).send().await?.bytes().await };
                let bytes = fetch
                    .await
                    .map_err(|error| Error::Other(hedgerow_llm_client::describe(error)))?;
                let html = hedgerow_html::text_of(&bytes);
                match reader {
                    Reader::Tool(tool) if tool.extracts() => convert::article(&html),
                    _ => convert::markdown(&html),
                }
            }
        }
    }
}

async fn run(words: &[String], url: &str) -> Result<String, Error> {
    let failed =
        |cause: String| Error::Other(format!("the reader {} failed: {}", words[0], cause.trim()));
    let mut command = tokio::process::Command::new(&words[0]);
    command
        .args(words[1..].iter().map(|word| word.replace("{url}", url)))
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let output = tokio::time::timeout(COMMAND_PATIENCE, command.output())
        .await
        .map_err(|_| failed("it took too long".into()))?;
    let output = output.map_err(|error| failed(error.to_string()))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into())
    } else {
        Err(failed(format!("{}. {}", output.status, String::from_utf8_lossy(&output.stderr))))
    }
}
