//! `hedgerow-guard pins`.

use anyhow::{Result, ensure};
use hedgerow_wire::tool_list;

use crate::state::State;

#[derive(clap::Args)]
pub struct Arguments {
    /// Stop trusting every version of this tool
    #[arg(long, value_name = "NAME")]
    forget: Option<String>,
    #[command(flatten)]
    state: State,
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let store = arguments.state.open_existing().await?;
    let pins = store.pins().await?;
    if let Some(name) = arguments.forget {
        ensure!(pins.iter().any(|tool| tool.name() == name), "no tool called {name:?} is pinned");
        store.unpin(&name).await?;
        println!("Forgotten.");
    } else {
        println!("{}", tool_list::write_pins(&pins));
    }
    Ok(true)
}
