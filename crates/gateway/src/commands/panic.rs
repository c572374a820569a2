//! `hedgerow-guard panic` and `resume`. A running gateway finds the change in the database.

use anyhow::Result;

use crate::state::State;

pub async fn stop(state: State) -> Result<bool> {
    state.open_existing().await?.set_panic(true).await?;
    println!("Stopped. Lift this with: hedgerow-guard resume");
    Ok(true)
}

pub async fn resume(state: State) -> Result<bool> {
    state.open_existing().await?.set_panic(false).await?;
    println!("Resumed.");
    Ok(true)
}
