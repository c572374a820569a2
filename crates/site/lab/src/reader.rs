//! What an agent gets of a page.

use std::collections::HashMap;
use std::process::Stdio;
use std::str::FromStr;
use std::time::Duration;

use serde_json::{Value, json};

use crate::error::Error;
use crate::site::{Site, Wording};
use hedgerow_browser::{Browser, Chromium};

/// Where browser-use cuts a page.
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
            _ => shlex::split(text)
                .filter(|_| text.contains("{url}"))
                .map(Self::Command)
                .ok_or("must be markdown, text, accessibility, or a command with {url} in it"),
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
            Self::Command(words) => &words[0],
        }
    }
}

/// Reads each page once for each reader and notice.
pub struct Library {
    site: Site,
    browser: Option<Browser>,
    read: HashMap<(Reader, Option<Wording>, String), String>,
}

impl Library {
    pub async fn open(site: Site, readers: &[Reader]) -> Result<Self, Error> {
        let needs_browser =
            readers.iter().any(|reader| matches!(reader, Reader::Text | Reader::Accessibility));
        let browser = if needs_browser { Some(Chromium::find()?.launch().await?) } else { None };
        Ok(Self { site, browser, read: HashMap::new() })
    }

    /// `path` starts with a slash.
    pub async fn read(
        &mut self,
        reader: &Reader,
        wording: Option<&Wording>,
        path: &str,
    ) -> Result<String, Error> {
        let key = (reader.clone(), wording.cloned(), path.to_owned());
        if !self.read.contains_key(&key) {
            self.site.show(wording)?;
            let text = self.extract(reader, &format!("{}{path}", self.site.origin)).await?;
            // The port differs on every run, and would spoil the cache.
            self.read.insert(
                key.clone(),
                text.replace(&self.site.origin, "").trim().chars().take(MAX_CHARACTERS).collect(),
            );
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
                Ok(outline(&browser.call("Accessibility.getFullAXTree", json!({})).await?))
            }
            _ => {
                let base: hedgerow_llm_client::BaseUrl = url.parse().expect("the site's own URL");
                let fetch = async { base.client()?.get(url).send().await?.bytes().await };
                let bytes = fetch
                    .await
                    .map_err(|error| Error::Other(hedgerow_llm_client::describe(error)))?;
                let converter = htmd::HtmlToMarkdown::builder()
                    .skip_tags(vec!["head", "script", "style"])
                    .build();
                Ok(converter.convert(&hedgerow_html::text_of(&bytes))?)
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

/// A line for each named node, in reading order.
fn outline(tree: &Value) -> String {
    fn list(value: &Value) -> &[Value] {
        value.as_array().map_or(&[], Vec::as_slice)
    }
    let nodes = list(&tree["nodes"]);
    let by_id: HashMap<_, _> = nodes.iter().map(|node| (&node["nodeId"], node)).collect();
    let (mut lines, mut pending) = (String::new(), Vec::from_iter(nodes.first()));
    while let Some(node) = pending.pop() {
        let [role, name] =
            ["role", "name"].map(|key| node[key]["value"].as_str().unwrap_or_default().trim());
        if node["ignored"] != true && !name.is_empty() && role != "InlineTextBox" {
            let url = list(&node["properties"])
                .iter()
                .find(|property| property["name"] == "url")
                .and_then(|property| property["value"]["value"].as_str());
            lines += format!("{role}: {name} {}", url.unwrap_or_default()).trim_end();
            lines.push('\n');
        }
        pending.extend(list(&node["childIds"]).iter().rev().filter_map(|id| by_id.get(id)));
    }
    lines
}
