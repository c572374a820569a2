//! `hedgerow-guard approve`.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};
use hedgerow_session::Extent;

use crate::state::State;
use crate::terminal::{confirm, describe, extent};

#[derive(clap::Args)]
pub struct Arguments {
    /// The question. Without one, all that are waiting are shown
    id: Option<String>,
    /// How far the approval reaches: call, task or project
    #[arg(long = "for", value_name = "EXTENT", default_value = "call", value_parser = extent)]
    extent: Extent,
    /// Refuse it instead
    #[arg(long, requires = "id", conflicts_with = "extent")]
    refuse: bool,
    #[command(flatten)]
    state: State,
}

pub async fn run(Arguments { id, extent, refuse, state }: Arguments) -> Result<bool> {
    let store = state.open_existing().await?;
    let held = store.held().await?;
    let Some(id) = id.map(|id| id.to_lowercase()) else {
        held.iter().for_each(|question| println!("{}", describe(question)));
        if held.is_empty() {
            println!("Nothing is waiting.");
        }
        return Ok(true);
    };
    let gone = || format!("no question {id} is waiting; it was answered, or is over an hour old");
    let question = held.iter().find(|question| question.id == id).with_context(gone)?;
    ensure!(
        extent != Extent::Project || !question.rules.is_empty(),
        "no rule can allow this call for good; approve it for this call or this task"
    );
    // The id came by way of the agent, which may have said anything about it.
    print!("{}", describe(question));
    if !refuse && std::io::stdin().is_terminal() && !confirm("Approve?")? {
        return Ok(false);
    }
    ensure!(store.answer_held(&id, (!refuse).then_some(extent)).await?, gone());
    println!("{}", if refuse { "Refused." } else { "Approved. Have the agent try again." });
    Ok(true)
}
