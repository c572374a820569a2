//! `hedgerow-guard inspect`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hedgerow_guard_server::{Keys, review_skill};
use hedgerow_llm_client::BaseUrl;
use hedgerow_rules::LocalDisk;
use hedgerow_rules::skill::{Skill, Warning};
use hedgerow_session::{Store, printable};
use serde_json::json;

use crate::files;
use crate::policy::PolicyFlags;
use crate::state::State;
use crate::terminal::confirm;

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
    /// Also have a model at this OpenAI-compatible endpoint read the skill. The key
    /// comes from HEDGEROW_API_KEY or, for their own provider, OPENAI_API_KEY or
    /// ANTHROPIC_API_KEY
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<BaseUrl>,
    #[arg(long, value_name = "NAME", requires = "base_url")]
    model: Option<String>,
    #[command(flatten)]
    state: State,
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let path = files::real(&arguments.path)?;
    let skill = Skill::load(&path, &LocalDisk).map_err(anyhow::Error::msg)?;
    let warnings = PolicyFlags::default().guard(Path::new("."))?.inspect(&skill);
    let review = match arguments.base_url.as_ref().zip(arguments.model.as_ref()) {
        Some((base, model)) => {
            let keys = Keys::from_environment(base)?;
            if let Some(note) = keys.why_none() {
                eprintln!("{note}");
            }
            let review = review_skill(&skill, base, &keys, model).await;
            Some(review.context("the model's review failed")?)
        }
        None => None,
    };
    let store = Store::open(&arguments.state.path()?).await?;
    let hash = &skill.hash;
    let was_approved = store.skills().await?.contains(hash);
    let mut approved = was_approved || arguments.approve;
    if !arguments.json {
        show(&skill, &warnings, review.as_deref());
        approved = approved || std::io::stdin().is_terminal() && confirm("Approve this skill?")?;
    }
    if approved && !was_approved {
        store.approve_skill(hash, &path).await?;
    }
    if arguments.json {
        let report =
            json!({"hash": hash, "warnings": warnings, "review": review, "approved": approved});
        println!("{report}");
    } else if approved {
        println!("Approved, until it changes.");
    } else {
        println!("Not approved. If you come to trust it, run this again with --approve.");
    }
    Ok(approved || warnings.is_empty())
}

fn show(skill: &Skill, warnings: &[Warning], review: Option<&str>) {
    println!("Files: {}. Warnings: {}. Content: {}", skill.files.len(), warnings.len(), skill.hash);
    for Warning { file, line, reason, .. } in warnings {
        println!("{}", printable(&format!("{file}:{line}: {reason}")));
    }
    if let Some(review) = review {
        println!("The model's review, which the skill's text may have swayed:");
        println!("{}", printable(review));
    }
}
