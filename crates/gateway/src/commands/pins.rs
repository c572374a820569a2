//! `hedgerow-guard pins`.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Arguments {
    /// Stop trusting every version of this tool
    #[arg(long, value_name = "NAME")]
    forget: Option<String>,
    #[command(flatten)]
    state: super::State,
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let store = arguments.state.open_existing().await?;
    let pins = store.pins().await?;
    if let Some(name) = arguments.forget {
        ensure!(pins.iter().any(|it| it.name() == name), "no tool called {name:?} is pinned");
        store.unpin(&name).await?;
        println!("Forgotten.");
    } else {
        let tools = pins.iter().map(|it| json!({"type": "function", "function": it.definition()}));
        println!("{:#}", json!({"version": 1, "tools": Value::from_iter(tools)}));
    }
    Ok(true)
}
