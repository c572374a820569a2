//! `hedgerow-guard rules`.

use anyhow::{Context, Result};
use hedgerow_session::{ProjectRule, printable};

use crate::state::State;

#[derive(clap::Args)]
pub struct Arguments {
    /// Remove the rule with this number
    #[arg(long, value_name = "NUMBER")]
    remove: Option<i64>,
    #[command(flatten)]
    state: State,
}

pub async fn run(Arguments { remove, state }: Arguments) -> Result<bool> {
    let store = state.open_existing().await?;
    let rules = store.project_rules(None).await?;
    if let Some(id) = remove {
        let rule = rules.iter().find(|rule| rule.id == id);
        store.revoke(rule.with_context(|| format!("there is no rule {id}"))?).await?;
        println!("Removed.");
    } else if rules.is_empty() {
        println!("No answer has added a rule yet.");
    } else {
        for ProjectRule { id, project, grant } in rules {
            println!("{id}  {}  {grant}", printable(&project));
        }
    }
    Ok(true)
}
