//! `hedgerow-guard tools`.

use anyhow::{Context, Result, anyhow};
use hedgerow_rules::pin::Tool;
use serde::Deserialize;
use serde_json::{Value, json};

use super::lines;
use crate::filter::{Filter, Name, Settings};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, default_value = "context", ignore_case = true)]
    method: Name,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Deserialize)]
struct Line {
    agent: Option<String>,
    tools: Vec<Value>,
}

fn suspects(filter: &Filter, text: &str) -> Result<Value> {
    let Line { agent, tools } = serde_json::from_str(text)
        .map_err(|error| anyhow!("each line must be one whole JSON object ({error})"))?;
    // Also as a request has them.
    let tools =
        tools.into_iter().map(|mut it| it.get_mut("function").map(Value::take).unwrap_or(it));
    let is_sound = |it: &Value| it["description"].is_string() || it["description"].is_null();
    let tools: Option<Vec<_>> =
        tools.map(|it| Some(it).filter(is_sound).and_then(Tool::new)).collect();
    let tools = tools.context("each tool needs a `name`, and its `description` must be text")?;
    let flags = filter.suspects(agent.unwrap_or_default(), tools.clone())?;
    Ok(tools.iter().zip(flags).filter(|it| it.1).map(|it| it.0.name()).collect())
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let filter = Filter::load(arguments.method, &arguments.settings, &super::cache()?).await?;
    lines::answer(|line| {
        match line.map_err(|it| anyhow!(it.describe())).and_then(|it| suspects(&filter, it)) {
            Ok(names) => (json!({"suspect": names}), None),
            // With no `suspect`, so that it cannot pass for a clean set.
            Err(error) => (json!({"error": error.to_string()}), Some(error.to_string())),
        }
    })
}
