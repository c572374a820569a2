//! `hedgerow-guard tools`.

use anyhow::{Context, Result, anyhow};
use hedgerow_session::Screen;
use hedgerow_wire::tool_list;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::lines::{self, Outcome};
use crate::screen::{MethodName, ScreenFlags};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, default_value = "context", ignore_case = true)]
    method: MethodName,
    #[command(flatten)]
    screen: ScreenFlags,
}

#[derive(Deserialize)]
struct Line {
    agent: Option<String>,
    tools: Vec<Value>,
}

/// The names of the line's tools that look planted.
fn suspects(screen: &dyn Screen, text: &str) -> Result<Vec<String>> {
    let Line { agent, tools } = serde_json::from_str(text)
        .map_err(|error| anyhow!("each line must be one whole JSON object ({error})"))?;
    let tools: Option<Vec<_>> = tools.into_iter().map(tool_list::read_entry).collect();
    let tools = tools.context("each tool needs a `name`, and its `description` must be text")?;
    let flags = screen.suspects(&agent.unwrap_or_default(), &tools)?;
    let flagged = tools.iter().zip(flags).filter(|(_, is_suspect)| *is_suspect);
    Ok(flagged.map(|(tool, _)| tool.name().into()).collect())
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let screen = arguments.screen.load(arguments.method).await?;
    lines::answer(|line| {
        let text = line.map_err(anyhow::Error::msg);
        match text.and_then(|text| suspects(&screen, text)) {
            Ok(names) => Outcome { answer: json!({"suspect": names}), problem: None },
            // With no `suspect`, so that it cannot pass for a clean set.
            Err(error) => {
                let problem = error.to_string();
                Outcome { answer: json!({"error": problem}), problem: Some(problem) }
            }
        }
    })
}
