//! `hedgerow-guard inspect`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hedgerow_llm_client::{BaseUrl, Endpoint, Message};
use hedgerow_rules::skill::Skill;
use hedgerow_rules::{LocalDisk, secret};
use serde_json::json;

use crate::console::printable;
use crate::store::Store;

/// The most text that goes to a reviewing model.
const MAX_REVIEWED: usize = 256 << 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// A skill's folder, its SKILL.md, or a skill that is one file
    path: PathBuf,
    /// Approve the skill as it now stands, with no question
    #[arg(long)]
    approve: bool,
    /// Print JSON, and ask nothing
    #[arg(long)]
    json: bool,
    /// Also have a model at this OpenAI-compatible endpoint read the skill. The key comes from HEDGEROW_API_KEY
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<BaseUrl>,
    #[arg(long, value_name = "NAME", requires = "base_url")]
    model: Option<String>,
    #[command(flatten)]
    state: super::State,
}

async fn review(skill: &Skill, base: &BaseUrl, model: &str) -> Result<String> {
    let texts = skill.files.iter().filter_map(|(name, bytes)| {
        Some(json!({"file": name, "text": secret::redact(std::str::from_utf8(bytes).ok()?)}))
    });
    let files = serde_json::Value::from_iter(texts).to_string();
    ensure!(files.len() <= MAX_REVIEWED, "the skill's text is over 256 KiB");
    let endpoint = Endpoint {
        client: base.client()?,
        url: base.join("chat/completions"),
        headers: hedgerow_llm_client::credentials()?,
        timeout: Duration::from_secs(600),
        retries: 2,
    };
    let messages = [
        Message::new("system", include_str!("../../prompts/review.txt")),
        Message::new("user", files),
    ];
    Ok(endpoint.complete(&json!({"model": model, "messages": messages}), || Ok(())).await?.text)
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let path = super::real(&arguments.path)?;
    let skill = Skill::load(&path, &LocalDisk).map_err(anyhow::Error::msg)?;
    let warnings = super::guard(Path::new("."), None)?.inspect(&skill);
    let opinion = match arguments.base_url.as_ref().zip(arguments.model.as_ref()) {
        Some((base, model)) => {
            Some(review(&skill, base, model).await.context("the model's review failed")?)
        }
        None => None,
    };
    let store = Store::open(&arguments.state.path()?).await?;
    let known = store.skills().await?.contains(&skill.hash);
    let mut approved = known || arguments.approve;
    if !arguments.json {
        println!(
            "Files: {}. Warnings: {}. Content: {}",
            skill.files.len(),
            warnings.len(),
            skill.hash
        );
        warnings.iter().for_each(|it| {
            println!("{}", printable(&format!("{}:{}: {}", it.file, it.line, it.reason)))
        });
        opinion.iter().for_each(|it| {
            println!(
                "The model's review, which the skill's text may have swayed:\n{}",
                printable(it)
            )
        });
        if !approved && std::io::stdin().is_terminal() {
            eprint!("Approve this skill? [y/N] ");
            let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
            approved = ["y", "yes"].contains(&answer.trim().to_lowercase().as_str());
        }
    }
    if approved && !known {
        store.approve_skill(&skill.hash, &path).await?;
    }
    match approved {
        _ if arguments.json => println!(
            "{}",
            json!({"hash": skill.hash, "warnings": warnings, "review": opinion, "approved": approved})
        ),
        true => println!("Approved, until it changes."),
        false => println!("Not approved. Once you have read it, run this again with --approve."),
    }
    Ok(approved || warnings.is_empty())
}
